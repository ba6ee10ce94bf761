"""An entry that a cue calls up, and why."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias, get_args

from git_kyb.entry.fields import GUESSED, REVIEWED
from git_kyb.entry.model import Entry
from git_kyb.index.searched_text import term_counts
from git_kyb.read.filters import Selection
from git_kyb.read.rows import Found, load

# From the most telling to the least.
Cue: TypeAlias = Literal["error", "rejected", "lines", "symbol", "answer", "file", "folder"]
_CUES: tuple[Cue, ...] = get_args(Cue)
# What somebody who touches the code must know unasked, the most binding first.
BINDING_KINDS = ("constraint", "incident", "decision", "risk", "lesson")
WORDS_NAMED = 4


class Finding(NamedTuple):
    found: Found
    cue: Cue
    because: str
    # Orders the findings of one cue; the greater comes first.
    strength: float = 0.0
    # The line of the entry that the cue met, if it was one line.
    line: str = ""

    @property
    def order(self) -> tuple[bool, int, float, int, str]:
        entry, time = self.found.entry, self.found.version.time
        return entry.standing not in REVIEWED, _CUES.index(self.cue), -self.strength, -time, entry.key


def found_in(selection: Selection, part: int, doc: int) -> Found:
    scope, own = list(selection.parts.items())[part]
    return next(load(selection, [(scope, own.snapshot.versions([doc])[doc])]))


def in_common(words: Mapping[str, str], entry: Entry) -> list[str]:
    """A few of the words, given by their terms, that an entry has too."""
    counts = term_counts(entry)
    held = sorted((term for term in words if term in counts), key=lambda term: -counts[term])
    return list(dict.fromkeys(words[term] for term in held))[:WORDS_NAMED]


def binding_order(entry: Entry) -> int:
    return BINDING_KINDS.index(entry.kind) if entry.kind in BINDING_KINDS else len(BINDING_KINDS)


def is_guess(entry: Entry) -> bool:
    """Whether a program drew the entry from a commit or a conversation, and no person has acked it."""
    return entry.standing not in REVIEWED and entry.text("captured") in GUESSED


def item_of(scope: str, entry: Entry) -> str:
    """Names an entry as it reads now. Bookkeeping, such as a new link to a commit, does not change it."""
    body, fields = entry.wording
    return repr((scope, entry.key, entry.standing, entry.text("status"), body, sorted(fields.items())))
