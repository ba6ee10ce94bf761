"""The tokens of a language without a grammar: by a Pygments lexer, or else word by word."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.code.syntax.tokens import Token, TokenKind

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# White space between tokens means nothing in the first of these, and the width of it nothing in the second.
_FREE_FORM = ("sql", "dart", "zig", "erlang", "protobuf", "thrift", "graphql", "solidity", "ocaml")
_ANY_WIDTH = ("elixir", "splus", "perl", "css", "scss", "less", "groovy", "objective-c", "cmake", "clojure")
# Lexers are slow, and a larger file is data.
_LARGEST = 200_000
_PIECE = re.compile(r"\w+|[-+*/%&|^<>=!:~.?]+|\S")


def lexed_tokens(lexer: Lexer | None, text: str) -> Iterator[Token]:
    """White space that matters is part of the next token's form. A blank line is a token without text."""
    name = lexer.aliases[0] if lexer and lexer.aliases and len(text) <= _LARGEST else ""
    runs = _runs(lexer, text) if lexer and name else None
    if not runs:
        name, runs = "", [("code", 0, len(text))]
    line, position = 1, 0
    for kind, start, end in runs:
        for match in (_PIECE if kind == "code" else re.compile(r"(?s)\S(?:.*\S)?|\A\Z")).finditer(
            text, start, end
        ):
            first, last = (start, end) if kind == "string" else match.span()
            gap = text[position:first] if position else f"\n{text[:first]}"
            breaks = gap.count("\n") - (not position)
            if name not in (*_FREE_FORM, *_ANY_WIDTH):
                yield from (
                    Token("", "code", line + at, "\n", 0, position) for at in range(bool(position), breaks)
                )
            line, position = line + breaks, last
            gap = gap[max(gap.rfind("\n"), 0) :]
            gap = "" if name in _FREE_FORM else gap[:1].replace("\t", " ") if name in _ANY_WIDTH else gap
            yield Token(text[first:last], kind, line, gap + text[first:last], 0, first)
            line += text.count("\n", first, last)


def _runs(lexer: Lexer, text: str) -> list[tuple[TokenKind, int, int]] | None:
    """The stretches of code, string and comment. None if the lexer does not give the text back."""
    runs: list[tuple[TokenKind, int, int]] = []
    position, whole = 0, text if text.endswith("\n") else f"{text}\n"
    for _, found, value in lexer.get_tokens_unprocessed(whole):
        own = str(found)
        if not whole.startswith(value, position):
            return None
        is_comment = own.startswith("Token.Comment") and "Preproc" not in own
        kind: TokenKind = "comment" if is_comment else "string" if ".String" in own else "code"
        # A lexer may give a string or a block comment in pieces.
        goes_on = runs and runs[-1][0] == kind and (kind != "comment" or "Multiline" in own)
        start, position = runs.pop()[1] if goes_on else position, position + len(value)
        runs.append((kind, start, min(position, len(text))))
    return runs if position == len(whole) else None
