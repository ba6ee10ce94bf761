"""Judging an anchor in the work tree against the code that its entry was written for."""

from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from git_kyb.code.anchor_change import anchor_change, fingerprint_at, parts_of
from git_kyb.code.code_state import CannotTell, CodeStates
from git_kyb.code.verdict import Verdict
from git_kyb.entry.code_seen import ABSENT, Seen

# Code that was not yet committed when an entry was written is looked for in this many later commits.
_COMMITS_TRIED = 8
_COMMITS_COUNTED = 50


class Baselines:
    def __init__(self, states: CodeStates) -> None:
        self.states = states

    def judged(self, seen: Seen, time: int, until: str | None = None) -> Verdict:
        """Judge against a record, or where that names no commit of this clone, against the code at `time`."""
        try:
            verdict = self._judged(seen, time, until)
        except CannotTell:
            return Verdict(seen.anchor, "unknown", seen.anchor)
        if seen.was:
            is_same = verdict.state in ("same", "moved")
            state = verdict.state if not is_same else "same" if verdict.now == seen.anchor else "moved"
            return verdict._replace(anchor=seen.anchor, state=state)
        return verdict

    def _judged(self, seen: Seen, time: int, until: str | None) -> Verdict:
        anchor, here = seen.was or seen.anchor, self.states.at(until)
        path, symbol = parts_of(anchor, here)
        unknown = Verdict(anchor, "unknown", seen.anchor)
        if not path or (not here.file(path) and here.is_in_submodule(path)):
            return unknown
        current = fingerprint_at(here, seen.anchor)
        if current and current == seen.text:
            return Verdict(anchor, "same", seen.anchor)
        base, is_exact = self.base(seen, time)
        verdict = self._change(anchor, base, until) if base else unknown
        if base and not is_exact and verdict.state in ("changed", "unknown"):
            # The entry may have been written for the code of a later commit: one made just after it,
            # or one that was on a branch at the time.
            later = self._later(base, path)
            tried = [one for one, written in later if written <= time][-1:]
            tried += [one for one, _ in later[:1] if not symbol or verdict.state == "unknown"]
            for other in (self._change(anchor, one, until) for one in tried):
                if other.state != "unknown" and (verdict.state == "unknown" or other.state != "changed"):
                    verdict = other
        if verdict.state == "unknown" and not self.states.checkout.has(verdict.now or anchor):
            # Code that was written on another branch has not arrived yet, which is not to be gone.
            is_elsewhere = seen.commit and seen.text and not (base and base.startswith(seen.commit))
            return self._missing(anchor, path, until) or (
                unknown if is_elsewhere else Verdict(anchor, "gone", None)
            )
        return verdict

    def base(self, seen: Seen, time: int) -> tuple[str | None, bool]:
        """The commit to compare with, and whether it surely has the code that the entry was written for."""
        anchor, head = seen.was or seen.anchor, self.states.head
        base = None
        with suppress(CannotTell):
            base = self.states.git("merge-base", seen.commit, head) if seen.commit and head else None
        if base and not seen.text:
            return base, base.startswith(seen.commit)
        base = base or self._at_time(time)
        if base and seen.text not in ("", ABSENT):
            if fingerprint_at(self.states.at(base), anchor) == seen.text:
                return base, True
            for commit, _ in self._later(base, self._path_of(anchor))[:_COMMITS_TRIED]:
                if fingerprint_at(self.states.at(commit), anchor) == seen.text:
                    return commit, True
        return base, False

    def times_changed(self, seen: Seen, time: int, now: str) -> int:
        """How many commits have changed a symbol that is known to have changed."""
        prints = []
        with suppress(CannotTell):
            if base := self.base(seen, time)[0]:
                places = dict.fromkeys((seen.was or seen.anchor, now))
                later = self._later(base, *map(self._path_of, places))[:_COMMITS_COUNTED]
                for state in map(self.states.at, (base, *(commit for commit, _ in later))):
                    prints += [found for one in places if (found := fingerprint_at(state, one))][:1]
        return max(1, sum(old != new for old, new in pairwise(prints)))

    def _path_of(self, anchor: str) -> str:
        return self.states.checkout.real(anchor.partition(":")[0])

    def _change(self, anchor: str, old: str, new: str | None) -> Verdict:
        return anchor_change(self.states.repository, anchor, old, new, self.states)

    def _missing(self, anchor: str, path: str, until: str | None) -> Verdict | None:
        """Follow an anchor from the last commit that had it; None if none did."""
        here, symbol = self.states.at(until), anchor.partition(":")[2]
        last = None if here.has(path) else here.last_commit_with(path)
        if last is None and symbol and here.tip:
            name = symbol.replace("::", ".").rpartition(".")[2]
            removal = self.states.git(
                "log", "-1", "--format=%P", "--no-show-signature", f"-S{name}", here.tip, "--", path
            )
            last = here.tip if fingerprint_at(self.states.at(here.tip), anchor) else removal.partition(" ")[0]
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

    def _at_time(self, time: int) -> str | None:
        return next((commit for made, commit in self._mainline if made <= time), None)

    @cached_property
    def _mainline(self) -> list[tuple[int, str]]:
        head = self.states.head
        listing = self.states.git("rev-list", "--first-parent", "--timestamp", head, "--") if head else ""
        return [(int(time), commit) for time, commit in map(str.split, listing.splitlines())]
