"""The rule of the write path that keeps a status and the fields that explain it in step."""

import time

from git_kyb.entry.fields import Value
from git_kyb.entry.kinds import KINDS
from git_kyb.entry.model import Entry
from git_kyb.memory.memory import Memory
from git_kyb.text.times import iso
from git_kyb.write.entry_change import EntryChange

# Other operations state an entry whole, or bring it from elsewhere.
_CHANGING_A_STATUS = ("edit", "mark", "resolve")


def fields_follow_the_status(change: EntryChange) -> Entry:
    """Drop what explained the old status, and note the time of the new one. A value given with it stays."""
    before, after = change.before, change.after
    kind = KINDS.get(after.kind)
    if not (before and kind and kind.states and before.kind == after.kind):
        return after
    new = kind.statuses.get(after.text("status") or kind.states[0].name)
    settles = "status" in before.conflicts and "status" not in after.conflicts
    is_changed = new and (settles or new.name != (before.text("status") or kind.states[0].name))
    if not (new and is_changed and change.draft.op in _CHANGING_A_STATUS):
        return after
    outdated = {name for other in kind.states if other.needs for name in (other.needs, other.stamps)}
    # Reopened work loses the times of its stages, since it will pass through them again.
    if new == kind.states[0]:
        outdated |= {other.stamps for other in kind.states}
    # The side of a conflict that is kept has noted its own time already.
    outdated -= {"", new.needs, new.stamps if settles else ""}
    # The file of a conflict holds one of the candidates, so choosing another is not giving a value.
    given = {name for name in outdated if change.changes(name) and not _is_a_candidate(change, name)}
    changes: dict[str, Value | None] = dict.fromkeys(outdated - given)
    if new.stamps and changes.get(new.stamps, after.value(new.stamps)) is None:
        changes[new.stamps] = author_and_time(change.memory)[1]
    return after.changed(changes)


def author_and_time(memory: Memory) -> tuple[str, str]:
    """Return the name and time that git would give a commit. Without an identity, the commit fails later."""
    found = memory.repository.git("var", "GIT_AUTHOR_IDENT", check=False, environment=memory.identity)
    name, _, rest = found.text.partition(" <")
    seconds = rest.rpartition("> ")[2].partition(" ")[0]
    through = f" (through {memory.agent})" if memory.agent else ""
    return name + through, iso(int(seconds or time.time()))


def _is_a_candidate(change: EntryChange, name: str) -> bool:
    return bool(change.before and change.after.value(name) in change.before.conflicts.get(name, []))
