"""`retract`: withdrawing an entry."""

from typing import Annotated

from git_kyb.entry.model import Entry
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, change_one
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Expect, Key
from git_kyb.write.checks import existing
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret
from git_kyb.write.transaction import Draft


@operation
def retract(
    memory: Memory,
    key: Key,
    *,
    reason: Annotated[str, Arg("Why it is wrong. Readers see this in its place.", metavar="TEXT")],
    expect: Expect = None,
    allow_secret: AllowSecret = False,
) -> Written:
    """Mark an entry as wrong. Results leave it out, and `show` gives your reason in place of its text.

    Choose this when the entry is wrong and nothing replaces it. If a newer entry does, use `supersede`;
    if you are not sure, `dispute`. The old text stays in the history, so for a secret use `scrub`.

    Example:
        git kyb retract retry-limit --reason "The client no longer retries."
    """

    def tombstone(draft: Draft, key: str) -> Entry:
        before = existing(draft, key)
        return before if before.is_retracted else before.tombstone(reason)

    return change_one(
        memory, key, "retract", tombstone, expect=expect, reason=reason, overrides=Overrides(allow_secret)
    )
