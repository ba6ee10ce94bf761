"""Code as a list of tokens that a formatter does not change."""

import re
from collections import Counter
from collections.abc import Sequence

from git_kyb.entry.keys import digest

_TOKEN = re.compile(r"\w+|=>|\S|\n")
# What starts a line of a comment, which moves when the comment is wrapped anew, and what continues a line.
_LINE_MARKS = re.compile(r"^[ \t]*(?:#+(?=\s)|//[/!]?|\*(?=\s))|\\$", re.MULTILINE)
_QUOTES = re.compile(r"""\\?['"]""")
_SPLIT_STRING = re.compile(r'(?<!")"[ \t]*\r?\n\s*f?"(?!")')
_CLOSING = {")": "(", "]": "[", "}": "{"}
_BEFORE_A_VALUE = frozenset(
    ("=", "=>", ":", "return", "in", "if", "elif", "while", "assert", "with", "yield")
)
_AFTER_A_VALUE = frozenset(("\n", ";", ":", ",", ")", "]", "}"))


def tokens_of(text: str, name: str = "") -> list[str]:
    """The tokens without layout, kind of quotes and optional punctuation. A definition's `name` is masked."""
    text = _SPLIT_STRING.sub("", _QUOTES.sub('"', _LINE_MARKS.sub("", text.replace("\r\n", "\n"))))
    raw = [*_TOKEN.findall(text), "\n"]
    kept: list[str] = []
    opened: list[int] = []
    for position, token in enumerate(raw):
        if token in ("\n", ";"):
            continue
        if token in ("(", "[", "{"):
            opened.append(len(kept))
        elif token in _CLOSING:
            if kept and kept[-1] == ",":
                kept.pop()
            start = opened.pop() if opened else 0
            if start and kept[start] == _CLOSING[token] and _is_optional(kept, start, raw[position + 1]):
                del kept[start]
                continue
        elif token == "," and kept and kept[-1] == ",":
            continue
        kept.append("\0" if token == name else token)
    return kept


def _is_optional(kept: Sequence[str], start: int, following: str) -> bool:
    """Whether a formatter may have added this pair: around a whole value, or a closure's body or argument."""
    if kept[start] == "{":
        return kept[start - 1] in ("|", "=>") and kept[start + 1 : start + 2] != ["return"]
    is_whole_value = kept[start - 1] in _BEFORE_A_VALUE and following in _AFTER_A_VALUE
    return kept[start] == "(" and (is_whole_value or (following == "=>" and len(kept) == start + 2))


def fingerprint(tokens: Sequence[str]) -> str:
    # Commas are left out because a formatter drops the one after a block.
    return digest(" ".join(tokens).replace(" ,", "").encode(errors="replace").decode(), 12)


def likeness(one: Sequence[str], other: Sequence[str], run: int = 3) -> float:
    """The share of the longer text's runs of tokens that the other text has too."""
    first, second = (
        Counter(zip(*(side[start:] for start in range(run)), strict=False)) for side in (one, other)
    )
    most = max(first.total(), second.total())
    return (first & second).total() / most if most else float(one == other)
