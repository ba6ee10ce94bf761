"""Reading refs, and moving them by compare-and-swap."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from git_kyb.errors import KybError
from git_kyb.git.gc_guard import is_gc_running
from git_kyb.git.ref_files import listed_refs
from git_kyb.git.repository import Repository
from git_kyb.git.run import GitResult, failure

# Git holds a ref's lock for milliseconds. A lock unchanged for this many seconds has no owner.
_STALE_AFTER = 2.0
# Reftable's one lock covers the user's refs too, so it is given more time.
_REFTABLE_STALE_AFTER = 10.0
# A gc whose lock is removed goes on to delete the ref that it was packing.
_GC_STALE_AFTER = 60.0
_ATTEMPTS = 20


def read_refs(repository: Repository, *patterns: str) -> dict[str, str]:
    if (plain := listed_refs(repository.common_dir, patterns)) is not None:
        return plain
    listing = repository.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
    if b"ignoring broken ref" in listing.errors:
        name = listing.complaint.partition("ignoring broken ref ")[2].split()[0]
        raise KybError(
            f"the ref {name} is broken",
            f"its last value is on the last line of logs/{name} in the git folder;"
            " write that id to the ref's file",
            code="git",
        )
    return dict(line.split(" ") for line in listing.text.splitlines())


def read_ref(repository: Repository, name: str) -> str | None:
    return read_refs(repository, name).get(name)


def logged_values(repository: Repository, name: str) -> list[str]:
    """Every commit at which a ref's reflog shows it."""
    values = repository.git("rev-list", "--walk-reflogs", name, "--", check=False).text.split()
    # Cloning logs nothing, so the first value stands only as the old side of the oldest entry.
    first = values and repository.git("rev-parse", "-q", "--verify", f"{name}@{{{len(values)}}}", check=False)
    return [*values, *(first.text.split() if first else ())]


def swap_ref(
    repository: Repository,
    name: str,
    old: str | None,
    new: str,
    reason: str,
    also: Mapping[str, str] | None = None,
) -> bool:
    """Move a ref that still has the value `old` (None: does not exist). False if it has another.

    The refs in `also` are set in the same transaction. Only a branch gets a reflog.
    """
    also = also or {}
    commands = [f"update {name} {new} {old or '0' * len(new)}\n"]
    commands += [f"update {other} {commit}\n" for other, commit in also.items()]
    for _ in range(_ATTEMPTS):
        moved = repository.git_durably(
            *("-c", "core.logAllRefUpdates=true", "update-ref", "-m", f"kyb: {reason}", "--stdin"),
            stdin=os.fsencode("".join(commands)),
            check=False,
        )
        current = new if moved.ok else read_ref(repository, name)
        if current != old or moved.ok:
            return current == new
        # Where HEAD names the branch, as it may in a bare repository, git locks HEAD too.
        held = "HEAD" if b"/HEAD.lock'" in moved.errors else name
        if not _was_locked(repository, [held, *also], moved):
            break
    raise failure(moved)


def set_ref(repository: Repository, name: str, new: str | None) -> None:
    """Set or (None) delete a ref that only notes where another one stood."""
    set_refs(repository, [name], new)


def set_refs(repository: Repository, names: Sequence[str], new: str | None) -> None:
    commands = "".join(f"update {name} {new}\n" if new else f"delete {name}\n" for name in names)
    for _ in range(_ATTEMPTS):
        done = repository.git("update-ref", "--stdin", stdin=os.fsencode(commands), check=False)
        if done.ok:
            return
        if not _was_locked(repository, names, done):
            break
    raise failure(done)


def _was_locked(repository: Repository, names: Sequence[str], failed: GitResult) -> bool:
    """Whether git failed on another process's lock of one of these refs.

    On a full disk it leaves its own, so a retry is futile.
    """
    name = min(names, key=lambda name: os.fsencode(f"{name}.lock'") not in failed.errors)
    return not failed.lacks_room and (outlast_lock(repository, name) or b"File exists" in failed.errors)


def outlast_lock(repository: Repository, name: str) -> bool:
    """Wait for git's lock on a ref, and remove it if its owner was killed. False if there is none."""
    if repository.config.get("extensions.refStorage") == "reftable":
        path, limit = (
            os.path.join(repository.common_dir, "reftable", "tables.list.lock"),
            _REFTABLE_STALE_AFTER,
        )
    else:
        path, limit = os.path.join(repository.common_dir, f"{name}.lock"), _STALE_AFTER
    if is_gc_running(repository):
        limit = _GC_STALE_AFTER
    first = _identity(path)
    if first is None:
        return False
    age = max(0.0, time.time() - first[1])
    deadline = time.monotonic() + limit - age
    while _identity(path) == first:
        if time.monotonic() >= deadline:
            with suppress(FileNotFoundError):
                os.unlink(path)
            break
        time.sleep(0.02)
    return True


def _identity(path: str) -> tuple[int, float] | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime
