"""Merging two versions of an entry, field by field. The result does not depend on which is ours."""

import json
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import TypeAlias

from git_kyb.entry.fields import Value
from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.entry.model import Entry, texts_in

# Merges a base and two texts line by line; returns None if they clash.
Diff3: TypeAlias = Callable[[str, str, str], str | None]

# Where both sides changed the standing, the one further left wins.
_CAUTION = ("retracted", "superseded", "disputed", "stale", "unreviewed", "active", "verified")
_REVIEW_LADDER = _CAUTION[-3:]
_MERGED_APART = ("standing", "reason", "conflicts")


def merge(base: Entry | None, ours: Entry, theirs: Entry, diff3: Diff3) -> Entry:
    if ours.is_retracted != theirs.is_retracted:
        tombstone, live = (ours, theirs) if ours.is_retracted else (theirs, ours)
        # Only someone who has seen this very retraction can take it back.
        was_revived = base and base.changed({"comments": None}) == tombstone.changed({"comments": None})
        comments: list[Value] = [*ours.items("comments"), *theirs.items("comments")]
        return (live if was_revived else tombstone).changed({"comments": comments})
    sides = (base, ours, theirs)
    fields: dict[str, Value | None] = {}
    conflicts: dict[str, Value] = {}
    names = {"body", *ours.fields, *theirs.fields, *ours.conflicts, *theirs.conflicts}
    for name in sorted(names - {*_MERGED_APART}):
        if _is_set(name, ours, theirs):
            fields[name] = [*_three_way(*({*texts_in(candidates(side, name))} for side in sides))]
            continue
        left = _merged_candidates(name, [_spelled(candidates(side, name)) for side in sides], diff3)
        if _is_stamp(name, ours, theirs):
            left = _earliest(left)
        fields[name] = left[0] if left else None
        if len(left) > 1 and not ours.is_retracted:
            conflicts[name] = left
    body = str(fields.pop("body") or "")
    merged = Entry.of(ours.key, {**fields, "conflicts": conflicts}, body)
    return merged.changed(_standing(base, ours, theirs, merged))


def candidates(entry: Entry | None, name: str) -> list[Value]:
    """The values of a field: normally one, none if it is unset, several after a clash."""
    value = entry.value(name) if entry else None
    clashing = entry.conflicts.get(name, []) if entry else []
    return [*clashing, *([] if value is None or value in clashing else [value])]


def _is_set(name: str, *sides: Entry) -> bool:
    return all((field := fields_of(side.kind).get(name)) and field.shape == "set" for side in sides)


def _is_stamp(name: str, *sides: Entry) -> bool:
    kinds = (KINDS.get(side.kind) for side in sides)
    return all(kind and any(status.stamps == name for status in kind.states) for kind in kinds)


def _earliest(times: list[Value]) -> list[Value]:
    """Keep the earliest time: a status was reached when someone first said so. Unreadable times all stay."""

    def moment(value: Value) -> datetime:
        # A time that names no zone must not sort by the zone of whoever merges.
        parsed = datetime.fromisoformat(str(value))
        return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)

    try:
        return sorted(times, key=moment)[:1]
    except ValueError:
        return times


def _three_way(base: set[str], ours: set[str], theirs: set[str]) -> set[str]:
    return (ours & theirs) | (ours - base) | (theirs - base)


def _spelled(values: Iterable[Value]) -> dict[str, Value]:
    """The values, keyed by a string that can be compared and sorted."""
    return {
        f" {value}" if isinstance(value, str) else json.dumps(value, sort_keys=True): value
        for value in values
    }


def _merged_candidates(name: str, sides: list[dict[str, Value]], diff3: Diff3) -> list[Value]:
    base, ours, theirs = sides
    left = _three_way({*base}, {*ours}, {*theirs})
    # Each side settled an earlier clash its own way.
    if not left and ours and theirs:
        left = {*ours, *theirs}
    values = [(ours | theirs)[spelling] for spelling in sorted(left)]
    if name == "body" and len(values) == 2 and all(len(side) == 1 for side in sides):
        text = diff3(*(str(value) for value in (*base.values(), *values)))
        return values if text is None else [text]
    return values


def _standing(base: Entry | None, ours: Entry, theirs: Entry, merged: Entry) -> Mapping[str, Value]:
    stated = [{side.text("standing")} if side else set() for side in (base, ours, theirs)]
    # Two clones captured one trailer. The one that knew of no review says nothing against it.
    is_one_trailer = base is None and ours.text("captured") == "trailer" and ours.wording == theirs.wording
    if is_one_trailer and not (ours.text("reason") or theirs.text("reason")):
        stated[0] = {"unreviewed"}
    standing = min(_three_way(*stated), key=_CAUTION.index)
    # Review never passes to text that the reviewer did not see.
    if standing in _REVIEW_LADDER and ours.wording != theirs.wording:
        authors = [side for side in (ours, theirs) if base is None or side.wording != base.wording]
        standing = min([standing, *(side.text("standing") for side in authors)], key=_CAUTION.index)
        if standing == "verified" and merged.wording not in (ours.wording, theirs.wording):
            standing = "active"
    reasons = _three_way(*({side.text("reason")} if side else set() for side in (base, ours, theirs)))
    if standing not in _REVIEW_LADDER and not any(reasons):
        reasons = {side.text("reason") for side in (ours, theirs) if side.text("standing") == standing}
    if len(reasons) > 1:
        # Each line once, or a reason would grow with every merge.
        reasons = {"\n".join(dict.fromkeys("\n".join(sorted(reasons)).splitlines()))}
    return {"standing": standing, "reason": "".join(reasons)}
