"""What some hunks gain and lose, counted in short runs of tokens.

A run is the same wherever the code stands and however it is laid out, and a change of one token in a long
line counts as just that.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias
from zlib import crc32

from git_kyb.code.patches import FilePatch, Hunk
from git_kyb.code.syntax.fragments import fragment_tokens

Runs: TypeAlias = Counter[tuple[str, ...]]
_RUN = 3
_PLAIN_TOKEN = re.compile(r"""\w+|[^\s;,'"]""")
_SAMPLE, _LINES_SAMPLED = 40, 400


class Difference(NamedTuple):
    gained: Runs
    lost: Runs


@lru_cache(4096)
def _tokens(path: str, text: str) -> tuple[str, ...]:
    return tuple(one for one in fragment_tokens(path, text) if one not in ("{", "}"))


def code_of(path: str, lines: Sequence[str]) -> tuple[str, ...]:
    """The tokens of some lines, without comments and whatever a formatter changes."""
    return _tokens(path, "\n".join(lines))


def runs_of(tokens: Sequence[str]) -> Runs:
    if len(tokens) < _RUN:
        return Counter([tuple(tokens)] if tokens else [])
    return Counter(zip(*(tokens[start:] for start in range(_RUN)), strict=False))


def difference_of(patches: Iterable[FilePatch]) -> Difference:
    """Code that only moved, within a file or between files, is neither gained nor lost."""
    added, removed = Runs(), Runs()
    for path, hunks in patches:
        for hunk in hunks:
            added.update(runs_of(code_of(path, hunk.added)))
            removed.update(runs_of(code_of(path, hunk.removed)))
    return Difference(added - removed, removed - added)


def weight(runs: Runs) -> int:
    """Names say more than punctuation."""
    return sum(min(sum(map(len, run)), 24) * count for run, count in runs.items())


def share(part: Runs, whole: Runs) -> float:
    """How much of `whole` is in `part`."""
    return weight(part & whole) / (weight(whole) or 1)


def hashes_of(hunks: Iterable[Hunk], *, backwards: bool = False) -> dict[int, int]:
    """A quick stand-in for a difference, for finding candidates: the hash of each run, and its length."""
    sides = (Runs(), Runs())
    for hunk in hunks:
        for runs, lines in zip(sides, (hunk.added, hunk.removed), strict=True):
            runs.update(runs_of(_PLAIN_TOKEN.findall(" ".join(lines[:_LINES_SAMPLED]))))
    signed = ((not backwards, sides[0] - sides[1]), (backwards, sides[1] - sides[0]))
    texts = ((sign, " ".join(run)) for sign, runs in signed for run in runs)
    return {crc32(text.encode(errors="replace"), sign): len(text) for sign, text in texts}


def sample_of(attempt: Sequence[FilePatch], revert: Sequence[FilePatch]) -> set[int]:
    """Of each file, the longest runs that one patch changed and the other changed back."""
    undone, sample = dict(revert), set[int]()
    both = [one for one in attempt if one.path in undone][:_SAMPLE]
    for path, hunks in both:
        lengths = hashes_of(hunks)
        shared = lengths.keys() & hashes_of(undone[path], backwards=True).keys()
        sample.update(sorted(shared, key=lambda one: (-lengths[one], one))[: max(_SAMPLE // len(both), 10)])
    return sample
