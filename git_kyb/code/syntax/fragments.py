"""The tokens of some lines that were cut out of a file, which no grammar can parse."""

import re
from functools import cache

from git_kyb.code.syntax.languages import grammar_of, lexer_of
from git_kyb.code.syntax.lexed_tokens import lexed_tokens

# The lines may begin or end inside a block comment.
_BLOCK = (
    r"|/\*.*?(?:\*/|\Z)|\A(?:(?!/\*|[\"`]).)*?(?<![^\s*])\*/"
    r"|(?:\A|\n)[ \t]*\*(?:[ \t][^\n;={]*)?(?=\n|\Z)"
)
_DOCSTRING = r"""|(?:\A|(?<=:)\n)[ \t]*[rR]?(?:"{3}.*?"{3}|'{3}.*?'{3})"""
_STRING = r"""(?P<string>"(?:\\.|[^"\\\n])*"|(?<![&<])'(?:\\.|[^'\\\n])*')"""
_CODE = r"(?P<code>\w+|->|=>|\+\+|--|&&|\|\||::|[-+*/%&|^<>=!]=|[^\s\\])"
_LOOSE_BRACKETS = {"python": "()", "javascript": "()", "typescript": "()", "rust": "{}"}


def fragment_tokens(path: str, text: str) -> list[str]:
    """The tokens without comments, layout, the kind of quotes and the punctuation that formatters move.

    This is quick and rough. It serves to recognise code, and never to show that code is unchanged.
    """
    grammar, text = grammar_of(path), text.replace("\r\n", "\n")
    if grammar is None:
        return [one.text for one in lexed_tokens(lexer_of(path), text) if one.text and one.kind != "comment"]
    dropped = ",;" + _LOOSE_BRACKETS.get(grammar.name, "")
    return [
        code or '"{}"'.format(string[1:-1].replace("\\'", "'").replace('\\"', '"'))
        for string, code in _pattern(grammar.comment, grammar.name == "python").findall(text)
        if string or code not in dropped
    ]


@cache
def _pattern(comment: str, has_docstrings: bool) -> re.Pattern[str]:
    start = r"(?<!\S)#" if comment == "#" else comment
    others = _BLOCK if comment == "//" else _DOCSTRING if has_docstrings else ""
    return re.compile(rf"{start}[^\n]*{others}|{_STRING}|{_CODE}", re.DOTALL)
