"""What `status` says about recall."""

from dataclasses import dataclass

from git_kyb.agents.recall_counts import name_of, read_counts
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory

_MOST_NAMED = 3


@dataclass
class TimesGiven:
    key: str
    scope: str
    times: int


@dataclass
class RecallState:
    asked: int
    spoke: int
    most_given: list[TimesGiven]


def recall_state(memory: Memory) -> RecallState | None:
    """None where recall has never been asked. Only entries that the caller may see are named."""
    counts = read_counts(memory.repository)
    given = [
        TimesGiven(key, scope, times)
        for scope in (memory.stores if counts.given else ())
        for key in Snapshot(memory.index(scope)).every_key()
        if (times := counts.given.get(name_of(scope, key)))
    ]
    given.sort(key=lambda one: (-one.times, one.key))
    return RecallState(counts.asked, counts.spoke, given[:_MOST_NAMED]) if counts.asked else None
