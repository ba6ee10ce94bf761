"""Which results are about one change: its commit, its pull request, and its item in a changelog."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from git_kyb.capture.message import plain_subject
from git_kyb.relevance.evidence import Evidence
from git_kyb.sources.document import Document
from git_kyb.sources.table import CHANGELOG_ITEM, COMMIT, THREAD

_MENTION = re.compile(r"(?:[#!]|/pull/|/issues/)(\d{1,9})\b|\b([0-9a-f]{7})[0-9a-f]{0,57}\b")
_LEAST_WORDS = 4
_MOST_OTHERS = 4


class _Result(NamedTuple):
    """Each is compared with all before it, so its subject and names are worked out once."""

    evidence: Evidence
    kind: int
    subject: str
    names: set[str]


def one_for_each_change(found: Iterable[Evidence]) -> list[Evidence]:
    """The first of each change, with the others in `also`. A bare title gives way to one that says more."""
    groups: list[list[_Result]] = []
    for one in found:
        document = one.passage.document
        subject = _subject(document)
        result = _Result(one, document.kind, subject, _names(document, subject))
        own = next((group for group in groups if _belongs(result, group)), None)
        if own is None:
            groups.append(own := [])
        own.append(result)
    return [_merged([one.evidence for one in group]) for group in groups]


def _belongs(result: _Result, group: list[_Result]) -> bool:
    """A fix and its follow-up may name the same issue, so two commits must have the same subject."""
    if any(one.kind == result.kind and one.subject != result.subject for one in group):
        return False
    return any(not result.names.isdisjoint(one.names) for one in group)


def _names(document: Document, subject: str) -> set[str]:
    if document.kind == THREAD:
        # GitLab numbers its issues apart from its merge requests.
        return {document.thread} if "/-/issues/" in document.id else {document.thread, document.thread[1:]}
    if document.kind not in (COMMIT, CHANGELOG_ITEM):
        return set()
    said = document.text if document.kind == CHANGELOG_ITEM else f"{document.id} {document.title}"
    names = {number or commit for number, commit in _MENTION.findall(said)} | {*map(str, document.numbers)}
    names |= {document.thread} - {""}
    return names | ({subject} if subject.count(" ") + 1 >= _LEAST_WORDS else set())


def _subject(document: Document) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"\[\d+\]", "", plain_subject(document.title.lower()))))


def _merged(group: list[Evidence]) -> Evidence:
    def says_more(one: Evidence) -> bool:
        document = one.passage.document
        return len(document.text.removeprefix(document.title).split()) >= _LEAST_WORDS

    first = group[0]
    shown = next(filter(says_more, group), first)
    others = [*shown.also, *(part for one in group if one is not shown for part in (one.passage, *one.also))]
    distinct = {one.document.id: one for one in others if one.document != shown.passage.document}
    return shown._replace(strength=first.strength, also=[*distinct.values()][:_MOST_OTHERS])
