"""Where a source is, and whether it has moved since an earlier import.

The commit of an import names the place. Were it in the entries, two people who import one folder would
write different entries.
"""

import os
import re
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.exchange.format_table import Format
from git_kyb.exchange.formats.kyb import CANON
from git_kyb.exchange.incoming import History
from git_kyb.exchange.source import STANDARD_INPUT, Source
from git_kyb.index.snapshot import Version
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE, REPO
from git_kyb.text.plain import one_line, printable
from git_kyb.text.secrets import redact
from git_kyb.write.importing.bulk import IMPORT

_REASON = re.compile(r"from (.*?)(?: at ([0-9a-f]{12}))?")
_LOCAL = re.compile(r".* \(local path ([0-9a-f]{12})\)")
# The local state that says which path each hash stands for.
_PATHS = "import-paths"


def reason_for(place: str, commit: str = "") -> str:
    return f"from {place}" + (f" at {commit[:12]}" if commit else "")


def source_of(version: Version) -> tuple[str, str]:
    """Return the place and commit that `reason_for` recorded; both are empty if the version is no import."""
    found = _REASON.fullmatch(version.reason or "") if version.op == IMPORT else None
    return (found[1], found[2] or "") if found else ("", "")


class Place(NamedTuple):
    # An absolute path where one is known, and otherwise the name in the commit.
    path: str
    # What tells it from others of that name: the commit for a pipe, the author for a file of someone else's.
    owner: str = ""


class Places:
    """The place of one source, and those of earlier imports as seen from there."""

    def __init__(
        self, memory: Memory, scope: str, format: Format, source: Source, history: History | None
    ) -> None:
        self._memory, self._store = memory, memory.scopes[scope].repository
        self._top = memory.repository.work_tree if scope in (PRIVATE, REPO) else None
        self._named, self._git = cache(self._place_named), cache(self._run_git)
        if history or source.is_stream:
            self.name = history.name if history else STANDARD_INPUT
            self.here = Place(self.name)
        else:
            self.here = Place(source.folder if format.is_folder else os.path.realpath(source.path))
            # Cleaned as a commit's trailer would be, so that the two compare equal.
            self.name = one_line(printable(redact(self._name_of(self.here.path))))

    def remember(self) -> None:
        if local := _LOCAL.fullmatch(self.name):
            self._store.write_state(f"{_PATHS}/{local[1]}", self.here.path)

    def of(self, version: Version) -> Place:
        place = self._named(source_of(version)[0], version.author)
        return place._replace(owner=version.id) if place.path == STANDARD_INPUT else place

    def overlaps(self, place: Place) -> bool:
        """Whether a place is this one, or a folder above or below it."""
        ours, theirs = self.here.path, place.path
        is_nested = _is_within(ours, theirs) or _is_within(theirs, ours)
        return place == self.here or (is_nested and not place.owner and _are_folders(ours, theirs))

    def may_have_moved(self, place: Place, files: Iterable[str]) -> bool:
        """Whether the source may have moved here from that place, rather than being a second source."""
        if place.path == STANDARD_INPUT or place.path.startswith(CANON):
            return True
        if place.owner or not os.path.isabs(place.path):
            return place.path == self.here.path
        if any(os.path.lexists(os.path.normpath(f"{place.path}/{name}")) for name in files):
            return False
        if not self._is_in_tree(place.path):
            return True
        # A tracked folder may also be missing because it is on another branch, or was simply deleted.
        last = self._git("rev-list", "-1", "HEAD", "--", place.path)
        if not last:
            return not self._is_tracked(place.path)
        both = (place.path, self.here.path)
        return not self._is_in_tree(self.here.path) or not any(
            all(self._git("ls-tree", commit, "--", path) for path in both) for commit in ("HEAD", f"{last}^")
        )

    def _name_of(self, path: str) -> str:
        """A path from the top of the work tree. Of any other, those who share the memory see only the end."""
        if self._top and self._is_in_tree(path):
            return os.path.relpath(path, self._top)
        home = os.path.realpath(os.path.expanduser("~"))
        seed = os.path.relpath(path, home) if _is_within(path, home) else path
        return f"{'~' if path == home else os.path.basename(path)} (local path {digest(seed, 12)})"

    def _place_named(self, name: str, author: str) -> Place:
        if name in ("", STANDARD_INPUT) or name.startswith(CANON):
            return Place(name)
        if name == self.name:
            path = self.here.path
        elif local := _LOCAL.fullmatch(name):
            path = self._store.read_state(f"{_PATHS}/{local[1]}") or name
        else:
            path = os.path.realpath(os.path.join(self._top or "/", os.path.expanduser(name)))
        # Two people's `~/notes` are two folders, and so is any other that git does not track.
        is_shared = author.endswith(self._own_address) or self._is_tracked(path)
        return Place(path, "" if is_shared else author)

    @cached_property
    def _own_address(self) -> str:
        asked = self._store.git("var", "GIT_AUTHOR_IDENT", check=False, environment=self._memory.identity)
        return found[0] if (found := re.search("<.*>", asked.text)) else ""

    def _is_in_tree(self, path: str) -> bool:
        return bool(self._top and _is_within(path, self._top))

    def _is_tracked(self, path: str) -> bool:
        return self._is_in_tree(path) and bool(self._git("rev-list", "-1", "--all", "--", path))

    def _run_git(self, *arguments: str) -> str:
        return self._memory.repository.git("--literal-pathspecs", *arguments, check=False).text


def _is_within(path: str, folder: str) -> bool:
    return os.path.isabs(folder) and f"{path}/".startswith(os.path.join(folder, ""))


def _are_folders(*paths: str) -> bool:
    return not any(map(os.path.isfile, paths))
