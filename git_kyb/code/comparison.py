"""Whether two pieces of code are the same, and how alike they are."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Literal

from git_kyb.code.source_file import SourceFile
from git_kyb.code.syntax.definitions import Definition
from git_kyb.code.syntax.fragments import fragment_tokens
from git_kyb.code.syntax.tokens import form_of

_MASK = "\0"


def is_same_file(then: SourceFile, now: SourceFile) -> bool:
    return then.text == now.text or form_of(then.tokens_between()) == form_of(now.tokens_between())


def is_newly_broken(then: SourceFile, now: SourceFile) -> bool:
    """Whether an edit keeps the grammar from reading a file, so that it may not be mere formatting."""
    return then.is_understood and not now.is_understood and not (then.grammar and then.grammar.is_c)


def definition_form(file: SourceFile, definition: Definition, masked: Collection[str] = ()) -> list[str]:
    if file.is_misread(definition):
        return [line.rstrip() for line in file.lines_at(definition.lines).split("\n")]
    return form_of(
        one._replace(form=one.form.replace(one.text, _MASK)) if one.text in masked else one
        for one in file.tokens_between(definition.start, definition.end)
    )


def compared(
    then: SourceFile, before: Sequence[Definition], now: SourceFile, after: Sequence[Definition]
) -> Literal["same", "changed", "unknown"]:
    """Compare what a symbol meant and means. One more overload or clause is a change; a new name is not."""
    if then.is_settings and {one.names for one in before} != {one.names for one in after}:
        return "changed"
    sides = ((then, before), (now, after))
    texts = [[file.lines_at(one.lines) for one in own] for file, own in sides]
    if texts[0] == texts[1]:
        return "same"
    names = {one.names[-1] for one in (*before, *after)}
    old, new = ([definition_form(file, one, names) for one in own] for file, own in sides)
    if old == new:
        return "unknown" if is_newly_broken(then, now) else "same"
    # Of the namesakes in several classes, nothing tells which one the entry is about.
    has_namesakes = len({one.names for one in before}) > 1
    return "unknown" if has_namesakes and any(form in new for form in old) else "changed"


@lru_cache(2000)
def rough_tokens(path: str, text: str, *masked: str) -> list[str]:
    """The tokens by which code is recognised after it has moved."""
    return [_MASK if token in masked else token for token in fragment_tokens(path, text)]


def likeness(one: Sequence[str], other: Sequence[str], run: int = 3) -> float:
    """The share of the longer text's runs of tokens that the other text has too."""
    first, second = (
        Counter(zip(*(side[start:] for start in range(run)), strict=False)) for side in (one, other)
    )
    most = max(first.total(), second.total())
    return (first & second).total() / most if most else float(one == other)
