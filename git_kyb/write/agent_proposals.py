"""Keeping what an agent proposes, as private entries that wait for review."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from git_kyb.agents.proposals import FENCE_LABEL, TITLE, Proposed
from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.keys import digest, with_suffix
from git_kyb.entry.model import Entry, texts_in
from git_kyb.errors import Conflict, KybError, Refused
from git_kyb.index.facets import STATEMENT_FACET, facet_value
from git_kyb.index.search.ranking import rank
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import INDEX_ERRORS
from git_kyb.memory.scopes import PRIVATE
from git_kyb.read.corpus import Corpus
from git_kyb.read.filters import Selection
from git_kyb.registry.results import error_json
from git_kyb.relevance.policies.duplicates import close_entries
from git_kyb.text.plain import folded
from git_kyb.text.tokenizer import terms
from git_kyb.write.anchor_hints import missing_anchors
from git_kyb.write.proposal_anchors import ProposalAnchors
from git_kyb.write.transaction import Draft, write

MOST_KEPT = 10
_MOST_READ = 100
_COMPARED = 8
_LONGEST_QUERY = 1000
# A shorter run of words may be the same by chance.
_WORDS_OF_A_QUOTATION = 6
# As in "according to the team memory".
_WORDS_OF_A_LEAD_IN = 4
_FILLERS = frozenset(terms("a an the"))


class Unwanted(NamedTuple):
    place: str
    cause: str
    code: str


class Learned(NamedTuple):
    entries: list[Entry]
    skipped: list[Unwanted]
    version: str | None


def keep_proposals(
    memory: Memory,
    proposals: Sequence[Proposed],
    *,
    dry_run: bool = False,
    may_write: Callable[[], object] = lambda: None,
) -> Learned:
    # Before the lock is taken, since it may run `git status`.
    anchors = ProposalAnchors(memory.repository)
    proposals = [
        one._replace(entry=anchors.anchored(one.entry))
        if number < _MOST_READ and isinstance(one.entry, Entry)
        else one
        for number, one in enumerate(proposals)
    ]

    def plan(draft: Draft) -> tuple[list[Entry], list[Unwanted]]:
        # Past versions too: what was corrected or withdrawn must not come back this way.
        known = Selection(memory, {"all": True}, history=True)
        kept: list[Entry] = []
        skipped = []
        for number, (place, entry) in enumerate(proposals):
            try:
                if len(kept) == MOST_KEPT or number >= _MOST_READ:
                    raise Refused(f"at most {MOST_KEPT} are taken at once", "", code="limit")
                kept.append(_keep(draft, known, entry, kept))
            except KybError as error:
                skipped.append(Unwanted(place, error_json(error)["message"], error.code))
        return kept, skipped

    (kept, skipped), version = write(memory, PRIVATE, "capture", plan, dry_run=dry_run, may_write=may_write)
    # A failure to find hints never fails the write.
    with suppress(KybError, OSError, *INDEX_ERRORS):
        for entry in kept:
            for hint in (*close_entries(memory, entry), *missing_anchors(Corpus(memory), PRIVATE, entry)):
                memory.notice(f"{entry.key}: {hint}")
    return Learned(kept, skipped, version)


def _keep(draft: Draft, known: Selection, entry: Entry | KybError, kept: list[Entry]) -> Entry:
    if isinstance(entry, KybError):
        raise entry
    if any(mark in entry.body for mark in (TITLE, FENCE_LABEL)):
        raise Conflict("it only repeats the brief", "", code="recalled")
    # Under a key that is taken, it would hide the team's entry.
    snapshots = known.corpus.snapshots.values()
    if any(one.version(entry.key) for one in snapshots) or any(one.key == entry.key for one in kept):
        entry = entry._replace(key=with_suffix(entry.key, digest(entry.title + entry.body, 6)))
    entry = draft.checked(entry)
    for other in (*kept, *_nearest(known, entry)):
        _require_news(entry, other)
    draft.put(entry)
    return entry


def _nearest(known: Selection, entry: Entry) -> Iterator[Entry]:
    """Yield the known entries most like this one, by words alone, since a write never waits for the model."""
    parts = list(known.parts.values())
    for part in parts:
        same = part.snapshot.holders(STATEMENT_FACET, entry.statement_hashes)
        same += part.snapshot.holders("title", [facet_value(entry.title)])
        yield from (other for _, other in part.snapshot.entries(same))
    for query in filter(None, (entry.title, entry.body[:_LONGEST_QUERY])):
        for ranked in rank(parts, query, _COMPARED).best[:_COMPARED]:
            yield from (other for _, other in parts[ranked.part].snapshot.entries([ranked.doc]))


def _require_news(entry: Entry, other: Entry) -> None:
    """Raise if the entry only repeats or quotes `other`.

    Words are compared in their order, so that another number or a "not" makes a new statement.
    """
    title, body = _run([entry.title]), _run([entry.body])
    if title == _run([other.title]):
        raise Conflict(f"it repeats {other.key}{_fate(other)}", "", code="duplicate")
    held = _run([other.key, *texts_in(dict(other.fields)), other.body])
    quotes_title = _length(title) >= _WORDS_OF_A_QUOTATION // 2 and title in held
    # As the brief prints an entry: its key, some labels and its title, or its quoted title and labels.
    is_a_line = entry.title.lstrip("- ").startswith(other.key) and title.endswith(_run([other.title]))
    is_a_line = is_a_line or entry.title.lstrip("- ").startswith(f'"{other.title}" (')
    rest = body
    for text in filter(str.strip, (_run([other.body]), _run([other.title]), _run([other.key]))):
        rest = rest.replace(text, " ")
    adds_nothing = body in held or (
        _length(rest) <= _WORDS_OF_A_LEAD_IN and _length(rest) * 2 < _length(body)
    )
    quotes_body = _length(body) >= _WORDS_OF_A_QUOTATION and adds_nothing
    if quotes_body or ((quotes_title or is_a_line) and (not body.strip() or body in held)):
        raise Conflict(f"it only quotes {other.key}{_fate(other)}", "", code="recalled")


def _run(texts: Iterable[str]) -> str:
    """The words, between spaces, without letter case, punctuation, endings or articles."""
    words = ("-".join(terms(word)) or word for word in re.findall(r"\w+[+#]*", folded(" ".join(texts))))
    return f" {' '.join(word for word in words if word not in _FILLERS)} "


def _length(run: str) -> int:
    return len(run.split())


def _fate(entry: Entry) -> str:
    return f", which is {entry.standing}" if entry.standing in NOT_CURRENT else ""
