"""The rules of the write path. Each sees an entry before and after, and refuses or amends it."""

import os
from collections.abc import Callable, Iterator

from git_kyb.entry.fields import REVIEWED
from git_kyb.entry.leaks import line_of, secrets_in
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import flaw, validated
from git_kyb.errors import Conflict, InvalidInput, Refused
from git_kyb.index.facets import STATEMENT_FACET
from git_kyb.memory.memory import Memory, require_person
from git_kyb.memory.scopes import PRIVATE
from git_kyb.text.plain import quoted
from git_kyb.text.secrets import Finding
from git_kyb.write import branch_rules, link_rules, rights, scope_rules
from git_kyb.write.code_records import with_code_seen
from git_kyb.write.entry_change import EntryChange, Overrides

_FULL_ID = 40
_SETTLING = ("resolve", "ack")


def apply_rules(change: EntryChange) -> Entry:
    if change.before and change.before.dispute and change.draft.op in _SETTLING:
        change = change._replace(after=_kept(change))
    change = change._replace(after=branch_rules.settled_by_ack(change))
    for rule in _RULES:
        if change.after == change.before:
            break
        change = change._replace(after=rule(change))
    # Apart from the others, since an ack may change nothing else.
    return with_code_seen(change)


def retracted_error(tombstone: Entry, key: str | None = None) -> Refused:
    what = (
        f"{tombstone.key} was"
        if key in (None, tombstone.key)
        else f"this says the same as {tombstone.key}, which was"
    )
    return Refused(
        f"{what} retracted: {tombstone.text('reason')}",
        "if it is right after all, a person can bring it back with `git kyb add --revive`",
        code="tombstone",
    )


def refuse_secret(memory: Memory, overrides: Overrides, field: str, finding: Finding, line: int = 0) -> None:
    if overrides.secrets:
        require_person(memory, "declare that a text is not a secret")
        return
    place = f"{f'line {line} of ' if line else ''}the field {quoted(field)}"
    raise Refused(
        f"{place} contains what looks like a secret ({finding.kind}), so it was not written",
        "put a placeholder such as <token> in its place; if it is not a secret,"
        " a person can add --allow-secret",
        code="secret",
    )


def _kept(change: EntryChange) -> Entry:
    """End a dispute in the entry's favour. A value that the person has given stays."""
    after, mend = change.after, change.draft.disputes[change.after.key].mend
    if "superseded_by" in mend and change.added("superseded_by"):
        return after
    kept = after.changed({name: value for name, value in mend.items() if not change.changes(name)})
    if not mend and (cause := flaw(kept)):
        raise InvalidInput(
            f"{after.key} is not valid as it is: {cause}",
            f"give the right value: git kyb resolve {after.key} --set FIELD=VALUE",
        )
    return kept


def _nothing_unseen_is_shadowed(change: EntryChange) -> Entry:
    if change.before is None:
        change.draft.corpus.require_downloaded(change.after.key)
    return change.after


def _fields_follow_the_status(change: EntryChange) -> Entry:
    if not (change.before and "status" in change.before.fields):
        return change.after
    from git_kyb.write.status_rules import fields_follow_the_status

    return fields_follow_the_status(change)


def _valid(change: EntryChange) -> Entry:
    return validated(change.after, change.before)


def _tombstones_are_bare(change: EntryChange) -> Entry:
    after = change.after
    if not after.is_retracted:
        return after.changed({"statement_hash": None}) if "statement_hash" in after.fields else after
    if not after.text("reason"):
        raise InvalidInput("a retraction needs a reason", f"run: git kyb retract {after.key} --reason TEXT")
    return after.tombstone(after.text("reason"))


def _tombstones_stay(change: EntryChange) -> Entry:
    """Refuse to write over a tombstone, or to repeat its statement under any key in any scope."""
    before, after = change.before, change.after
    if after.is_retracted:
        return after
    tombstone = before if before and before.is_retracted else None
    if tombstone is None and (before is None or change.changes("title", "body")):
        hashes = [one for one in after.statement_hashes if not before or one not in before.statement_hashes]
        tombstone = next(_tombstones_of(change, hashes), None)
    if tombstone:
        if not change.overrides.revive:
            raise retracted_error(tombstone, after.key)
        require_person(change.memory, "bring back a retracted entry")
    return after


def _tombstones_of(change: EntryChange, hashes: list[str]) -> Iterator[Entry]:
    for snapshot in change.draft.corpus.snapshots.values():
        docs = snapshot.holders_ever(STATEMENT_FACET, hashes)
        retracted = [doc for doc in docs if doc in snapshot.docs and snapshot.standing(doc) == "retracted"]
        yield from (entry for _, entry in snapshot.entries(retracted))
        # Retracting an entry while an edit waits also withdraws the text that --trusted was serving.
        past = [doc for doc in docs if doc not in snapshot.docs and snapshot.standing(doc) in REVIEWED]
        for doc, key in snapshot.keys(past).items():
            history = snapshot.history(key)
            settled = (
                one.doc for one in history if snapshot.standing(one.doc) not in ("retracted", "unreviewed")
            )
            tombstone = snapshot.entry(history[0])
            if tombstone and tombstone.is_retracted and next(settled) == doc:
                yield tombstone


def _as_git_names_them(change: EntryChange) -> Entry:
    """Turn added revisions into commit ids, and added anchors into paths from the top of the work tree."""
    after, repository = change.after, change.memory.repository
    if change.draft.operation.copies or not change.changes("commits", "anchors"):
        return after
    commits = {text: repository.commit_id(text) for text in change.added("commits") if len(text) < _FULL_ID}
    anchors = {text: _anchor_from_top(change, text) for text in change.added("anchors")}
    return after.changed(
        {
            "commits": [commits.get(text) or text for text in after.items("commits")],
            "anchors": [anchors.get(text) or text for text in after.items("anchors")],
        }
    )


def _anchor_from_top(change: EntryChange, text: str) -> str | None:
    """The anchor as a path from the top, or None if it should stay as it was given."""
    repository, checkout = change.memory.repository, change.draft.corpus.checkout
    is_from_top = change.draft.operation.paths_from_top
    typed = os.path.join(repository.work_tree or "", text) if is_from_top else text
    path = repository.path_from_top(typed)
    # Such a path means nothing in another clone, even if its file is not in our checkout yet.
    if repository.other_worktree_of(typed) or (os.path.isabs(text) and repository.work_tree):
        return path
    return path if path and not is_from_top and checkout.has(path) and not checkout.has(text) else None


def _clashes_stay(change: EntryChange) -> Entry:
    """Refuse to change a clashing field outside `resolve`: a new value would only be a third side."""
    before, after = change.before, change.after
    if not (before and before.conflicts) or after.is_retracted or change.overrides.resolve:
        return after
    if any(after.value(name) != before.value(name) for name in ("conflicts", *before.conflicts)):
        raise Conflict(
            f"{before.key} has a conflict in: {', '.join(before.conflicts)}",
            f"resolve it first with `git kyb resolve {before.key}`",
            code="disputed",
        )
    return after


def _no_secrets(change: EntryChange) -> Entry:
    """Refuse a new secret. An old one is in the history anyway, and must not block its own removal."""
    before, after = change.before, change.after
    declared = before.items("not_secrets") if before else []
    if not set(after.items("not_secrets")) <= set(declared):
        require_person(change.memory, "declare that a text is not a secret")
    found = list(secrets_in(after))
    is_asked = change.overrides.secrets
    known = {finding.fingerprint for _, finding in secrets_in(before)} if before and found else set()
    # Such text comes from this machine's own history, and a sync checks all that would leave it.
    stays_here = change.draft.operation.restores or (change.draft.op, change.draft.scope) == ("move", PRIVATE)
    new = [
        (name, one) for name, one in found if (is_asked or one.fingerprint not in known) and not stays_here
    ]
    if not new:
        return after
    for name, finding in new:
        if finding.fingerprint not in declared:
            line = line_of(after.body, finding) if name == "body" and "\n" in after.body.strip() else 0
            refuse_secret(change.memory, change.overrides, name, finding, line)
    return after.changed({"not_secrets": [*after.items("not_secrets"), *(one.fingerprint for _, one in new)]})


_RULES: tuple[Callable[[EntryChange], Entry], ...] = (
    # First, so that a secret in the wrong field is called a secret and not just a bad value.
    _no_secrets,
    scope_rules.no_field_names_another_scope,
    _as_git_names_them,
    link_rules.keys_are_whole,
    _fields_follow_the_status,
    _valid,
    _nothing_unseen_is_shadowed,
    _clashes_stay,
    _tombstones_stay,
    link_rules.no_cycles,
    link_rules.nothing_personal_is_named,
    rights.within_an_agents_rights,
    rights.review_covers_what_was_seen,
    branch_rules.names_its_branch,
    _tombstones_are_bare,
)
