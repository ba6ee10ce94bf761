"""`search`: finding entries by words and by meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Unpack

from git_kyb.errors import InvalidInput, Refused
from git_kyb.index.meaning.model_files import chosen_model
from git_kyb.index.search.closeness import is_close
from git_kyb.index.search.prefix_terms import completions
from git_kyb.index.search.ranking import Mode, Ranked, rank
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import Row, check_limit, load, row_of, say_what_was_withdrawn
from git_kyb.read.source_choice import MEMORY, LookIn, places_to_look
from git_kyb.read.source_search import FoundSources, SourceHit, search_sources
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.text.plain import counted, require_text
from git_kyb.text.tokenizer import query_terms

MAX_QUERY = 10_000
_MOST_THAT_RISE = 5
# The share of a pending hit's score that puts a settled one on its subject; less if it is close to the query.
_NEARLY_AS_GOOD, _SAME_SUBJECT = 0.6, 0.3


@dataclass
class Hit(Row):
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
    places = places_to_look(memory, look_in, filters)
    if MEMORY not in places:
        selection.keep(lambda snapshot: snapshot.docs - snapshot.docs)
    scopes, parts = list(selection.parts), list(selection.parts.values())
    more_terms = completions(parts, query) if prefix else []
    terms = [*query_terms(query), *more_terms]
    model = None if lexical else chosen_model(memory.repository)
    # The settled entries that rise above a pending one may lie just beyond the limit.
    ranking = rank(parts, query, limit, model, _MOST_THAT_RISE, more_terms)
    if any(_pending_among(selection, ranking.best[:limit])):
        ranking = ranking._replace(best=_settled_first(selection, ranking.best))
    ranking = ranking._replace(best=ranking.best[:limit])
    if ranking.why_lexical:
        memory.notice(f"searched by words alone: {ranking.why_lexical}")
    if ranking.waiting:
        cure = "that is under way" if memory.has_helper else "run `git kyb index`"
        memory.notice(
            f"{counted(ranking.waiting, 'entry is', 'entries are')} not yet indexed by meaning; {cure}"
        )
    best = [(scopes[ranked.part], ranked.version) for ranked in ranking.best]
    found = list(load(selection, best))
    say_what_was_withdrawn(memory, found)
    hits = [
        Hit(**vars(row_of(selection.corpus, one, terms)), score=round(ranked.score, 6))
        for one, ranked in zip(found, ranking.best, strict=True)
    ]
    sources = FoundSources([])
    if wanted := [place for place in places if place != MEMORY]:
        entries, moment = [one.entry for one in found], selection.corpus.moment
        sources = search_sources(
            memory, moment, wanted, query, limit, model, entries, prefix=prefix, spent=ranking.effort
        )
    if sources.hits:
        selection.corpus.forget_that_there_is_no_memory()
    among = selection.total
    has_close = sources.has_close or any(is_close(one.words, one.cosine, among) for one in ranking.best)
    weak = bool(hits or sources.hits) and not has_close
    return SearchResult(
        ranking.mode, ranking.exact, selection.corpus.tips, hits, sources.hits, sources.mode, weak
    )


def _pending_among(selection: Selection, best: Sequence[Ranked]) -> list[Ranked]:
    pending = [
        selection.corpus.pending.among(scope, [one.doc for one in best if one.part == number])
        for number, scope in enumerate(selection.parts)
    ]
    return [one for one in best if one.doc in pending[one.part]]


def _settled_first(selection: Selection, best: Sequence[Ranked]) -> list[Ranked]:
    """Lower the score of each pending hit to that of the settled ones on its subject, and put it last."""
    pending, among = _pending_among(selection, best), selection.total
    settled = [one for one in best if one not in pending]

    def lowered(hit: Ranked) -> Ranked:
        below = [one for one in settled if one.score <= hit.score][:_MOST_THAT_RISE]
        rivals = [
            one.score
            for one in below
            if one.score >= hit.score * _NEARLY_AS_GOOD
            or (one.score >= hit.score * _SAME_SUBJECT and is_close(one.words, one.cosine, among))
        ]
        return hit._replace(score=min(rivals, default=hit.score))

    # The sort is stable, so a settled hit stays ahead of a pending one with the same score.
    return sorted([*settled, *map(lowered, pending)], key=lambda one: -one.score)


def _check_query(query: str) -> None:
    require_text(query, "the query")
    if not query.strip():
        raise InvalidInput("the query is empty", "give some words, or see every entry with `git kyb list`")
    if len(query) > MAX_QUERY:
        raise Refused(
            f"the query has {len(query):,} characters; the limit is {MAX_QUERY:,}", "shorten it", code="limit"
        )
