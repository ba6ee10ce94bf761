"""Entries as rows, the shape that every listing shares."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import lapse
from git_kyb.errors import InvalidInput
from git_kyb.index.search.bm25 import Part
from git_kyb.index.searched_text import searched_fields
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.index.words.snippets import Snippet, marks, snippet
from git_kyb.memory.memory import Memory
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.filters import Selection
from git_kyb.read.labels import WarningLabel, warning_labels
from git_kyb.text.markup import without_markup
from git_kyb.text.times import iso

_KEYS_NAMED, _HIDDEN_NAMED = 10, 3
# Without a query, a snippet is the start of the text, so no more than this is freed of Markdown.
_OPENING = 600
# These say where an entry belongs. They make a snippet only for an entry that has no prose.
_NO_REASONS = ("anchors", "commits", "tags", "captured")


@dataclass
class Row:
    """An entry in brief. `marks` and `title_marks` are the [start, end) of the matched words."""

    key: str
    title: str
    kind: str
    standing: str
    status: str | None
    tags: list[str]
    scope: str
    version: str
    author: str
    time: str
    # False for a version that a later one has replaced.
    current: bool
    # `no longer valid` or `not yet valid`, where its dates say so.
    lapse: str | None
    # The anchors that the checkout no longer has.
    gone: list[str]
    # The anchors whose code differs from when a person last wrote or acked the entry.
    code_changed: list[str]
    # Where the code of an anchor is now, if it was moved or renamed.
    moved: dict[str, str]
    # The standing of the same key in each farther scope.
    shadows: dict[str, str]
    # The unmerged branch that the entry was written on.
    pending: str | None
    # For a superseded entry that still holds here, the branch that its successor waits for.
    holds_until: str | None
    # All of the above that a reader should be warned of, in words.
    warning_labels: list[WarningLabel]
    snippet: str
    marks: list[tuple[int, int]]
    title_marks: list[tuple[int, int]]


class Found(NamedTuple):
    scope: str
    snapshot: Snapshot
    version: Version
    entry: Entry


def later_edit(found: Found) -> list[str]:
    """The label of a reviewed version that stands in for an edit; none for any other."""
    snapshot, doc = found.snapshot, found.version.doc or 0
    edits = () if doc in snapshot.docs else snapshot.unapproved_edits.items()
    standings = (snapshot.standing(edit) for edit, reviewed in edits if reviewed == doc)
    return [f"a later edit {'waits for review' if one == 'unreviewed' else f'is {one}'}" for one in standings]


def say_what_was_withdrawn(memory: Memory, answer: Sequence[Found]) -> None:
    """Add a notice of the entries since withdrawn, so that their past standing does not pass for today's."""
    withdrawn: set[str] = set()
    for scope in {found.scope for found in answer if not found.snapshot.is_present}:
        present = Snapshot(memory.index(scope))
        gone = present.keys(list(present.docs & present.with_standing(NOT_CURRENT))).values()
        shown = (found.entry for found in answer if found.scope == scope)
        withdrawn |= {entry.key for entry in shown if entry.standing not in NOT_CURRENT} & set(gone)
    if keys := sorted(withdrawn):
        more = f" and {len(keys) - _KEYS_NAMED:,} more" if len(keys) > _KEYS_NAMED else ""
        memory.notice(f"retracted or superseded since then: {', '.join(keys[:_KEYS_NAMED])}{more}")


def say_what_is_hidden(corpus: Corpus, hidden: Iterable[Located], answer: Iterable[Version]) -> None:
    """Name the entries that belong in an answer but are hidden, unless the row that hides one says so."""
    shown = {one.key for one in answer}
    for one in [one for one in hidden if one.version.key not in shown][:_HIDDEN_NAMED]:
        if hider := corpus.hider(one.scope, one.version.doc, one.version.key):
            corpus.memory.notice(f"{one.address} is left out, since {hider} has its key")


def check_limit(limit: int | None) -> None:
    if limit is not None and not 0 < limit < 2**31:
        raise InvalidInput(f"cannot give {limit} results", "give -n a number from 1 up")


def newest_first(selection: Selection, limit: int | None = None) -> list[Found]:
    def docs(part: Part) -> list[int]:
        if limit is None:
            return list(part.candidates)
        return [doc for _, doc in islice(part.snapshot.newest_first(part.candidates), limit)]

    versions = [
        (scope, version)
        for scope, part in selection.parts.items()
        for version in part.snapshot.versions(docs(part)).values()
    ]
    versions.sort(key=lambda pair: (-pair[1].time, -pair[1].depth, pair[1].key))
    say_what_is_hidden(selection.corpus, selection.hidden_entries(), [one for _, one in versions[:limit]])
    return list(load(selection, versions[:limit]))


def load(selection: Selection, versions: Sequence[tuple[str, Version]]) -> Iterator[Found]:
    entries = {
        scope: dict(snapshot.entries([version.doc or 0 for own, version in versions if own == scope]))
        for scope, snapshot in selection.corpus.snapshots.items()
    }
    selection.corpus.bylines.expect(entry for own in entries.values() for entry in own.values())
    for scope, version in versions:
        yield Found(scope, selection.corpus.snapshots[scope], version, entries[scope][version.doc or 0])


def found_at(located: Located) -> Found:
    return Found(*located, located.entry())


def row_of(corpus: Corpus, found: Found, terms: Collection[str] = ()) -> Row:
    entry, version, snapshot = found.entry, found.version, found.snapshot
    is_current = version.doc is not None and version.doc in snapshot.docs
    standing = entry.standing
    # An old version of what has since been withdrawn must not pass for standing.
    if (
        not is_current
        and (last := snapshot.entry(snapshot.version(entry.key)))
        and last.standing in NOT_CURRENT
    ):
        standing = last.standing
    excerpt = _excerpt(entry, terms)
    byline = corpus.bylines.of(snapshot, version, entry)
    code, lapsed = corpus.judge.labels(found.scope, entry, version), lapse(entry, corpus.moment.time)
    shadows = corpus.shadows(found.scope, entry.key)
    pending = corpus.pending.branch(found.scope, entry)
    holds_until = corpus.pending.holds_until(found.scope, entry)
    labels = warning_labels(
        past_version=None if is_current else version.id,
        since_then=Located(*found[:3]).fate(corpus.memory) if corpus.is_past_unasked else None,
        later_edit=later_edit(found),
        pending=pending,
        holds_until=holds_until,
        lapse=lapsed,
        standing=standing,
        shadows=shadows,
        hider=corpus.hider(found.scope, version.doc, entry.key),
        code_changed=code.code_changed,
        gone=code.gone,
    )
    return Row(
        key=entry.key,
        title=entry.title,
        kind=entry.kind,
        standing=standing,
        status=entry.text("status") or None,
        tags=entry.items("tags"),
        scope=found.scope,
        version=version.id,
        author=byline.author,
        time=iso(byline.time),
        current=is_current,
        lapse=lapsed,
        **code._asdict(),
        shadows=shadows,
        pending=pending,
        holds_until=holds_until,
        warning_labels=labels,
        snippet=excerpt.text,
        marks=excerpt.marks,
        title_marks=marks(entry.title, terms) if terms else [],
    )


def _excerpt(entry: Entry, terms: Collection[str]) -> Snippet:
    """A row's snippet: from the body, unless the query's words stand only in a field, which is then named."""
    prose = entry.text("reason") if entry.is_retracted else entry.body or entry.text("rationale")
    best = snippet(without_markup(prose if terms else prose.lstrip()[:_OPENING]), terms)
    # An alternative that was turned down must not read as the decision, so it wins a tie.
    for name, text in searched_fields(entry, "words", "meaning") if terms else ():
        if name in _NO_REASONS and best.text:
            continue
        is_rejected = name == "rejected"
        if (
            (is_rejected or not best.marks)
            and (other := snippet(text, terms)).marks
            and (_words(other) >= _words(best))
        ):
            shift = len(name) + 2
            best = Snippet(
                f"{name}: {other.text}", [(start + shift, end + shift) for start, end in other.marks]
            )
    return best


def _words(excerpt: Snippet) -> int:
    return len({excerpt.text[start:end].lower() for start, end in excerpt.marks})
