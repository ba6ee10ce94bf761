"""`list`: the entries that pass the filters, newest first."""

from dataclasses import dataclass
from typing import Annotated, Unpack

from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import Row, check_limit, newest_first, row_of, say_what_was_withdrawn
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result


@dataclass
class Listing(Result):
    entries: list[Row]
    total: int
    tips: dict[str, str | None]


@operation
def list_entries(
    memory: Memory,
    *,
    limit: Annotated[int | None, Arg("List at most this many.", "-n --limit", "N")] = None,
    closed: Annotated[bool, Arg("With --kind: include closed work.")] = False,
    **filters: Unpack[Filters],
) -> Listing:
    """List the entries that match the filters, the most recently changed first.

    With --kind, closed work is left out, unless --closed, --all or --where status=STATUS asks for it.
    Give --all with --changed to see what was retracted or superseded in that range too.

    Example:
        git kyb list --kind lesson --tag deploy
        git kyb list --changed v1.2..v1.3 --all
    """
    check_limit(limit)
    selection = Selection(memory, filters)
    if selection.names("kind") and not (closed or selection.names("status") or filters.get("all")):
        selection.keep_open()
    total = selection.total
    listed = newest_first(selection, limit)
    say_what_was_withdrawn(memory, listed)
    return Listing([row_of(selection.corpus, found) for found in listed], total, selection.corpus.tips)
