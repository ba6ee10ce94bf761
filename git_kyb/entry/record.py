"""An entry as a JSON object: what `show` prints and what `write-entries` takes."""

import json
from collections.abc import Mapping

from git_kyb.entry.fields import COMMON_FIELDS, Value
from git_kyb.entry.frontmatter import check_depth
from git_kyb.entry.keys import key_from_title, parse_key
from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput

# `show` prints these beside the entry; they come from git, so reading ignores them.
_DERIVED = frozenset(
    (
        "scope",
        "version",
        "author",
        "agent",
        "time",
        "tips",
        "notices",
        "hints",
        "sides",
        "replaced_by",
        "gone",
        "code_changed",
        "moved",
        "unresolved_commits",
        "shadows",
        "pending",
        "holds_until",
        "warning_labels",
        "broken_links",
        "allowed_actions",
        "extra_shown",
        "derived",
    )
)
_STRUCTURE = frozenset(("key", "body", "extra"))


def to_record(entry: Entry, *, complete: bool = False) -> dict[str, object]:
    """The entry as a JSON object. With `complete`, unset fields are there too, as null or an empty list."""
    record: dict[str, object] = {"key": entry.key}
    for name, field in fields_of(entry.kind).items():
        if complete or name in entry.fields:
            record[name] = entry.fields.get(name, [] if field.shape == "set" else None)
    record["body"] = entry.body
    if complete:
        record["standing"] = entry.standing
    if complete or entry.extra:
        record["extra"] = entry.extra
    return record


def from_record(record: Mapping[str, object]) -> Entry:
    """The entry of a record; without a key, it gets the one made from its title."""
    given = {_spelling(name): value for name, value in record.items() if value is not None}
    extra = given.get("extra", {})
    if not isinstance(extra, Mapping):
        extra = {"extra": extra}
    own = {name: value for name, value in given.items() if name not in _DERIVED | _STRUCTURE}
    fields = {name: as_value(value) for name, value in {**extra, **own}.items()}
    entry = Entry.of("", fields, _text(given, "body"))
    key = _text(given, "key")
    return entry._replace(key=parse_key(key) if key else key_from_title(entry.title))


def has_key(record: Mapping[str, object]) -> bool:
    return any(_spelling(name) == "key" and value for name, value in record.items())


def as_value(value: object, depth: int = 2) -> Value:
    """A JSON value with all of its leaves as text."""
    if isinstance(value, Mapping):
        check_depth(depth)
        return {str(name): as_value(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple):
        check_depth(depth)
        return [as_value(item, depth + 1) for item in value]
    if isinstance(value, bool):
        return json.dumps(value)
    return "" if value is None else str(value)


def _spelling(name: str) -> str:
    plain = name.strip().lower()
    return plain if plain in _STRUCTURE or plain in COMMON_FIELDS else name


def _text(record: Mapping[str, object], name: str) -> str:
    value = as_value(record.get(name))
    if not isinstance(value, str):
        raise InvalidInput(f"{name} must be one text", "write it as a JSON string")
    return value
