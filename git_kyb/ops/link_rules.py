"""The rules of the write path about the keys that an entry names."""

from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput, Refused
from git_kyb.ops.proposal import Proposal
from git_kyb.ops.scopes import GLOBAL, PERSONAL, PRIVATE

# The fields that lead from an entry to one other, and must never lead back.
CHAINS = {"superseded_by": "supersession", "parent": "parent tasks"}


def no_cycles(proposal: Proposal) -> Entry:
    after, draft = proposal.after, proposal.draft
    for name, what in CHAINS.items():
        path, key = (
            [after.key],
            after.text(name) if proposal.changes(name) and name not in after.extra else "",
        )
        while key and key not in path:
            path.append(key)
            following = draft.get(key, broken_as_none=True)
            if following is None and (located := draft.corpus.find(key)):
                following = located.snapshot.entry(located.version)
            key = following.text(name) if following else ""
        if key == after.key:
            raise InvalidInput(
                f"that would make a cycle of {what}: {' -> '.join([*path, key])}",
                f"`git kyb related {key}` shows how they are linked",
                code="cycle",
            )
    return after


def hidden_from(scope: str) -> tuple[str, ...]:
    """The scopes that a reader of this one may lack."""
    hidden: dict[str, tuple[str, ...]] = {PRIVATE: (), GLOBAL: (PRIVATE,)}
    return hidden.get(scope, PERSONAL)


def nothing_personal_is_named(proposal: Proposal) -> Entry:
    after, draft = proposal.after, proposal.draft
    hidden = hidden_from(draft.scope)
    if not any(scope in draft.corpus.snapshots for scope in hidden):
        return after
    for key in sorted(after.links - (proposal.before.links if proposal.before else set()) - draft.expected):
        holders = [scope for scope, own in draft.corpus.snapshots.items() if own.holders("key", [key])]
        if holders and all(scope in hidden for scope in holders) and not draft.get(key, broken_as_none=True):
            raise Refused(
                f"{after.key} would name {key}, which is {holders[0]}, in the scope {draft.scope}",
                f"share that first with `git kyb move {key} --scope {draft.scope}`, or leave the link out",
                code="private",
            )
    return after
