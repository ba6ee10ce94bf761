"""Hints about anchors that a write added and that cannot be located."""

from collections.abc import Collection

from git_kyb.code.anchors import lines_in
from git_kyb.entry.model import Entry
from git_kyb.read.corpus import Corpus
from git_kyb.text.plain import counted, quoted

_MOST_HINTS = 3


def missing_anchors(corpus: Corpus, scope: str, entry: Entry, earlier: Collection[str] = ()) -> list[str]:
    if entry.is_retracted or not corpus.judge.judges(scope):
        return []
    added = (anchor for anchor in entry.items("anchors") if anchor not in earlier)
    hints = [f"the anchor {quoted(one)} {trouble}" for one in added if (trouble := _trouble(corpus, one))]
    more = len(hints) - _MOST_HINTS
    return hints if more < 2 else [*hints[:_MOST_HINTS], f"{more} more anchors cannot be followed"]


def _trouble(corpus: Corpus, anchor: str) -> str | None:
    if not corpus.checkout.has(anchor):
        return (
            "does not exist in this checkout; an anchor is PATH, PATH:SYMBOL or PATH:LINES,"
            " from the repository's top"
        )
    if ":" not in anchor:
        return None
    from git_kyb.code.anchor_change import parts_of
    from git_kyb.code.line_anchors import pieces_of

    state = corpus.judge.baselines.states.at(None)
    path, inner = parts_of(anchor, state)
    file, lines = state.file(path), lines_in(inner)
    if not (inner and corpus.checkout.has_path(path)):
        return None
    if file is None:
        return f"cannot be followed: {path} is not a text file of at most 1 MB"
    if lines is not None:
        cause = f"{path} has {counted(len(file.lines), 'line')}, and no code on those"
        return None if pieces_of(file).on(lines) else f"cannot be followed: {cause}"
    # A writer who may not see the code is not told its names.
    if not corpus.memory.sees_sources or (doubt := file.doubt_about(inner)) is None:
        return None
    return f"is ambiguous: {doubt}" if file.find(inner) else f"cannot be followed: {doubt}"
