"""A Markdown file of another tool: frontmatter, if it has any, and a text."""

import posixpath
import re
from typing import NamedTuple

from git_kyb.entry import frontmatter
from git_kyb.entry.fields import Value
from git_kyb.entry.record import as_value
from git_kyb.entry.typed import as_yaml
from git_kyb.errors import InvalidInput
from git_kyb.exchange.foreign import Fields, tidy_fields
from git_kyb.text.plain import folded, paragraphs, require_text
from git_kyb.text.prose import Heading, Prose

_OPENING = re.compile(r"\s*(---|\+\+\+)[ \t]*\n")
_CLOSINGS = {
    "---": re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE),
    "+++": re.compile(r"^\+\+\+[ \t]*$", re.MULTILINE),
}
# Frontmatter starts with a field, which tells it from a text that starts with a horizontal rule.
_FIELD_FIRST = re.compile(r"(?:[ \t]*(?:#.*)?\n){0,50}[ \t]*(?:[\"']?[\w.-][\w .-]{0,99}[\"']? ?[:=]|\{|---)")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


class Page(NamedTuple):
    fields: Fields
    body: str


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def split_page(text: str) -> Page:
    """A page's fields, as they were typed, and its body."""
    require_text(text, "the file")
    skipped_lines = text.count("\n", 0, len(text) - len(text.lstrip()))
    text = paragraphs(text)
    opening = _OPENING.match(text)
    if not opening or not _FIELD_FIRST.match(text, opening.end()):
        return Page({}, text)
    closing = _CLOSINGS[opening[1]].search(text, opening.end())
    if not closing:
        raise InvalidInput(
            f"the frontmatter that opens at line {skipped_lines + 1} is never closed",
            f"end it with a line `{opening[1]}`",
        )
    head = "\n" * skipped_lines + text[opening.end() : closing.start()]
    fields = _toml(head) if opening[1] == "+++" else frontmatter.load(as_yaml(head))
    return Page(fields, paragraphs(text[closing.end() :]))


def read_page(text: str) -> Page:
    fields, body = split_page(text)
    return Page(tidy_fields(fields), body)


def top_heading(prose: Prose) -> Heading | None:
    """The heading that names the text: one of the first level, with nothing but comments above it."""
    first = prose.plain_title or next(iter(prose.headings), None)
    is_top = first and not _COMMENT.sub("", "\n".join(prose.lines[: first.start])[:5000]).strip()
    return first if first and is_top and first.level == 1 and first.text else None


def titled(body: str, title: str, fallback: str) -> tuple[str, str]:
    """The title and the body.

    The title is the stated one, else the top heading, else `fallback`. A heading that repeats it is dropped
    from the body.
    """
    prose = Prose(body)
    heading = top_heading(prose)
    if heading and folded(title) in ("", folded(heading.text)):
        return title or heading.text, prose.without(set(range(heading.start, heading.end)))
    return title or fallback, body


def render_page(fields: Fields, body: str) -> str:
    return f"---\n{frontmatter.dump(fields)}---\n" + (f"\n{body}\n" if body else "")


def _toml(head: str) -> dict[str, Value]:
    import tomllib

    try:
        return {name: as_value(value) for name, value in tomllib.loads(f"\n{head}").items()}
    except (ValueError, RecursionError) as error:
        raise InvalidInput(
            f"the frontmatter is not valid TOML: {error}", "write one `name = value` a line"
        ) from None
