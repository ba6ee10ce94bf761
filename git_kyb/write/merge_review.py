"""The standing of a shared trailer: it is reviewed if its commit was, or if a person wrote it.

Every clone reads the same history, but only one has seen who made a commit. So that clone notes in the
entry's `reason` that an agent made what looks like a review, and the others go by the note.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from git_kyb.capture.drafts import Capture, trailers_of
from git_kyb.capture.makers import Makers, statement_of
from git_kyb.capture.merges import acceptances
from git_kyb.capture.progress import Tips
from git_kyb.code.branches import Branches
from git_kyb.code.commits import CodeCommit, full_ids, read_commits
from git_kyb.entry.fields import NO_REVIEW, REVIEWED
from git_kyb.entry.keys import digest
from git_kyb.entry.model import Entry
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.memory.memory import Memory
from git_kyb.write.private_drafts import dismissed_trailers

JUDGED = "judged-trailers"
# These leave an entry's words as they were captured, and do not speak against them.
_WITHOUT_A_VERDICT = {"capture", "merge", "comment", "pin", "unpin"}


class _Case(NamedTuple):
    entry: Entry
    # Its versions, newest first. There are none for an entry that is about to be written.
    past: list[tuple[Version, Entry]]


class MergeReview:
    def __init__(self, memory: Memory, tips: Tips, *, again: bool) -> None:
        """Without `again`, a version that was judged after its commit had landed is not judged again."""
        self._memory, self._repository, self._tips = memory, memory.repository, tips
        self._judged = set() if again else {*self._repository.read_state(JUDGED).split()}
        self._settled: set[str] = set()
        self._commits: dict[str, CodeCommit | None] = {}
        self._acceptances: dict[str, set[str]] = {}

    def of_new(self, captures: Sequence[Capture]) -> list[Capture]:
        """These captures as they are shared: linked to the landed commit, and with their standing."""
        cases = [_Case(one.entry.changed({"commits": [one.commit.id]}), []) for one in captures]
        self._look_up(cases)
        shared = []
        for (commit, _, is_unseen), case in zip(captures, cases, strict=True):
            doubted = self._acceptances.get(commit.id, ()) if is_unseen else ()
            entry = _without_review(case.entry, doubted, "its pull request did not show this trailer")
            shared.append(Capture(commit, self._verdict(_Case(entry, []))))
        return shared

    def of_stored(self, snapshot: Snapshot, changed: Mapping[str, Entry]) -> list[Entry]:
        """The stored trailers whose standing is to change. `changed` has those that this write altered."""
        docs = snapshot.with_facet("captured", ["trailer"]) & snapshot.with_standing(["unreviewed", "active"])
        cases, marks = [], {}
        for version in snapshot.versions(list(docs & snapshot.docs)).values():
            mark = marks[version.key] = digest(f"{version.key} {version.id}", 12)
            is_open = mark not in self._judged or version.key in changed
            history = snapshot.history(version.key) if is_open else []
            past = [(one, entry) for one in history if (entry := snapshot.entry(one))]
            if past and len(past) == len(history) and _is_as_captured(past):
                cases.append(_Case(changed.get(version.key, past[0][1]), past))
            else:
                self._settled.add(mark)
        self._look_up(cases)
        verdicts = [(case.entry, self._verdict(case)) for case in cases]
        self._settled |= {marks[old.key] for old, new in verdicts if old == new and self._landed(old)}
        return [new for old, new in verdicts if old != new]

    def remember(self) -> None:
        if self._settled and self._settled != self._judged and not self._repository.shallow_commits():
            self._repository.write_state(JUDGED, "\n".join(sorted(self._settled)))

    def _verdict(self, case: _Case) -> Entry:
        entry, past = case
        if entry.standing not in ("unreviewed", "active"):
            return entry
        # A merge with a copy that another clone captured meanwhile may have lowered what a person approved.
        if acked := next((own for one, own in past if one.op == "ack" and own.standing in REVIEWED), None):
            return entry.changed({"standing": acked.standing, "reason": None})
        first = past[-1][1] if past else entry
        # A squash may have dropped the trailer. Any later link counts only if its commit says the same.
        sources = [
            one
            for one in self._landed(entry)
            if one.id in first.items("commits") or statement_of(entry) in map(statement_of, trailers_of(one))
        ]
        noted = "\n".join(own.text("reason") for own in (entry, *(own for _, own in past)))
        claimed = {one for source in sources for one in self._acceptances[source.id] if one[:12] not in noted}
        if entry.title in self._dismissed:
            return _without_review(entry, claimed, "a person had dismissed it") if claimed else entry
        false = {one for one in claimed if self._makers.is_agents(one)}
        if claimed - false or (sources and self._makers.is_persons(entry)):
            return entry.changed({"standing": "active", "reason": None})
        return _without_review(entry, false, "an agent made it") if false else entry

    def _landed(self, entry: Entry) -> list[CodeCommit]:
        return [commit for one in entry.items("commits") if (commit := self._commits.get(one))]

    def _look_up(self, cases: Sequence[_Case]) -> None:
        wanted = {one for case in cases for one in case.entry.items("commits")} - self._commits.keys()
        if not (wanted and self._tips.landed):
            return
        present = {*full_ids(self._repository, wanted).values()}
        landed = sorted(present - self._tips.not_landed(self._repository, present))
        commits = read_commits(self._repository, landed, "--no-walk")
        self._commits |= dict.fromkeys(wanted) | {one.id: one for one in commits}
        if commits:
            default = Branches(self._repository).default
            self._acceptances |= acceptances(self._repository, self._tips.landed, commits, default)

    @cached_property
    def _dismissed(self) -> set[str]:
        return dismissed_trailers(self._memory)

    @cached_property
    def _makers(self) -> Makers:
        return Makers(self._repository)


def _without_review(entry: Entry, commits: Iterable[str], cause: str) -> Entry:
    """The entry with the note that keeps every clone from taking these commits for its review."""
    notes = {f"{NO_REVIEW} {commit[:12]}: {cause}" for commit in commits}
    reason = "\n".join(sorted({*entry.text("reason").splitlines(), *notes}))
    return entry.changed({"standing": "unreviewed", "reason": reason})


def has_no_verdict(snapshot: Snapshot, entry: Entry) -> bool:
    """Whether this is a captured trailer that nobody has approved, changed or doubted since."""
    ops = {version.op for version in snapshot.history(entry.key)}
    return entry.text("captured") == "trailer" and ops <= _WITHOUT_A_VERDICT


def _is_as_captured(past: Sequence[tuple[Version, Entry]]) -> bool:
    return all(
        version.op in (*_WITHOUT_A_VERDICT, "ack") and statement_of(entry) == statement_of(past[0][1])
        for version, entry in past
    )
