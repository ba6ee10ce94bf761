"""What a pre-push hook can find out about the push that started it."""

import os
import re
import subprocess
import time
from typing import NamedTuple

from git_kyb.git.refs import read_ref
from git_kyb.store.remote import Remote
from git_kyb.store.sync.transport import Transport

_ALL_REFS_OPTIONS = ("--all", "--branches", "--mirror")
_LONGEST_PAUSE = 1.0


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


def names_no_branch(push: int) -> bool:
    """Whether the `git push` with this process id pushes refs by pattern or all at once, as with `--all`.

    A hook's input does not say so.
    """
    return any(
        "*" in word
        or word == ":"
        or (len(word) > 3 and any(option.startswith(word) for option in _ALL_REFS_OPTIONS))
        for word in _push_arguments(push) or ()
    )


def is_mirroring(remote: Remote, push: int) -> bool:
    return remote.repository.config.flag(f"remote.{remote.name}.mirror") or any(
        len(word) > 2 and "--mirror".startswith(word) for word in _push_arguments(push) or ()
    )


def may_force(remote: Remote, push: int, update: Update) -> bool:
    """Whether the push may force this update. It is taken to, if its command line cannot be read."""
    arguments = _push_arguments(push)
    if arguments is None or is_mirroring(remote, push):
        return True
    refspecs = [*arguments, *remote.repository.config.all(f"remote.{remote.name}.push")]
    names = ("*", "+:", remote.branch, update.local_ref)
    return any(re.match(r"--force(-w|$)|-[a-np-z46]*f", word) for word in arguments) or any(
        word.startswith("+") and any(name in word for name in names) for word in refspecs
    )


def _push_arguments(push: int) -> list[str] | None:
    arguments = _command_line(push)
    return arguments[arguments.index("push") + 1 :] if "push" in arguments else None


def _command_line(pid: int) -> list[str]:
    """The arguments of a process; empty if the process has ended."""
    try:
        if os.path.isdir("/proc/self"):
            with open(f"/proc/{pid}/cmdline", "rb") as command:
                return os.fsdecode(command.read()).split("\0")[:-1]
        return os.fsdecode(subprocess.check_output(["ps", "-o", "args=", "-p", str(pid)])).split()
    except (OSError, subprocess.CalledProcessError):
        return []


def wait_until_shown(remote: Remote, updates: list[Update], push: int | None, seconds: float) -> bool:
    """Whether the push has really arrived. A dry run or a rejected push never does.

    Other hooks may run tests for many minutes, so this first waits for the process `push` to end.
    """
    sent = {update.remote_ref: update for update in updates if update.new and update.new != update.old}
    if not sent:
        return False
    deadline, pause = time.monotonic() + seconds, 0.02
    while push and _command_line(push) and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.3, _LONGEST_PAUSE)
    if not os.path.isdir(remote.repository.git_dir):
        return False
    ref = next(iter(sent))
    tracked = remote._replace(branch=ref.removeprefix("refs/heads/"))
    is_tracked = read_ref(remote.repository, tracked.tracking_ref) == sent[ref].new
    # A tracking ref may be stale, and a tag has none, so the remote is asked.
    return _has_arrived(remote, sent, ref if is_tracked else None)


def _has_arrived(remote: Remote, sent: dict[str, Update], tracked_ref: str | None) -> bool:
    """Whether the remote has any of the pushed commits.

    The tracking ref of `tracked_ref` already shows the push; a teammate may have pushed on top of it since.
    """
    there = Transport(remote, attended=False).list_refs(*list(sent)[:20], at_push_url=True)
    is_ancestor = remote.repository.is_ancestor
    for ref, (_, new, _, old) in sent.items():
        now = there.get(ref)
        if not (new and now) or now == old:
            continue
        # A commit that the remote had before the push proves nothing by being there.
        if (
            now == new
            or ref == tracked_ref
            or (is_ancestor(new, now) and not (old and is_ancestor(new, old)))
        ):
            return True
    return False
