"""`search`: finding entries by words and by meaning."""

from dataclasses import dataclass
from typing import Annotated, Unpack

from git_kyb.entry.text import counted, require_text
from git_kyb.errors import InvalidInput, Refused
from git_kyb.index.meaning.model_files import chosen_model
from git_kyb.index.search.prefix_terms import completions
from git_kyb.index.search.ranking import Mode, rank
from git_kyb.index.words.tokenizer import query_terms
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import Row, check_limit, load, row_of, say_what_was_withdrawn
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result

MAX_QUERY = 10_000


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


@operation
def search(
    memory: Memory,
    query: Annotated[str, Arg("Words, an identifier or a question.", metavar="QUERY...")],
    *,
    limit: Annotated[int, Arg("Give at most this many hits (10).", "-n --limit", "N")] = 10,
    lexical: Annotated[bool, Arg("Match by words alone.")] = False,
    history: Annotated[bool, Arg("Search every version, not just the last of each entry.")] = False,
    prefix: Annotated[bool, Arg("The last word may be unfinished.")] = False,
    **filters: Unpack[Filters],
) -> SearchResult:
    """Find the entries that best answer a query, by its words and by its meaning.

    A query is plain text: no character in it is syntax. With --as-of, the answer is the one that
    this search would have given then.

    Example:
        git kyb search "why do uploads time out"
        git kyb search retry limit --as-of v1.2
    """
    _check_query(query)
    check_limit(limit)
    selection = Selection(memory, filters, history=history)
    scopes, parts = list(selection.parts), list(selection.parts.values())
    more_terms = completions(parts, query) if prefix else []
    terms = [*query_terms(query), *more_terms]
    model = None if lexical else chosen_model(memory.repository)
    ranking = rank(parts, query, limit, model, memory.has_helper, more_terms)
    if ranking.why_lexical:
        memory.notice(f"searched by words alone: {ranking.why_lexical}")
    if ranking.waiting:
        cure = "they are being made" if memory.has_helper else "`git kyb index` makes them"
        memory.notice(f"{counted(ranking.waiting, 'entry has', 'entries have')} no vectors yet; {cure}")
    versions = [
        part.snapshot.versions([ranked.doc for ranked in ranking.best if ranked.part == number])
        for number, part in enumerate(parts)
    ]
    best = [(scopes[ranked.part], versions[ranked.part][ranked.doc]) for ranked in ranking.best]
    found = list(load(selection, best))
    say_what_was_withdrawn(memory, found)
    hits = [
        Hit(**vars(row_of(selection.corpus, one, terms)), score=round(ranked.score, 6))
        for one, ranked in zip(found, ranking.best, strict=True)
    ]
    return SearchResult(ranking.mode, ranking.exact, selection.corpus.tips, hits)


def _check_query(query: str) -> None:
    require_text(query, "the query")
    if not query.strip():
        raise InvalidInput("the query is empty", "give some words, or see every entry with `git kyb list`")
    if len(query) > MAX_QUERY:
        raise Refused(
            f"the query has {len(query):,} characters; the limit is {MAX_QUERY:,}", "shorten it", code="limit"
        )
