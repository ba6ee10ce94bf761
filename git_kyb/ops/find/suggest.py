"""The route `suggest`: completing a tag, a key or a path that someone is typing."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated

from git_kyb.errors import InvalidInput
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import AsOf, Selection
from git_kyb.read.rows import check_limit
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.text.plain import quoted, require_text

_LAST_CHARACTER = "\U0010ffff"


@dataclass
class Suggestions(Result):
    values: list[str]
    # For each value, how many entries have it as a tag, a key or an anchor.
    counts: dict[str, int]
    # Whether the text is itself a known value. A path may have :LINE or :SYMBOL after it.
    exact: bool


@operation
def suggest(
    memory: Memory,
    what: Annotated[str, Arg("What to complete: tags, keys or paths.")],
    text: Annotated[str, Arg("What has been typed so far.")] = "",
    *,
    limit: Annotated[int, Arg("Give at most this many (default 10).", "-n --limit", "N")] = 10,
    as_of: AsOf = None,
) -> Suggestions:
    """List the tags, keys or paths that contain some text: those that start with it, then the most used.

    Paths start at the top of the repository. They are the anchors of entries, and the files and folders
    of HEAD. A team's server lists those files and folders only if it was started with --sources.
    """
    check_limit(limit)
    require_text(text, "the text")
    source = _SOURCES.get(what.strip().lower())
    if source is None:
        raise InvalidInput(f"{quoted(what)} cannot be completed", f"use one of: {', '.join(_SOURCES)}")
    known, typed = source(Selection(memory, {"as_of": as_of})), text.strip()
    if source is _paths:
        typed = typed.removeprefix("./")
        typed = typed if typed in known else typed.partition(":")[0]
    else:
        typed = typed.lstrip("#").casefold()
    sought = typed.casefold()

    def place(value: str) -> tuple[bool, bool, int, int, str]:
        plain = value.casefold()
        starts_its_name = posixpath.basename(plain.rstrip("/")).startswith(sought)
        return (
            not plain.startswith(sought),
            not starts_its_name,
            -known[value],
            value.rstrip("/").count("/"),
            value,
        )

    best = sorted((value for value in known if sought in value.casefold()), key=place)[:limit]
    return Suggestions(best, {value: known[value] for value in best}, typed in known or f"{typed}/" in known)


def _values_of(selection: Selection, facet: str) -> Iterator[str]:
    for part in selection.parts.values():
        pairs = part.snapshot.facets_between(facet, "", _LAST_CHARACTER)
        yield from (value for value, doc in pairs if doc in part.candidates)


def _paths(selection: Selection) -> Counter[str]:
    """The anchored files and, for a caller who may see the code, the others. A folder ends in a slash."""
    memory = selection.corpus.memory
    known = Counter(anchor.partition(":")[0] for anchor in _values_of(selection, ANCHOR_FACET))
    if memory.sees_sources:
        listing = memory.repository.git("ls-tree", "-r", "-z", "--name-only", "HEAD", check=False)
        known.update(dict.fromkeys(filter(None, listing.text.split("\0")), 0))
    folders = {path.rpartition("/")[0] for path in known}
    while folders := folders - {""}:
        for folder in folders:
            known[f"{folder}/"] += known.pop(folder, 0)
        folders = {folder.rpartition("/")[0] for folder in folders}
    return known


_SOURCES: dict[str, Callable[[Selection], Counter[str]]] = {
    "tags": lambda selection: Counter(_values_of(selection, "tags")),
    "keys": lambda selection: Counter(_values_of(selection, "key")),
    "paths": _paths,
}
