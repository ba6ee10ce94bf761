"""An entry as a file: Markdown with YAML frontmatter."""

import re

from git_kyb.entry import frontmatter
from git_kyb.entry.fields import COMMON_FIELDS
from git_kyb.entry.model import Entry, texts_in
from git_kyb.errors import InvalidInput
from git_kyb.text.decoding import decode
from git_kyb.text.plain import paragraphs, require_text

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_ORDER = {name: position for position, name in enumerate(COMMON_FIELDS)}


def field_order(name: str) -> tuple[int, str]:
    return _ORDER.get(name, len(_ORDER)), name


def render(entry: Entry) -> str:
    """The entry's file in canonical form, which does not depend on the kinds table: that grows between
    releases.
    """
    names = sorted(entry.fields, key=field_order)
    head = frontmatter.dump({name: entry.fields[name] for name in names})
    return f"---\n{head}---\n" + (f"\n{entry.body}\n" if entry.body else "")


def parse(key: str, content: bytes | str) -> Entry:
    text = paragraphs(decode(content, "the file") if isinstance(content, bytes) else content) + "\n"
    require_text(text, "the file")
    parts = split(text)
    if parts is None:
        raise InvalidInput(
            "the file has no frontmatter", "start it with the three lines `---`, `title: ...` and `---`"
        )
    fields = frontmatter.load(parts[0])
    require_text("".join(texts_in(fields, names=True)), "the frontmatter")
    return Entry.of(key, fields, parts[1])


def split(text: str) -> tuple[str, str] | None:
    """The frontmatter and the body; None if there is no frontmatter."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    return (text[opening.end() : closing.start()], text[closing.end() :]) if opening and closing else None
