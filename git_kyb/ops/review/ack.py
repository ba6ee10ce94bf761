"""`ack`: vouching for entries."""

from typing import Annotated, Unpack

from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.review.verdicts import Every, Keys, Reviewed, chosen_entries, judge, require_no_clash
from git_kyb.read.filters import Narrowing
from git_kyb.registry.parameters import Arg
from git_kyb.write.transaction import Draft


@operation
def ack(
    memory: Memory,
    keys: Keys = (),
    *,
    verified: Annotated[
        bool, Arg("Mark it as verified: you have checked that it is true, not just read it.")
    ] = False,
    all: Every = False,
    keep_private: Annotated[bool, Arg("Approve captured and proposed entries without sharing them.")] = False,
    **filters: Unpack[Narrowing],
) -> Reviewed:
    """Approve entries, so that they count as reviewed and --trusted includes them.

    A private entry that was captured from a commit or proposed by an agent is also shared with the team,
    unless you give --keep-private. Approving also confirms that the entry still applies to its code as
    that is now, which removes the label "code changed".

    Example:
        git kyb ack retry-limit@3f2a9c1e --verified
        git kyb ack --all --kind lesson
    """
    keys = chosen_entries(memory, "ack", keys, all, filters)

    def vouched(draft: Draft, entry: Entry) -> Entry:
        if entry.standing in NOT_CURRENT:
            raise Conflict(f"{entry.key} is {entry.standing}", f"see `git kyb show {entry.key}`")
        require_no_clash(entry)
        return entry.changed(
            {"standing": "verified" if verified or entry.standing == "verified" else "active", "reason": None}
        )

    reason = "verified" if verified else None
    return judge(memory, "ack", keys, vouched, reason=reason, shares=not (keep_private or memory.guest))
