"""Where a question is looked up: in the memory, in the commits, in the documents, and at which commit."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput, NotFound, Refused
from git_kyb.memory.memory import Memory
from git_kyb.read.as_of import Moment
from git_kyb.read.filters import Filters
from git_kyb.registry.parameters import Arg, listed
from git_kyb.sources.table import SOURCES, THREADS
from git_kyb.text.plain import quoted

MEMORY = "memory"
PLACES = (MEMORY, *SOURCES)
SOURCES_SETTING = "kyb.sources"
LookIn: TypeAlias = Annotated[
    Sequence[str], Arg(f"Look only in: {', '.join(PLACES)}. Repeat for several.", "--in", "PLACE")
]
# The filters that mean something for a source too.
_SHARED_FILTERS = ("as_of", "all")


def places_to_look(memory: Memory, look_in: Sequence[str], filters: Filters) -> list[str]:
    """Those of `PLACES` that were asked for and may be answered from. By default that is all of them."""
    named = [name.strip().lower() for text in listed(look_in) for name in text.split(",")]
    for name in named:
        if name not in PLACES:
            raise InvalidInput(
                f"{quoted(name)} is not a place to look in", f"use one of: {', '.join(PLACES)}"
            )
    wanted = [place for place in PLACES if place in named or not named]
    is_narrowed = any(value for name, value in filters.items() if name not in _SHARED_FILTERS)
    obstacle = why_no_sources(memory) or ("these filters apply only to entries" if is_narrowed else None)
    if obstacle is None and THREADS in named and not memory.sources.threads:
        memory.notice("there are no threads to search; a person gets them with `git kyb index --threads`")
    if obstacle is None or wanted == [MEMORY]:
        return wanted
    if named:
        memory.notice(f"commits and documents were not searched: {obstacle}")
    return [place for place in wanted if place == MEMORY]


def why_no_sources(memory: Memory) -> str | None:
    if not memory.sees_sources:
        return "this server was started without --sources"
    return None if memory.repository.config.flag(SOURCES_SETTING, True) else f"{SOURCES_SETTING} is off"


def require_sources(memory: Memory) -> None:
    if obstacle := why_no_sources(memory):
        raise Refused(
            f"the code and its history are not shown: {obstacle}", "read them in a clone", code="sources"
        )


def require_shared(memory: Memory, commit: str) -> None:
    """A stash or a dropped commit is the owner's own, and may hold untracked files."""
    if memory.guest and memory.sees_sources:
        from git_kyb.code.commits import abandoned

        if abandoned(memory.repository, [commit]):
            raise NotFound("that commit is on no branch or tag", "a team's server shows only those that are")


def code_at(memory: Memory, moment: Moment) -> str | None:
    """The code at a moment: the revision that named it, else the last commit of HEAD's line before it."""
    if moment.code:
        require_shared(memory, moment.code)
    if moment.code or moment.time is None:
        return moment.code or memory.repository.commit_id("HEAD")
    before = ("rev-list", "-1", "--first-parent", f"--min-age={max(moment.time, 0)}", "HEAD", "--")
    return memory.repository.git(*before, check=False).text or None


def is_made_from(entry: Entry, source_id: str) -> bool:
    """Whether an entry was captured from that commit, or imported from the file at that path."""
    if entry.text("captured") and source_id.startswith(tuple(entry.items("commits"))):
        return True
    name = entry.text("imported_from").partition(":")[2]
    return bool(name) and f"/{source_id}".endswith(f"/{name}")
