"""Making an entry of another tool's record, with nothing of it lost."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TypeAlias

from git_kyb.entry.fields import COMMON_FIELDS, Field, Value, checked_time, choice_spelling
from git_kyb.entry.kinds import DEFAULT_KIND, KINDS, fields_of, status_of
from git_kyb.entry.model import Entry, texts_in
from git_kyb.entry.validation import MAX_TITLE, validated
from git_kyb.errors import InvalidInput
from git_kyb.exchange.dates import iso_date
from git_kyb.text.plain import one_line
from git_kyb.text.secrets import redact

Fields: TypeAlias = dict[str, Value]

# This prefix goes before the name of a field whose value does not fit our field of that name.
ASIDE = "source_"
ORIGIN = "imported_from"
TIME_FIELDS = frozenset(
    name for kind in KINDS for name, field in fields_of(kind).items() if field.check is checked_time
) | {"date", "created", "modified", "updated", "created_at", "updated_at"}
# These fields make git kyb act, which another tool's field of the same name is not meant to do.
RESERVED = ("pin", "conflicts", "not_secrets", "statement_hash")
_NEEDED = {"resolution": "Closed; the source does not say how.", "blocked_reason": "The source does not say."}
_STANDINGS = {
    **dict.fromkeys(("", "accepted", "approved", "adopted", "active", "decided", "implemented"), "active"),
    **dict.fromkeys(("amended", "amends", "done", "final", "open", "resolved"), "active"),
    **dict.fromkeys(("superseded", "superceded", "replaced"), "superseded"),
    # A rejected decision is stale, not retracted, since a tombstone would lose the reasons for rejecting it.
    **dict.fromkeys(("rejected", "declined", "deprecated", "obsolete", "withdrawn", "abandoned"), "stale"),
}


def tidy_fields(record: Mapping[str, Value]) -> Fields:
    """The record's fields without the empty ones, with names such as `Title` and `TITLE` in lower case."""
    fields: Fields = {}
    for written, value in record.items():
        name = written.strip()
        name = name.lower() if name.isupper() or name.istitle() or name == name.capitalize() else name
        if value in ("", "~", "null", [], {}):
            continue
        if fields.setdefault(name, value) != value:
            raise InvalidInput(f"the field {name} is there twice, with different values", "keep one of them")
    return fields


def take_text(fields: Fields, *names: str) -> str:
    """Remove and return the first of these fields whose value is a single text."""
    name = next((name for name in names if isinstance(fields.get(name), str)), None)
    return str(fields.pop(name)) if name else ""


def take_list(fields: Fields, name: str) -> list[str]:
    return [text for text in texts_in(fields.pop(name, [])) if text.strip()]


def records_in(value: Value | None) -> list[Fields]:
    listed = value if isinstance(value, list) else [value]
    return [tidy_fields(item) for item in listed if isinstance(item, dict)]


def set_aside(fields: Fields, *names: str) -> None:
    for name in names:
        if name in fields:
            aside = ASIDE + name
            while aside in fields:
                aside = ASIDE + aside
            fields[aside] = fields.pop(name)


def aside_notices(entries: Iterable[Entry]) -> list[str]:
    """A notice of the fields that were set aside, since a due date or a status has no effect there."""
    ours = {ASIDE + name for kind in KINDS for name in fields_of(kind)}
    counts = Counter(name for entry in entries for name in entry.fields if name in ours)
    listed = ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())
    return [f"values that do not fit the git kyb field of that name are kept as {listed}"] if counts else []


def standing_for(status: str) -> Fields:
    """The standing for a decision's status. A decision with an unknown status awaits review."""
    word = one_line(status).lower().partition(" ")[0].strip("*_.,:;()")
    standing = _STANDINGS.get(word, "unreviewed")
    reason: Fields = {"reason": f"The source has it as {word}."} if standing == "stale" else {}
    return {"standing": standing, **reason}


def fitted(key: str, theirs: Fields, ours: Fields, body: str, date_order: str | None) -> Entry:
    """An entry with the fields that a reader derived (`ours`), and the source's others unchanged."""
    fields = dict(theirs)
    ours = {name: value for name, value in ours.items() if value}
    set_aside(fields, *(name for name in ours if fields.get(name) != ours[name]))
    fields |= ours
    if not isinstance(fields.get("kind", ""), str):
        set_aside(fields, "kind")
    kind = str(fields.get("kind", DEFAULT_KIND)).strip().lower()
    known = fields_of(kind)
    for name, value in list(fields.items()):
        if name in TIME_FIELDS and isinstance(value, str):
            fields[name] = value = iso_date(value, date_order)
        if (field := known.get(name.lower())) and not _fits(field, value, kind):
            set_aside(fields, name)
    status = status_of(kind, choice_spelling(str(fields.get("status", ""))))
    if status and status.needs:
        fields.setdefault(status.needs, _NEEDED[status.needs])
    if len(title := one_line(str(fields.get("title", "")))) > MAX_TITLE:
        fields["title"], body = shortened(title, MAX_TITLE), f"{fields['title']}\n\n{body}"
    # All that can still be wrong is a time that ends before it starts.
    for name in ("started_at", "valid_until"):
        with suppress(InvalidInput):
            return validated(Entry.of(key, fields, body))
        set_aside(fields, name)
    return Entry.of(key, fields, body)


def shortened(text: str, most: int) -> str:
    """The start of a long text. A secret is masked first, since a part of one would pass for plain text."""
    if len(text) <= most or len(text := redact(text)) <= most:
        return text
    return (text[: most - 1].rpartition(" ")[0] or text[: most - 1]) + "…"


def _fits(field: Field, value: Value, kind: str) -> bool:
    try:
        value = field.checked(field.shaped(value))
    except InvalidInput:
        return False
    return field is not COMMON_FIELDS["status"] or kind not in KINDS or bool(status_of(kind, str(value)))
