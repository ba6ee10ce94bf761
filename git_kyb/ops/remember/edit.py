"""`edit`: changing some fields of an entry."""

from typing import Annotated, Unpack

from git_kyb.entry import file
from git_kyb.entry.kinds import status_of
from git_kyb.entry.model import Entry
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, change_one
from git_kyb.read.for_readers import with_records_of
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Expect, Key
from git_kyb.write.checks import existing
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret, FieldOptions, with_options
from git_kyb.write.rules import retracted_error
from git_kyb.write.transaction import Draft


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
        entry = with_records_of(before, entry) if before else entry
        entry = with_options(entry if title is None else entry.changed({"title": title}), options)
        has_status = "status" in options.get("fields", {}) or (content and entry.text("status"))
        is_refiled = before and before.kind != entry.kind and not has_status
        return _with_former_status(draft, entry) if is_refiled else entry

    return change_one(
        memory, key, "edit", edited, expect=expect, reason=reason, overrides=Overrides(allow_secret)
    )


def _with_former_status(draft: Draft, entry: Entry) -> Entry:
    """Work that gets its kind back gets its status back too, unless what explained that is gone."""
    earlier = map(draft.snapshot.entry, draft.snapshot.history(entry.key))
    former = next((one for one in earlier if one and one.kind == entry.kind), None)
    status = status_of(entry.kind, former.text("status")) if former else None
    return entry.changed({"status": status.name}) if status and status.needs in ("", *entry.fields) else entry
