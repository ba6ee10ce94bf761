"""What an entry must satisfy to be written."""

import time
from collections.abc import Iterator

from git_kyb.entry.fields import Value
from git_kyb.entry.kinds import KINDS, fields_of, status_of
from git_kyb.entry.model import Entry, texts_in
from git_kyb.errors import InvalidInput, Refused
from git_kyb.text.plain import quoted, require_text
from git_kyb.text.times import Span, parse_time
from git_kyb.text.zones import in_zone

MAX_TITLE = 300
MAX_ENTRY_BYTES = 1024 * 1024
MAX_FIELD_NAME = 100
_INTERVALS = (
    ("valid_from", "valid_until"),
    ("started_at", "detected_at"),
    ("started_at", "mitigated_at"),
    ("started_at", "resolved_at"),
    ("mitigated_at", "resolved_at"),
)


def validated(entry: Entry, before: Entry | None = None) -> Entry:
    """The entry with its new values checked and spelled out.

    Values that `before` had already are left alone, so that one odd value, made by hand or by a
    later release, does not block every other edit.
    """
    old = before.fields if before and before.kind == entry.kind else {}
    known = fields_of(entry.kind)
    require_text(entry.body, "the body")
    fields: dict[str, Value] = dict(entry.fields)
    for name, value in entry.fields.items():
        if old.get(name) == value:
            continue
        require_text(name + "".join(texts_in(value, names=True)), f"the field {quoted(name)}")
        if name in known:
            fields[name] = known[name].checked(value)
        elif not all(0 < len(inner) <= MAX_FIELD_NAME for inner in _names({name: value})):
            raise InvalidInput(
                f"a field name in {quoted(name)} is empty or too long",
                f"use 1 to {MAX_FIELD_NAME} characters",
            )
    if len(entry.title) > MAX_TITLE and entry.title != old.get("title"):
        raise Refused(
            f"the title has {len(entry.title):,} characters; the limit is {MAX_TITLE}",
            "keep the statement in the title and move the rest to the body",
            code="limit",
        )
    if not old or fields.get("status") != old.get("status"):
        fields.update(_status(entry))
    checked = entry._replace(fields=fields)
    changed = {name for name in {*fields, *old} if fields.get(name) != old.get(name)}
    for first, last in _INTERVALS:
        if changed & {first, last} and first in known and last in known:
            _check_order(checked, first, last)
    status = status_of(checked.kind, checked.text("status"))
    if status and status.needs and status.needs not in fields and changed & {"status", status.needs}:
        raise InvalidInput(
            f"the status {status.name} needs a {status.needs}",
            f"give the field {status.needs} along with the status",
            details={"field": status.needs},
        )
    return checked


def flaw(entry: Entry) -> str | None:
    """Why the entry could not be written as it is; None if it could."""
    try:
        validated(entry)
        check_size(len(entry.body.encode()))
    except (InvalidInput, Refused) as error:
        return error.message
    return None


def check_size(size: int) -> None:
    if size > MAX_ENTRY_BYTES:
        raise Refused(
            "the entry is larger than the limit of 1 MiB",
            "split it, or keep the bulk in a file and name that in `refs`",
            code="limit",
        )


def validity(entry: Entry) -> tuple[int | None, int | None]:
    """The first and the last second at which the entry holds; None where it sets no bound."""
    if "valid_from" not in entry.fields and "valid_until" not in entry.fields:
        return None, None
    # The index keeps these for all callers, so no caller's zone may bear on them.
    with in_zone(None):
        begins, ends = (span_of(entry.text(name)) for name in ("valid_from", "valid_until"))
    return begins.start if begins else None, ends.end if ends else None


def lapse(entry: Entry, moment: int | None) -> str | None:
    """Why the entry does not hold at this moment, or now; None if it does."""
    (begins, ends), at = validity(entry), moment or int(time.time())
    if entry.dispute and begins is not None and ends is not None and ends < begins:
        return None
    if ends is not None and ends < at:
        return "no longer valid"
    return "not yet valid" if begins is not None and at < begins else None


def span_of(text: str) -> Span | None:
    """The span of time that a text names; None if the text is empty or, written by hand, unreadable."""
    try:
        return parse_time(text, int(time.time())) if text else None
    except InvalidInput:
        return None


def _check_order(entry: Entry, first: str, last: str) -> None:
    begins, ends = span_of(entry.text(first)), span_of(entry.text(last))
    if begins and ends and ends.end < begins.start:
        raise InvalidInput(
            f"{last} ({entry.text(last)}) is before {first} ({entry.text(first)})", "swap or correct the two"
        )


def _status(entry: Entry) -> dict[str, Value]:
    kind, status = KINDS.get(entry.kind), entry.text("status")
    if kind is None or status in kind.statuses or not (status or kind.statuses):
        return {}
    if not status:
        return {"status": kind.states[0].name}
    raise unknown_status(kind.name, status)


def unknown_status(kind: str, status: str) -> InvalidInput:
    known = KINDS[kind].statuses if kind in KINDS else {}
    having = ", ".join(row.name for row in KINDS.values() if row.states)
    hint = f"use one of: {', '.join(known)}" if known else f"only these kinds have one: {having}"
    return InvalidInput(f"{quoted(status)} is not a status of the kind {kind}", hint)


def _names(value: Value) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if not isinstance(value, str):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _names(item)
