"""The rows of `why`: an entry or a source, with how it bears on the code."""

from dataclasses import dataclass
from typing import Any, Literal, cast

from git_kyb.index.words.snippets import snippet
from git_kyb.read.rows import Row, row_of
from git_kyb.read.source_types import Source
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.place import Match
from git_kyb.relevance.question import Question
from git_kyb.text.markup import without_markup
from git_kyb.text.plain import counted
from git_kyb.text.secrets import redact
from git_kyb.text.tokenizer import query_terms

# A rule gets a short snippet, however few sources come before it.
_RANK_OF_A_RULE = 3
_HOW = {
    "line": "wrote these lines of {}",
    "overwritten": "wrote an earlier version of these lines of {}",
    "nearby": "wrote the lines beside them in {}",
    "history": "changed {}",
    "rule": "an agent's rule for {}",
    "mention": "mentions {}",
    "review": "said in a review of these lines of {}",
}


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
    # The superseded entry that `through` belongs to, where this one has no anchor of its own.
    in_place_of: str | None = None


@dataclass
class Reason(Source):
    # It wrote the lines, wrote those around them, changed the file, is the commit that was named, is a
    # document that mentions the code, is a comment beside it, was said in a review of those lines, or is
    # an agent's rule for it.
    match: Literal["line", "nearby", "history", "commit", "mention", "beside", "review", "rule"]
    # The file that it changed, the name that it mentions, or the rule's pattern.
    through: str | None
    # It wrote the lines, but a later commit has changed them.
    overwritten: bool = False
    # It restored the lines by taking this commit back.
    reverts: str | None = None
    # The above in words; empty where they go without saying.
    bears: str = ""


def source_row(known: Knowledge, question: Question, evidence: Evidence, rank: int) -> Reason:
    if evidence.cue == "mention":
        row = known.row(evidence, query_terms(evidence.through)[:1], rank)
    elif evidence.cue == "rule":
        row = known.row(evidence, (), max(rank, _RANK_OF_A_RULE))
    else:
        # The sentences that name what the lines name are the likeliest to be about them.
        row = known.row(evidence, query_terms(_code_asked_about(question)), rank)
        row.marks, row.title_marks = [], []
    is_overwritten = evidence.cue == "overwritten"
    match: Any = "line" if is_overwritten else evidence.cue
    through = None if match == "commit" else evidence.through
    commit = next((one.id for one in row.also if one.type == "commit" and row.type == "thread"), row.id)
    taken_back = known.reverts_at(known.view.tip).by(commit) if evidence.cue == "line" and known.view else []
    reverts = next((one.attempt for one in taken_back if through in one.paths or len(taken_back) == 1), None)
    how = (
        f"restored these lines of {{}} by reverting {reverts[:10]}" if reverts else _HOW.get(evidence.cue, "")
    )
    bears = how.format("every file" if through == "**" else through or "the repository")
    return Reason(
        **vars(row), match=match, through=through, overwritten=is_overwritten, reverts=reverts, bears=bears
    )


def _code_asked_about(question: Question) -> str:
    parts = question.places[0].parts if question.places and not question.change else ()
    return " ".join(
        line[:200] for file, own in parts for one in own[:1] for line in file.lines[one[0] - 1 : one[-1]][:3]
    )


def entry_row(known: Knowledge, clue: Evidence) -> EntryAtPlace:
    found, corpus = known.found(clue), known.corpus
    row, place = row_of(corpus, found), clue.place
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
        here = [one for one in anchors if row.moved.get(one, one).partition(":")[0] in place.names]
        if here and all(":" in one for one in here) and corpus.judge.judges(found.scope):
            counts = (
                corpus.judge.times_changed(found.scope, found.entry, found.version, one) for one in here
            )
            changes = max((count for count in counts if count is not None), default=None)
    return EntryAtPlace(
        **vars(row),
        match=cast(Match, clue.cue),
        through=clue.through,
        path=place and place.path,
        changes_since=changes,
        rationale=redact(found.entry.text("rationale")) or None,
        in_place_of=clue.because or None,
    )


def how_it_bears(row: EntryAtPlace) -> str:
    commit = row.through[:8]
    how = {
        "commit": f"from commit {commit}",
        "line": f"from {commit}, which last changed the line",
        "history": f"from {commit}, which changed {row.path}",
    }.get(row.match, f"about {row.through}")
    how = f"replaces {row.in_place_of}, which was {how}" if row.in_place_of else how
    return f"{how}; code changed {counted(row.changes_since, 'time')} since" if row.changes_since else how
