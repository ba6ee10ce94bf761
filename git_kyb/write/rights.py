"""The rules of the write path about standing: who may give it, and who may take it away."""

from collections.abc import Iterator

from git_kyb.entry.fields import NOT_CURRENT, REVIEWED, WRITTEN_ON
from git_kyb.entry.model import Entry
from git_kyb.errors import Refused
from git_kyb.index.facets import STATEMENT_FACET
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import refusal_of_agent
from git_kyb.memory.scopes import PERSONAL, PRIVATE
from git_kyb.write.draft_view import DraftView
from git_kyb.write.entry_change import EntryChange

# For each standing, the standings that an agent may change it to.
_LOWER = {
    "unreviewed": ("disputed", "stale", *NOT_CURRENT),
    "stale": ("disputed", *NOT_CURRENT),
    "disputed": NOT_CURRENT,
    "superseded": ("retracted",),
}
_RAISE, _HIDE = (
    "approve an entry or make it more trusted",
    "hide or retract an entry that a person wrote or approved",
)
_DROP = "drop work that a person wrote or approved"


def review_covers_what_was_seen(change: EntryChange) -> Entry:
    """Lower the standing of a reworded entry: it is no longer verified, and an agent's waits for review."""
    before, after = change.before, change.after
    if after.text("standing") not in REVIEWED:
        return after
    is_reworded = before is None or before.wording != after.wording
    if change.memory.agent:
        old = before.text("standing") if before else "unreviewed"
        return after.changed({"standing": "unreviewed" if is_reworded and old in REVIEWED else old})
    if (
        before
        and is_reworded
        and before.standing == after.standing == "verified"
        and not change.draft.operation.keeps_verified
    ):
        return after.changed({"standing": "active"})
    return after


def within_an_agents_rights(change: EntryChange) -> Entry:
    if change.memory.agent:
        for action in _forbidden(change):
            raise _refusal(change.draft, action, change.after.key)
    return change.after


def is_within_an_agents_rights(change: EntryChange) -> bool:
    return next(_forbidden(change), None) is None


def check_deletion(draft: DraftView, key: str) -> None:
    if draft.memory.agent:
        entry = draft.get(key, broken_as_none=True)
        if was_reviewed(draft.snapshot, key) or (entry and entry.is_retracted):
            raise _refusal(draft, _HIDE, key)


def was_reviewed(snapshot: Snapshot, key: str) -> bool:
    """Whether any version was reviewed; otherwise an agent could edit an entry and then retract it."""
    return any(snapshot.written_standing(version.doc) in REVIEWED for version in snapshot.history(key))


def _forbidden(change: EntryChange) -> Iterator[str]:
    draft, before, after = change.draft, change.before, change.after
    old, new = before.text("standing") if before else "active", after.text("standing")
    is_reworded = before is None or before.wording != after.wording
    # What the next rule puts right: a bulk write says `active` wherever it says nothing, and an undone
    # edit brings back the standing of its time.
    if new in REVIEWED and (draft.operation.copies or (draft.operation.restores and is_reworded)):
        new = old
    if new == "unreviewed" and old in REVIEWED and is_reworded:
        new = old
    if before and old in REVIEWED and not is_reworded and change.changes(WRITTEN_ON):
        yield "change which branch a reviewed entry applies to"
    if change.changes("pin"):
        yield "pin or unpin an entry"
    if before and before.is_retracted and after.is_retracted and change.changes("statement_hash"):
        yield "change which statement a retraction blocks"
    if before and before.conflicts and not after.conflicts and not after.is_retracted:
        yield "resolve a conflict"
    dispute = draft.disputes.get(after.key)
    if change.added("kept_despite") or (dispute and change.changes(*dispute.mend.keys() - {"standing"})):
        yield "settle a dispute"
    if new != old and new not in _LOWER.get(old, ("unreviewed", *_LOWER["unreviewed"])):
        yield _RAISE
    if (
        before
        and new == old != "unreviewed"
        and change.changes("reason")
        and not _adds_a_doubt(before, after)
    ):
        yield "change the reason why an entry is disputed, stale, superseded or retracted"
    if was_reviewed(draft.snapshot, after.key):
        drops_comments = before and not {*before.items("comments")} <= {*after.items("comments")}
        if new not in (old, "disputed") or change.changes("superseded_by", "valid_from", "valid_until"):
            yield _HIDE
        if change.changes("status") and after.text("status") == "dropped":
            yield _DROP
        if drops_comments:
            yield "remove a comment from an entry that a person wrote or approved"
    if change.changes("title", "body"):
        yield from _across_scopes(change)


def _adds_a_doubt(before: Entry, after: Entry) -> bool:
    return after.text("standing") == "disputed" and after.text("reason").startswith(before.text("reason"))


def _across_scopes(change: EntryChange) -> Iterator[str]:
    draft, after = change.draft, change.after
    snapshots = draft.corpus.snapshots
    if change.before is None:
        for scope, standing in (
            draft.corpus.shadows(draft.scope, after.key).items() if draft.scope in snapshots else ()
        ):
            if standing == "retracted":
                yield "bring back a retracted entry"
            elif was_reviewed(snapshots[scope], after.key):
                yield _HIDE
    for scope in PERSONAL:
        if (
            scope in snapshots
            and draft.scope not in (scope, PRIVATE)
            and snapshots[scope].holders(STATEMENT_FACET, after.statement_hashes)
        ):
            yield f"share what a {scope} entry says"


def _refusal(draft: DraftView, action: str, key: str) -> Refused:
    way = (
        f"if it is wrong, say why with `git kyb dispute {key} --reason TEXT`"
        if action in (_HIDE, _DROP)
        else ""
    )
    return refusal_of_agent(draft.memory, action, way)
