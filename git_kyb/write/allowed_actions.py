"""What the caller may do with an entry, so that a face offers nothing that would be refused."""

from collections.abc import Callable
from typing import NamedTuple

from git_kyb.entry.fields import NOT_CURRENT, REVIEWED
from git_kyb.entry.model import Entry
from git_kyb.memory.scopes import is_frozen
from git_kyb.read.corpus import Corpus
from git_kyb.registry.table import OPERATIONS


class _Action(NamedTuple):
    op: str
    applies: Callable[[Entry], object]
    # What the action would make of the entry, where an agent's right to it depends on the entry.
    outcome: Callable[[Entry], Entry] | None = None


def _is_current(entry: Entry) -> bool:
    return entry.standing not in NOT_CURRENT


def _takes_a_verdict(entry: Entry) -> bool:
    return _is_current(entry) and not entry.conflicts


_ACTIONS = {
    "edit": _Action("edit", lambda entry: not entry.is_retracted),
    "comment": _Action("comment", lambda entry: not entry.is_retracted),
    "mark": _Action(
        "mark", lambda entry: entry.text("status") and _is_current(entry) and "status" not in entry.conflicts
    ),
    "dispute": _Action("dispute", _is_current, lambda entry: entry.changed({"standing": "disputed"})),
    "supersede": _Action("supersede", _is_current, lambda entry: entry.changed({"standing": "superseded"})),
    "retract": _Action("retract", lambda entry: not entry.is_retracted, lambda entry: entry.tombstone("why")),
    "ack": _Action("ack", _takes_a_verdict),
    "verify": _Action("ack", lambda entry: _takes_a_verdict(entry) and entry.standing != "verified"),
    "dismiss": _Action("dismiss", lambda entry: _takes_a_verdict(entry) and entry.standing not in REVIEWED),
    "resolve": _Action(
        "resolve", lambda entry: entry.conflicts, lambda entry: entry.changed({"conflicts": None})
    ),
}


def allowed_actions(corpus: Corpus, scope: str, entry: Entry) -> list[str]:
    """The actions that suit the entry as it stands, and that the write path allows this caller."""
    memory = corpus.memory
    if corpus.moment.time is not None or is_frozen(memory.repository, scope):
        return []
    fitting = {name: action for name, action in _ACTIONS.items() if action.applies(entry)}
    if not memory.agent:
        return list(fitting)
    return [name for name, action in fitting.items() if _is_for_agents(corpus, scope, entry, action)]


def _is_for_agents(corpus: Corpus, scope: str, entry: Entry, action: _Action) -> bool:
    from git_kyb.write.draft_view import DraftView
    from git_kyb.write.entry_change import EntryChange, Overrides
    from git_kyb.write.rights import is_within_an_agents_rights

    if not OPERATIONS[action.op].for_agents or corpus.snapshots[scope].index.missing_tip:
        return False
    return action.outcome is None or is_within_an_agents_rights(
        EntryChange(DraftView(corpus.memory, scope, action.op), Overrides(), entry, action.outcome(entry))
    )
