"""YAML frontmatter in which every value is text.

This module writes it, not PyYAML, because a file's bytes must be the same in every clone, whatever
library versions it has. PyYAML reads all but the flat form that this module writes.
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from git_kyb.entry.fields import Value
from git_kyb.errors import InvalidInput, Refused
from git_kyb.text.plain import quoted

MAX_DEPTH = 8

_PLAIN = re.compile(r"[^\W\d_](?:[\w .,;/()+=@'!?%&*<>~$-]++|:(?=[\w/]))*+(?<! )")
_NOT_TEXT_TO_OTHER_READERS = frozenset(("y", "n", "yes", "no", "on", "off", "true", "false", "null"))
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_FLAT_LINE = re.compile(r"(?:([a-z_]{1,100}):|  -)(?: (.+))?")


def dump(fields: Mapping[str, Value]) -> str:
    lines: list[str] = []
    for name, value in fields.items():
        if isinstance(value, str) and "\n" not in value:
            lines.append(f"{_name(name)}: {_scalar(value)}")
        else:
            lines += _lines(f"{_name(name)}:", value, "")
    return "\n".join([*lines, ""])


def _lines(lead: str, value: Value, indent: str) -> Iterator[str]:
    inner = indent + "  "
    if isinstance(value, str) and _reads_well_as_block(value):
        yield f"{indent}{lead} |-"
        yield from (inner + line if line else "" for line in value.split("\n"))
    elif isinstance(value, str):
        yield f"{indent}{lead} {_scalar(value)}"
    elif not value:
        yield f"{indent}{lead} {json.dumps(value)}"
    else:
        yield indent + lead
        if isinstance(value, list):
            children = [("-", item) for item in value]
        else:
            children = [(f"{_scalar(name)}:", value[name]) for name in sorted(value)]
        for child_lead, child in children:
            yield from _lines(child_lead, child, inner)


def _reads_well_as_block(text: str) -> bool:
    return "\n" in text and text == text.strip() and " \n" not in text and not _UNPRINTABLE.search(text)


def _scalar(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.lower() not in _NOT_TEXT_TO_OTHER_READERS:
        return text
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


_name = lru_cache(256)(_scalar)


def load(text: str) -> dict[str, Value]:
    return _load_flat(text) or load_yaml(text)


def _load_flat(text: str) -> dict[str, Value] | None:
    """Read what `dump` wrote without the cost of importing PyYAML; None for anything else."""
    fields: dict[str, Value] = {}
    items: list[Value] = []
    for line in text.split("\n")[:-1]:
        found = _FLAT_LINE.fullmatch(line)
        if not found:
            return None
        name, value = found.groups()
        try:
            value = json.loads(value) if value and value[0] == '"' else value
        except ValueError:
            return None
        if not name:
            items.append(value or "")
        else:
            fields[name] = (items := []) if value is None else value
    return fields if dump(fields) == text else None


def load_yaml(text: str) -> dict[str, Value]:
    import yaml

    try:
        events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        fields = _node(first, events, 1) if first else {}
        leftover = any(isinstance(event, yaml.NodeEvent) for event in events)
    except (yaml.YAMLError, ValueError) as error:
        place = _place(getattr(error, "problem_mark", None))
        problem = getattr(error, "problem", None) or "it contains a character that YAML forbids"
        raise _broken(f"is not valid YAML{place}: {problem}") from None
    if leftover or not isinstance(fields, dict):
        raise _broken("is not a list of `name: value` lines")
    return fields


def _node(event: Any, events: Iterator[Any], depth: int) -> Value:
    import yaml

    if isinstance(event, yaml.AliasEvent):
        raise Refused(
            f"the frontmatter uses a YAML alias{_place(event.start_mark)}",
            "write the value out in full",
            code="limit",
        )
    if isinstance(event, yaml.ScalarEvent):
        return str(event.value)
    check_depth(depth)
    children, marks = [], []
    while not isinstance(child := next(events), yaml.CollectionEndEvent):
        children.append(_node(child, events, depth + 1))
        marks.append(child.start_mark)
    if isinstance(event, yaml.SequenceStartEvent):
        return children
    mapping: dict[str, Value] = {}
    for name, value, mark in zip(children[::2], children[1::2], marks[::2], strict=True):
        if not isinstance(name, str):
            raise _broken(f"has a field whose name is not text{_place(mark)}")
        if name in mapping:
            raise _broken(f"has the field {quoted(name)} twice{_place(mark)}")
        mapping[name] = value
    return mapping


def _place(mark: Any) -> str:
    """The words `at line N` for an error message, counting the opening `---` of the file."""
    return f" at line {mark.line + 2}" if mark else ""


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Refused(f"fields are nested more than {MAX_DEPTH} levels deep", "flatten them", code="limit")


def _broken(problem: str) -> InvalidInput:
    return InvalidInput(
        f"the frontmatter {problem}", "write one `name: value` a line, and quote values that contain a colon"
    )
