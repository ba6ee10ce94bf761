"""The tasks that are late or near their date, and the reminder of them that reads carry."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from git_kyb.entry.work import DAY, Deadline, deadlines_of
from git_kyb.index.facets import REMINDER_FACET
from git_kyb.memory.memory import Memory
from git_kyb.read.corpus import Located
from git_kyb.read.filters import Selection
from git_kyb.text.times import iso

_MENTIONED = 5


class Near(NamedTuple):
    located: Located
    deadline: Deadline


def remind(memory: Memory) -> None:
    now = int(time.time())
    told = [
        f"{located.version.key} {'was' if deadline.moment < now else 'is'}"
        f" {deadline.field} {deadline.when(now)}"
        for located, deadline in islice(
            near_their_date(Selection(memory, {}, as_approved=True), now, None), _MENTIONED + 1
        )
    ]
    if told:
        more = "; `git kyb deadlines` has more" if len(told) > _MENTIONED else ""
        memory.notice(f"deadlines: {', '.join(told[:_MENTIONED])}{more}")


def near_their_date(selection: Selection, now: int, within: int | None) -> Iterator[Near]:
    """The tasks that are late or near their date, soonest first and each once. Entries are read lazily."""
    horizon = now + (within or 0) * DAY
    marked = sorted(
        (text.partition(" ")[2], scope, doc)
        for scope, part in selection.parts.items()
        for text, doc in part.snapshot.facets_between(REMINDER_FACET, "", f"{iso(horizon)[:10]}~")
        if doc in part.candidates
    )
    given = set()
    for mark, scope, doc in marked:
        snapshot = selection.parts[scope].snapshot
        located = Located(scope, snapshot, snapshot.versions([doc])[doc])
        for deadline in () if (scope, doc) in given else deadlines_of(located.entry()):
            if mark.endswith(deadline.field) and (
                deadline.urgency(now) if within is None else deadline.begins <= horizon
            ):
                given.add((scope, doc))
                yield Near(located, deadline)
