"""An entry as a section of a Markdown file, for readers without git kyb."""

import re
from collections.abc import Collection

from git_kyb.entry.fields import REVIEWED
from git_kyb.entry.keys import PERSONAL_ADDRESS
from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry
from git_kyb.text import sections
from git_kyb.text.plain import one_line
from git_kyb.text.prose import CODE_SPAN, Prose

SECTION_PREFIX = "entry/"
_REASON = "> Why it is here:"
_UNSHARED = "(an entry that is not shared)"
# These fields mean something only inside the memory.
_LEFT_OUT = (
    *("title", "kind", "standing", "reason", "comments", "commits", "captured", "pin"),
    *("statement_hash", "not_secrets", "conflicts"),
)
_LINK = re.compile(r"\[\[(?:private/|global/)?([A-Za-z0-9-]+)(?:[|#][^\]\n]*)?\]\]")
_TAG = re.compile(rf"{CODE_SPAN}|(?P<tag><)(?!https?://[^\s<>]*>)(?=[A-Za-z/!?])")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BODY_HEADING_LEVEL = 3


def section_of(entry: Entry, reason: str, unshared: Collection[str]) -> str:
    """The section for an entry, without the keys in `unshared`. The same input always gives the same text."""

    def hide(found: re.Match[str]) -> str:
        return _UNSHARED if found[1].lower() in unshared else found[0]

    facts = [
        f"- **{name.replace('_', ' ').capitalize()}:** {'; '.join(map(_inline, values))}"
        for name in fields_of(entry.kind)
        if name not in _LEFT_OUT
        if (values := [_UNSHARED if text in unshared else text for text in entry.items(name)])
    ]
    doubt = ": ".join(filter(None, [f"**This is {entry.standing}**", _inline(entry.text("reason"))]))
    blocks = [
        f"## {_inline(entry.title)}",
        "" if entry.standing in REVIEWED else doubt,
        _body(entry.body),
        "\n".join(facts),
        f"{_REASON} {_inline(reason)}\n>\n"
        f"> A copy of the {_inline(entry.kind)} `{entry.key}`; `git kyb promote` overwrites this section.",
    ]
    text = PERSONAL_ADDRESS.sub(hide, _LINK.sub(hide, "\n\n".join(filter(None, blocks))))
    return _CONTROL.sub("\ufffd", text)


def is_copy_of(section: str, entry: Entry, unshared: Collection[str]) -> bool:
    """Whether a section still says what the entry does. Its reason, wrapping and markup are ignored."""

    def words(text: str) -> list[str]:
        return re.findall(r"[^\W_]+", sections.defused(text).rpartition(_REASON)[0])

    return words(section) == words(section_of(entry, "", unshared))


def _inline(text: str) -> str:
    return _without_html(one_line(text))


def _without_html(text: str) -> str:
    """Escape HTML outside code, since a tag or an open comment could hide what follows it in the file."""
    return _TAG.sub(lambda found: "&lt;" if found["tag"] else found[0], text)


def _body(body: str) -> str:
    """The entry's body, with its headings moved to levels below the section's own."""
    prose = Prose(Prose(Prose(body).rewritten(_without_html)).with_code_closed())
    lines = prose.lines
    shift = max([0, *(_BODY_HEADING_LEVEL - heading.level for heading in prose.headings)])
    for level, text, start, end in reversed(prose.headings):
        lines[start:end] = [f"{'#' * min(6, level + shift)} {one_line(text)}"]
    return "\n".join(lines)
