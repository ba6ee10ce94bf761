"""`move`: taking an entry from one scope to another."""

from typing import Annotated

from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict
from git_kyb.memory.memory import Memory, require_person
from git_kyb.memory.scopes import PRIVATE
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.hints import publication_hints, undo_hint
from git_kyb.ops.remember.single_write import Written
from git_kyb.read.corpus import Corpus, Located
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Key, Overwrite, Revive
from git_kyb.text.plain import quoted
from git_kyb.write.relocation import relocate
from git_kyb.write.rights import was_reviewed
from git_kyb.write.transaction import Draft


@operation
def move(
    memory: Memory,
    key: Key,
    *,
    scope: Annotated[str, Arg("Where to: repo, private, global or group:NAME.")],
    replace: Overwrite = False,
    revive: Revive = False,
) -> Written:
    """Change who sees an entry by moving it to another scope.

    Its versions that were not sent yet are erased from the old scope, so they never are. It is written to
    the new scope before it is deleted from the old, so an interrupted move can simply be repeated.

    Example:
        git kyb move retry-limit --scope repo
    """
    corpus, target = Corpus(memory), memory.scope(scope)
    named, name = memory.address(key)
    there = corpus.find(f"{target}/{name}")
    source = _source(corpus, named, name, target, there)
    if source is None:
        there = there or corpus.locate(key)
        return Written(name, target, there.version.id, False, "move", there.standing or "", [])
    if target != PRIVATE:
        require_person(memory, "move an entry to any scope but private")
    elif was_reviewed(source.snapshot, name):
        require_person(memory, "hide a reviewed entry")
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

    version = relocate(memory, [entry], source.scope, target, "move", arriving, revive=revive)
    hints = [*publication_hints(memory, target), undo_hint(version)]
    return Written(name, target, version, True, "move", entry.standing, hints)


def _source(
    corpus: Corpus, named: str | None, key: str, target: str, there: Located | None
) -> Located | None:
    """Return the entry to move, the nearest outside the target, or None if the move has been made."""
    places = [
        found
        for scope in corpus.snapshots
        if scope != target and named in (None, scope)
        if (found := corpus.find(f"{scope}/{key}", deleted=True))
    ]
    held = [one for one in places if one.version.doc is not None]
    source = min(held, key=lambda one: not one.is_current, default=None)
    if source and there and there.version.op == "move":
        # A repeat must not go on to another entry of that key, which the first move has brought into view.
        for left in (one.version for one in places[: places.index(source)]):
            if left.doc is None and left.op == "move" and left.time >= there.version.time:
                corpus.memory.notice(
                    f"{source.address} stays; to move that as well, give its key with the scope"
                )
                return None
    return source
