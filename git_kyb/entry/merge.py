"""Merging two versions of an entry, field by field. The result does not depend on which is ours."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from git_kyb.entry.fields import Value
from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry

# From a base and two texts, their line-by-line merge; None where they clash.
Diff3: TypeAlias = Callable[[str, str, str], str | None]

# Where both sides changed the standing, the one further left wins.
_CAUTION = ("retracted", "superseded", "disputed", "stale", "unreviewed", "active", "verified")
_REVIEW_LADDER = _CAUTION[-3:]
_MERGED_APART = ("standing", "reason", "conflicts")


def merge(base: Entry | None, ours: Entry, theirs: Entry, diff3: Diff3) -> Entry:
    if ours.is_retracted != theirs.is_retracted:
        tombstone = ours if ours.is_retracted else theirs
        return tombstone.changed({"comments": [*ours.items("comments"), *theirs.items("comments")]})
    sides = (base, ours, theirs)
    fields: dict[str, Value | None] = {}
    conflicts: dict[str, Value] = {}
    for name in sorted({"body", *ours.fields, *theirs.fields} - {*_MERGED_APART}):
        if _is_set(name, ours, theirs):
            fields[name] = [*_three_way(*({*side.items(name)} if side else set() for side in sides))]
            continue
        left = _merged_candidates(name, [_spelled(candidates(side, name)) for side in sides], diff3)
        fields[name] = left[0] if left else None
        if len(left) > 1 and not ours.is_retracted:
            conflicts[name] = left
    body = str(fields.pop("body") or "")
    merged = Entry.of(ours.key, {**fields, "conflicts": conflicts}, body)
    return merged.changed(_standing(base, ours, theirs, merged))


def candidates(entry: Entry | None, name: str) -> list[Value]:
    """What a field may be: normally one value, none if it is unset, several after a clash."""
    value = entry.value(name) if entry else None
    clashing = entry.conflicts.get(name, []) if entry else []
    return [*clashing, *([] if value is None or value in clashing else [value])]


def _is_set(name: str, *sides: Entry) -> bool:
    return all((field := fields_of(side.kind).get(name)) and field.shape == "set" for side in sides)


def _three_way(base: set[str], ours: set[str], theirs: set[str]) -> set[str]:
    return (ours & theirs) | (ours - base) | (theirs - base)


def _spelled(values: Iterable[Value]) -> dict[str, Value]:
    """Values by a spelling that can be compared and sorted."""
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
    standing = min(_three_way(*stated), key=_CAUTION.index)
    # Review never passes to text that the reviewer did not see.
    if standing in _REVIEW_LADDER and ours.wording != theirs.wording:
        authors = [side for side in (ours, theirs) if base is None or side.wording != base.wording]
        vouched = [side.text("standing") for side in authors if side.text("standing") in _REVIEW_LADDER]
        standing = min([standing, *vouched], key=_CAUTION.index)
        if standing == "verified" and merged.wording not in (ours.wording, theirs.wording):
            standing = "active"
    reasons = _three_way(*({side.text("reason")} if side else set() for side in (base, ours, theirs)))
    return {"standing": standing, "reason": "\n".join(sorted(reasons))}
