"""The entries that hold the same error as a failed command's output."""

from collections.abc import Iterator, Sequence

from git_kyb.index.searched_text import searched_fields
from git_kyb.read.cues.error_lines import BEYOND_DOUBT, ErrorLine, quotation
from git_kyb.read.cues.evidence import Words
from git_kyb.read.cues.finding import Finding, found_in, is_guess
from git_kyb.read.filters import Selection

_JUDGED = 6


def by_errors(selection: Selection, lines: Sequence[ErrorLine]) -> Iterator[Finding]:
    parts = list(selection.parts.values())
    for line in lines:
        for part, doc in Words(parts, line.query).best(_JUDGED):
            found = found_in(selection, part, doc)
            entry = found.entry
            text = "\n".join([entry.body, *(text for _, text in searched_fields(entry, "words", "meaning"))])
            held = quotation(line, entry.title, text)
            if held and (held.telling_words >= BEYOND_DOUBT or not is_guess(entry)):
                yield Finding(found, "error", f'has the same error: "{held.text}"', held.telling_words)
