"""Which results are about one change: its commit, its pull request, and its item in a changelog."""

import re
from collections.abc import Iterable

from git_kyb.capture.message import plain_subject
from git_kyb.relevance.evidence import Evidence
from git_kyb.sources.document import Document
from git_kyb.sources.table import CHANGELOG_ITEM, COMMIT, THREAD

_MENTION = re.compile(r"(?:[#!]|/pull/|/issues/)(\d{1,9})\b|\b([0-9a-f]{7})[0-9a-f]{0,57}\b")
_LEAST_WORDS = 4
_MOST_OTHERS = 4


def one_for_each_change(found: Iterable[Evidence]) -> list[Evidence]:
    """The first of each change, with the others in `also`. A bare title gives way to one that says more."""
    groups: list[list[Evidence]] = []
    for one in found:
        own = next((group for group in groups if _belongs(one.passage.document, group)), None)
        if own is None:
            groups.append(own := [])
        own.append(one)
    return [*map(_merged, groups)]


def _belongs(document: Document, group: list[Evidence]) -> bool:
    """A fix and its follow-up may name the same issue, so two commits must have the same subject."""
    members = [one.passage.document for one in group]
    if any(one.kind == document.kind and _subject(one) != _subject(document) for one in members):
        return False
    names = _names(document)
    return any(not names.isdisjoint(_names(one)) for one in members)


def _names(document: Document) -> set[str]:
    if document.kind == THREAD:
        # GitLab numbers its issues apart from its merge requests.
        return {document.thread} if "/-/issues/" in document.id else {document.thread, document.thread[1:]}
    if document.kind not in (COMMIT, CHANGELOG_ITEM):
        return set()
    subject = _subject(document)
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
