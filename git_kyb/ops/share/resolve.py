"""`resolve`: settling a clash that a merge has left."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Unpack

from git_kyb.entry import file, frontmatter
from git_kyb.entry.fields import Value
from git_kyb.entry.kinds import status_of
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, change_one
from git_kyb.read.conflict_sides import Side, sides_of
from git_kyb.read.for_readers import with_records_of, without_records
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Expect, Key
from git_kyb.text.plain import quoted
from git_kyb.write.checks import existing
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret, FieldOptions, with_options
from git_kyb.write.transaction import Draft

_MARKER = re.compile(rb"^(<{7} side |={7} side |>{7} end)", re.MULTILINE)


@operation
def resolve(
    memory: Memory,
    key: Key,
    *,
    side: Annotated[int | None, Arg("Keep this side, as `git kyb show` numbers them.", metavar="N")] = None,
    ours: Annotated[bool, Arg("Keep the side that was written in this clone.")] = False,
    theirs: Annotated[bool, Arg("Keep the side that came from elsewhere.")] = False,
    keep: Annotated[
        Mapping[str, str] | None, Arg("Keep side N of one field. Repeat for more.", metavar="FIELD=N")
    ] = None,
    title: Annotated[str | None, Arg("A title of your own.")] = None,
    expect: Expect = None,
    reason: Annotated[str | None, Arg("Why, for the log.", metavar="TEXT")] = None,
    allow_secret: AllowSecret = False,
    content: bytes | None = None,
    **options: Unpack[FieldOptions],
) -> Written:
    """Resolve a conflict in an entry that two people changed at once: keep a side, or give the values.

    With no option, both sides open in git's editor. The side that is not kept stays in the history. If a
    merge left an entry disputed without two sides, as when two entries supersede each other, the entry
    that you name is the one kept.

    Example:
        git kyb resolve retry-limit --theirs
        git kyb resolve retry-limit --keep title=1 --keep body=2
        git kyb resolve retry-limit -m "Three tries, but two for uploads."
    """
    if (side is not None) + ours + theirs > 1:
        raise InvalidInput(
            "--side, --ours and --theirs cannot be used together", "give one of them", code="usage"
        )
    if content is not None and _MARKER.search(content):
        raise InvalidInput(
            "the text still has conflict markers", "keep what is right and delete the marker lines"
        )

    def settled(draft: Draft, key: str) -> Entry:
        before = existing(draft, key)
        if before.dispute and not before.conflicts:
            if side is not None or ours or theirs or keep:
                raise InvalidInput(
                    f"{key} has no sides to choose from: {before.dispute}",
                    "run `git kyb resolve KEY` on the entry to keep; `git kyb review` lists them",
                )
            # The write path ends the dispute, as it does for `ack`.
            given_entry = before if content is None else with_records_of(before, file.parse(key, content))
            return with_options(given_entry.changed({"title": title or given_entry.title}), options)
        if not before.conflicts:
            memory.notice(f"{key} has no conflict to resolve")
            return before
        values: dict[str, Value | None] = dict.fromkeys(before.conflicts)
        sides = sides_of(draft.snapshot, before)
        whole = [_chosen(sides, side, ours)] if side is not None or ours or theirs else []
        kept = [*whole, *(_field_of(sides, *pair) for pair in (keep or {}).items())]
        for own in (*(_status_fields(draft, before, one) for one in kept), *(one.values for one in kept)):
            values.update(own)
        body = str(values.pop("body", before.body) or "")
        values["title"] = title or values.get("title", before.title)
        # An entry always has these two, so whether they were settled is told from the options.
        given = {"title": title, "kind": options.get("kind") or options.get("fields", {}).get("kind")}
        unsettled = [name for name in given if values.get(name, "") is None and not given[name]]
        values.update({name: before.text(name) for name in given if values.get(name, "") is None})
        entry = before.changed(values, body) if content is None else file.parse(key, content)
        entry = with_options(with_records_of(before, entry).changed({"conflicts": None}), options)
        unset = options.get("unset", ())
        unsettled += [name for name in before.conflicts if entry.value(name) is None and name not in unset]
        if content is None and unsettled:
            raise InvalidInput(
                f"{key} still has a conflict in: {', '.join(unsettled)}",
                f"`git kyb show {key}` numbers the sides; keep one with --side N, or give the value yourself",
            )
        return _with_one_successor(draft, before, entry) if "superseded_by" in before.conflicts else entry

    return change_one(
        memory,
        key,
        "resolve",
        settled,
        expect=expect,
        reason=reason,
        overrides=Overrides(allow_secret, resolve=True),
    )


def _status_fields(draft: Draft, clashing: Entry, side: Side) -> dict[str, Value]:
    """A side's own resolution or reason, and its time, which the merge may have taken from the other side."""
    status = status_of(clashing.kind, str(side.values.get("status", "")))
    versions = (one for one in draft.snapshot.history(clashing.key) if one.id == side.version)
    own = draft.snapshot.entry(next(versions, None))
    if not (status and own) or "status" in own.conflicts:
        return {}
    return {name: own.fields[name] for name in (status.needs, status.stamps) if name in own.fields}


def _with_one_successor(draft: Draft, before: Entry, entry: Entry) -> Entry:
    """Take the claim to replace an entry from those that were not chosen. With none, it holds again."""
    chosen = entry.text("superseded_by")
    for name in map(str, before.conflicts["superseded_by"]):
        if name != chosen and (other := draft.get(name, broken_as_none=True)) and not other.is_retracted:
            draft.put(
                other.changed({"supersedes": [key for key in other.items("supersedes") if key != entry.key]})
            )
    return entry.changed({"standing": "active"}) if not chosen and entry.standing == "superseded" else entry


def with_markers(entry: Entry, sides: Sequence[Side]) -> str:
    """The entry's file with each clash between markers, for a person to edit."""

    def marked(name: str) -> str:
        holders = [side for side in sides if name in side.values]
        parts = (
            f"{'=' * 7 if position else '<' * 7} side {side.number}: {side.author}, {side.time}\n"
            + (f"{side.values[name]}\n" if name == "body" else frontmatter.dump({name: side.values[name]}))
            for position, side in enumerate(holders)
        )
        return "".join(parts) + ">" * 7 + " end\n"

    names = sorted(
        {*without_records(entry).fields, *entry.conflicts} - {"conflicts", "body"}, key=file.field_order
    )
    head = "".join(
        marked(name) if name in entry.conflicts else frontmatter.dump({name: entry.fields[name]})
        for name in names
    )
    return f"---\n{head}---\n\n" + (marked("body") if "body" in entry.conflicts else f"{entry.body}\n")


def _field_of(sides: Sequence[Side], name: str, number: str) -> Side:
    """One side, cut down to one field."""
    held = {f"{own}={side.number}": (own, side) for side in sides for own in side.values}
    if (asked := f"{name.strip()}={str(number).strip()}") not in held:
        raise InvalidInput(f"{quoted(asked)} is no side of the conflict", f"choose among: {', '.join(held)}")
    own, side = held[asked]
    return replace(side, values={own: side.values[own]})


def _chosen(sides: Sequence[Side], number: int | None, ours: bool) -> Side:
    fitting = [side for side in sides if (side.ours == ours if number is None else side.number == number)]
    if len(fitting) == 1:
        return fitting[0]
    wanted = (
        f"side {number}"
        if number is not None
        else "one side written here"
        if ours
        else "one side from elsewhere"
    )
    choices = ", ".join(
        f"--side {side.number} ({side.author.partition(' <')[0]}, {side.time})" for side in sides
    )
    raise InvalidInput(f"there is no {wanted}", f"choose among: {choices}")
