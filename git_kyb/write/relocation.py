"""Taking an entry out of one store and into another, for `move` and `ack`."""

from collections.abc import Callable, Sequence

from git_kyb.entry.model import Entry
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import GROUP
from git_kyb.write.checks import current_version
from git_kyb.write.entry_change import Overrides
from git_kyb.write.take_back import tell_what_was_sent, write_taking_back
from git_kyb.write.transaction import Draft, write


def relocate(
    memory: Memory,
    entries: Sequence[Entry],
    source: str,
    target: str,
    op: str,
    arriving: Callable[[Draft, Entry], Entry],
    *,
    revive: bool = False,
) -> str:
    """Write in `target`, then delete from `source` what is still as it was. Returns the new version."""

    def arrive(draft: Draft) -> str:
        for entry in entries:
            draft.put(arriving(draft, entry))
        return current_version(draft, entries[0].key)

    def depart(draft: Draft) -> None:
        for entry in entries:
            if draft.get(entry.key) == entry:
                draft.delete(entry.key)
            elif draft.get(entry.key):
                memory.notice(f"{source}/{entry.key} was changed meanwhile, and stays as well")

    # A refusal to delete must come before anything is written.
    write(memory, source, op, depart, dry_run=True)
    held, version = write(memory, target, op, arrive, overrides=Overrides(revive=revive, resolve=True))
    write_taking_back(memory, source, op, depart)
    left = Snapshot(memory.index(source))
    tell_what_was_sent(memory, source, [one.key for one in entries if left.version(one.key)], are_gone=True)
    if source.startswith(GROUP):
        memory.notice(f"the other repositories of {source} no longer have it")
    return version or held
