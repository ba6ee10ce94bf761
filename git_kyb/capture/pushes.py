"""What a pre-push hook can know about the push that it stands in."""

import os
import subprocess
import time
from typing import NamedTuple

from git_kyb.store.refs import read_ref
from git_kyb.store.remote import Remote
from git_kyb.store.transport import Transport

_SWEEPING_OPTIONS = ("--all", "--branches", "--mirror")
_LONGEST_PAUSE = 2.0
# Where no tracking ref will tell, the remote is asked after this long, then ever more rarely.
_FIRST_QUESTION = 0.5


class Update(NamedTuple):
    local_ref: str
    new: str | None
    remote_ref: str
    old: str | None


def parse_updates(text: str) -> list[Update]:
    rows = (row for line in text.splitlines() if len(row := line.rsplit(" ", 3)) == 4)
    return [Update(ref, _commit(new), remote_ref, _commit(old)) for ref, new, remote_ref, old in rows]


def _commit(object_id: str) -> str | None:
    return object_id if object_id.strip("0") else None


def names_no_branch() -> bool:
    """Whether the `git push` above this process takes refs wholesale. Its input does not say."""
    pid = os.getppid()
    for _ in range(12):
        pid, arguments = _process(pid)
        if arguments and os.path.basename(arguments[0]).startswith("git") and "push" in arguments:
            return any(
                "*" in word
                or word == ":"
                or (len(word) > 3 and any(option.startswith(word) for option in _SWEEPING_OPTIONS))
                for word in arguments[arguments.index("push") + 1 :]
            )
        if pid <= 1:
            break
    return False


def _process(pid: int) -> tuple[int, list[str]]:
    """A process's parent and its command line."""
    try:
        if os.path.isdir("/proc/self"):
            with open(f"/proc/{pid}/stat", "rb") as status, open(f"/proc/{pid}/cmdline", "rb") as command:
                return int(status.read().rpartition(b")")[2].split()[1]), os.fsdecode(command.read()).split(
                    "\0"
                )
        parent, *words = os.fsdecode(
            subprocess.check_output(["ps", "-o", "ppid=,args=", "-p", str(pid)])
        ).split()
        return int(parent), words
    except (OSError, ValueError, subprocess.CalledProcessError):
        return 0, []


def wait_until_shown(remote: Remote, updates: list[Update], seconds: float) -> bool:
    """Whether the push has really arrived. A dry run or a rejected push never does."""
    sent = {update.remote_ref: update for update in updates if update.new and update.new != update.old}
    if not sent:
        return False
    ref = next(iter(sent))
    tracked = remote._replace(branch=ref.removeprefix("refs/heads/"))
    began = time.monotonic()
    pause, next_question = 0.05, _FIRST_QUESTION * (10 if tracked.is_in_plain_fetch else 1)
    has_been_told = False
    while (waited := time.monotonic() - began) < seconds and os.path.isdir(remote.repository.git_dir):
        is_told = not has_been_told and read_ref(remote.repository, tracked.tracking_ref) == sent[ref].new
        if is_told or waited >= next_question:
            # A tracking ref may be stale, so the remote has the last word.
            if _has_arrived(remote, sent, ref if is_told else None):
                return True
            has_been_told, next_question = has_been_told or is_told, max(next_question, waited * 2)
        time.sleep(pause)
        pause = min(pause * 1.3, _LONGEST_PAUSE)
    return False


def _has_arrived(remote: Remote, sent: dict[str, Update], told: str | None) -> bool:
    """`told` is the ref whose tracking ref says so; a teammate may have pushed on top of it since."""
    there = Transport(remote, attended=False).list_refs(*list(sent)[:20], at_push_url=True)
    is_ancestor = remote.repository.is_ancestor
    for ref, (_, new, _, old) in sent.items():
        now = there.get(ref)
        if not (new and now) or now == old:
            continue
        # A commit that the remote had before the push proves nothing by being there.
        if now == new or ref == told or (is_ancestor(new, now) and not (old and is_ancestor(new, old))):
            return True
    return False
