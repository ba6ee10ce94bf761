"""Hints about anchors that a write added and that the checkout lacks."""

from collections.abc import Collection

from git_kyb.entry.model import Entry
from git_kyb.read.corpus import Corpus
from git_kyb.text.plain import quoted

_MOST_HINTS = 3


def missing_anchors(corpus: Corpus, scope: str, entry: Entry, earlier: Collection[str] = ()) -> list[str]:
    added = [anchor for anchor in entry.items("anchors") if anchor not in earlier]
    gone = corpus.checkout.gone(added) if corpus.judge.judges(scope) and not entry.is_retracted else []
    return [
        f"the anchor {quoted(anchor)} does not exist in this checkout; an anchor is PATH or PATH:SYMBOL,"
        " from the repository's top"
        for anchor in gone[:_MOST_HINTS]
    ]
