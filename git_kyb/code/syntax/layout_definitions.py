"""The definitions where there is no grammar, or where it fails: by how lines begin and are indented.

In doubt a definition is taken to go on, since a change to it must not go unnoticed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from git_kyb.code.anchors import names_in
from git_kyb.code.syntax.definitions import Definition
from git_kyb.code.syntax.tokens import Token

_NAME = r"""([^\W\d][\w.'?!*-]*(?:::\w+)*|"[\w.-]+")"""
_SQL = re.compile(
    r"(?i)(?:create|alter)\s+(?:\w+\s+){0,4}?(table|view|index|type|sequence|schema|domain|policy"
    r"|function|procedure|trigger)\s+(?:(?:if|not|exists|only|concurrently)\s+)*([\w.\"`\[\]]+)"
)
_KEYWORD = re.compile(
    r"\(?(?:[\w@-]+ +){0,4}?(?:def[a-z-]*|class|func(?:tion)?|fn|fun|sub|proc(?:edure)?|subroutine|macro"
    r"|struct|enum|union|trait|interface|module|object|(?:new)?type|data|record|message|service|rpc|mixin"
    rf"|contract|extension)(?: +(?:\^\S+ +)*|\((?=\w+[ )])){_NAME}(?! \**\w+ ?\()",
    re.IGNORECASE,
)
# A name before its parameters, after a type or with a block to follow.
_SIGNATURE = re.compile(r"(?:[\w:<>,\[\]*&?~]+ +)*[*&]*([\w:~]+) ?\((?:[^;]*(?:\{|[=-]>.*|:-.*)|[^;=]*[,)])$")
_CLAUSE = re.compile(r"(?!let |va[lr] |const |my |our |export |final )([a-z_][\w']*) ")
_VALUE = re.compile(rf"(?:[\w<>.,?\[\]]+ +){{0,4}}?[$@%]?{_NAME} *(?:[:?+]?=|<-|:|\{{$)")
_SECTION = re.compile(r'\[+(\w[\w. ":/-]*)\]+$')
_STATEMENT = re.compile(
    r"(?:if|elsif|elif|unless|for|foreach|while|switch|match|case|catch|return|await|yield|new|throw|raise"
    r"|assert|import|use|using|print|not|else|end|when)\b(?! *[:=])",
    re.IGNORECASE,
)
_CLOSER = re.compile(r"[)\]}]|end(?:ef|function|macro|module)?\b(?! *if)", re.IGNORECASE)
_GOES_ON = re.compile(r"[{|=]|(?:where|ifn?def|ifn?eq|else|endif)\b|#")
# An annotation or a result's type, on a line of its own.
_ABOVE = re.compile(r"@.*|(?!end\b)[\w *&]+")
_LINES_ABOVE = 5
_LONGEST_LINE = 300


class _Line(NamedTuple):
    number: int
    last: int
    indent: int
    # Without comments, and with only the start of a string that has several lines.
    code: str
    # How many brackets are open where it starts.
    depth: int


def layout_definitions(text: str, tokens: Iterable[Token], offsets: Sequence[int]) -> Iterator[Definition]:
    """`offsets` has the start of each line, and then the end of the text."""
    lines = list(_lines(text.split("\n"), tokens))
    around: list[tuple[int, tuple[str, ...], str]] = []
    starts = [_start(lines, at) for at in range(len(lines))]
    for at, (line, (name, kind)) in enumerate(zip(lines, starts, strict=True)):
        around = [one for one in around if one[0] >= at]
        if around and around[-1][2] in ("table", "routine", "statement"):
            column = re.match(rf"[(,]? *{_NAME}", line.code) if around[-1][2] == "table" else None
            name, kind = column[1] if column else "", "value"
        if names := names_in(name):
            end = _end(lines, starts, at, kind)
            # The clauses of a function are one definition each, and none is inside another.
            owners = around[-1][1] if around else ()
            names = names if owners == names else (*owners, *names)
            around.append((end, names, kind))
            first, last = line.number, lines[end].last
            for above in reversed(lines[max(at - _LINES_ABOVE, 0) : at] if kind == "block" else []):
                if above.last + 1 == first and above.indent == line.indent and _ABOVE.fullmatch(above.code):
                    first = above.number
            yield Definition(names, first, last, offsets[first - 1], offsets[last])


def _lines(texts: Sequence[str], tokens: Iterable[Token]) -> Iterator[_Line]:
    groups: list[list[Token]] = []
    for token in (one for one in tokens if one.text.strip() and one.kind != "comment"):
        if not groups or token.line > groups[-1][-1].last_line:
            groups.append([])
        groups[-1].append(token)
    depth = 0
    for group in groups:
        text = texts[group[0].line - 1]
        final = next(one for one in reversed(group) if one.line == group[0].line).text.partition("\n")[0]
        code = text[: text.rfind(final) + len(final)].strip()
        yield _Line(group[0].line, group[-1].last_line, len(text) - len(text.lstrip()), code, depth)
        marks = [one.text for one in group if one.kind == "code"]
        depth = max(0, depth + sum(map(marks.count, "([{")) - sum(map(marks.count, ")]}")))


def _start(lines: Sequence[_Line], at: int) -> tuple[str, str]:
    """The name that a line defines, and how: as a routine, table or statement of SQL, a block or a value."""
    code = lines[at].code[:_LONGEST_LINE]
    following = lines[at + 1] if at + 1 < len(lines) else lines[at]
    if sql := _SQL.match(code):
        kind = sql[1].lower()
        kind = "routine" if kind in ("function", "procedure", "trigger") else kind
        return re.sub(r"[\[\]]", "", sql[2]), kind if kind in ("routine", "table") else "statement"
    if _STATEMENT.match(code):
        return "", ""
    if section := _SECTION.match(code):
        return section[1], "section"
    if keyword := _KEYWORD.match(code):
        return keyword[1], "block"
    if signature := _SIGNATURE.match(code):
        is_typed = " " in code[: signature.start(1)]
        if is_typed or not code.endswith((",", ")")) or following.code == "{":
            return signature[1], "block"
    # A clause of a function in Haskell and its like: the name, its patterns, and `=` or a guard.
    is_clause = not lines[at].indent and (" = " in f"{code} " or following.code.startswith("| "))
    value = (is_clause and _CLAUSE.match(code)) or _VALUE.match(code)
    return (value[1], "value") if value else ("", "")


def _end(lines: Sequence[_Line], starts: Sequence[tuple[str, str]], at: int, kind: str) -> int:
    """The last of the lines that belong to the definition which starts at `at`."""
    own = lines[at]
    for position in range(at + 1, len(lines)):
        line, before, other = lines[position], lines[position - 1], starts[position][1]
        if kind in ("routine", "table", "statement", "section"):
            is_over = kind in ("table", "statement") and before.code.endswith(";")
            if is_over or (other == kind if kind == "section" else line.code.lower().startswith("create ")):
                return position - 1
        elif line.indent > own.indent or _GOES_ON.match(line.code) or before.code.endswith("\\"):
            continue
        elif line.indent == own.indent and _CLOSER.match(line.code):
            if position + 1 == len(lines) or lines[position + 1].indent <= own.indent:
                return position
        elif line.depth > own.depth and (line.indent or other != "block"):
            continue
        else:
            is_apart = line.number > before.last + 1 if other else before.code.endswith(("}", ";"))
            if line.indent < own.indent or kind == "value" or other == "block" or is_apart:
                return position - 1
    return len(lines) - 1
