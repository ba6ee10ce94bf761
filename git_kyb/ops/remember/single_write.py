"""Writing one entry and reporting it, as most commands that write do."""

from collections.abc import Callable
from dataclasses import dataclass, field

from git_kyb.entry.model import Entry
from git_kyb.memory.memory import Memory
from git_kyb.ops.remember.hints import earlier_incidents, hints_for, undo_hint
from git_kyb.read.corpus import Corpus
from git_kyb.registry.results import Result
from git_kyb.relevance.policies.precedents import Precedent
from git_kyb.write.checks import check_expected, current_version, existing
from git_kyb.write.entry_change import Overrides
from git_kyb.write.transaction import Draft, write


@dataclass
class Written(Result):
    key: str
    scope: str
    version: str
    # False where the entry was like this already, and no commit was made.
    changed: bool
    op: str
    standing: str
    hints: list[str]
    # For a new incident, the earlier ones like it.
    similar: list[Precedent] = field(default_factory=list)
    # Set only for an incident, a task or a question.
    status: str | None = None


def change_one(
    memory: Memory,
    address: str,
    op: str,
    entry_for: Callable[[Draft, str], Entry],
    *,
    expect: str | None = None,
    reason: str | None = None,
    overrides: Overrides | None = None,
) -> Written:
    """Rewrite an existing entry, in the scope where it lives."""
    located = Corpus(memory).locate(address)

    def checked_entry(draft: Draft) -> Entry:
        if expect is not None:
            check_expected(draft, located.version.key, expect)
        return entry_for(draft, located.version.key)

    return write_one(memory, located.scope, op, checked_entry, reason=reason, overrides=overrides)


def write_one(
    memory: Memory,
    scope: str,
    op: str,
    entry_for: Callable[[Draft], Entry],
    *,
    reason: str | None = None,
    overrides: Overrides | None = None,
) -> Written:
    """Write the entry that `entry_for` makes, and report it with any hints."""

    def plan(draft: Draft) -> tuple[Entry | None, Entry, str]:
        entry = entry_for(draft)
        before = draft.get(entry.key, broken_as_none=True)
        draft.put(entry)
        return before, existing(draft, entry.key), current_version(draft, entry.key)

    (before, after, old_version), version = write(memory, scope, op, plan, reason=reason, overrides=overrides)
    hints = [*hints_for(memory, scope, before, after), undo_hint(version)] if version else []
    is_new_incident = version and before is None and after.kind == "incident"
    similar = earlier_incidents(memory, scope, after) if is_new_incident else []
    status = after.text("status") or None
    return Written(
        after.key, scope, version or old_version, bool(version), op, after.standing, hints, similar, status
    )
