"""Judging an anchor in the work tree against the code that its entry was written for."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from git_kyb.code.anchor_change import anchor_change, parts_of
from git_kyb.code.anchors import lines_in, may_define, names_in
from git_kyb.code.code_state import CannotTell, CodeStates
from git_kyb.code.fingerprints import Fingerprints
from git_kyb.code.verdict import Verdict
from git_kyb.entry.code_seen import ABSENT, Seen

# Code that was not yet committed when an entry was written is looked for in this many later commits.
_COMMITS_TRIED = 8
_COMMITS_COUNTED = 50
# A commit made so soon after an entry without a record is taken for the work that the entry is about.
_SECONDS_TO_COMMIT = 3600


class Baseline(NamedTuple):
    # Empty if no commit is known, and None for the work tree.
    commit: str | None
    # The anchor as it reads there.
    anchor: str
    # Whether it surely has the code that the entry was written for.
    is_exact: bool


class Baselines:
    def __init__(self, states: CodeStates) -> None:
        self.states = states

    def judged(self, seen: Seen, time: int, until: str | None = None) -> Verdict:
        """Judge against a record, or where that names no commit of this clone, against the code at `time`."""
        try:
            verdict = self._judged(seen, time, until)
        except CannotTell:
            return Verdict(seen.anchor, "unknown", seen.anchor)
        is_same = verdict.state in ("same", "moved")
        state = verdict.state if not is_same else "same" if verdict.now == seen.anchor else "moved"
        return verdict._replace(anchor=seen.anchor, state=state)

    def _judged(self, seen: Seen, time: int, until: str | None) -> Verdict:
        anchor, here = seen.was or seen.anchor, self.states.at(until)
        path, inner = parts_of(anchor, here)
        unknown, is_lines = Verdict(anchor, "unknown", seen.anchor), lines_in(inner) is not None
        if not path or (not here.file(path) and here.is_in_submodule(path)):
            return unknown
        if is_lines and seen.text == ABSENT:
            # Other lines have those numbers now.
            return Verdict(anchor, "gone", None)
        current = Fingerprints(here, anchor if is_lines else seen.anchor)
        if (seen.exact and current.exact == seen.exact) or (not inner and seen.text in current.released):
            return Verdict(anchor, "same", current.anchor)
        base, anchor, is_exact = self.base(seen, time, until)
        if is_lines and not is_exact and seen.exact:
            return unknown
        verdict = self._change(anchor, base, until) if base != "" else unknown
        if base and not is_exact and verdict.state in ("changed", "unknown", *["gone"] * is_lines):
            # The entry may have been written for the code of a later commit: one made just after it,
            # or one that was on a branch at the time.
            later = self._later(base, path)
            tried = [one for one, written in later if written <= time][-1:]
            is_next = not inner or verdict.state == "unknown"
            soon = time + _SECONDS_TO_COMMIT * (not seen.exact)
            tried += [one for one, written in later[:1] if is_next or written <= soon]
            for other in (self._change(anchor, one, until) for one in tried):
                if other.state != "unknown" and (verdict.state == "unknown" or other.state != "changed"):
                    verdict = other
        if verdict.state == "unknown" and not self._may_be_here(verdict.now or anchor):
            # Code that was written on another branch has not arrived yet, which is not to be gone.
            is_elsewhere = seen.commit and seen.text and not (base and base.startswith(seen.commit))
            return self._missing(anchor, path, until) or (
                unknown if is_elsewhere else Verdict(anchor, "gone", None)
            )
        return verdict

    def base(self, seen: Seen, time: int, until: str | None = None) -> Baseline:
        """The code to compare with."""
        anchor, head = seen.was or seen.anchor, self.states.head
        base = ""
        with suppress(CannotTell):
            base = self.states.git("merge-base", seen.commit, head) if seen.commit and head else ""
        if base and not seen.text:
            return Baseline(base, anchor, base.startswith(seen.commit))
        base = base or self._at_time(time)
        found = self._recognised(seen, base, until) if seen.text not in ("", ABSENT) else None
        return found or Baseline(base, anchor, False)

    def _recognised(self, seen: Seen, base: str, until: str | None) -> Baseline | None:
        """The first state that has the recorded code: the same text, else the same tokens."""
        anchor = seen.was or seen.anchor

        def states(*, is_base_first: bool) -> Iterator[tuple[str | None, Fingerprints]]:
            def commits() -> Iterator[str | None]:
                yield from [base] * bool(base and is_base_first)
                later = self._later(base, self._path_of(anchor))[:_COMMITS_TRIED] if base else []
                yield from (
                    *(commit for commit, _ in later),
                    until,
                    *[base] * bool(base and not is_base_first),
                )

            return ((one, Fingerprints(self.states.at(one), anchor)) for one in commits())

        for commit, prints in states(is_base_first=True):
            if prints.exact == seen.exact if seen.exact else seen.text in prints.released:
                return Baseline(commit, anchor, True)
        if not seen.exact and lines_in(anchor.partition(":")[2]):
            # The numbers are those of a commit on another branch, where the lines can be looked up.
            with suppress(CannotTell):
                own = Fingerprints(self.states.at(self.states.git("rev-parse", f"{seen.commit}^0")), anchor)
                seen = (seen.text in own.released and own.record(anchor, "")) or seen
        # The code was edited or formatted before it was committed, or is on a branch that is not merged.
        for commit, prints in states(is_base_first=False) if seen.exact else ():
            if place := prints.with_form(seen.form):
                return Baseline(commit, place, True)
        for commit, prints in states(is_base_first=False) if seen.exact else ():
            if seen.form.partition("-")[0] != prints.reader and seen.text in prints.released:
                return Baseline(commit, anchor, True)
        return None

    def times_changed(self, seen: Seen, time: int, now: str) -> int:
        """How many commits have changed a symbol or lines that are known to have changed."""
        count = 0
        with suppress(CannotTell):
            base, anchor, _ = self.base(seen, time)
            later = self._later(base, self._path_of(anchor), self._path_of(now)) if base else []
            for old, new in pairwise([base, *(commit for commit, _ in later[:_COMMITS_COUNTED])]):
                verdict = self._change(anchor, old, new)
                count, anchor = count + (verdict.state == "changed"), verdict.now or anchor
        return max(1, count)

    def _path_of(self, anchor: str) -> str:
        return self.states.checkout.real(anchor.partition(":")[0])

    def _change(self, anchor: str, old: str | None, new: str | None) -> Verdict:
        return anchor_change(self.states.repository, anchor, old, new, self.states)

    def _may_be_here(self, anchor: str) -> bool:
        path, inner = parts_of(anchor, self.states.at(None))
        file = self.states.at(None).file(path) if inner else None
        return (
            bool(may_define(file.text, inner) or file.find(inner))
            if file
            else self.states.checkout.has(anchor)
        )

    def _missing(self, anchor: str, path: str, until: str | None) -> Verdict | None:
        """Follow an anchor from the last commit that had it; None if none did."""
        here, names = self.states.at(until), names_in(anchor.partition(":")[2])
        last = None if here.has(path) else here.last_commit_with(path)
        if last is None and names and here.tip:
            removal = self.states.git(
                "log", "-1", "--format=%P", "--no-show-signature", f"-S{names[-1]}", here.tip, "--", path
            )
            is_in_tip = Fingerprints(self.states.at(here.tip), anchor).exact
            last = here.tip if is_in_tip else removal.partition(" ")[0]
        verdict = self._change(anchor, last, until) if last else None
        if verdict and verdict.has_moved:
            return Verdict(anchor, "moved", verdict.now)
        return verdict if verdict and verdict.state == "gone" else None

    def _later(self, base: str, *paths: str) -> list[tuple[str, int]]:
        """The commits since `base` that touched these paths, oldest first, with their authors' times."""
        options = ("--format=%H %at", "--no-show-signature", "--no-follow", "--reverse")
        listing = self.states.git("log", *options, f"{base}..{self.states.head}", "--", *paths)
        return [
            (commit, int(time or 0))
            for commit, _, time in (one.partition(" ") for one in listing.splitlines())
        ]

    def _at_time(self, time: int) -> str:
        return next((commit for made, commit in self._mainline if made <= time), "")

    @cached_property
    def _mainline(self) -> list[tuple[int, str]]:
        head = self.states.head
        listing = self.states.git("rev-list", "--first-parent", "--timestamp", head, "--") if head else ""
        return [(int(time), commit) for time, commit in map(str.split, listing.splitlines())]
