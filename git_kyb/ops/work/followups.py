"""`followups`: the follow-ups that nobody has ticked."""

from dataclasses import dataclass
from typing import Unpack

from git_kyb.entry.work import follow_ups
from git_kyb.index.facets import FOLLOW_UP_FACET
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import Row, newest_first, row_of
from git_kyb.registry.results import Result


@dataclass
class FollowUps(Row):
    follow_ups: list[str]


@dataclass
class OpenFollowUps(Result):
    entries: list[FollowUps]
    tips: dict[str, str | None]


@operation
def followups(memory: Memory, **filters: Unpack[Filters]) -> OpenFollowUps:
    """List the unticked `- [ ]` lines of all entries, those of closed incidents included.

    Example:
        git kyb followups --kind incident
    """
    selection = Selection(memory, filters)
    selection.keep(lambda snapshot: snapshot.with_facet(FOLLOW_UP_FACET))
    rows = [
        FollowUps(**vars(row_of(selection.corpus, found)), follow_ups=follow_ups(found.entry.body))
        for found in newest_first(selection)
    ]
    return OpenFollowUps(rows, selection.corpus.tips)
