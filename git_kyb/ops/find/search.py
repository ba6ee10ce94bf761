"""`search`: finding entries by words and by meaning."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Unpack

from git_kyb.errors import InvalidInput, Refused
from git_kyb.index.search.scoring import Mode, Ranking
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.corpus import Located
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import Row, check_limit, row_of, say_what_is_hidden, say_what_was_withdrawn
from git_kyb.read.source_choice import LookIn, places_to_look
from git_kyb.read.source_types import Source
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.relevance.effort import BY_WORDS, FULL
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.policies.search import choose
from git_kyb.relevance.question import Question
from git_kyb.text.plain import counted, require_text
from git_kyb.text.tokenizer import query_terms
from git_kyb.text.tokenizer import terms as terms_in

MAX_QUERY = 10_000


@dataclass
class Hit(Row):
    score: float


@dataclass
class SourceHit(Source):
    score: float


@dataclass
class SearchResult(Result):
    mode: Mode
    # False if the approximate index (hnswlib) chose which entries were scored.
    exact: bool
    tips: dict[str, str | None]
    hits: list[Hit]
    # Commits and parts of documents, and how they were ranked; None where none were searched.
    sources: list[SourceHit] = field(default_factory=list)
    sources_mode: Mode | None = None
    # True where something was found, but nothing that seems to be about the query.
    weak: bool = False


@operation
def search(
    memory: Memory,
    query: Annotated[str, Arg("Words, an identifier or a question.", metavar="QUERY...")],
    *,
    limit: Annotated[
        int,
        Arg(
            "Give at most this many entries, and as many commits and documents (default 10).",
            "-n --limit",
            "N",
        ),
    ] = 10,
    lexical: Annotated[bool, Arg("Match by words alone.")] = False,
    history: Annotated[bool, Arg("Search every version, not just the last of each entry.")] = False,
    prefix: Annotated[bool, Arg("The last word may be unfinished.")] = False,
    look_in: LookIn = (),
    **filters: Unpack[Filters],
) -> SearchResult:
    """Find the entries, commits and documents that best answer a query, by its words and by its meaning.

    Entries come first, since somebody chose to keep them. Commit messages, tracked documents and
    changelogs follow; they need no set-up. A query is plain text: no character in it is syntax. With
    --as-of, the answer is the one that this search would have given then.

    Example:
        git kyb search "why do uploads time out"
        git kyb search retry limit --as-of v1.2
        git kyb search "drop Python 2" --in commits
    """
    _check_query(query)
    check_limit(limit)
    selection = Selection(memory, filters, history=history)
    known = Knowledge(selection, places_to_look(memory, look_in, filters), BY_WORDS if lexical else FULL)
    entries, passages, has_close = choose(Question(query, is_unfinished=prefix, limit=limit), known)
    terms = [*query_terms(query), *known.more_terms]
    found = known.load(one.located for one in entries)
    hits = [
        Hit(**vars(row_of(known.corpus, one, terms)), score=round(evidence.strength, 6))
        for one, evidence in zip(found, entries, strict=True)
    ]
    sources = [
        SourceHit(**vars(known.row(one, terms, rank)), score=round(one.strength, 6))
        for rank, one in enumerate(passages)
    ]
    ranking = known.rankings.get(True) or Ranking([], "hybrid" if known.has_model else "lexical")
    sources_mode = _finish_sources(known)
    for problem in known.model_problems:
        memory.notice(f"searched by words alone: {problem}")
    if ranking.waiting:
        cure = "that is under way" if memory.has_helper else "run `git kyb index`"
        memory.notice(
            f"{counted(ranking.waiting, 'entry is', 'entries are')} not yet indexed by meaning; {cure}"
        )
    say_what_was_withdrawn(memory, found)
    hidden = _hidden_matches(known, query) if known.has_entries else ()
    say_what_is_hidden(known.corpus, hidden, (one.version for one in found))
    if sources:
        known.corpus.forget_that_there_is_no_memory()
    weak = bool(hits or sources) and not has_close
    return SearchResult(ranking.mode, ranking.exact, known.corpus.tips, hits, sources, sources_mode, weak)


def _hidden_matches(known: Knowledge, query: str) -> Iterator[Located]:
    """The hidden entries, which have no score, that have at least half of the query's words."""
    wanted = set(query_terms(query))
    for one in known.selection.hidden_entries():
        if 2 * len(wanted.intersection(terms_in(" ".join(known.title_and_text(one))))) >= max(len(wanted), 1):
            yield one


def _finish_sources(known: Knowledge) -> Mode | None:
    """Tell how the sources were ranked, and have any vectors that they lack made in the background."""
    ranking = known.rankings.get(False)
    if not (ranking and known.view and known.source_part(known.sources).candidates):
        return None
    if ranking.mode == "partial" and known.memory.has_helper and not known.is_past:
        from git_kyb.sources.background import finish_in_background

        finish_in_background(known.memory.repository, known.view.tip, "vectors")
    # There may have been no time to load the model.
    return (
        "partial"
        if ranking.mode == "lexical" and known.has_model and not known.model_problems
        else ranking.mode
    )


def _check_query(query: str) -> None:
    require_text(query, "the query")
    if not query.strip():
        raise InvalidInput("the query is empty", "give some words, or see every entry with `git kyb list`")
    if len(query) > MAX_QUERY:
        raise Refused(
            f"the query has {len(query):,} characters; the limit is {MAX_QUERY:,}", "shorten it", code="limit"
        )
