"""One searchable piece of a source: a commit's message, a section of a file, or a changelog's item."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from git_kyb.code.file_roles import is_product
from git_kyb.sources.table import CHANGELOG_ITEM, COMMENT, COMMIT, SECTION, THREAD, SourceKind
from git_kyb.text.reasons import signs_of_a_reason
from git_kyb.text.tokenizer import terms

_TITLE_WEIGHT, _WORDS_OF_A_TITLE = 2, 14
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
    # For a comment, that text is the code under it. A commit that was found gets its pull request here.
    thread: str = ""
    line: int | None = None
    context: str = ""
    # For a comment: the definition that it documents or stands in, and whether it documents it.
    symbol: str = ""
    is_reference: bool = False
    # For a commit or a changelog's item: its pull request, and the issues that it closes.
    numbers: Sequence[int] = ()
    # For a commit: a hash of its author's name and address, and the stamp of the mailmap that gave `author`.
    identity: str = ""
    mailmap: str = ""

    def term_counts(self) -> Counter[str]:
        counts = Counter(
            terms(self.text)
            + terms(self.title) * (1 if self.release or self.kind == COMMENT else _TITLE_WEIGHT)
        )
        places = self.paths if self.kind in (COMMIT, THREAD) else [self.id, *self.headings]
        counts.update(set(terms(" ".join([*places, self.context]))))
        return counts

    def telling(self) -> int:
        """How likely it is to say why, in hundredths."""
        signs = signs_of_a_reason(self.text)
        is_aside = self.kind == COMMENT and not is_product(self.id)
        # A manual, a changelog and the comment on a definition mostly say what something does.
        factors = (
            0.8 + 0.1 * signs,
            0.85 if self.text.count(" ") < 7 else 1,
            1 - 0.1 * is_aside,
            1 - 0.1 * (self.is_reference or self.kind in (SECTION, CHANGELOG_ITEM)),
        )
        return round(100 * math.prod(factors))

    def meaning_text(self) -> str:
        """The text that the model embeds: a title, a line break and the prose."""
        is_section = self.kind == SECTION
        title = " / ".join([*self.headings[-1:], self.title]) if is_section else self.title
        prose = " ".join((re.sub(_NO_PROSE, " ", self.text) if self.kind == THREAD else self.text).split())
        if self.kind == COMMENT:
            # A symbol alone says too little to choose a comment by.
            words = prose[:_MEANING_CHARACTERS].split(" ")
            return f"{title}: {' '.join(words[:_WORDS_OF_A_TITLE])}\n{' '.join(words[_WORDS_OF_A_TITLE:])}"
        return f"{title}\n{prose[: _MEANING_CHARACTERS * (2 if is_section else 1)]}"


def documents_in(source: SourceKind, path: str, content: bytes) -> list[tuple[int, Document]]:
    """Each document of a file, after the line where it starts."""
    return list(import_module(f"git_kyb.sources.{source.name}").documents_of(path, content))


def masked(text: str) -> str:
    """The whole text of a source, without its secrets and with every line in its place.

    Each reader passes its text through here before it cuts anything, so that no secret reaches the index.
    """
    from git_kyb.text.secrets import redact

    return redact(text, keep_lines=True)
