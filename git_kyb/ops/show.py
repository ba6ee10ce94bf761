"""One entry, whole."""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.model import Entry
from git_kyb.entry.times import iso
from git_kyb.index.snapshot import Snapshot
from git_kyb.ops.corpus import Corpus, Located
from git_kyb.ops.filters import AsOf
from git_kyb.ops.memory import Memory
from git_kyb.ops.moments import find_moment
from git_kyb.ops.operation import operation
from git_kyb.ops.parameters import Arg
from git_kyb.ops.results import Result
from git_kyb.ops.sides import Side, sides_of

Key: TypeAlias = Annotated[str, Arg("The entry's key.", metavar="KEY")]


@dataclass
class Shown(Result):
    entry: Entry
    scope: str
    version: str
    author: str
    agent: str | None
    time: str
    tips: dict[str, str | None]
    # Who wrote which candidate of a clash.
    sides: list[Side]


@operation
def show(memory: Memory, key: Key, *, as_of: AsOf = None) -> Shown:
    """Show an entry with all of its fields, as it is or as it was.

    Example:
        git kyb show retry-limit
        git kyb show retry-limit --as-of "2 weeks ago"
    """
    corpus = Corpus(memory, find_moment(memory, as_of))
    located = corpus.locate(key)
    version, entry = located.version, located.entry()
    if as_of is not None:
        _say_what_became_of(memory, located)
    return Shown(
        entry,
        located.scope,
        version.id,
        version.author,
        version.agent,
        iso(version.time),
        corpus.tips,
        sides_of(located.snapshot, entry) if entry.conflicts else [],
    )


def _say_what_became_of(memory: Memory, located: Located) -> None:
    present = Snapshot(memory.index(located.scope))
    key, last = located.version.key, present.version(located.version.key)
    if last and last.id != located.version.id:
        entry = present.entry(last)
        fate = (
            "deleted"
            if last.doc is None
            else entry.standing
            if entry and entry.standing in NOT_CURRENT
            else "changed"
        )
        memory.notice(f"this is a past version; {key} has been {fate} since")
