"""`supersede`: replacing one entry by another."""

import shlex
from typing import Annotated

from git_kyb.entry.fields import REVIEWED
from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, write_one
from git_kyb.read.corpus import Corpus
from git_kyb.read.supersession import beside
from git_kyb.registry.parameters import Arg
from git_kyb.relevance.policies.check import BINDING
from git_kyb.write.checks import standing_entry
from git_kyb.write.transaction import Draft


@operation
def supersede(
    memory: Memory,
    old: Annotated[str, Arg("The entry that no longer applies.", metavar="OLD")],
    new: Annotated[str, Arg("The entry that takes its place.", metavar="NEW")],
    *,
    reason: Annotated[str | None, Arg("Why, for the log.", metavar="TEXT")] = None,
) -> Written:
    """Mark an entry as replaced by a newer one. Results leave the old one out, and it points to the new one.

    Choose this when things have changed and you have already recorded the new entry. If nothing replaces
    the old one, use `retract`; for a small correction, `edit`.

    Example:
        git kyb supersede deploy-weekly deploy-daily --reason "The pipeline takes 5 minutes now."
    """
    corpus = Corpus(memory)
    first = corpus.locate(old)
    second = (None if "/" in new else corpus.find(f"{first.scope}/{new}")) or corpus.locate(new)
    if first.scope != second.scope:
        raise InvalidInput(
            f"{first.address} and {second.address} are in different scopes",
            f"bring them together first, as in: git kyb move {second.version.key} --scope {first.scope}",
        )

    def replaced(draft: Draft) -> Entry:
        earlier, later = (standing_entry(draft, one.version.key) for one in (first, second))
        successor = earlier.text("superseded_by")
        named = beside(draft.corpus, first, successor) if earlier.standing == "superseded" else None
        if named and named.standing != "retracted" and successor != later.key:
            raise Conflict(
                f"{earlier.key} is superseded by {successor} already",
                f"supersede that: git kyb supersede {successor} {later.key}",
            )
        if earlier.standing in REVIEWED and later.standing not in (*REVIEWED, "superseded"):
            memory.notice(
                f"{later.key} is {later.standing},"
                " so --trusted shows neither entry until a person approves it"
            )
        if (anchors := earlier.items("anchors")) and later.kind in BINDING and not later.items("anchors"):
            memory.notice(
                f"{later.key} has no anchor: `why` shows it in place of {earlier.key}, but for the check"
                f" of a change it needs `git kyb edit {later.key} --anchor {shlex.quote(anchors[0])}`"
            )
        return link_succession(draft, earlier, later)

    return write_one(memory, first.scope, "supersede", replaced, reason=reason)


def link_succession(draft: Draft, earlier: Entry, later: Entry) -> Entry:
    """Write both entries so that each names the other, and return the superseded one."""
    superseded, successor = succession(earlier, later)
    draft.put(superseded)
    draft.put(successor)
    return superseded


def succession(earlier: Entry, later: Entry) -> tuple[Entry, Entry]:
    return (
        earlier.changed({"standing": "superseded", "superseded_by": later.key, "reason": None}),
        later.changed({"supersedes": [*later.items("supersedes"), earlier.key]}),
    )
