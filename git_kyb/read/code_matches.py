"""Finding the entries that bear on a piece of code, without reading any."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias, get_args

from git_kyb.code.file_history import Touch
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.read.filters import Selection

Match: TypeAlias = Literal["commit", "line", "symbol", "file", "history", "inside", "folder"]
_MATCHES: tuple[Match, ...] = get_args(Match)
_SHORTEST_ID = 7
_PLACES_FOLLOWED = 40
_BY_STANDING = {"verified": 0, "active": 1}


class CodeLocation(NamedTuple):
    """What is known of a file or folder that was asked about."""

    path: str
    history: Sequence[Touch] | None = None
    old_paths: Collection[str] = ()
    # For some of its lines: the definitions around them, innermost first, and the commits that made them.
    symbols: Sequence[str] = ()
    blamed: Sequence[str] = ()


class Clue(NamedTuple):
    rank: tuple[int, int]
    match: Match
    through: str
    place: CodeLocation | None


def most_specific_first(
    selection: Selection, places: Sequence[CodeLocation], commits: Collection[str] = ()
) -> list[tuple[str, Version, Clue]]:
    clues: dict[tuple[str, int], Clue] = {}
    for scope, part in selection.parts.items():
        moves = _moves(selection, scope, places)
        for doc, clue in (*_clues(part.snapshot, places, commits), *moves):
            best = clues.get((scope, doc))
            if doc in part.candidates and (best is None or clue.rank < best.rank):
                clues[scope, doc] = clue
    versions = [
        (scope, version)
        for scope, part in selection.parts.items()
        for version in part.snapshot.versions([doc for own, doc in clues if own == scope]).values()
    ]
    pending = {
        scope: selection.corpus.pending.among(scope, [doc for own, doc in clues if own == scope])
        for scope in selection.parts
    }
    versions.sort(
        key=lambda pair: (
            # A pending entry comes after the settled ones, except those that are only about a folder.
            clues[pair[0], pair[1].doc or 0].match == "folder",
            pair[1].doc in pending[pair[0]],
            clues[pair[0], pair[1].doc or 0].rank,
            _BY_STANDING.get(selection.parts[pair[0]].snapshot.standing(pair[1].doc) or "", 2),
            -pair[1].time,
            pair[1].key,
        )
    )
    return [(scope, version, clues[scope, version.doc or 0]) for scope, version in versions]


def _clues(
    snapshot: Snapshot, places: Sequence[CodeLocation], commits: Collection[str]
) -> Iterator[tuple[int, Clue]]:
    def clue(match: Match, through: str, place: CodeLocation | None, within: int = 0) -> Clue:
        return Clue((_MATCHES.index(match), within), match, through, place)

    yield from ((doc, clue("commit", commit, None)) for commit, doc in _linked(snapshot, commits))
    for place in places:
        touches = (touch.commit for touch in place.history or ())
        for commit, doc in _linked(snapshot, {*place.blamed, *touches}):
            if commit in place.blamed:
                yield doc, clue("line", commit, place, place.blamed.index(commit))
            else:
                yield doc, clue("history", commit, place)
        for path in names_of(place):
            # In byte order, the anchors that start with `path:` or `path/` all lie in this span.
            for anchor, doc in snapshot.facets_between(
                ANCHOR_FACET, path, f"{path};" if path else "\U0010ffff"
            ):
                mark, rest = anchor[len(path) : len(path) + 1], anchor[len(path) + 1 :]
                if mark == ":" and (depth := _depth(rest, place.symbols)) is not None:
                    yield doc, clue("symbol", anchor, place, depth)
                elif mark in ("", "/") and not rest:
                    yield doc, clue("file", anchor, place)
                elif mark in (":", "/") or not path:
                    yield doc, clue("inside", anchor, place)
            for height, folder in enumerate(_folders(path)):
                for doc in snapshot.with_facet(ANCHOR_FACET, [folder, f"{folder}/"]):
                    yield doc, clue("folder", folder, place, height)


def anchored_elsewhere(selection: Selection, scope: str, path: str) -> Iterator[tuple[int, str, str]]:
    """Each document whose anchor reaches a path under another name, by a move or a symbolic link.

    With it come the anchor, and how that would read under this name.
    """
    corpus, snapshot = selection.corpus, selection.parts[scope].snapshot
    real = corpus.checkout.real(path)
    for doc, anchor, now in corpus.judge.moved_into(scope, real):
        yield doc, anchor, path + now.removeprefix(real) if now.startswith(real) else now
    for anchor, doc in snapshot.facets_between(ANCHOR_FACET, "", "\U0010ffff"):
        written = anchor.partition(":")[0].rstrip("/")
        own = corpus.checkout.real(written)
        if own != written or real != path:
            if f"{own}/".startswith(f"{real}/"):
                yield doc, anchor, path + own[len(real) :] + anchor[len(written) :]
            elif real.startswith(f"{own}/"):
                yield doc, anchor, own


def _moves(selection: Selection, scope: str, places: Sequence[CodeLocation]) -> Iterator[tuple[int, Clue]]:
    """The entries whose code lies at these places, though their anchors say otherwise."""
    for place in places[:_PLACES_FOLLOWED]:
        for doc, anchor, now in anchored_elsewhere(selection, scope, place.path) if place.path else ():
            path, _, symbol = now.partition(":")
            depth = _depth(symbol, place.symbols) if symbol else None
            match: Match = "inside" if depth is None else "symbol"
            if not symbol and not path.rstrip("/").startswith(f"{place.path}/"):
                match = "file" if path.rstrip("/") == place.path else "folder"
            yield doc, Clue((_MATCHES.index(match), depth or 0), match, anchor, place)


def names_of(place: CodeLocation) -> list[str]:
    return list(dict.fromkeys([place.path, *place.old_paths, *(one.old_path for one in place.history or ())]))


def _folders(path: str) -> Iterator[str]:
    while path := os.path.dirname(path):
        yield path


def _depth(symbol: str, around: Sequence[str]) -> int | None:
    """The position of a symbol in `around`, or None. `Pool.acquire` and `Pool::acquire()` mean `acquire`."""
    name = symbol.removesuffix("()").replace("::", ".").replace("#", ".").rpartition(".")[2]
    return around.index(name) if name in around else None


def _linked(snapshot: Snapshot, commits: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Each commit with each document that names it. An imported entry may give only the start of the id."""
    for commit in sorted(commits) if snapshot.has_facet("commits") else ():
        for named, doc in snapshot.facets_between("commits", commit[:_SHORTEST_ID], commit):
            if commit.startswith(named):
                yield commit, doc
