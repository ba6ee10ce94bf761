"""Frontmatter as people type it, turned into YAML that says the same.

YAML cuts `Issue #42` short, stumbles over `Meeting: Q3`, and takes `[[a]]` for a list in a list. What is
typed in an editor or imported passes through here; stored entries never do.
"""

import json
import re
from collections.abc import Collection

from git_kyb.entry import frontmatter
from git_kyb.entry.fields import checked_time
from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.errors import InvalidInput, Refused

# In these fields ` # ` starts no comment, and an item such as `- Redis: too costly` is one text.
_PROSE = {
    name
    for kind in KINDS
    for name, field in fields_of(kind).items()
    if field.shape != "any" and not field.choices and field.check is not checked_time
} - {"hard", "kind", "remind_days", "status", "tags"} | {"aliases", "description", "name", "summary"}
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""
_NAME = rf"""(?:{_QUOTED}|[^\s"'\[{{#&*!|>`@%-](?:[^:#\n]|:(?=\S)|(?<=\S)#)*+) *:(?=\s|$)"""
_LINE = re.compile(rf"(?P<dashes> *(?:-(?:[ \t]+|$))*+)(?P<name>{_NAME})?[ \t]*(?P<value>.*)")
_NO_SPACE = re.compile(r"^([\w-]+:)(?=[^\s/])")
_BLOCK = re.compile(r"(?:[!&]\S+ +)*[|>][-+\d]{0,2}(?:\s+#.*)?")
_LINK = r"!?\[\[[^\[\]\n]+\]\]"
_LINKS = re.compile(rf"{_LINK}(?:[ ,;]*{_LINK})*,?|\[ *{_LINK}(?:[ ,]*{_LINK})* *\]")
_HASH_TAGS = re.compile(r"\[[\w/#, -]*\]")
_COMMENT = re.compile(r"(?:^|\s)#+(?:\s.*)?$")
_MISREAD = re.compile(r"^[\[\]{}\"'#&*!|>%@`,]|^[-?](?:\s|$)|:(?:\s|$)|\s#")
_ANCHOR_OR_ALIAS = re.compile(r"(?<![^\s\[{,])([&*])([\w-]+)(?![^\s\]},])")


def as_yaml(head: str, untouched: Collection[str] = ()) -> str:
    """The frontmatter with quotes where YAML needs them. Lines keep their numbers, for error messages."""
    lines, field, at = head.split("\n"), "", 0
    marks = set(_ANCHOR_OR_ALIAS.findall(head))
    aliased = {name for sign, name in marks if sign == "*" and ("&", name) in marks}
    while at < len(lines):
        start, at = at, at + 1
        line = re.sub(r"^[ \t]+", lambda found: found[0].expandtabs(2), lines[start])
        dashes, name, value = _parts(line)
        if not (dashes or name):
            dashes, name, value = _parts(line := _NO_SPACE.sub(r"\1 ", line))
        if not (name or dashes.strip()):
            continue
        lines[start] = line
        if not dashes:
            field = name.strip("\"': ").lower()
        if not value or _COMMENT.match(value):
            continue
        is_prose = field in _PROSE and (not dashes or "-" in dashes)
        if is_prose and dashes and name:
            # An item with more lines below it is a record with fields.
            is_prose = not "".join(lines[at : _end(lines, at, dashes.rindex("-"))]).strip()
            if is_prose:
                name, value = "", line[len(dashes) :].rstrip()
        at = _end(lines, at, len(dashes) if name else dashes.rindex("-"))
        if line in untouched or _BLOCK.fullmatch(value) or _is_yaml_mark(value, aliased):
            continue
        if end := _end_of_valid(value, lines, start + 1, at):
            at = end
        elif spelled := _spelled(_joined(value, lines[start + 1 : at]), is_prose):
            lead = f"{dashes}{name} " if name else dashes
            lines[start:at] = [lead + spelled, *[""] * (at - start - 1)]
    return "\n".join(lines)


def _joined(value: str, below: list[str]) -> str:
    """A value that goes on over several lines; empty if one of them is a wrongly indented field or item."""
    more = [text for line in below if (text := line.strip()) and not re.match(r"#(?!\d)", text)]
    return "" if any(re.match(r"(?:-|[\w-]+:)(?: |$)", text) for text in more) else " ".join([value, *more])


def _parts(line: str) -> tuple[str, str, str]:
    """A line's indentation and dashes, its name with the colon, and its value."""
    found = _LINE.match(line)
    return (found["dashes"], found["name"] or "", found["value"].rstrip()) if found else ("", "", "")


def _end(lines: list[str], at: int, depth: int) -> int:
    """The first line from `at` on that is indented no deeper than `depth`."""
    while at < len(lines) and not lines[at][: depth + 1].strip():
        at += 1
    return at


def _is_yaml_mark(value: str, aliased: Collection[str]) -> bool:
    """Whether a value starts with what only YAML has: an anchor, an alias, a tag or deep nesting."""
    found = _ANCHOR_OR_ALIAS.match(value)
    return found[2] in aliased if found else bool(re.match(r"!![a-z]+(?: |$)|! [\"']|\[{8}", value))


def _end_of_valid(value: str, lines: list[str], start: int, end: int) -> int | None:
    """Where a value in quotes or brackets ends, if it is valid YAML. It may go on without indentation."""
    if value[0] not in "\"'[{" or _LINKS.fullmatch(_COMMENT.sub("", value).rstrip()):
        return None
    further = end
    while further < len(lines) and not _parts(lines[further])[1]:
        further += 1
    for stop in dict.fromkeys((end, further)):
        try:
            frontmatter.load("\n".join([f"value: {value}", *filter(None, lines[start:stop]), ""]))
        except InvalidInput:
            continue
        except Refused:
            # The reader of the whole frontmatter refuses it again, with the right line.
            pass
        return stop
    return None


def _spelled(text: str, is_prose: bool) -> str | None:
    """A value in YAML; None if YAML reads it rightly as it stands."""
    # A list that is never closed is a slip, which should get YAML's error and not become a text.
    if not _MISREAD.search(text) or (text[0] == "[" and "]" not in text):
        return None
    bare = _COMMENT.sub("", text).rstrip()
    value: str | list[str] = text if is_prose else bare
    if _LINKS.fullmatch(bare):
        links = re.findall(_LINK, bare)
        value = links[0] if len(links) == 1 else text if is_prose else links
    elif _HASH_TAGS.fullmatch(bare):
        value = [tag.strip() for tag in bare[1:-1].split(",")]
    elif len(bare) > 1 and bare[0] == bare[-1] and bare[0] in "\"'" and not _has_two_quotations(bare):
        # Quotes around a Windows path, or around an apostrophe.
        value = bare[1:-1]
    return json.dumps(value, ensure_ascii=False)


def _has_two_quotations(text: str) -> bool:
    inner = text[1:-1].partition(text[0])
    return bool(inner[1]) and inner[2][:1] in (" ", ",") and not inner[0].endswith(" ")
