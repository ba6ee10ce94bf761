"""The entries and sources that hold the same error as a command's output."""

from collections.abc import Iterator

from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.measures import Words
from git_kyb.relevance.parsing.error_lines import quotation
from git_kyb.relevance.question import Question

_JUDGED = 6


def same_error(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """The strength is the number of telling words that both have in a row."""
    for parts in known.collections() if question.errors else ():
        for line in question.errors:
            for part, doc in Words(parts, line.query).best(_JUDGED):
                subject = known.subject(parts[part], doc)
                if held := quotation(line, *known.title_and_text(subject)):
                    yield Evidence(subject, "error", held.telling_words, f'has the same error: "{held.text}"')
