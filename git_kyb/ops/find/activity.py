"""`activity`: the changes by people and by agents, counted over time."""

import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated

from git_kyb.errors import InvalidInput
from git_kyb.index import journal
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.as_of import find_moment
from git_kyb.read.corpus import Corpus
from git_kyb.read.filters import AsOf
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.text.plain import quoted
from git_kyb.text.times import iso, local_day, midnight

# For each period, the function from a day to the first day of its period.
_PERIODS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "month": lambda day: day.replace(day=1),
}
_MOST_PERIODS = 1000


@dataclass
class Period:
    start: str
    # How many changes people made to entries, and how many agents did.
    people: int
    agents: int
    # How many entries `list` gives with these values of --changed and --as-of. An entry counts once.
    entries: int = 0
    changed: str = ""
    as_of: str | None = None


@dataclass
class Writer:
    name: str
    is_agent: bool
    changes: int


@dataclass
class Activity(Result):
    by: str
    periods: list[Period]
    writers: list[Writer]
    ops: dict[str, int]
    tips: dict[str, str | None]


@operation
def activity(
    memory: Memory,
    *,
    by: Annotated[str, Arg("Count by day, week (the default) or month.", metavar="PERIOD")] = "week",
    limit: Annotated[int, Arg("Go back this many periods (default 26).", "-n --limit", "N")] = 26,
    as_of: AsOf = None,
) -> Activity:
    """Count the entries that people and agents changed in each period, and say who changed most.

    Example:
        git kyb activity --by day -n 14
    """
    by = by.strip().lower()
    if by not in _PERIODS:
        raise InvalidInput(f"{quoted(by)} is not a period", f"use one of: {', '.join(_PERIODS)}")
    if not 0 < limit <= _MOST_PERIODS:
        raise InvalidInput(f"cannot count {limit} periods", f"give -n a number from 1 to {_MOST_PERIODS}")
    corpus, first_of = Corpus(memory, find_moment(memory, as_of)), _PERIODS[by]
    end = corpus.moment.time if corpus.moment.time is not None else int(time.time())
    starts = [first_of(local_day(max(end, 0)))]
    while len(starts) < limit:
        starts.append(first_of(starts[-1] - timedelta(1)))
    periods = {start: Period(start.isoformat(), 0, 0) for start in reversed(starts)}
    writers, ops = Counter[tuple[str, bool]](), Counter[str]()
    for snapshot in corpus.snapshots.values():
        for made, author, op, agent, count in journal.tallies(snapshot.index, snapshot.condition):
            # A clock that ran ahead must not take a write out of sight.
            if period := periods.get(first_of(local_day(max(min(made, end), 0)))):
                period.agents += count if agent else 0
                period.people += 0 if agent else count
                writers[agent or author.partition(" <")[0], bool(agent)] += count
                ops[op] += count
    _lead_to_entries(corpus, periods, as_of)
    most = [Writer(*who, count) for who, count in writers.most_common()]
    return Activity(by, list(periods.values()), most, dict(ops.most_common()), corpus.tips)


def _lead_to_entries(corpus: Corpus, periods: dict[date, Period], as_of: str | None) -> None:
    """Give each period the arguments that list its entries as they stood at its end, and their number."""
    edges = [midnight(start) for start in periods]
    keys: list[set[str]] = [set() for _ in edges]
    for snapshot in corpus.snapshots.values():
        versions = journal.versions_since(snapshot.index, snapshot.condition, edges[0])
        # Of a key's versions in one period, the last tells whether the entry is still there.
        last = {(bisect_right(edges, made) - 1, key): has_file for made, key, has_file in versions}
        for number, key in filter(last.get, last):
            keys[number].add(key)
    ends = [*(iso(edge - 1) for edge in edges[1:]), None]
    for period, edge, end, own in zip(periods.values(), edges, ends, keys, strict=True):
        period.entries, period.changed, period.as_of = len(own), f"{iso(edge - 1)}..", end or as_of
