"""What a change of the code adds to the team's memory, and which of its entries it may break."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

from git_kyb.code.anchor_change import anchor_change
from git_kyb.code.checkout import defines
from git_kyb.code.commits import OFFLINE, CodeCommit, read_commits
from git_kyb.code.verdict import Verdict
from git_kyb.entry.model import Entry
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.index.words.snippets import snippet
from git_kyb.memory.memory import REPO
from git_kyb.read.blind_spots import memory_blind_spots
from git_kyb.read.filters import Selection
from git_kyb.read.key_prefixes import short_key
from git_kyb.read.rows import Found
from git_kyb.relevance.change_entries import entries_of
from git_kyb.relevance.parsing.code import path_as_text
from git_kyb.relevance.question import Change
from git_kyb.relevance.reviewed_keys import reviewed_keys
from git_kyb.text.plain import counted
from git_kyb.text.secrets import redact

# What a change did to anchored code. `touched` is a small change to a file that is anchored as a whole.
Effect: TypeAlias = Literal["gone", "changed", "unknown", "touched"]
_GRAVEST_FIRST: tuple[Effect, ...] = ("gone", "changed", "unknown", "touched")
# The kinds of entry that the code has to obey.
_BINDING = ("constraint", "decision")
_LONGEST_REASON = 200


@dataclass
class Mentioned:
    key: str
    title: str
    kind: str
    standing: str
    # Its rationale, or else the start of its body.
    reason: str


@dataclass
class Addition(Mentioned):
    # The commit whose trailer states it; None for an entry that was written on the change's branch.
    commit: str | None
    supersedes: list[str]


@dataclass
class Affected(Mentioned):
    # The anchor as it reads where the change starts.
    anchor: str
    effect: Effect
    # Whether a Kyb-Reviewed trailer of the change names it.
    reviewed: bool
    # As much of its key as such a trailer needs.
    short_key: str


@dataclass
class ChangeReview:
    adds: list[Addition]
    # The constraints and decisions whose code it alters, those that lack a review first.
    may_break: list[Affected]
    # The other entries about code that it alters.
    also: list[Affected]
    # Why the lists may be incomplete, each cause with its cure.
    unseen: list[str]
    has_memory: bool
    # Whether nothing is unseen, and all that it may break was reviewed.
    passes: bool


def review_change(selection: Selection, change: Change, *, reads_memory: bool) -> ChangeReview:
    """Only the repository's own entries count: a wider scope's anchors may be about another repository."""
    corpus = selection.corpus
    unseen = [*memory_blind_spots(corpus)]
    if not reads_memory:
        unseen.append("--in or --scope leaves the repository's memory out; run without it")
    has_memory = bool(corpus.tips[REPO])
    if change.is_cut:
        unseen.append(
            "this shallow clone does not reach back to where the change starts; run `git fetch --unshallow`"
        )
        return ChangeReview([], [], [], unseen, has_memory, passes=False)

    commits = read_commits(corpus.memory.repository, change.commits, "--no-walk=unsorted")[::-1]
    reviewed = reviewed_keys(corpus, commits)
    own, earlier = entries_of(selection, change)
    # What was captured from a trailer is read from the commit instead.
    written = [found.entry for found in own if found.entry.text("captured") != "trailer"]
    adds = [*_trailers(commits if corpus.memory.sees_sources else []), *map(_addition, written)]

    effects = _Effects(selection, change)
    affected = [
        Affected(
            **vars(_mention(found.entry)),
            anchor=gravest[0],
            effect=gravest[1],
            reviewed=found.entry.key in reviewed,
            short_key=short_key([corpus.snapshots[REPO]], found.entry.key),
        )
        for found in earlier
        if (gravest := effects.gravest(found))
    ]
    affected.sort(key=lambda one: (one.reviewed, _GRAVEST_FIRST.index(one.effect), one.kind, one.key))
    may_break = [one for one in affected if one.kind in _BINDING and one.effect != "touched"]
    also = [one for one in affected if one not in may_break and one.effect != "unknown"]
    if effects.lacking:
        unseen.append(
            f"this partial clone lacks the text of {counted(len(effects.lacking), 'changed file')};"
            " `git diff` of the same revisions fetches it"
        )
    passes = not unseen and all(one.reviewed for one in may_break)
    return ChangeReview(adds, may_break, also, unseen, has_memory, passes)


def _mention(entry: Entry) -> Mentioned:
    reason = snippet(redact(entry.text("rationale") or entry.body), (), _LONGEST_REASON).text
    return Mentioned(entry.key, redact(entry.title), entry.kind, entry.standing, reason)


def _addition(entry: Entry, commit: str | None = None) -> Addition:
    return Addition(**vars(_mention(entry)), commit=commit, supersedes=entry.items("supersedes"))


def _trailers(commits: Sequence[CodeCommit]) -> Collection[Addition]:
    """The entries that capture will make of the trailers. Until the merge, only their author has them."""
    from git_kyb.capture.drafts import read_messages

    captures, _ = read_messages(commits, lambda commit: False)
    return {(entry.kind, entry.title): _addition(entry, one.id) for one, entry, _ in captures}.values()


class _Effects:
    """What one change does to the code of entries."""

    def __init__(self, selection: Selection, change: Change) -> None:
        self._corpus, self._change = selection.corpus, change
        self._repository = selection.corpus.memory.repository
        self._files = {path_as_text(one.old_path): one for one in change.files if one.old_blob.strip("0")}
        self._read = cache(PlumbingObjects(self._repository).read_if_here)
        self._effects: dict[str, Effect | None] = {}
        # The changed files with entries about them whose text this clone does not have.
        self.lacking: set[str] = set()

    def gravest(self, found: Found) -> tuple[str, Effect] | None:
        anchors = list(self._anchors_at_base(found)) if self._files else []
        # An entry that names some functions of a file is not about the others.
        narrowed = {anchor.partition(":")[0] for anchor in anchors if ":" in anchor}
        effects = []
        for anchor in anchors:
            if anchor not in narrowed and anchor.partition(":")[0] in self._files:
                if anchor not in self._effects:
                    self._effects[anchor] = self._effect(anchor)
                if effect := self._effects[anchor]:
                    effects.append((anchor, effect))
        return min(effects, key=lambda pair: _GRAVEST_FIRST.index(pair[1]), default=None)

    def _anchors_at_base(self, found: Found) -> Iterator[str]:
        """The entry's anchors as they read where the change starts, since the code may have moved before."""
        verdicts = self._corpus.judge.verdicts(REPO, found.entry, found.version, diffs=False)
        today = {one.anchor: one for one in verdicts}
        for anchor in found.entry.items("anchors"):
            verdict = today.get(anchor)
            if verdict and verdict.now == anchor and self._corpus.checkout.has(anchor):
                yield anchor
                continue
            then = self._repository.git(
                *("rev-list", "-1", "--first-parent", f"--before=@{found.version.time}", self._change.base),
                environment=OFFLINE,
            ).text
            since = self._judged(anchor, then, self._change.base) if then else None
            if since and since.state != "unknown" and since.now:
                yield since.now
            else:
                yield from dict.fromkeys(filter(None, [anchor, verdict and verdict.now]))

    def _judged(self, anchor: str, old: str, new: str | None) -> Verdict:
        return anchor_change(self._repository, anchor, old, new, self._corpus.judge.baselines.states)

    def _effect(self, anchor: str) -> Effect | None:
        path, _, symbol = anchor.partition(":")
        # A line number stands for its file.
        file, symbol = self._files[path], "" if symbol[:1].isdigit() else symbol
        if file.old_blob == file.blob:
            return None
        sides = [self._read(blob) for blob in (file.old_blob, file.blob) if blob.strip("0")]
        if None in sides and self._repository.promisor:
            self.lacking.add(path)
            return None
        state = self._judged(anchor, self._change.base, self._change.tip).state
        if state == "gone" or state == "changed":
            return state
        if state != "unknown":
            return None if symbol else "touched"
        # A symbol that was gone before the change is not the change's doing.
        return "unknown" if sides[0] is None or defines(sides[0].decode(errors="replace"), symbol) else None
