"""Comments and docstrings as a reader sees them, each with the symbol that it is about."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from git_kyb.code.syntax.definitions import Definition
from git_kyb.code.syntax.tokens import comment_text


class Comment(NamedTuple):
    first: int
    last: int
    # Without comment marks. Line comments that follow each other are one.
    text: str
    # The definition that it documents, else the innermost that it stands in; empty if there is none.
    symbol: str
    documents: bool


def comments_of(
    found: Iterable[tuple[int, str]], lines: Sequence[str], definitions: Sequence[Definition]
) -> Iterator[Comment]:
    """`found` has the first line and the exact text of each comment, in order."""
    from inspect import cleandoc

    firsts = [one.first for one in definitions]
    around: list[Definition] = []
    passed = 0
    for first, last, texts, is_alone in _blocks(found, lines):
        reached = bisect_left(firsts, first)
        around = [one for one in (*around, *definitions[passed:reached]) if one.last >= first]
        passed, subject = reached, None
        if texts[0].lstrip("rRuU")[:1] in "\"'" and around:
            subject = around[-1]
        else:
            line = last + 1 if is_alone else first
            at = bisect_left(firsts, line)
            subject = definitions[at] if firsts[at : at + 1] == [line] else None
        about = subject or (around[-1] if around else None)
        if text := cleandoc("\n".join(map(comment_text, texts))):
            yield Comment(first, last, text, about.symbol if about else "", subject is not None)


def _blocks(found: Iterable[tuple[int, str]], lines: Sequence[str]) -> list[tuple[int, int, list[str], bool]]:
    blocks: list[tuple[int, int, list[str], bool]] = []
    for line, text in found:
        is_alone = lines[line - 1].lstrip().startswith(text.partition("\n")[0])
        first, last, texts, was_alone = blocks[-1] if blocks else (0, 0, [], False)
        if (
            is_alone
            and was_alone
            and line == last + 1
            and "\n" not in text + texts[-1]
            and text[0] == texts[-1][0]
        ):
            blocks[-1] = (first, line, [*texts, text], True)
        else:
            blocks.append((line, line + text.count("\n"), [text], is_alone))
    return blocks
