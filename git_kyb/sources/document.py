"""One searchable piece of a source: a commit's message, a section of a file, or a changelog's item."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from git_kyb.sources.table import COMMIT, SECTION, THREAD
from git_kyb.text.tokenizer import terms

_TITLE_WEIGHT = 2
# The model reads about this much of a text.
_MEANING_CHARACTERS = 1200
# People paste logs and links into threads.
_NO_PROSE = r"```(?s:.*?)```|https?://\S+"


class Document(NamedTuple):
    kind: int
    # The commit's id, the file's path, or the post's URL.
    id: str
    title: str
    text: str
    # The commit's author time, or the date of a changelog's release; 0 where the text has none.
    time: int = 0
    author: str = ""
    # The first of the files that the commit changed, and how many it changed in all.
    paths: Sequence[str] = ()
    path_count: int = 0
    # The headings above it, outermost first.
    headings: Sequence[str] = ()
    release: str = ""
    # For a decision record: the status that it states, whether it no longer holds, and its successor.
    status: str = ""
    is_outdated: bool = False
    replaced_by: str = ""
    # For a post: its thread, such as `#12`, the line of a review comment, and the text that it answers.
    thread: str = ""
    line: int | None = None
    context: str = ""

    def term_counts(self) -> Counter[str]:
        counts = Counter(terms(self.text) + terms(self.title) * (1 if self.release else _TITLE_WEIGHT))
        places = self.paths if self.kind in (COMMIT, THREAD) else [self.id, *self.headings]
        counts.update(set(terms(" ".join([*places, self.context]))))
        return counts

    def meaning_text(self) -> str:
        """The text that the model embeds: a title, a line break and the prose."""
        is_section = self.kind == SECTION
        title = " / ".join([*self.headings[-1:], self.title]) if is_section else self.title
        prose = " ".join((re.sub(_NO_PROSE, " ", self.text) if self.kind == THREAD else self.text).split())
        return f"{title}\n{prose[: _MEANING_CHARACTERS * (2 if is_section else 1)]}"


def masked(text: str) -> str:
    """The whole text of a source, without its secrets and with every line in its place.

    Each reader passes its text through here before it cuts anything, so that no secret reaches the index.
    """
    from git_kyb.text.secrets import redact

    return redact(text, keep_lines=True)
