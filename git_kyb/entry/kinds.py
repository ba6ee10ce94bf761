"""The kinds table. A new kind is a new row."""

from functools import cache
from typing import NamedTuple

from git_kyb.entry import work_fields
from git_kyb.entry.fields import COMMON_FIELDS, Field
from git_kyb.errors import InvalidInput
from git_kyb.text.plain import quoted

DEFAULT_KIND = "note"


class Status(NamedTuple):
    name: str
    # `needs` names the field that must give a reason; `stamps` the field that records the time.
    needs: str = ""
    stamps: str = ""

    @property
    def closes(self) -> bool:
        return self.needs == "resolution"


def _closed(name: str) -> Status:
    return Status(name, "resolution", "resolved_at")


class Kind(NamedTuple):
    name: str
    help: str
    template: str = ""
    fields: tuple[Field, ...] = ()
    # The first status is the one that a new entry starts with.
    states: tuple[Status, ...] = ()

    @property
    def statuses(self) -> dict[str, Status]:
        return {status.name: status for status in self.states}


KINDS = {
    kind.name: kind
    for kind in (
        Kind("note", "anything worth keeping"),
        Kind("lesson", "what went wrong and what to do instead", "## What happened\n\n## What to do"),
        Kind("fact", "something that is true", "## Evidence"),
        Kind("pointer", "where something is to be found", "## Where"),
        Kind("pref", "how someone wants things done", "## Why"),
        Kind("requirement", "what the product must do", "## Who needs it\n\n## How to check it"),
        Kind("constraint", "a limit that the work must respect", "## Where it comes from"),
        Kind("assumption", "what is assumed, without proof", "## What breaks if it is wrong"),
        Kind("risk", "what may go wrong", "## Impact\n\n## Mitigation"),
        Kind("contract", "what one part promises another", "## Parties\n\n## Promise"),
        Kind("flow", "how something proceeds, step by step", "## Steps"),
        Kind("system", "a service or component", "## Purpose\n\n## Owner"),
        Kind("source", "a document or talk, and what it says", "## Summary"),
        Kind(
            "question",
            "what is not known yet",
            "## Why it matters",
            work_fields.QUESTION,
            (Status("open"), _closed("answered")),
        ),
        Kind("decision", "what was chosen, and why", "## Context\n\n## Consequences", work_fields.DECISION),
        Kind(
            "incident",
            "something that broke",
            "## Impact\n\n## Cause\n\n## Follow-ups\n\n- [ ]",
            work_fields.INCIDENT,
            (Status("open"), Status("mitigated", stamps="mitigated_at"), _closed("resolved")),
        ),
        Kind(
            "task",
            "work to be done",
            "## Done when",
            work_fields.TASK,
            (
                Status("open"),
                Status("in_progress", stamps="started_at"),
                Status("blocked", needs="blocked_reason"),
                _closed("done"),
                _closed("dropped"),
            ),
        ),
    )
}


@cache
def fields_of(kind: str) -> dict[str, Field]:
    """The known fields of a kind. A kind from a later release has the common ones."""
    own = KINDS[kind].fields if kind in KINDS else ()
    return COMMON_FIELDS | {field.name: field for field in own}


def status_of(kind: str, status: str) -> Status | None:
    return KINDS[kind].statuses.get(status) if kind in KINDS else None


def known_kind(text: str) -> str:
    kind = text.strip().lower()
    if kind not in KINDS:
        raise InvalidInput(f"{quoted(text)} is not a kind of entry", f"use one of: {', '.join(KINDS)}")
    return kind
