"""Users' text as Markdown that a forge shows and does not act on."""

import re

from git_kyb.text.plain import one_line, printable

# A forge finds these after it has removed the backslashes, and leaves them alone only in code: mentions,
# references to issues, merge requests, labels, milestones, epics and snippets, and links.
_ACTIVE = re.compile(r'[@#!~%&$][\w"]|://|www\.|\b[A-Z][A-Z0-9_]+-\d|\b(?i:gh-)\d')
_SYNTAX = re.compile(r"[\\`*_{}\[\]<>&|~!#$+]")


def inert(text: str, longest: int = 300) -> str:
    """One line of text. It must not start a line of the page, where a `/` would begin a quick action."""
    text = one_line(printable(text))
    words = (text if len(text) <= longest else f"{text[: longest - 1].rstrip()}…").split()
    return " ".join(
        as_code(word) if _ACTIVE.search(word) else _SYNTAX.sub(r"\\\g<0>", word) for word in words
    )


def as_code(text: str, longest: int = 300) -> str:
    return "`{}`".format(one_line(printable(text)).replace("`", "'")[:longest])
