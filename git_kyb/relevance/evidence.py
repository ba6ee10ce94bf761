"""What a matcher finds: an entry or a piece of a source, and why it bears on the question."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.read.corpus import Located
from git_kyb.relevance.question import CodeLocation

if TYPE_CHECKING:
    from git_kyb.sources.document import Document


class Passage(NamedTuple):
    """A commit or a part of a file, with its number in the index of the sources if it was found there."""

    document: "Document"
    doc: int | None = None
    # Where it starts, for a part of a file that was not found in the index.
    line: int | None = None


class Evidence(NamedTuple):
    subject: Located | Passage
    # The kind of match; each matcher names its own. `strength` orders those of one kind, greatest first.
    cue: str
    strength: float = 0.0
    # The reason in words, and what was met: an anchor, a commit, a name or a line of the entry.
    because: str = ""
    through: str = ""
    place: CodeLocation | None = None
    # How much of the question's words it holds, and how near its meaning is, where these were measured.
    words: float = 0.0
    cosine: float | None = None
    # The other sources about the same change.
    also: Sequence[Passage] = ()

    @property
    def name(self) -> str:
        """The entry's key, or the source's id."""
        return self.subject.document.id if isinstance(self.subject, Passage) else self.subject.version.key

    @property
    def located(self) -> Located:
        assert isinstance(self.subject, Located)
        return self.subject

    @property
    def passage(self) -> Passage:
        assert isinstance(self.subject, Passage)
        return self.subject
