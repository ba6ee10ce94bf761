"""A token, and the form in which two runs of tokens are compared."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

TokenKind: TypeAlias = Literal["code", "string", "comment"]

# Starts the form of a piece of text that is one with such a piece just before it, as in `"a" "b"`.
JOINS = "\1"
_COMMENT_MARKS = re.compile(
    r"""\A[rRuU]?(?:"{3}|'{3}|["']|/\*+!?|--\[=*\[|\(\*+|\{-|<!--|<#|=begin)"""
    r"""|(?:"{3}|'{3}|["']|\*+/|\]=*\]|\*+\)|-\}|-->|#>|=end)\s*\Z"""
)
_LINE_MARK = re.compile(r"^[ \t]*(?:#+'?|//+!?|--+|;+|%+|!) ?", re.MULTILINE)
_MARGIN = re.compile(r"^[ \t]*\*+(?: |$)", re.MULTILINE)


class Token(NamedTuple):
    # Exactly as it is in the file. A string or a comment may have several lines.
    text: str
    # A docstring is a comment. The code that is interpolated in a string is code.
    kind: TokenKind
    line: int
    # What the language makes of it; empty for what a formatter may add or drop.
    form: str
    # Twice the depth of the node that joins it to the token before, and one more if it starts a statement.
    level: int
    # Where it starts, in the unit of `Definition.start`.
    start: int

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")


def comment_text(comment: str) -> str:
    """A comment or docstring without its marks."""
    is_block = _COMMENT_MARKS.match(comment)
    if not is_block:
        return _LINE_MARK.sub("", comment).rstrip()
    text = _COMMENT_MARKS.sub("", comment)
    return (_MARGIN.sub("", text) if comment.startswith(("/*", "(*")) else text).strip()


def comment_words(comment: str) -> list[str]:
    """What is left of a comment however it is wrapped. Go reads `//go:embed` only without a space."""
    return (comment if comment.startswith("//go:") else comment_text(comment).replace("\\\n", "")).split()


def form_of(tokens: Iterable[Token]) -> list[str]:
    """The forms, with marks for how the tokens are grouped, and then the words of the comments.

    The marks say only whether a token is bound more or less tightly than those before it. So they are
    the same at any depth, and with or without brackets that group nothing anew. Comments come last
    because a formatter moves them past brackets and commas.
    """
    forms: list[str] = []
    words: list[str] = []
    levels: list[int] = []
    level = None
    for token in tokens:
        if token.kind == "comment":
            words += comment_words(token.text)
            continue
        level = token.level if level is None else min(level, token.level)
        if not token.form:
            continue
        if forms and token.form[0] == JOINS == forms[-1][0] and not level % 2:
            forms[-1] += token.form[1:]
        elif forms:
            mark = "\2;" if level % 2 else "\2"
            while levels and levels[-1] > level:
                mark += ")"
                levels.pop()
            if not levels or levels[-1] < level:
                mark += "("
                levels.append(level)
            forms += (mark, token.form)
        else:
            forms.append(token.form)
        level = None
    return [*forms, "\3", *words]
