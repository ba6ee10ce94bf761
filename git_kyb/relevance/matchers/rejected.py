"""The decisions that turned down what a prompt or a new entry proposes."""

import re
from collections.abc import Iterator

from git_kyb.entry.model import Entry
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.measures import Words, cosine
from git_kyb.relevance.parsing.wording import all_words, passages, subject_words
from git_kyb.relevance.question import Question
from git_kyb.text.tokenizer import terms

# An alternative is often followed by the reason against it.
_REASON = re.compile(
    r":\s|[;,]\s|\s[-–—]+\s|\s\(|\s(?:because|since|as it|which|but|due to)\s", re.IGNORECASE
)
_PROPOSAL = re.compile(
    r"\b(?:use|using|switch|mov(?:e|ing)|migrat\w+|port|replac\w+|swap|adopt|introduce|go with|try|instead"
    r"|rewrite|convert|why not|what about|how about|let'?s|should we|(?:could|can) we)\b",
    re.IGNORECASE,
)
_JUDGED = 8
_COMPARED_IN_MEANING = 3
_MOST_OF_IT, _HALF_OF_IT = 0.66, 0.5
_SAME_IN_MEANING = 0.6


def rejected(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """`through` is the alternative as the decision has it, with any reason against it."""
    parts = [
        part._replace(candidates=part.candidates & part.snapshot.with_facet("rejected"))
        for part in known.parts.values()
        if part.snapshot.has_facet("rejected")
    ]
    asked = _passages(question) if any(part.candidates for part in parts) else []
    comparisons = _COMPARED_IN_MEANING
    for passage, proposes in asked:
        said = set(terms(passage))
        for part, doc in Words(parts, passage).best(_JUDGED):
            decision = Evidence(known.subject(parts[part], doc), "rejected")
            entry = known.found(decision).entry
            for alternative in entry.items("rejected"):
                name = without_reason(alternative)
                share, count, is_on_subject = _named(name, entry, said)
                # One word may stand in a prompt for many reasons: "Redis is down" proposes nothing.
                signs = is_on_subject + proposes + (count > 1)
                is_proposed = share >= _MOST_OF_IT and signs > entry.is_guess
                if not (is_proposed or entry.is_guess) and comparisons and count and signs and known.model:
                    comparisons -= 1
                    is_proposed = (share >= _HALF_OF_IT and signs > 1) or (
                        cosine(known.model, passage, name) >= _SAME_IN_MEANING
                    )
                if is_proposed:
                    yield decision._replace(
                        strength=share + signs, because=f'rejected "{name}"', through=alternative
                    )


def _passages(question: Question) -> list[tuple[str, bool]]:
    """Each text to judge, and whether it proposes something, as the title of an entry always does."""
    titles = [(question.entry.title, True)] if question.entry else []
    return [*titles, *((one, bool(_PROPOSAL.search(one))) for one in passages(question.text))]


def without_reason(alternative: str) -> str:
    return _REASON.split(alternative, maxsplit=1)[0]


def _named(name: str, decision: Entry, said: set[str]) -> tuple[float, int, bool]:
    """The share and number of an alternative's own words that were said, and whether the subject was too.

    Words that it shares with the decision's title are the subject, and do not tell the two apart.
    """
    subject = subject_words(decision.title).keys()
    own = subject_words(name).keys() - subject
    # A name such as "merge commits" has everyday words alone.
    if not subject_words(name) and len(everyday := all_words(name)) > 1:
        own = set(everyday)
    count = len((all_words(name).keys() - subject) & said) if own & said else 0
    return len(own & said) / (len(own) or 1), count, bool(subject & said)
