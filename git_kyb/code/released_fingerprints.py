"""The fingerprint that release 911442e stores, which must not change.

It overlooks some changes of meaning, so it only serves to find the commit that an entry was written for.
It is still written, since that release would otherwise take code that was not yet committed for a change.
"""

import re
from collections.abc import Iterator, Sequence

from git_kyb.code.source_file import SourceFile
from git_kyb.code.syntax.definitions import Definition
from git_kyb.entry.keys import digest

_PARSED = re.compile(r".*\.(?:pyi?|[jt]sx?|[mc][jt]s|go|rs|java|[ch]|cc|cpp|cxx|hpp|rb|cs)")
_TOKEN = re.compile(r"\w+|=>|\S|\n")
_LINE_MARKS = re.compile(r"^[ \t]*(?:#+(?=\s)|//[/!]?|\*(?=\s))|\\$", re.MULTILINE)
_QUOTES = re.compile(r"""\\?['"]""")
_SPLIT_STRING = re.compile(r'(?<!")"[ \t]*\r?\n\s*f?"(?!")')
_CLOSING = {")": "(", "]": "[", "}": "{"}
_BEFORE_A_VALUE = ("=", "=>", ":", "return", "in", "if", "elif", "while", "assert", "with", "yield")
_AFTER_A_VALUE = ("\n", ";", ":", ",", ")", "]", "}")


def of_file(file: SourceFile) -> str:
    return _fingerprint(_tokens(file.as_given))


def of_definitions(file: SourceFile, found: Sequence[Definition]) -> list[str]:
    """The likeliest fingerprint, then those that it would be if that release saw only one definition."""
    name = (re.findall(r"[\w$]+", found[0].names[-1]) or [""])[-1]
    # It took a constructor for its class.
    found = (found[0].names[-2:] == (name, name) and file.find(name)) or found
    each = [_fingerprint(_tokens(text, name)) for one in found for text in _as_it_saw(file, one, name)]
    return [_fingerprint(sorted(each)), *(_fingerprint([one]) for one in each)]


def _as_it_saw(file: SourceFile, definition: Definition, name: str) -> Iterator[str]:
    node = file.node_of(definition) if _PARSED.fullmatch(file.path) else None
    if node is None:
        lines = file.lines[definition.first - 1 :]
        yield _indented(lines[next((at for at, line in enumerate(lines) if name in line), 0) :])
    elif node.type == "declaration":
        parts = (one for one in node.children if one.type == "init_declarator")
        yield from (file.text_between(one.start_byte, one.end_byte) for one in parts)
    else:
        first = node
        while (earlier := first.prev_named_sibling) and earlier.type in ("decorator", "attribute_item"):
            first = earlier
        yield file.text_between(first.start_byte, node.end_byte)


def _indented(lines: Sequence[str]) -> str:
    depth = len(lines[0]) - len(lines[0].lstrip())
    for at, line in enumerate(lines[1:], 1):
        text = line.lstrip()
        if text and len(line) - len(text) <= depth and not text.startswith((")", "]", "{", "#")):
            return "\n".join(lines[: at + (text.startswith("}") or text.rstrip() == "end")])
    return "\n".join(lines)


def _tokens(text: str, name: str = "") -> list[str]:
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
            if (
                start
                and kept[start : start + 1] == [_CLOSING[token]]
                and _is_optional(kept, start, raw[position + 1])
            ):
                del kept[start]
                continue
        elif token == "," and kept and kept[-1] == ",":
            continue
        kept.append("\0" if token == name else token)
    return kept


def _is_optional(kept: Sequence[str], start: int, following: str) -> bool:
    if kept[start] == "{":
        return kept[start - 1] in ("|", "=>") and kept[start + 1 : start + 2] != ["return"]
    is_whole_value = kept[start - 1] in _BEFORE_A_VALUE and following in _AFTER_A_VALUE
    return kept[start] == "(" and (is_whole_value or (following == "=>" and len(kept) == start + 2))


def _fingerprint(tokens: Sequence[str]) -> str:
    return digest(" ".join(tokens).replace(" ,", "").encode(errors="replace").decode(), 12)
