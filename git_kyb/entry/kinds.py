"""The kinds table. A new kind is a new row."""

from functools import cache
from typing import NamedTuple

from git_kyb.entry.fields import COMMON_FIELDS, Field
from git_kyb.entry.text import quoted
from git_kyb.errors import InvalidInput

DEFAULT_KIND = "note"


class Kind(NamedTuple):
    name: str
    help: str
    template: str = ""
    fields: tuple[Field, ...] = ()
    # The first status is the one that a new entry starts with.
    statuses: tuple[str, ...] = ()


KINDS = {
    kind.name: kind
    for kind in (
        Kind("note", "anything worth keeping"),
        Kind("lesson", "what went wrong and what to do instead", "## What happened\n\n## What to do"),
        Kind("fact", "something that is so", "## Evidence"),
        Kind("pointer", "where something is to be found", "## Where"),
        Kind("pref", "how someone wants things done", "## Why"),
        Kind("requirement", "what the product must do", "## Who needs it\n\n## How to check it"),
        Kind("constraint", "a limit that the work must respect", "## Where it comes from"),
        Kind("assumption", "what is taken to be so, unproved", "## What breaks if it is wrong"),
        Kind("risk", "what may go wrong", "## Impact\n\n## Mitigation"),
        Kind("contract", "what one part promises another", "## Parties\n\n## Promise"),
        Kind("flow", "how something proceeds, step by step", "## Steps"),
        Kind("system", "a service or component", "## Purpose\n\n## Owner"),
        Kind("source", "a document or talk, and what it says", "## Summary"),
        Kind("question", "what is not known yet", "## Why it matters", statuses=("open", "answered")),
        Kind("decision", "what was chosen, and why", "## Context\n\n## Consequences"),
        Kind(
            "incident",
            "something that broke",
            "## Impact\n\n## Cause\n\n## Follow-ups",
            statuses=("open", "mitigated", "resolved"),
        ),
        Kind(
            "task",
            "work to be done",
            "## Done when",
            statuses=("open", "in_progress", "blocked", "done", "dropped"),
        ),
    )
}


@cache
def fields_of(kind: str) -> dict[str, Field]:
    """The known fields of a kind. A kind from a later release has the common ones."""
    own = KINDS[kind].fields if kind in KINDS else ()
    return COMMON_FIELDS | {field.name: field for field in own}


def known_kind(text: str) -> str:
    kind = text.strip().lower()
    if kind not in KINDS:
        raise InvalidInput(f"{quoted(text)} is not a kind of entry", f"use one of: {', '.join(KINDS)}")
    return kind
