"""The entries that are anchored to a piece of code or linked to its commits."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias, get_args

from git_kyb.code.anchors import lines_in, may_define, names_in
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.index.search.bm25 import Part
from git_kyb.index.snapshot import Snapshot
from git_kyb.read.corpus import Located
from git_kyb.read.filters import Selection
from git_kyb.read.rows import say_what_is_hidden
from git_kyb.read.supersession import follow
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.question import CodeLocation, Question

Match: TypeAlias = Literal["commit", "line", "symbol", "file", "history", "inside", "folder"]
_MATCHES: tuple[Match, ...] = get_args(Match)
_SHORTEST_ID = 7
_PLACES_FOLLOWED = 40
_BY_STANDING = {"verified": 0, "active": 1}


class _Clue(NamedTuple):
    match: Match
    # Among clues of one match, the nearest has 0.
    distance: int
    through: str
    place: CodeLocation | None
    # The superseded entry that the clue is about, where it leads on to a successor.
    replaced: str = ""

    @property
    def rank(self) -> tuple[int, int]:
        return _MATCHES.index(self.match), self.distance


def at_places(question: Question, known: Knowledge) -> list[Evidence]:
    """The entries about the places and commits, the most specific first. Their cues are a `Match`.

    One that has no anchor is about the code of the entry that it replaces, which `because` names.
    """
    selection, found, hidden = known.selection, [], list[Located]()
    for scope, part in known.parts.items():
        clues: dict[int, _Clue] = {}
        every = [*_clues(selection, part, question), *_moves(selection, scope, question.places)]
        every += [*_passed_on(selection, scope, every)]
        unseen = [doc for doc, _ in every if doc in selection.hidden.get(scope, ())]
        hidden += (Located(scope, part.snapshot, one) for one in part.snapshot.versions(unseen).values())
        for doc, clue in every:
            if doc in part.candidates and (doc not in clues or clue.rank < clues[doc].rank):
                clues[doc] = clue
        pending = selection.corpus.pending.among(scope, list(clues))
        for doc, version in part.snapshot.versions(list(clues)).items():
            match, distance, through, place, replaced = clue = clues[doc]
            trust = _BY_STANDING.get(part.snapshot.standing(doc) or "", 2)
            # A pending entry comes after the settled ones, except those that are only about a folder.
            order = (match == "folder", doc in pending, clue.rank, trust, -version.time, version.key)
            subject = Located(scope, part.snapshot, version)
            found.append((order, Evidence(subject, match, -distance, replaced, through, place)))
    say_what_is_hidden(selection.corpus, hidden, (one.located.version for _, one in found))
    return [evidence for _, evidence in sorted(found, key=lambda pair: pair[0])]


def _passed_on(
    selection: Selection, scope: str, clues: list[tuple[int, _Clue]]
) -> Iterator[tuple[int, _Clue]]:
    """The clues of superseded entries, for their successors up to the first that has anchors of its own."""
    snapshot = selection.parts[scope].snapshot
    old = [
        (doc, clue) for doc, clue in clues if snapshot.standing(doc) == "superseded" and doc in snapshot.docs
    ]
    for doc, version in snapshot.versions([doc for doc, _ in old]).items():
        clue = min((clue for own, clue in old if own == doc), key=lambda one: one.rank)
        for later in follow(selection.corpus, Located(scope, snapshot, version), []):
            if later.scope != scope or later.entry().items("anchors"):
                break
            # The reviewed version of the successor may stand in for its last.
            for own in snapshot.holders_ever("key", [later.version.key]):
                yield own, clue._replace(replaced=version.key)


def _clues(selection: Selection, part: Part, question: Question) -> Iterator[tuple[int, _Clue]]:
    snapshot = part.snapshot
    yield from (
        (doc, _Clue("commit", 0, commit, None)) for commit, doc in _linked(snapshot, question.commits)
    )
    for place in question.places:
        touches = (touch.commit for touch in place.history or ())
        for commit, doc in _linked(snapshot, {*place.blamed, *touches}):
            if commit in place.blamed:
                yield doc, _Clue("line", place.blamed.index(commit), commit, place)
            else:
                yield doc, _Clue("history", 0, commit, place)
        for path in place.names:
            # In byte order, the anchors that start with `path:` or `path/` all lie in this span.
            for anchor, doc in snapshot.facets_between(
                ANCHOR_FACET, path, f"{path};" if path else "\U0010ffff"
            ):
                mark, rest = anchor[len(path) : len(path) + 1], anchor[len(path) + 1 :]
                # Lines may have shifted, so `_moves` looks them up.
                is_symbol = mark == ":" and lines_in(rest) is None
                if is_symbol and (depth := _depth(selection, rest, place)) is not None:
                    yield doc, _Clue("symbol", depth, anchor, place)
                elif mark in ("", "/") and not rest:
                    yield doc, _Clue("file", 0, anchor, place)
                elif mark in (":", "/") or not path:
                    yield doc, _Clue("inside", 0, anchor, place)
            for height, folder in enumerate(_folders(path)):
                for doc in snapshot.with_facet(ANCHOR_FACET, [folder, f"{folder}/"]):
                    yield doc, _Clue("folder", height, folder, place)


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


def _moves(selection: Selection, scope: str, places: Sequence[CodeLocation]) -> Iterator[tuple[int, _Clue]]:
    """The entries whose code lies at these places, though their anchors say otherwise."""
    for place in places[:_PLACES_FOLLOWED]:
        for doc, anchor, now in anchored_elsewhere(selection, scope, place.path) if place.path else ():
            path, _, symbol = now.partition(":")
            depth = _depth(selection, symbol, place) if symbol else None
            match: Match = "inside" if depth is None else "symbol"
            if not symbol and not path.rstrip("/").startswith(f"{place.path}/"):
                match = "file" if path.rstrip("/") == place.path else "folder"
            yield doc, _Clue(match, depth or 0, anchor, place)


def _folders(path: str) -> Iterator[str]:
    while path := os.path.dirname(path):
        yield path


def _depth(selection: Selection, inner: str, place: CodeLocation) -> int | None:
    """How many definitions out from the place an anchor's symbol is; None if it is elsewhere in the file."""
    if not (place.lines or place.parts):
        return None
    from git_kyb.code.source_file import source_file

    here = source_file(place.path, selection.corpus.checkout.text(place.path) or "")
    lines, depths = lines_in(inner), []
    for file, spans in place.parts or [(here, [place.lines])]:
        if lines is not None:
            depths += [0 for span in spans if file.text == here.text and _overlap(span, lines)]
            continue
        # An entry whose anchor names an owner that the file lacks is still shown at its member.
        *owners, name = names_in(inner) or ("",)
        is_ownerless = owners and not may_define(file.text, owners[-1])
        for found in file.find(name if is_ownerless else inner):
            for span in (one for one in spans if _overlap(one, found.lines)):
                around = [one for one in file.around(span[0]) if one.last >= span[-1]]
                inside = [one for one in around if one.last - one.first < found.last - found.first]
                depths.append(len(inside) + (not around or found.first > span[0]))
    # A definition that is gone can still be asked about.
    is_asked_for = place.symbol and names_in(inner) == names_in(place.symbol)
    return 0 if is_asked_for else min(depths, default=None)


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)


def _linked(snapshot: Snapshot, commits: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Each commit with each document that names it. An imported entry may give only the start of the id."""
    for commit in sorted(commits) if snapshot.has_facet("commits") else ():
        for named, doc in snapshot.facets_between("commits", commit[:_SHORTEST_ID], commit):
            if commit.startswith(named):
                yield commit, doc
