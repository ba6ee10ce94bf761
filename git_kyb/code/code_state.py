"""The code at one commit or in the work tree, and the history that led there. Nothing is fetched."""

import os
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property

from git_kyb.code.checkout import Checkout, code_text
from git_kyb.code.comparison import is_same_file
from git_kyb.code.source_file import SourceFile, source_file
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.repository import Repository
from git_kyb.git.run import run_git

# A larger file is generated or is data, and parsing it would hold up the answer.
_LARGEST = 1024 * 1024
_MOST_RENAMES = 20
_MOST_LINKS = 10
_LINK, _SUBMODULE = "120000", "160000"


class CannotTell(Exception):
    """Git could not give what a verdict needs, as in a partial clone."""


class CodeState:
    def __init__(self, repository: Repository, commit: str | None, shared: "CodeStates") -> None:
        self._repository, self.commit, self._shared = repository, commit, shared
        self._files: dict[str, SourceFile | None] = {}
        self._modes: dict[str, str] = {}
        self._successors: dict[str, str | None] = {}

    def has(self, path: str) -> bool:
        return bool(self._mode(path)) if self.commit else self._shared.checkout.has(path)

    def file(self, path: str) -> SourceFile | None:
        """None for what is missing, or is no text of a fair size."""
        if path not in self._files:
            text = self._text(path) if self.commit else self._shared.checkout.text(path)
            is_code = text is not None and len(text) <= _LARGEST and "\0" not in text
            self._files[path] = self._shared.source(path, text or "") if is_code else None
        return self._files[path]

    def real(self, path: str) -> str:
        """Where symbolic links lead a path. A link that leaves the repository is not followed."""
        if not self.commit:
            return self._shared.checkout.real(path)
        real = path
        for _ in range(_MOST_LINKS):
            # The text of a link has no line break, so most files need no further question.
            if not real or ((file := self.file(real)) and "\n" in file.text):
                return real
            parts = real.split("/")
            starts = ["/".join(parts[: end + 1]) for end in range(len(parts))]
            link = None
            with suppress(CannotTell):
                link = next((one for one in starts if self._mode(one) == _LINK), None)
            target = self._text(link) if link else None
            if not (link and target):
                return real
            target = os.path.normpath(os.path.join(os.path.dirname(link), target) + real[len(link) :])
            if target.split("/")[0] in ("", ".", ".."):
                return real
            real = target
        return path

    def links_and_submodules(self) -> set[str]:
        rows = self._shared.git("ls-tree", "-rz", self.tip).split("\0")
        return {row.partition("\t")[2] for row in rows if row.startswith((_LINK, _SUBMODULE))}

    def _text(self, path: str) -> str | None:
        content = PlumbingObjects(self._repository).read_if_here(f"{self.commit}:{path}")
        if content is None and (folder := self._submodule_around(path)):
            # A submodule that is checked out may have the commit that this one names.
            commit = self._shared.git("ls-tree", self.tip, "--", folder).split()[2]
            git_dir = f"{self._repository.work_tree}/{folder}/.git"
            name = f"{commit}:{path[len(folder) + 1 :]}"
            found = run_git(git_dir, ["cat-file", "blob", name], check=False, environment=OFFLINE)
            content = found.output if found.ok else None
        return None if content is None else code_text(content)

    def _mode(self, path: str) -> str:
        if path not in self._modes:
            self._modes[path] = self._shared.git("ls-tree", self.tip, "--", path)[:6] if self.tip else ""
        return self._modes[path]

    @property
    def tip(self) -> str:
        return self.commit or self._shared.head

    def is_in_submodule(self, path: str) -> bool:
        return bool(self._submodule_around(path))

    def _submodule_around(self, path: str) -> str | None:
        if "/" not in path or not self._shared.checkout.has_path(".gitmodules"):
            return None
        parts = path.split("/")
        folders = ("/".join(parts[:end]) for end in range(1, len(parts)))
        with suppress(CannotTell):
            return next((folder for folder in folders if self._mode(folder) == _SUBMODULE), None)
        return None

    def mentioning(self, word: str, like: str) -> list[str]:
        """The files that have this word and the ending of the file `like`."""
        ending = os.path.splitext(like)[1]
        pattern = "*.[jt]s*" if ending in (".js", ".jsx", ".ts", ".tsx") else f"*{ending}"
        options = (
            "-lzIwF",
            "--no-color",
            "--no-recurse-submodules",
            "-e",
            word,
            self.commit or "--untracked",
        )
        found = self._repository.git("grep", *options, "--", pattern, check=False, environment=OFFLINE)
        if not found.ok and found.errors:
            raise CannotTell
        names = [name.removeprefix(f"{self.commit}:") for name in found.text.split("\0") if name]
        unsaved = {} if self.commit else self._repository.unsaved
        typed = (name for name, text in unsaved.items() if word in text and fnmatchcase(name, pattern))
        return list(dict.fromkeys([*names, *typed]))

    def last_commit_with(self, path: str) -> str | None:
        """For a path that is missing here, the last commit that had it."""
        if not self.commit and self._mode(path):
            return self.tip
        deletion = self._deletion(path)
        return deletion[1] if deletion else None

    def successor(self, path: str, since: str) -> str | None:
        """What a file or folder of the commit `since` is called here; None if it was deleted."""
        if self.has(path):
            return path
        if path not in self._successors:
            self._successors[path] = self._followed(path)
        if self._successors[path] or not self.tip:
            return self._successors[path]
        # A merge may have renamed it, or it was copied in one commit and deleted in a later one.
        direct = _renamed(self._shared.renames(since, self.tip), path)
        return direct if direct and self.has(direct) else None

    def predecessor(self, path: str, since: str) -> str:
        """What a file was called at the commit `since`."""
        renames = self._shared.renames(since, self.commit)
        return next((old for old, new in renames.items() if new == path), path)

    def steps_since(self, old: "CodeState", paths: list[str]) -> list[tuple["CodeState", "CodeState"]]:
        """The states before and after each change to these paths on the way here, oldest first."""
        options = ("--first-parent", "--reverse", "--format=%H %P", "--no-show-signature", "--no-follow")
        listing = self._shared.git("log", *options, f"{old.tip}..{self.tip}", "--", *paths)
        at, families = self._shared.at, map(str.split, listing.splitlines())
        steps = [(at(family[1]), at(family[0])) for family in families if len(family) > 1]
        return steps if self.commit else [*steps, (at(self.tip), self)]

    def _followed(self, path: str) -> str | None:
        for _ in range(_MOST_RENAMES):
            if not self.commit and self._mode(path):
                target = _renamed(self._shared.renames(self.tip, None), path) or self._untracked_copy(path)
            else:
                deletion = self._deletion(path)
                target = _renamed(self._shared.renames(deletion[1], deletion[0]), path) if deletion else None
            if target is None or self.has(target):
                return target
            path = target
        return None

    def _deletion(self, path: str) -> list[str]:
        """The last commit that touched a missing path, and its parents."""
        ids = self._shared.git("rev-list", "-1", self.tip, "--", path) if self.tip else ""
        family = self._shared.git("rev-list", "-1", "--parents", ids, "--").split() if ids else []
        return family if len(family) > 1 else []

    def _untracked_copy(self, path: str) -> str | None:
        """Where a plain `mv` has put a file or folder."""
        name, old = os.path.basename(path), self._shared.at(self.tip).file(path)
        untracked = self._shared.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")
        if old is None:
            folders = (one.partition(f"/{name}/") for one in untracked)
            return next((f"{above}/{name}" for above, found, _ in folders if found), None)
        alike = [one for one in untracked if one and os.path.splitext(one)[1] == os.path.splitext(path)[1]]
        alike.sort(key=lambda one: os.path.basename(one) != name)
        return next((one for one in alike[:50] if (new := self.file(one)) and is_same_file(old, new)), None)


class CodeStates:
    """The states that one operation looks at. What git answers is kept for that long."""

    def __init__(self, repository: Repository, checkout: Checkout | None = None) -> None:
        self.repository, self.checkout = repository, checkout or Checkout(repository)
        self._states: dict[str | None, CodeState] = {}
        self._answers: dict[tuple[str, ...], str | None] = {}
        self._sources: dict[tuple[str, str], SourceFile] = {}

    def at(self, commit: str | None) -> CodeState:
        """The code at a commit; None means the work tree."""
        if commit not in self._states:
            self._states[commit] = CodeState(self.repository, commit, self)
        return self._states[commit]

    @cached_property
    def head(self) -> str:
        return self.repository.commit_id("HEAD") or ""

    @cached_property
    def has_edits(self) -> bool:
        """Whether the work tree may differ from HEAD in a tracked file."""
        if not self.head or self.repository.unsaved:
            return bool(self.head)
        quiet = ("diff-index", "--quiet", self.head, "--")
        return not self.repository.git(*quiet, check=False, environment=OFFLINE).ok

    def source(self, path: str, text: str) -> SourceFile:
        return self._sources.setdefault((path, text), source_file(path, text))

    def git(self, *arguments: str) -> str:
        if arguments not in self._answers:
            done = self.repository.git("--literal-pathspecs", *arguments, check=False, environment=OFFLINE)
            self._answers[arguments] = done.text if done.ok else None
        if (answer := self._answers[arguments]) is None:
            raise CannotTell
        return answer

    def renames(self, old: str, new: str | None) -> dict[str, str]:
        command = ("diff-tree", "-r", old, new) if new else ("diff-index", old)
        options = ("-z", "-M", "-l5000", "--diff-filter=R", "--name-status")
        words = self.git(command[0], *options, *command[1:], "--").split("\0")
        return dict(zip(words[1::3], words[2::3], strict=False))


def _renamed(renames: dict[str, str], path: str) -> str | None:
    """The new name of a file, or of a folder: the one that took most of its files."""
    if path in renames:
        return renames[path]
    moves = ((old.removeprefix(path), new) for old, new in renames.items() if old.startswith(f"{path}/"))
    folders = [new.removesuffix(rest) for rest, new in moves if new.endswith(rest)]
    return max(sorted(set(folders)), key=folders.count, default=None)
