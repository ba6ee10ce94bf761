"""Secrets in a Markdown table, under a heading such as `Password`, however long the table is."""

import re
from collections.abc import Callable, Iterator

from git_kyb.text.secret_rules.rule import Rule, compiled, matches
from git_kyb.text.secret_rules.values import is_password, is_random

_UNDER_THE_HEADINGS = r"[ \t>|:]*+-[-\s|:]*+"
_LINE = r"\n([^\n]*+)"
_CELL = r"(?:^[ \t>]*+\|?|\|)((?:\\\||[^|])*+)"
_VALUE = r"\s*+`?([^\s`]{6,200}+)`?\s*+"


def _is_under_headings(match: re.Match[str]) -> bool:
    start = match.string.rfind("\n", 0, match.start())
    return start > 0 and matches(_UNDER_THE_HEADINGS, match.string[start + 1 : match.end()])


def _secret_cells(match: re.Match[str]) -> Iterator[tuple[int, int]]:
    text = match.string
    end = text.rfind("\n", 0, match.start())
    headings = compiled(_CELL).findall(text[text.rfind("\n", 0, end) + 1 : end])
    checks = [_check_for(heading.strip(" \t\r*").lower()) for heading in headings]
    for row in compiled(_LINE).finditer(text, match.end()) if any(checks) else ():
        if not row[1].strip() or matches(_UNDER_THE_HEADINGS, row[1]):
            return
        for check, cell in zip(checks, compiled(_CELL).finditer(row[1]), strict=False):
            if check and "|" in row[1] and (value := compiled(_VALUE).fullmatch(cell[1])) and check(value[1]):
                start = row.start(1) + cell.start(1)
                yield start + value.start(1), start + value.end(1)


def _check_for(heading: str) -> Callable[[str], bool] | None:
    if heading.endswith(("token", "secret", "api key")):
        return is_random
    return is_password if heading.endswith("password") else None


TABLES = (
    Rule("password", ("-|", "- |", "-:|", "-: |"), r"[^\n]*+", _is_under_headings, parts=_secret_cells),
)
