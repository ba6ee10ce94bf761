"""The rules of the write path. Each sees an entry before and after, and refuses or amends it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.entry.secrets import Finding, find_secrets
from git_kyb.entry.text import quoted
from git_kyb.entry.validation import validated
from git_kyb.errors import InvalidInput, Refused
from git_kyb.ops.memory import Memory
from git_kyb.ops.operation import require_person


class Leave(NamedTuple):
    """What a person has expressly allowed."""

    secrets: bool = False
    revive: bool = False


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


def secrets_in(entry: Entry) -> Iterator[tuple[str, Finding]]:
    """Each secret that no person has declared harmless, with the name of its field."""
    allowed = entry.items("not_secrets")
    texts = [("body", entry.body)]
    for name, value in entry.fields.items():
        texts += ((name, text) for text in _with_names(name, value))
    for name, text in [*texts, ("key", entry.key)]:
        yield from ((name, finding) for finding in find_secrets(text) if finding.fingerprint not in allowed)


def _with_names(name: str, value: object) -> Iterator[str]:
    """Each text behind its field's name, since `password: ...` is a secret only as a pair."""
    if isinstance(value, dict):
        yield name
        for inner, item in value.items():
            yield from _with_names(inner, item)
    elif isinstance(value, list):
        yield name
        for item in value:
            yield from _with_names(name, item)
    else:
        yield f"{name}: {value}"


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
    _tombstones_stay,
    _tombstones_are_bare,
)
