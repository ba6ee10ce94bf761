"""A rule that finds a secret, and the pieces that patterns share.

A rule's pattern is matched where one of its triggers starts. To keep a scan linear, a pattern may fail
only after a bounded stretch, or after a run of characters inside which it cannot start again.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

# Patterns stay strings until needed: compiling them all would cost more than most commands do.
compiled: Callable[[str], re.Pattern[str]] = cache(lambda pattern: re.compile(pattern, re.ASCII))


# A value is judged by this much of its beginning, so that a long one costs no more than a short one.
JUDGED_LENGTH = 120


class Rule(NamedTuple):
    kind: str
    triggers: str | tuple[str, ...]  # lower case, in a string separated by "|"; they fire in any letter case
    pattern: str  # the secret is the group "secret", or else the whole match
    confirm: Callable[[re.Match[str]], bool]
    lead: str = ""  # what must stand just before the trigger; it is part of the secret
    rest: str = ""  # how a confirmed secret goes on, where the pattern reads only its beginning
    parts: Callable[[re.Match[str]], Iterable[tuple[int, int]]] | None = None  # if it finds several

    @property
    def trigger_words(self) -> Sequence[str]:
        return self.triggers.split("|") if isinstance(self.triggers, str) else self.triggers


def matches(pattern: str, text: str) -> bool:
    return compiled(pattern).fullmatch(text) is not None


def has(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None


def text_before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 24) : match.start()]


def any_of(words: str) -> str:
    return "(?:" + words.replace(".", r"\.") + ")"


# A word starts here, or an escape such as "\n" or "%3D" has just ended.
START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
CLOSE_NAME = r"""(?:\\?["'`]\]?|\*\*)?"""
SEPARATOR = (
    r"(?P<separator>[ \t]{0,40}(?:: ?[&\w]{3,9} = |:=|=>|=(?![=~])|:(?!:)|：)(?:\*\*(?= ))?[ \t]{0,40})"
)
# An unquoted value ends at punctuation, unless a short tail follows that is no further field: Tr0ub4dor&3.
_BARE = r"""(?:[^\s"'`,;&)\\]|[,;&)](?![.:])(?=[^\s"'`,;&)\\]{1,20}(?:\s|$))(?![\w.-]{1,20}[=:]))"""
BARE_VALUE = rf"{_BARE}{{1,{JUDGED_LENGTH}}}(?<![.\]}}])"
BARE_REST = rf"{_BARE}*(?<![.\]}}])"
