"""Keeping the fates of branches' work between reads, for as long as the tips stay where they are."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from git_kyb.code.branches import Branches
from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository

if TYPE_CHECKING:
    from git_kyb.code.landing import Fate

_FILE = "landing.json"
_FORMAT = 2
_FINAL = ("landed", "known")


class LandingCache:
    """The fate of each described work. On the first miss, `every` gives all that are then judged together."""

    def __init__(self, repository: Repository, every: Callable[[], Iterable[str]]) -> None:
        self._repository = repository
        self._every = every
        self.branches = Branches(repository)
        # Each fate is kept with a digest of the tips that it was judged at.
        self._kept: dict[str, tuple[Fate, str]] = {}
        self._tips = [*self.branches.default_tips, self.branches.head, self.branches.current]
        self._tips.append(str(len(repository.shallow_commits())))
        with suppress(ValueError, TypeError, AttributeError):
            # An earlier release kept two values, and judged by weaker evidence.
            _, default_tips, kept = json.loads(repository.read_state(_FILE))
            self._kept = {name: (fate, tips) for name, (fate, tips) in kept.items()}
            if default_tips != self.branches.default_tips:
                self._keep_landed(default_tips)

    def of(self, text: str) -> "Fate":
        if not self.branches.default_tips:
            return "settled"
        if not self._is_known(text):
            self._judge({text, *self._every()})
        return self._kept[_name(text)][0]

    def _state(self, text: str) -> str:
        return _name(repr([self._tips, self.branches.tips(text.partition(" ")[0])]))

    def _is_known(self, text: str) -> bool:
        kept = self._kept.get(_name(text))
        return kept is not None and (kept[0] in _FINAL or kept[1] == self._state(text))

    def _keep_landed(self, earlier: list[str]) -> None:
        """Work stays landed while the default branch only moves forward."""
        from git_kyb.git.objects_plumbing import lines

        kept, self._kept = self._kept, {}
        revisions = lines([*earlier, *(f"^{tip}" for tip in self.branches.default_tips)])
        lost = self._repository.git("rev-list", "-1", "--stdin", stdin=revisions, check=False)
        if lost.ok and not lost.output:
            self._kept = {name: one for name, one in kept.items() if one[0] in _FINAL}
        self._save()

    def _judge(self, texts: Iterable[str]) -> None:
        from git_kyb.code.branch_work import Work
        from git_kyb.code.landing import fates_of

        works = {text: Work.parse(text) for text in texts if not self._is_known(text)}
        fates = fates_of(self._repository, self.branches, set(filter(None, works.values())))
        for text, work in works.items():
            self._kept[_name(text)] = (fates[work] if work else "settled", self._state(text))
        self._save()

    def _save(self) -> None:
        # A repository that cannot be written to is still read.
        with suppress(OSError):
            self._repository.write_state(_FILE, json.dumps([_FORMAT, self.branches.default_tips, self._kept]))


def _name(text: str) -> str:
    return digest(text, 12)
