"""The entries and sources that hold the same error as a command's output."""

from collections.abc import Iterator

from git_kyb.read.corpus import Located
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.measures import Words
from git_kyb.relevance.parsing.error_lines import quotation
from git_kyb.relevance.question import Question
from git_kyb.relevance.thread_choice import best_to_give

_JUDGED = 6


def same_error(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """The strength is the number of telling words that both have in a row."""
    for line in question.errors:
        for subject in _likeliest(known, line.query):
            if held := quotation(line, *known.title_and_text(subject)):
                yield Evidence(subject, "error", held.telling_words, f'has the same error: "{held.text}"')


def _likeliest(known: Knowledge, query: str) -> Iterator[Located | Passage]:
    if parts := list(known.parts.values()):
        yield from (known.subject(parts[part], doc) for part, doc in Words(parts, query).best(_JUDGED))
    if known.sources and known.view:
        yield from (one for one, _ in best_to_give(known, known.source_part(known.sources), query, _JUDGED))
