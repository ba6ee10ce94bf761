"""A warning as every face gives it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge

_SHORT_ID, _LONGEST_TITLE = 10, 200


@dataclass
class HistoryWarning:
    """A change or a plan is about to repeat what history took back, mended or rejected."""

    type: Literal["redo", "undo", "rejected"]
    # The attempt or the fix, and the commit that took the attempt back.
    id: str | None
    revert: str | None
    # The decision.
    key: str | None
    title: str
    # The sentence of the revert, fix or decision that says why; empty if there is none.
    reason: str
    # Where the change does it. A plan has no line.
    path: str
    line: int | None
    # A command that shows the whole story.
    open: str
    # The warning as a sentence, which the reason may follow.
    summary: str

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def sentence(self) -> str:
        return f'{self.summary}: "{self.reason}"' if self.reason else f"{self.summary}."


def warning_rows(known: Knowledge, found: Sequence[Evidence]) -> list[HistoryWarning]:
    return [
        _of_commit(known, one) if isinstance(one.subject, Passage) else _of_decision(known, one)
        for one in found
    ]


def _of_commit(known: Knowledge, found: Evidence) -> HistoryWarning:
    from git_kyb.sources.commits import commits_by_id
    from git_kyb.sources.fixes import issue_fixed
    from git_kyb.sources.threads.local_copy import is_switched_on
    from git_kyb.text.reasons import reason_in

    commit, revert = found.passage.document, found.through or None
    telling = commits_by_id(known.memory.repository, [revert or commit.id])[revert or commit.id]
    if revert:
        what = "This" if found.place and found.place.lines else "Something like this"
        summary = f"{what} was tried in {commit.id[:_SHORT_ID]} and reverted in {revert[:_SHORT_ID]}"
    else:
        issue = issue_fixed(telling.message)
        what = "removes what {} added" if found.because == "removes" else "reverses what {} did"
        summary = f"This {what.format(commit.id[:_SHORT_ID])} to fix {f'#{issue}' if issue else 'a bug'}"
    reason, command = reason_in(telling.document.text), f"git show {telling.document.id[:_SHORT_ID]}"
    if not reason and is_switched_on(known.memory.repository):
        from git_kyb.relevance.matchers.discussed import reason_from_threads

        if told := reason_from_threads(known, telling, commit if revert else None):
            reason, command = told[0], f"git kyb show {shlex.quote(told[1])}"
    return HistoryWarning(
        "redo" if revert else "undo",
        *(commit.id, revert, None, commit.title[:_LONGEST_TITLE], reason),
        *_place(found),
        command,
        summary,
    )


def _of_decision(known: Knowledge, found: Evidence) -> HistoryWarning:
    from git_kyb.text.reasons import reason_in
    from git_kyb.text.secrets import redact

    entry = known.found(found).entry
    against = (
        redact(found.through).removeprefix(redact(found.because)).strip(" :;,-–—()").removeprefix("because ")
    )
    reason = against or reason_in(redact(entry.text("rationale") or entry.body))
    summary = f"This brings in {redact(found.because)}, which the decision {entry.key} rejected"
    return HistoryWarning(
        "rejected",
        None,
        None,
        entry.key,
        redact(entry.title),
        reason,
        *_place(found),
        f"git kyb show {entry.key}",
        summary,
    )


def _place(found: Evidence) -> tuple[str, int | None]:
    from git_kyb.relevance.parsing.code import path_as_text

    assert found.place
    return path_as_text(found.place.path), next(iter(found.place.lines), None)
