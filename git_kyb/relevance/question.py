"""What is asked: words, an error, places in the code, a change, or an entry to compare others with."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.entry.model import Entry

if TYPE_CHECKING:
    from git_kyb.code.blame import Lines
    from git_kyb.code.edits import Edits
    from git_kyb.code.file_history import FileChange, Touch
    from git_kyb.code.source_file import SourceFile


class ErrorLine(NamedTuple):
    words: list[str]
    # What the message is about, as in `No module named 'yaml'`.
    quoted: set[str]
    codes: list[str]

    @property
    def query(self) -> str:
        return " ".join(self.words)


class CodeLocation(NamedTuple):
    """What is known of a file or folder that was asked about."""

    path: str
    history: "Sequence[Touch] | None" = None
    old_paths: Collection[str] = ()
    # For some of its lines: the definitions around them, innermost first, and the commits that made them.
    symbols: Sequence[str] = ()
    blamed: Sequence[str] = ()
    # Lines whose definitions are looked up only if an anchor names one.
    lines: range = range(0)
    # Or else the lines that are meant in each version of the file, and the symbol as it was asked for.
    parts: "Sequence[tuple[SourceFile, Sequence[range]]]" = ()
    symbol: str = ""

    @property
    def names(self) -> list[str]:
        """The path, and those that the file has had."""
        return list(
            dict.fromkeys([self.path, *self.old_paths, *(one.old_path for one in self.history or ())])
        )


class Change(NamedTuple):
    # The commit that it is to be merged into, and the one at which it parted from that.
    target: str
    base: str
    # None for the work tree.
    tip: str | None
    files: "list[FileChange]"
    commits: list[str]
    # Whether a shallow clone lacks commits between the two sides, so that `base` may be wrong.
    is_cut: bool


class Question(NamedTuple):
    text: str = ""
    # Whether the last word of the text may be half typed.
    is_unfinished: bool = False
    errors: Sequence[ErrorLine] = ()
    places: Sequence[CodeLocation] = ()
    # The lines to blame. None are given for a whole file or folder.
    lines: "Sequence[Lines]" = ()
    is_symbol: bool = False
    # The commits that were named, or that the change holds.
    commits: Sequence[str] = ()
    change: Change | None = None
    # The texts of the change, or of the uncommitted changes at the places.
    edits: "Edits | None" = None
    entry: Entry | None = None
    # How many answers are wanted, where there is no end to them.
    limit: int = 10
