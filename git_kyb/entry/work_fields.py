"""The fields of decisions, incidents, tasks and questions."""

import time

from git_kyb.entry.fields import Field, checked_time, key_field
from git_kyb.errors import InvalidInput
from git_kyb.text.plain import quoted
from git_kyb.text.times import parse_time

LEVELS = ("low", "medium", "high", "critical")
_YES_OR_NO = {
    **dict.fromkeys(("true", "yes", "y", "on", "1"), "true"),
    **dict.fromkeys(("false", "no", "n", "off", "0"), "false"),
}


def _yes_or_no(text: str) -> str:
    if text.lower() not in _YES_OR_NO:
        raise InvalidInput(f"{quoted(text)} is neither true nor false", "use one of: true, false")
    return _YES_OR_NO[text.lower()]


def _days(text: str) -> str:
    days = text.removesuffix(".0")
    if not (days.isdecimal() and len(days) <= 4):
        raise InvalidInput(f"{quoted(text)} is not a number of days", "give one from 0 to 9999")
    return str(int(days))


def _window(text: str) -> str:
    """Check and normalize a time window, `[WHAT: ]FROM..TO`. An open window has no TO."""
    before, dots, after = text.rpartition("..")
    what, colon, start = before.rpartition(": ")
    if not dots or not start.strip():
        raise InvalidInput(
            f"{quoted(text)} is not a window of time",
            "write FROM..TO, as in `checkout: 2026-03-04T09:00Z..2026-03-04T09:40Z`",
        )
    begins = parse_time(start, int(time.time()))
    ends = parse_time(after, int(time.time())) if after.strip() else None
    if ends and ends.end < begins.start:
        raise InvalidInput(f"the window {quoted(text)} ends before it starts", "put the earlier time first")
    return f"{what}{colon}{begins.text}..{ends.text if ends else ''}"


def _time(name: str, help: str) -> Field:
    return Field(name, help, check=checked_time)


_CLOSING = (
    Field("resolution", "how it ended; needed to close it", "text", searched="meaning"),
    _time("resolved_at", "when it was closed"),
)
QUESTION = _CLOSING
DECISION = (
    Field("rationale", "why this was chosen", "text", searched="meaning"),
    Field("rejected", "the alternatives that were turned down", "set", searched="meaning"),
    Field("confidence", "how sure the decision is", choices=LEVELS[:3]),
)
INCIDENT = (
    Field("service", "what broke", searched="words"),
    Field("hosts", "where it broke", "set", commas=True, searched="words"),
    Field("severity", "how bad it is", choices=LEVELS),
    Field("detection", "how it was noticed", "text", searched="meaning"),
    Field("affected", "when users felt it: [WHAT: ]FROM..TO", "set", check=_window, searched="words"),
    _time("started_at", "when it began"),
    _time("detected_at", "when it was noticed"),
    _time("mitigated_at", "when the harm stopped"),
    *_CLOSING,
)
TASK = (
    Field("priority", "how much it matters", choices=LEVELS),
    Field("assignee", "who does it", searched="words"),
    key_field("parent", "the task or incident that it is part of"),
    Field("blocked_reason", "what it is blocked by; needed to block it", "text", searched="words"),
    _time("due", "when it must be done"),
    Field("hard", "whether the due date cannot slip", check=_yes_or_no),
    Field("remind_days", "how many days ahead to mention the due date", check=_days),
    Field("waits_on", "who or what it waits for", searched="words"),
    _time("expected", "when that is expected"),
    _time("started_at", "when work began"),
    *_CLOSING,
)
# What `mark` sets. It tells how the work stands, and is no part of what a reviewer vouches for.
WORK_STATE = frozenset(
    ("status", "resolution", "blocked_reason", "started_at", "mitigated_at", "resolved_at")
)
