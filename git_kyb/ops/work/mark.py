"""`mark`: setting the status of an incident, a task or a question."""

from typing import Annotated

from git_kyb.entry.fields import Value, choice_spelling
from git_kyb.entry.kinds import status_of
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import unknown_status
from git_kyb.errors import InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.comment import with_comment
from git_kyb.ops.remember.single_write import Written, change_one
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Expect, Key
from git_kyb.write.checks import standing_entry
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret
from git_kyb.write.status_rules import author_and_time
from git_kyb.write.transaction import Draft


@operation
def mark(
    memory: Memory,
    key: Key,
    status: Annotated[
        str, Arg("The new status; `git kyb schema` lists those of each kind.", metavar="STATUS")
    ],
    *,
    text: Annotated[
        str | None, Arg("The resolution, or what blocks it; otherwise a comment.", "-m --message", "TEXT")
    ] = None,
    at: Annotated[str | None, Arg("When the status changed; by default now.", metavar="TIME")] = None,
    expect: Expect = None,
    allow_secret: AllowSecret = False,
) -> Written:
    """Set the status of an incident, a task or a question, and note the time. Closing needs -m.

    Example:
        git kyb mark renew-certificate blocked -m "Waiting for the DNS record."
        git kyb mark checkout-502 resolved -m "Rolled back the pool size."
    """
    text = text and text.strip()

    def marked(draft: Draft, key: str) -> Entry:
        entry = standing_entry(draft, key)
        new = status_of(entry.kind, choice_spelling(status.strip()))
        if new is None:
            raise unknown_status(entry.kind, status)
        if at and not new.stamps:
            raise InvalidInput(
                f"the status {new.name} does not record a time", "leave out --at", code="usage"
            )
        changes: dict[str, Value | None] = {"status": new.name}
        if at:
            changes[new.stamps] = at
        # The text that explained another status does not explain this one.
        if new.needs and (text or new.name != entry.text("status")):
            changes[new.needs] = text or None
        entry = entry.changed(changes)
        return with_comment(entry, *author_and_time(memory), text) if text and not new.needs else entry

    reason = choice_spelling(status.strip())
    try:
        return change_one(
            memory, key, "mark", marked, expect=expect, reason=reason, overrides=Overrides(allow_secret)
        )
    except InvalidInput as error:
        if "field" in error.details:
            error.hint = f"give one: git kyb mark {key} {reason} -m TEXT"
        raise
