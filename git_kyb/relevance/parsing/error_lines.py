"""The error messages in a command's output, and whether a text holds one of them.

Paths, numbers, times and ids differ from one run to the next, so they are left out on both sides.
"""

import re
from typing import NamedTuple

from git_kyb.relevance.question import ErrorLine

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_MARK = re.compile(
    r"(?i:error|exception|fatal|panic|fail|denied|refused|cannot|can't|could ?n[o']t|unable|not found|invalid"
    r"|timed? ?out|no such|undefined|unknown|missing|abort|killed|fault|reject|exceed|\berr\b)|^E\s"
)
_WORD = re.compile(r"\w+")
_VARYING = re.compile(r"\d.*|(?=.*\d)[0-9a-f]{6,}|tmp\w{6,}")
_FILE_NAME = re.compile(r"\w\.[a-z]{1,4}(?::\d+)+|\w\.(?:py|[jt]sx?|go|rs|rb|java|c|h|cpp|json|log|txt|db)\b")
_QUOTED = re.compile(r"""(?<!\w)['"`‘]([\w.@-]+)['"`’]""")
# Such as EADDRINUSE, ERR_REQUIRE_ESM and TS2345.
_CODE = re.compile(r"\b(?:E(?!RROR|XCEPTION|XPECTED)[A-Z]{6,}|ERR_[A-Z_]+|[A-Z]{1,4}\d{4,5})\b")
# Errors of every sort have these words, so they do not tell one from another.
_ANY_ERROR_TEXT = """
    a an and are as assert assertion assertionerror at attribute be but by call can cannot code command could
    denied did directory does e elifecycle err errno error errors exception exist exit exited expected fail
    failed failure failures fatal file for found from got has have in invalid is it last line module most
    named no non not npm object of on open or out passed permission process read recent returned run s status
    such t test tests that the this to traceback type unable value warning was while with zero
"""
_ANY_ERROR = frozenset(_ANY_ERROR_TEXT.split())
_LONGEST_LINE = 400
_LONGEST_TEXT = 50_000
_FIRST_LINES, _LAST_LINES, _UNMARKED_LINES = 4, 6, 2
# So many telling words in a row are the same error, whatever stands around them.
BEYOND_DOUBT = 4


class Quotation(NamedTuple):
    text: str
    telling_words: int


def error_lines(output: str, *, has_failed: bool) -> list[ErrorLine]:
    """The first and last lines that read like errors. After a failure, the very last lines count too."""
    lines = [line.strip()[:_LONGEST_LINE] for line in _ESCAPES.sub("", output).splitlines() if line.strip()]
    marked = list(dict.fromkeys(line for line in lines if _MARK.search(line) or _CODE.search(line)))
    chosen = [
        *marked[-_LAST_LINES:],
        *marked[:_FIRST_LINES],
        *(lines[-_UNMARKED_LINES:] if has_failed else ()),
    ]
    found = (
        ErrorLine(_words(line), {*_words(" ".join(_QUOTED.findall(line)))}, _CODE.findall(line))
        for line in chosen
    )
    return list({line.query: line for line in found if _telling(line.words)}.values())


def quotation(line: ErrorLine, title: str, text: str) -> Quotation | None:
    """The part of an error that a text holds, if that is enough to call it the same error."""
    words = _words(f"{title}\n{text[:_LONGEST_TEXT]}")
    start, end = _longest_run(line.words, words)
    run = line.words[start:end]
    count, is_whole = _telling(run), _telling(run) == _telling(line.words)
    # A tool puts its own words before a message, so the end of the line is the message.
    is_most = count > 1 and (end == len(line.words) or 2 * count > _telling(line.words))
    is_same = (is_most or (is_whole and len(run) > 1)) and line.quoted <= {*words}
    if count >= BEYOND_DOUBT + len(line.quoted - {*words}) * 2 or is_same:
        return Quotation(" ".join(run), count)
    return next((Quotation(code, 1) for code in line.codes if code in _WORD.findall(title)), None)


def _words(text: str) -> list[str]:
    pieces = (one for one in text.split() if not ("/" in one or "\\" in one or _FILE_NAME.search(one)))
    return [word for word in _WORD.findall(" ".join(pieces).casefold()) if not _VARYING.fullmatch(word)]


def _telling(words: list[str]) -> int:
    return len(
        {word for word in words if word not in _ANY_ERROR and not word.endswith(("error", "exception"))}
    )


def _longest_run(line: list[str], words: list[str]) -> tuple[int, int]:
    """The start and end in `line` of the longest run of words that both have."""
    from difflib import SequenceMatcher

    match = SequenceMatcher(None, line, words, autojunk=False).find_longest_match()
    return match.a, match.a + match.size
