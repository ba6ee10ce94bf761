"""The decisions that turned down what a prompt proposes."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.entry.model import Entry
from git_kyb.read.cues.evidence import Words, cosine
from git_kyb.read.cues.finding import Finding, found_in, is_guess
from git_kyb.read.cues.wording import all_words, passages, subject_words
from git_kyb.read.filters import Selection
from git_kyb.text.tokenizer import terms

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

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


def by_rejection(selection: Selection, prompt: str, model: "Model | None") -> Iterator[Finding]:
    parts = [
        part._replace(candidates=part.candidates & part.snapshot.with_facet("rejected"))
        for part in selection.parts.values()
    ]
    asked = passages(prompt) if any(part.candidates for part in parts) else []
    comparisons = _COMPARED_IN_MEANING
    for passage in asked:
        said, proposes = set(terms(passage)), bool(_PROPOSAL.search(passage))
        for part, doc in Words(parts, passage).best(_JUDGED):
            found = found_in(selection, part, doc)
            for alternative in found.entry.items("rejected"):
                name = without_reason(alternative)
                share, count, is_on_subject = _named(name, found.entry, said)
                # One word may stand in a prompt for many reasons: "Redis is down" proposes nothing.
                signs = is_on_subject + proposes + (count > 1)
                is_proposed = share >= _MOST_OF_IT and signs > is_guess(found.entry)
                if (
                    not is_proposed
                    and model
                    and comparisons
                    and count
                    and signs
                    and not is_guess(found.entry)
                ):
                    comparisons -= 1
                    is_proposed = (share >= _HALF_OF_IT and signs > 1) or (
                        cosine(model, passage, name) >= _SAME_IN_MEANING
                    )
                if is_proposed:
                    reason = "" if name == alternative else f"Rejected: {alternative.rstrip('.')}."
                    yield Finding(found, "rejected", f'rejected "{name}"', share + signs, reason)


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
    return len(own & said) / (len(own) or 1), len(own & said), bool(subject & said)
