"""`ls-entries`: the keys of the entries."""

from dataclasses import dataclass
from typing import Unpack

from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import Filters, Selection
from git_kyb.registry.results import Result


@dataclass
class Keys(Result):
    keys: list[str]
    tips: dict[str, str | None]


@operation
def ls_entries(memory: Memory, **filters: Unpack[Filters]) -> Keys:
    """Print the key of each entry that matches the filters, one a line, sorted.

    Example:
        git kyb ls-entries --tag deploy | git kyb cat-entry --batch
    """
    selection = Selection(memory, filters)
    found = (
        key for part in selection.parts.values() for key in part.snapshot.keys(list(part.candidates)).values()
    )
    return Keys(sorted(found), selection.corpus.tips)
