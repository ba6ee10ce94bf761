"""The input and the shared helpers of the formats that export a folder."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.exchange.links import WIKI_LINK
from git_kyb.text.plain import one_line
from git_kyb.text.prose import CODE_SPAN, Prose

_LINK = re.compile(f"{CODE_SPAN}|{WIKI_LINK}")


class Outgoing(NamedTuple):
    entry: Entry
    created: int
    changed: int


def relinked(body: str, link: Callable[[str, str, str], str | None]) -> str:
    """The body with each `[[key#part|label]]` replaced by `link(key, part, label)`, unless that is None."""

    def respelled(found: re.Match[str]) -> str:
        new = found["name"] and link(found["name"].lower(), found["part"] or "", found["alias"] or "")
        return new or found[0]

    return Prose(body).rewritten(lambda text: _LINK.sub(respelled, text)) if "[[" in body else body


def other_fields(entry: Entry, written: Collection[str]) -> str:
    """A Markdown list of the fields for which a format has no place."""
    names = (name for name in entry.fields if name not in written and name != "not_secrets")
    return "\n".join(f"- {name}: {one_line('; '.join(entry.items(name)))}" for name in names)
