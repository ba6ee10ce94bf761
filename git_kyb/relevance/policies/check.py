"""What a change of the code adds to the team's memory, and which of its entries it may break."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from git_kyb.code.anchor_change import anchor_change, parts_of
from git_kyb.code.anchors import lines_in, may_define
from git_kyb.code.commits import CodeCommit, read_commits
from git_kyb.code.comparison import is_same_file
from git_kyb.code.verdict import Verdict
from git_kyb.entry.code_seen import ABSENT, seen_in
from git_kyb.entry.model import Entry
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.index.words.snippets import snippet
from git_kyb.memory.memory import REPO
from git_kyb.read.blind_spots import memory_blind_spots
from git_kyb.read.code_judge import records_the_past
from git_kyb.read.filters import Selection
from git_kyb.read.key_prefixes import short_key
from git_kyb.read.rows import Found
from git_kyb.relevance.change_entries import entries_of
from git_kyb.relevance.parsing.code import path_as_text
from git_kyb.relevance.question import Change
from git_kyb.relevance.reviewed_keys import reviewed_keys
from git_kyb.text.plain import counted
from git_kyb.text.secrets import redact

# What a change did to anchored code. `touched` is a small edit to a whole file, or any edit in a folder.
Effect: TypeAlias = Literal["gone", "changed", "unknown", "touched"]
_GRAVEST_FIRST: tuple[Effect, ...] = ("gone", "changed", "unknown", "touched")
# The kinds of entry that the code has to obey.
BINDING = ("constraint", "decision")
# Capture anchors an entry to all the files of its commit. With more than these, it is not about each line.
_FILES_MEANT = 3
_FROM_A_COMMIT = ("trailer", "guess", "revert")
_Doubt: TypeAlias = Literal["not located", "lost before"] | None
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
    may_break, also = effects.on(earlier, reviewed)
    if effects.lacking:
        unseen.append(
            f"this partial clone lacks the text of {counted(len(effects.lacking), 'changed file')};"
            " `git diff` of the same revisions fetches it"
        )
    passes = not unseen and all(one.reviewed for one in may_break)
    return ChangeReview(adds, may_break, also, unseen, has_memory, passes)


def at_risk(selection: Selection, change: Change) -> list[Affected]:
    """That list of the review alone, for a change that has no commits yet."""
    return _Effects(selection, change).on(entries_of(selection, change).earlier, ())[0]


def awaits_a_look(selection: Selection, key: str) -> bool | None:
    """Whether an `ack` would confirm an entry for today's code. False if it has been; None if none can."""
    located = selection.corpus.locate(f"{REPO}/{key}")
    judge, about = selection.corpus.judge, (REPO, located.entry(), located.version)
    if judge.doubts(*about):
        return True
    is_judged = all(one.state != "unknown" for one in judge.verdicts(*about, diffs=False))
    return False if is_judged and not records_the_past(about[1]) else None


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


class _Hit(NamedTuple):
    # Whether the anchor is too wide for an edit in it to need a review.
    is_loose: bool
    anchor: str
    effect: Effect


class _Effects:
    """What one change does to the code of entries."""

    def __init__(self, selection: Selection, change: Change) -> None:
        self._corpus, self._change = selection.corpus, change
        self._repository = selection.corpus.memory.repository
        self._files = {path_as_text(one.old_path): one for one in change.files if one.old_blob.strip("0")}
        self._edited = {
            path_as_text(path) for one in change.files if one.old_blob != one.blob for path in one[:2]
        }
        self._folders = {path[:at] for path in self._edited for at, mark in enumerate(path) if mark == "/"}
        self._states = self._corpus.judge.baselines.states
        self._read = cache(PlumbingObjects(self._repository).read_if_here)
        self._effect = cache(self._effect_on)
        # The changed files with entries about them whose text this clone does not have.
        self.lacking: set[str] = set()

    def on(
        self, entries: Sequence[Found], reviewed: Collection[str]
    ) -> tuple[list[Affected], list[Affected]]:
        """The entries that it may break, and the others whose code it alters."""
        binding, also = list[Affected](), list[Affected]()
        for found in entries:
            if hit := self._gravest(found):
                entry = found.entry
                one = Affected(
                    **vars(_mention(entry)),
                    anchor=hit.anchor,
                    effect=hit.effect,
                    reviewed=entry.key in reviewed,
                    short_key=short_key([self._corpus.snapshots[REPO]], entry.key),
                )
                if entry.kind in BINDING and not hit.is_loose:
                    binding.append(one)
                elif hit.effect != "unknown":
                    also.append(one)
        binding.sort(key=lambda one: (one.reviewed, _GRAVEST_FIRST.index(one.effect), one.kind, one.key))
        also.sort(
            key=lambda one: (one.kind not in BINDING, _GRAVEST_FIRST.index(one.effect), one.kind, one.key)
        )
        return binding, also

    def _gravest(self, found: Found) -> _Hit | None:
        anchors = dict(self._anchors_at_base(found)) if self._edited else {}
        paths = [anchor.partition(":")[0] for anchor in anchors]
        is_captured = found.entry.text("captured") in _FROM_A_COMMIT
        hits = []
        for (anchor, in_doubt), path in zip(anchors.items(), paths, strict=True):
            # Capture names a file beside the functions that changed in it, and means only those.
            if is_captured and anchor == path and paths.count(path) > 1:
                continue
            if anchor.rstrip("/") in self._folders and anchor not in self._edited:
                is_gone = self._judged(anchor).state == "gone"
                hits.append(_Hit(not is_gone, anchor, "gone" if is_gone else "touched"))
            elif path in self._files and (effect := self._effect(anchor, in_doubt)):
                hits.append(
                    _Hit(effect == "touched" and is_captured and len({*paths}) > _FILES_MEANT, anchor, effect)
                )
        return min(hits, key=lambda one: (one.is_loose, _GRAVEST_FIRST.index(one.effect)), default=None)

    def _anchors_at_base(self, found: Found) -> Iterator[tuple[str, _Doubt]]:
        """The entry's anchors as they read where the change starts, since the code may have moved before."""
        judge, about = self._corpus.judge, (REPO, found.entry, found.version)
        today = {one.anchor: one for one in judge.verdicts(*about, diffs=False)}
        acked = {one.anchor for one in seen_in(found.entry) if one.text == ABSENT}
        for anchor in found.entry.items("anchors"):
            now = today[anchor].now if anchor in today else None
            path, _, inner = anchor.partition(":")
            is_lines = lines_in(inner) is not None
            if (
                now == anchor
                and self._corpus.checkout.has(anchor)
                and not (is_lines and path in self._edited)
            ):
                yield anchor, None
                continue
            then = judge.verdict_at(*about, anchor, self._change.base)
            if then.now and then.state != "unknown":
                yield then.now, None
            elif is_lines and then.state == "unknown":
                yield anchor, "not located"
            elif not is_lines:
                was_lost = then.state == "gone" and (then.before or anchor in acked)
                yield from ((one, "lost before" if was_lost else None) for one in (anchor, now) if one)

    def _judged(self, anchor: str) -> Verdict:
        return anchor_change(self._repository, anchor, self._change.base, self._change.tip, self._states)

    def _effect_on(self, anchor: str, doubt: _Doubt) -> Effect | None:
        file = self._files[anchor.partition(":")[0]]
        if file.old_blob == file.blob:
            return None
        sides = [self._read(blob) for blob in (file.old_blob, file.blob) if blob.strip("0")]
        if None in sides and self._repository.promisor:
            self.lacking.add(anchor.partition(":")[0])
            return None
        if doubt == "not located":
            return "unknown"
        verdict = self._judged(anchor)
        if verdict.state == "gone" or verdict.state == "changed":
            return verdict.state
        old, new = self._states.at(self._change.base), self._states.at(self._change.tip)
        path, inner = parts_of(anchor, old)
        then, now = old.file(path), new.file(parts_of(verdict.now or anchor, new)[0])
        if not (then and now):
            return "unknown"
        if verdict.state != "unknown":
            return None if inner or is_same_file(then, now) else "touched"
        # Code that went before the change, or that arrives with it, is not broken by it.
        is_new = not may_define(then.text, inner) and bool(now.find(inner))
        return None if is_new or (doubt == "lost before" and not then.find(inner)) else "unknown"
