"""Taking an entry from one scope to another."""

from collections.abc import Callable, Sequence
from typing import Annotated

from git_kyb.entry.model import Entry
from git_kyb.entry.text import quoted
from git_kyb.errors import Conflict
from git_kyb.ops.change import Overwrite, Written, current_version
from git_kyb.ops.corpus import Corpus
from git_kyb.ops.hints import undo_hint
from git_kyb.ops.memory import Memory
from git_kyb.ops.operation import operation, require_person
from git_kyb.ops.parameters import Arg
from git_kyb.ops.rights import was_reviewed
from git_kyb.ops.rules import Leave
from git_kyb.ops.scopes import PRIVATE
from git_kyb.ops.show import Key
from git_kyb.ops.write_path import Draft, write


@operation
def move(
    memory: Memory,
    key: Key,
    *,
    scope: Annotated[str, Arg("Where to: repo, private, global or group:NAME.")],
    replace: Overwrite = False,
) -> Written:
    """Share an entry more widely, or less. Its past versions stay where they were written.

    It is written there before it is deleted here, so an interrupted move can simply be repeated.

    Example:
        git kyb move retry-limit --scope repo
    """
    corpus, target = Corpus(memory), memory.scope(scope)
    named, name = memory.address(key)
    others = (
        corpus.find(f"{own}/{name}") for own in corpus.snapshots if own != target and named in (None, own)
    )
    source = min(filter(None, others), key=lambda one: one.standing == "retracted", default=None)
    there = corpus.find(f"{target}/{name}")
    if source is None:
        there = there or corpus.locate(key)
        return Written(name, target, there.version.id, False, "move", there.standing or "", [])
    if target != PRIVATE or was_reviewed(source.snapshot, name):
        require_person(
            memory, "widen the scope of an entry" if target != PRIVATE else "hide a reviewed entry"
        )
    entry = source.entry()

    def arriving(draft: Draft, entry: Entry) -> Entry:
        held = draft.get(name, broken_as_none=replace)
        if held and not held.is_retracted and not replace and held != draft.checked(entry):
            raise Conflict(
                f"{target}/{name} is taken by {quoted(held.title)}",
                "overwrite it with --replace",
                code="exists",
            )
        return entry

    version = relocate(memory, [entry], source.scope, target, "move", arriving)
    if target == PRIVATE or source.scope != PRIVATE:
        memory.notice(
            f"its text stays in the history of {source.scope};"
            f" `git kyb scrub {source.address}` erases what is unpublished"
        )
    return Written(name, target, version, True, "move", entry.standing, [undo_hint(version)])


def relocate(
    memory: Memory,
    entries: Sequence[Entry],
    source: str,
    target: str,
    op: str,
    arriving: Callable[[Draft, Entry], Entry],
) -> str:
    """Write in `target`, then delete from `source` what is still as it was. Returns the new version."""
    memory.writable(source)

    def arrive(draft: Draft) -> str:
        for entry in entries:
            draft.put(arriving(draft, entry))
        return current_version(draft, entries[0].key)

    def leave(draft: Draft) -> None:
        for entry in entries:
            if draft.get(entry.key) == entry:
                draft.delete(entry.key)
            elif draft.get(entry.key):
                memory.notice(f"{source}/{entry.key} was changed meanwhile, and stays as well")

    held, version = write(memory, target, op, arrive, leave=Leave(resolve=True))
    write(memory, source, op, leave)
    return version or held
