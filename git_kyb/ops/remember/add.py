"""Changing one entry: `add`, `edit` and `retract`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, TypeAlias, Unpack

from git_kyb.entry import file
from git_kyb.entry.fields import BOOKKEEPING
from git_kyb.entry.keys import key_from_title
from git_kyb.entry.model import Entry
from git_kyb.entry.text import quoted
from git_kyb.entry.times import iso
from git_kyb.errors import Conflict, InvalidInput, NotFound
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.show import Key
from git_kyb.ops.remember.hints import Precedent, hints_for, precedents, undo_hint
from git_kyb.read.as_of import find_version
from git_kyb.read.corpus import Corpus
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.write.field_options import AllowSecret, FieldOptions, with_options
from git_kyb.write.rules import Leave, retracted_error
from git_kyb.write.transaction import Draft, write

Expect: TypeAlias = Annotated[
    str | None, Arg("Write only if the entry is still as it was in this version.", metavar="VERSION")
]
NewKey: TypeAlias = Annotated[str | None, Arg("The entry's name; by default made from the title.")]
Overwrite: TypeAlias = Annotated[bool, Arg("Overwrite the entry that has this key.")]
Revive: TypeAlias = Annotated[bool, Arg("Bring back what was retracted.")]
Scope: TypeAlias = Annotated[str | None, Arg("Where to write: repo, private, global or group:NAME.")]


@dataclass
class Written(Result):
    key: str
    scope: str
    version: str
    # False where the entry was like this already, and no commit was made.
    changed: bool
    op: str
    standing: str
    hints: list[str]
    # For a new incident, the earlier ones like it.
    similar: list[Precedent] = field(default_factory=list)
    # Of an incident, a task or a question.
    status: str | None = None


@operation
def add(
    memory: Memory,
    title: Annotated[str, Arg("The statement, in one line.", metavar="TITLE")],
    *,
    key: NewKey = None,
    scope: Scope = None,
    replace: Overwrite = False,
    revive: Revive = False,
    allow_secret: AllowSecret = False,
    **options: Unpack[FieldOptions],
) -> Written:
    """Record something worth remembering.

    Writing the same entry again changes nothing. Other content under a key that is taken is a
    conflict, unless --replace is given.

    Example:
        git kyb add "Retries stop after two tries" -m "A third doubles the load." --tag http
        git kyb add "How to rotate the keys" --key key-rotation --kind flow -F steps.md
    """
    named, key = memory.address(key_from_title(title) if key is None else key)
    fresh = Entry.of(key, {"title": title})

    def entry_for(draft: Draft) -> Entry:
        before = draft.get(fresh.key, broken_as_none=replace)
        if before is None or before.is_retracted:
            inherited = {**before.extra, "supersedes": before.fields.get("supersedes")} if before else {}
            return with_options(fresh.changed(inherited), options)
        # What others have said and done about an entry outlives a new wording of it.
        kept = {name: before.fields.get(name) for name in BOOKKEEPING}
        if replace and before.standing == "unreviewed" and not memory.agent:
            kept["standing"] = "active"
        entry = with_options(fresh.changed({**before.extra, **kept}), options)
        if not replace and draft.checked(entry) != before:
            raise Conflict(
                f"the key {fresh.key} is taken by {quoted(before.title)}",
                f"change it with `git kyb edit {fresh.key}`,"
                " overwrite it with --replace, or choose another --key",
                code="exists",
                details={"version": current_version(draft, fresh.key)},
            )
        return entry

    return write_one(
        memory, memory.scope(named or scope), "add", entry_for, leave=Leave(allow_secret, revive)
    )


@operation
def edit(
    memory: Memory,
    key: Key,
    *,
    title: Annotated[str | None, Arg("A new title. The key stays.")] = None,
    expect: Expect = None,
    reason: Annotated[str | None, Arg("Why it changes, for the log.", metavar="TEXT")] = None,
    allow_secret: AllowSecret = False,
    content: str | bytes | None = None,
    **options: Unpack[FieldOptions],
) -> Written:
    """Change some fields of an entry and leave the rest. With no option, open it in git's editor.

    Example:
        git kyb edit retry-limit -m "Three tries since the new balancer." --reason "balancer swap"
        git kyb edit retry-limit --tag http --unset basis --expect 3f2a9c1e
    """

    def edited(draft: Draft, key: str) -> Entry:
        before = draft.get(key, broken_as_none=content is not None)
        if before and before.is_retracted:
            raise retracted_error(before)
        entry = existing(draft, key) if content is None else file.parse(key, content)
        return with_options(entry if title is None else entry.changed({"title": title}), options)

    return change_one(memory, key, "edit", edited, expect=expect, reason=reason, leave=Leave(allow_secret))


@operation
def retract(
    memory: Memory,
    key: Key,
    *,
    reason: Annotated[str, Arg("Why it is wrong. Readers see this in its place.", metavar="TEXT")],
    expect: Expect = None,
    allow_secret: AllowSecret = False,
) -> Written:
    """Withdraw an entry. A tombstone with the reason takes its place; its past stays in the history.

    Example:
        git kyb retract retry-limit --reason "The client no longer retries."
    """

    def tombstone(draft: Draft, key: str) -> Entry:
        before = existing(draft, key)
        return before if before.is_retracted else before.tombstone(reason)

    return change_one(
        memory, key, "retract", tombstone, expect=expect, reason=reason, leave=Leave(allow_secret)
    )


def change_one(
    memory: Memory,
    address: str,
    op: str,
    entry_for: Callable[[Draft, str], Entry],
    *,
    expect: str | None = None,
    reason: str | None = None,
    leave: Leave | None = None,
) -> Written:
    """Rewrite an existing entry, in the scope where it lives."""
    located = Corpus(memory).locate(address)

    def checked_entry(draft: Draft) -> Entry:
        if expect is not None:
            check_expected(draft, located.version.key, expect)
        return entry_for(draft, located.version.key)

    return write_one(memory, located.scope, op, checked_entry, reason=reason, leave=leave)


def write_one(
    memory: Memory,
    scope: str,
    op: str,
    entry_for: Callable[[Draft], Entry],
    *,
    reason: str | None = None,
    leave: Leave | None = None,
) -> Written:
    def plan(draft: Draft) -> tuple[Entry | None, Entry, str]:
        entry = entry_for(draft)
        before = draft.get(entry.key, broken_as_none=True)
        draft.put(entry)
        return before, existing(draft, entry.key), current_version(draft, entry.key)

    (before, after, old_version), version = write(memory, scope, op, plan, reason=reason, leave=leave)
    hints = [*hints_for(memory, scope, before, after), undo_hint(version)] if version else []
    similar = precedents(memory, after) if version and before is None and after.kind == "incident" else []
    status = after.text("status") or None
    return Written(
        after.key, scope, version or old_version, bool(version), op, after.standing, hints, similar, status
    )


def existing(draft: Draft, key: str) -> Entry:
    entry = draft.get(key)
    if entry is None:
        raise NotFound(
            f"there is no entry {key} in the scope {draft.scope}", "`git kyb list` shows the entries"
        )
    return entry


def standing_entry(draft: Draft, key: str) -> Entry:
    """One that can still be changed."""
    entry = existing(draft, key)
    if entry.is_retracted:
        raise retracted_error(entry)
    return entry


def current_version(draft: Draft, key: str) -> str:
    version = draft.snapshot.version(key)
    return version.id if version else ""


def check_expected(draft: Draft, key: str, expect: str) -> None:
    """Any version will do in which the entry had the content that it has now."""
    if not re.fullmatch(r"[0-9a-fA-F]{4,64}", expect.strip()):
        raise InvalidInput(
            f"{quoted(expect)} is not a version", f"`git kyb show {key}` prints the current one"
        )
    now = draft.snapshot.version(key)
    if now and now.id == expect:
        return
    moment = find_version(draft.memory, expect)
    then = (
        moment.snapshot(draft.memory, draft.scope).version(key)
        if moment and moment.scope == draft.scope
        else None
    )
    if now and (then is None or then.doc != now.doc):
        again = (
            f"{draft.op} {key}@{now.id[:12]}"
            if draft.op in ("ack", "dismiss")
            else f"write again with --expect {now.id[:12]}"
        )
        raise Conflict(
            f"{key} is not as it was in {expect.strip()[:8]}: its current version is {now.id},"
            f" by {now.author} at {iso(now.time)}",
            f"read it with `git kyb show {key}`, then {again}",
            details={"version": now.id},
        )
