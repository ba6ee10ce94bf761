"""Notices about sync: why an answer may be incomplete, and what a merge disputed or overruled."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from git_kyb.git.objects_partial import missing_objects
from git_kyb.index.index import Index
from git_kyb.memory.scopes import REPO
from git_kyb.store.divergence import count_writes, explain, unsent_writes
from git_kyb.store.store import Store
from git_kyb.text.plain import counted
from git_kyb.text.times import relative

# The state file in which notices wait for a person.
MAILBOX = "mailbox"
_LONG_AGO = 7 * 24 * 3600
_TOLD = "told-unsent"
_REMIND_AFTER = 3 * 24 * 3600
_KEYS_NAMED = 10


def leaves_out_fetched(index: Index) -> bool:
    """Whether the index stands at a branch with unsent writes, and so lacks writes that were fetched."""
    position = index.store.position
    is_apart = position.unsent.commits and position.unmerged.writes and not position.obstacle
    return bool(is_apart) and index.tip == position.local


def can_add_fetched(index: Index) -> bool:
    """Whether it lacks such writes, and they can be merged without the network. A sync merges a group's."""
    repository, position = index.repository, index.store.position
    return (
        repository.scope == REPO
        and leaves_out_fetched(index)
        and not missing_objects(repository, position.fetched or "", position.local)
    )


def caveats(store: Store, index: Index, *, to_a_person: bool) -> Iterator[str]:
    position, remote = store.position, store.remote
    yield from loss_notices(store)
    if remote is None:
        return
    if obstacle := position.obstacle or ("shallow" if index.is_shallow else None):
        yield "; ".join(explain(obstacle, remote))
        return
    if not position.is_published:
        if not remote.is_in_plain_fetch and remote.last_fetched() is None:
            yield f"this clone has never fetched the memory from {remote.label}; run `git kyb sync`"
        return
    facts = []
    if to_a_person and (unsent := _unsent_to_mention(store)):
        facts.append(f"{counted(unsent, 'write')} not yet sent to {remote.label}")
    if leaves_out_fetched(index):
        facts.append(f"{counted(position.unmerged.writes, 'fetched write')} not yet merged")
    now, fetched = int(time.time()), remote.last_fetched()
    if fetched and now - fetched > _LONG_AGO:
        facts.append(f"memory last fetched {relative(fetched, now)}")
    if facts:
        yield f"{', '.join(facts)}; run `git kyb sync`"


def _unsent_to_mention(store: Store) -> int:
    """The number of unsent writes, if it is time to speak of them: at first, and then every few days."""
    unsent, told, now = unsent_writes(store), store.repository.read_state(_TOLD), int(time.time())
    if unsent and told.isdecimal() and 0 <= now - int(told) < _REMIND_AFTER:
        return 0
    if unsent or told:
        note_told(store, now if unsent else None)
    return unsent


def note_told(store: Store, when: int | None) -> None:
    """Record when a person was told of unsent writes. None, once they are sent."""
    with suppress(OSError):
        store.repository.write_state(_TOLD, None if when is None else str(when))


def download_caveats(index: Index) -> Iterator[str]:
    if index.missing_tip:
        writes = counted(count_writes(index.store.repository, index.missing_tip, index.tip), "write")
        keys = index.missing_keys or []
        more = f" and {len(keys) - _KEYS_NAMED:,} more" if len(keys) > _KEYS_NAMED else ""
        named = f" (to {', '.join(keys[:_KEYS_NAMED])}{more})" if keys else ""
        yield (
            f"this answer leaves out {writes}{named} that this partial clone has not downloaded;"
            " `git kyb sync` gets the rest"
        )


def loss_notices(store: Store) -> Iterator[str]:
    """Say so if the branch has lost writes, as of the last `Store.tip`."""
    if store.position.loss.writes:
        yield "; ".join(explain_loss(store))


def explain_loss(store: Store) -> tuple[str, str]:
    writes = counted(store.position.loss.writes, "write")
    return (
        f"{store.branch} was deleted or moved outside git kyb, and lost {writes} made here",
        "`git kyb doctor --fix` brings back what was lost, `git kyb doctor --accept-loss` accepts the loss",
    )


def merge_notices(
    clashes: Sequence[str], overruled: Sequence[str], sent_after_all: Sequence[str]
) -> Iterator[str]:
    for key in clashes:
        yield (
            f"{key} was changed on both sides, so it is disputed until you resolve the conflict;"
            f" `git kyb show {key}` shows both sides, `git kyb resolve {key}` lets you choose"
        )
    for key in overruled:
        yield (
            f"{key} was retracted on one side, which overrules an edit on the other;"
            f" `git kyb log {key}` still shows that edit"
        )
    for key in sent_after_all:
        yield (
            f"plain git had pushed what you took back from {key}, so it stays in the remote's history;"
            f" `git kyb scrub {key}` has the steps that erase it there"
        )
