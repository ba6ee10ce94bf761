"""The rules of the write path. Each sees an entry before and after, and refuses or amends it."""

from collections.abc import Callable
from typing import NamedTuple

from git_kyb.entry.leaks import secrets_in
from git_kyb.entry.model import Entry
from git_kyb.entry.secrets import Finding
from git_kyb.entry.text import quoted
from git_kyb.entry.validation import validated
from git_kyb.errors import Conflict, InvalidInput, Refused
from git_kyb.ops.memory import Memory
from git_kyb.ops.operation import require_person


class Leave(NamedTuple):
    """What a person has expressly allowed."""

    secrets: bool = False
    revive: bool = False
    resolve: bool = False


class Proposal(NamedTuple):
    memory: Memory
    leave: Leave
    before: Entry | None
    after: Entry


def apply_rules(proposal: Proposal) -> Entry:
    for rule in _RULES:
        if proposal.after == proposal.before:
            break
        proposal = proposal._replace(after=rule(proposal))
    return proposal.after


def _valid(proposal: Proposal) -> Entry:
    return validated(proposal.after, proposal.before)


def _tombstones_are_bare(proposal: Proposal) -> Entry:
    after = proposal.after
    if not after.is_retracted:
        return after.changed({"statement_hash": None}) if "statement_hash" in after.fields else after
    if not after.text("reason"):
        raise InvalidInput("a retraction needs a reason", f"run: git kyb retract {after.key} --reason TEXT")
    return after.tombstone(after.text("reason"))


def _tombstones_stay(proposal: Proposal) -> Entry:
    before = proposal.before
    if before and before.is_retracted and not proposal.after.is_retracted:
        if not proposal.leave.revive:
            raise retracted_error(before)
        require_person(proposal.memory, "revive an entry")
    return proposal.after


def _clashes_stay(proposal: Proposal) -> Entry:
    """A new value beside the candidates would be a third side, not a settlement."""
    before, after = proposal.before, proposal.after
    if not (before and before.conflicts) or after.is_retracted or proposal.leave.resolve:
        return after
    if any(after.value(name) != before.value(name) for name in ("conflicts", *before.conflicts)):
        raise Conflict(
            f"{before.key} has a clash in: {', '.join(before.conflicts)}",
            f"settle it first with `git kyb resolve {before.key}`",
            code="disputed",
        )
    return after


def retracted_error(tombstone: Entry) -> Refused:
    return Refused(
        f"{tombstone.key} was retracted: {tombstone.text('reason')}",
        "if it holds after all, a person can bring it back with `git kyb add --revive`",
        code="tombstone",
    )


def _no_secrets(proposal: Proposal) -> Entry:
    """What the entry held already is in the history anyway, and must not block its own removal."""
    before, after = proposal.before, proposal.after
    declared = before.items("not_secrets") if before else []
    if not set(after.items("not_secrets")) <= set(declared):
        require_person(proposal.memory, "declare that a text is no secret")
    found = list(secrets_in(after))
    known = {finding.fingerprint for _, finding in secrets_in(before)} if before and found else set()
    new = [(name, finding) for name, finding in found if finding.fingerprint not in known]
    if not new:
        return after
    for name, finding in new:
        if finding.fingerprint not in declared:
            refuse_secret(proposal.memory, proposal.leave, name, finding)
    return after.changed({"not_secrets": [*after.items("not_secrets"), *(one.fingerprint for _, one in new)]})


def refuse_secret(memory: Memory, leave: Leave, field: str, finding: Finding) -> None:
    if leave.secrets:
        require_person(memory, "declare that a text is no secret")
        return
    raise Refused(
        f"the field {quoted(field)} holds what looks like a secret ({finding.kind}), so it was not written",
        "put a placeholder such as <token> in its place; if it is no secret, a person can add --allow-secret",
        code="secret",
    )


_RULES: tuple[Callable[[Proposal], Entry], ...] = (
    # First, so that a secret in the wrong field is called a secret and not just a bad value.
    _no_secrets,
    _valid,
    _clashes_stay,
    _tombstones_stay,
    _tombstones_are_bare,
)
