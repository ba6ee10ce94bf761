"""`edit`: changing some fields of an entry."""

from typing import Annotated, Unpack

from git_kyb.entry import file
from git_kyb.entry.model import Entry
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, change_one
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
        return with_options(entry if title is None else entry.changed({"title": title}), options)

    return change_one(
        memory, key, "edit", edited, expect=expect, reason=reason, overrides=Overrides(allow_secret)
    )
