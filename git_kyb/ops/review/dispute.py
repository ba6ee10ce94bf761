"""`dispute`: flagging an entry as doubtful."""

from typing import Annotated

from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, change_one
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Expect, Key
from git_kyb.text.plain import paragraphs
from git_kyb.write.checks import standing_entry
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret
from git_kyb.write.transaction import Draft


@operation
def dispute(
    memory: Memory,
    key: Key,
    *,
    reason: Annotated[str, Arg("Why you doubt it.", metavar="TEXT")],
    expect: Expect = None,
    allow_secret: AllowSecret = False,
) -> Written:
    """Flag an entry as doubtful. It stays in results, with your reason, until a person decides in `review`.

    Choose this when you suspect that the entry is wrong but are not sure. If you are sure, use `retract`,
    or `supersede` if a newer entry replaces it.

    Example:
        git kyb dispute retry-limit --reason "The client config says five."
    """
    if not reason.strip():
        raise InvalidInput("a dispute needs a reason", "say why you doubt it with --reason")

    def disputed(draft: Draft, key: str) -> Entry:
        entry = standing_entry(draft, key)
        if entry.standing == "superseded":
            raise Conflict(
                f"{key} is superseded", f"dispute what replaced it; `git kyb show {key}` names that"
            )
        earlier = entry.text("reason") if entry.standing == "disputed" else ""
        is_said = f"\n{paragraphs(reason).strip()}\n" in f"\n{earlier}\n"
        return entry.changed(
            {"standing": "disputed", "reason": earlier if is_said else f"{earlier}\n{reason}"}
        )

    return change_one(
        memory, key, "dispute", disputed, expect=expect, reason=reason, overrides=Overrides(allow_secret)
    )
