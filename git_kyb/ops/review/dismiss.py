"""`dismiss`: turning down unreviewed entries and edits."""

from typing import Annotated, Unpack

from git_kyb.entry.fields import NOT_CURRENT, REVIEWED
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.review.review import as_last_reviewed
from git_kyb.ops.review.verdicts import Every, Keys, Reviewed, chosen_entries, judge, require_no_clash
from git_kyb.read.filters import Narrowing
from git_kyb.registry.parameters import Arg
from git_kyb.write.merge_review import has_no_verdict
from git_kyb.write.transaction import Draft


@operation
def dismiss(
    memory: Memory,
    keys: Keys = (),
    *,
    reason: Annotated[str | None, Arg("Why; shown to whoever tries to add it again.", metavar="TEXT")] = None,
    retract: Annotated[
        bool, Arg("Retract the whole entry, even if only an edit of it is unreviewed.")
    ] = False,
    all: Every = False,
    **filters: Unpack[Narrowing],
) -> Reviewed:
    """Reject entries or edits that are waiting for review.

    Choose this for what an agent or a hook wrote and you do not want to keep. For an entry that a person
    wrote or approved, use `retract`.

    Dismissing an edit brings back the last approved text. Anything else is retracted, so the same
    statement is not captured or accepted again.

    Example:
        git kyb dismiss flaky-test-3f2a9c1e --reason "Not worth keeping."
        git kyb dismiss --all --where captured=guess
    """
    keys = chosen_entries(memory, "dismiss", keys, all, filters)

    def turned_down(draft: Draft, entry: Entry) -> Entry:
        # Nobody was asked about a trailer that its merge has approved.
        is_merged = entry.standing == "active" and has_no_verdict(draft.snapshot, entry)
        if entry.standing in REVIEWED and not is_merged:
            raise InvalidInput(
                f"{entry.key} is {entry.standing}, so there is nothing to dismiss",
                f"if it is wrong: git kyb retract {entry.key} --reason TEXT",
            )
        if entry.standing in NOT_CURRENT:
            return entry
        require_no_clash(entry)
        why = (reason or "").strip() or entry.text("reason") or "dismissed in review"
        earlier = None if retract or is_merged else as_last_reviewed(draft.snapshot, entry)
        if earlier and earlier.standing not in REVIEWED:
            memory.notice(f"the edit of {entry.key} is dismissed, and the entry stays {earlier.standing}")
        return earlier or entry.tombstone(why)

    return judge(memory, "dismiss", keys, turned_down, reason=reason)
