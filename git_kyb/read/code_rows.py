"""The entries that bear on a piece of code, the most specific first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from git_kyb.index.words.snippets import snippet
from git_kyb.read.code_matches import Clue, CodeLocation, Match, most_specific_first, names_of
from git_kyb.read.filters import Selection
from git_kyb.read.rows import Found, Row, load, row_of
from git_kyb.text.markup import without_markup
from git_kyb.text.plain import counted
from git_kyb.text.secrets import redact


@dataclass
class EntryAtPlace(Row):
    # How it was found, and the commit or anchor that it was found by.
    match: Match
    through: str
    path: str | None
    # How many commits have changed the anchored symbol, or else that path, since the entry was written.
    changes_since: int | None
    # Why a decision was taken.
    rationale: str | None = None
    # Whether it is only about the code around the lines, which a commit among the sources explains better.
    loose: bool = False
    # With --in-words: `match`, `through` and `changes_since` as a terminal says them.
    bears: str | None = None


def bearing_on(
    selection: Selection,
    places: Sequence[CodeLocation],
    commits: Collection[str] = (),
    limit: int | None = None,
) -> tuple[list[EntryAtPlace], int]:
    """The rows of the entries about these places and commits, and their number before `limit`."""
    best = most_specific_first(selection, places, commits)
    loaded = load(selection, [(scope, version) for scope, version, _ in best[:limit]])
    return [_row(selection, found, clue) for found, (_, _, clue) in zip(loaded, best, strict=False)], len(
        best
    )


def _row(selection: Selection, found: Found, clue: Clue) -> EntryAtPlace:
    row, place = row_of(selection.corpus, found), clue.place
    # These rows also go into pull requests, where not even a secret that a person has allowed may show.
    if (body := redact(found.entry.body)) != found.entry.body:
        row.snippet = snippet(without_markup(body), ()).text
    if not found.entry.body and "rationale" in found.entry.fields:
        row.snippet = ""
    changes = None
    if place and place.history is not None:
        linked = tuple(found.entry.items("commits"))
        own = next((at for at, touch in enumerate(place.history) if touch.commit.startswith(linked)), None)
        changes = sum(touch.time > found.version.time for touch in place.history) if own is None else own
        anchors = (
            [clue.through] if clue.through in found.entry.items("anchors") else found.entry.items("anchors")
        )
        here = [one for one in anchors if row.moved.get(one, one).partition(":")[0] in names_of(place)]
        if here and all(":" in one for one in here) and selection.corpus.judge.judges(found.scope):
            counts = (
                selection.corpus.judge.times_changed(found.scope, found.entry, found.version, one)
                for one in here
            )
            changes = max((count for count in counts if count is not None), default=None)
    return EntryAtPlace(
        **vars(row),
        match=clue.match,
        through=clue.through,
        path=place and place.path,
        changes_since=changes,
        rationale=redact(found.entry.text("rationale")) or None,
    )


def how_it_bears(row: EntryAtPlace) -> str:
    commit = row.through[:8]
    how = {
        "commit": f"from commit {commit}",
        "line": f"from {commit}, which last changed the line",
        "history": f"from {commit}, which changed {row.path}",
    }.get(row.match, f"about {row.through}")
    return f"{how}; code changed {counted(row.changes_since, 'time')} since" if row.changes_since else how
