"""The start of a key stands for the key: what a typed one means, and the short form to print."""

import re
from collections.abc import Collection, Iterator, Sequence

from git_kyb.entry.keys import is_key
from git_kyb.errors import KybError, NotFound
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import REPO, Memory

_LEAST_TO_READ, _LEAST_TO_ACT = 4, 8
# A key up to this length is printed whole. A short form has some to spare, so that it stays unique for long.
_LONGEST_WHOLE, _LEAST_PRINTED = 24, 12
_MOST_NAMED = 8


def keys_meant(snapshots: Collection[Snapshot], typed: str) -> list[str]:
    """The key itself if an entry ever had it, and otherwise the keys of the entries that start with it."""
    if any(snapshot.version(typed) for snapshot in snapshots):
        return [typed]
    return sorted({key for own in snapshots for key, doc in _starting(own, typed) if doc in own.docs})


def is_deliberate(prefix: str) -> bool:
    """Whether a prefix is enough to act on. One word may be the start of a key by accident."""
    return len(prefix) >= _LEAST_TO_ACT and "-" in prefix.rstrip("-")


def whole_address(memory: Memory, address: str, *, acts: bool, erases: bool = False) -> str:
    """The address with its whole key. One that is no prefix comes back as it is, for the caller to judge."""
    try:
        # A prefix may end in a dash, which a key may not.
        named, typed = memory.address(re.sub(r"-$", "-x", address))
    except KybError:
        return address
    typed = typed[:-1] if address.endswith("-") else typed
    snapshots = {scope: Snapshot(memory.index(scope)) for scope in memory.stores}
    if len(typed) < _LEAST_TO_READ or any(own.version(typed) for own in snapshots.values()):
        return address
    if not memory.is_reading and REPO in snapshots:
        # A write looks its entry up before it merges what was fetched.
        snapshots[REPO] = Snapshot(memory.with_fetched(memory.index(REPO)))
    if any(own.version(typed) or own.index.missing_tip for own in snapshots.values()):
        return address
    chosen = [own for scope, own in snapshots.items() if named in (None, scope)]
    # The past of a deleted entry can still be read.
    keys = keys_meant(chosen, typed) or sorted({key for own in chosen for key, _ in _starting(own, typed)})
    if not keys:
        return address
    if len(keys) > 1:
        raise ambiguity(typed, keys)
    if erases or (acts and not is_deliberate(typed)):
        enough = keys[0] if erases else short_key(chosen, keys[0])
        raise NotFound(
            f"{typed} is only the start of {keys[0]}, and too little of it for this command",
            f"if you mean that entry, give {enough}",
            code="ambiguous",
            details={"keys": keys},
        )
    memory.notice(completion(typed, keys[0]))
    return f"{named}/{keys[0]}" if named else keys[0]


def completion(typed: str, key: str) -> str:
    return f"{typed} stands for {key}"


def ambiguity(typed: str, keys: Sequence[str]) -> NotFound:
    more = f" and {len(keys) - _MOST_NAMED:,} more" if keys[_MOST_NAMED:] else ""
    return NotFound(
        f"{typed} is the start of several keys: {', '.join(keys[:_MOST_NAMED])}{more}",
        "give more of the one that you mean",
        code="ambiguous",
        details={"keys": list(keys[:_MOST_NAMED])},
    )


def short_key(snapshots: Collection[Snapshot], key: str) -> str:
    """The first few words of a long key, as many as tell it from every other."""
    ends = [at for at, letter in enumerate(key) if letter == "-" and at >= _LEAST_PRINTED]
    prefixes = (key[:end] for end in ends if len(key) > _LONGEST_WHOLE)
    return next((one for one in prefixes if is_deliberate(one) and keys_meant(snapshots, one) == [key]), key)


def keys_meant_in_commit(snapshot: Snapshot, typed: str, authored: int, committed: int) -> list[str]:
    """What a trailer's key meant when it was written. A prefix never stands for an entry that came later.

    An amend keeps the author's time and a rebase renews the committer's, so the earlier one breaks a tie.
    """
    found: list[str] = []
    for time in (committed, authored) if is_deliberate(typed) and is_key(typed.removesuffix("-")) else ():
        found = keys_meant([Snapshot.at_time(snapshot.index, time)], typed) or found
        if len(found) < 2:
            break
    return found or [typed]


def _starting(snapshot: Snapshot, typed: str) -> Iterator[tuple[str, int]]:
    """Each key that starts so, with a document of any time. `adr-1` is not the start of `adr-12`."""
    for key, doc in snapshot.facets_between("key", typed, f"{typed}~") if snapshot.index.size else ():
        last_word = typed.rpartition("-")[2] + key[len(typed) :].partition("-")[0]
        splits_a_number = key[len(typed) - 1 : len(typed) + 1].isdecimal() and not _is_digest(last_word)
        if not splits_a_number:
            yield key, doc


def _is_digest(word: str) -> bool:
    """Whether this is the hash that ends the key of a capture."""
    return len(word) == 8 and not word.strip("0123456789abcdef")
