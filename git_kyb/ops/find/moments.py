"""`moments`: the tags and writes that are worth going back to."""

import time
from dataclasses import dataclass

from git_kyb.code.tags import tags_of
from git_kyb.errors import InvalidInput
from git_kyb.index import journal
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.as_of import find_moment
from git_kyb.read.filters import AsOf
from git_kyb.registry.results import Result
from git_kyb.text.times import iso, parse_plain_time

_MOST_WRITES = 100
_MOST_TAGS = 200


@dataclass
class Stop:
    time: str
    # What to give --as-of, and the tag's name if it is one.
    as_of: str
    tag: str | None


@dataclass
class Moments(Result):
    # Oldest first.
    moments: list[Stop]
    # The time that --as-of means; None for the present.
    at: str | None
    tips: dict[str, str | None]


@operation
def moments(memory: Memory, *, as_of: AsOf = None) -> Moments:
    """List values to give to --as-of: the code's tags, and up to 100 evenly spaced versions of the memory.

    Example:
        git kyb moments
    """
    at, now = find_moment(memory, as_of).time, int(time.time())
    indexes = {scope: memory.index(scope) for scope in memory.stores}
    times = sorted({made for index in indexes.values() for made in journal.times(index) if made <= now})
    picked = {times[step * (len(times) - 1) // (_MOST_WRITES - 1)] for step in range(_MOST_WRITES) if times}
    tags = [tag for tag in tags_of(memory.repository) if tag.time <= now]
    # Before the first write every tag shows the same empty memory, so one of them will do.
    too_early = sum(made < times[0] for made, _ in tags) if times else len(tags)
    tags = tags[max(too_early - 1, 0) :][-_MOST_TAGS:]
    stops = [Stop(iso(made), iso(made), None) for made in picked - {made for made, _ in tags}]
    stops += [Stop(iso(made), _as_revision(name, now), name) for made, name in tags]
    stops.sort(key=lambda stop: stop.time)
    tips = {scope: index.tip for scope, index in indexes.items()}
    return Moments(stops, None if at is None else iso(at), tips)


def _as_revision(tag: str, now: int) -> str:
    """Spell a tag for --as-of: with `tags/` before one such as 2026-03, which would be read as a time."""
    try:
        return tag if parse_plain_time(tag, now) is None else f"tags/{tag}"
    except InvalidInput:
        return f"tags/{tag}"
