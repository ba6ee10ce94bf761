"""A short name for what a second look showed, so that a write can be refused once that is out of date."""

from collections.abc import Sequence

from git_kyb.code.verdict import Verdict
from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.keys import digest
from git_kyb.entry.model import Entry
from git_kyb.index.snapshot import Version
from git_kyb.read.code_judge import records_the_past
from git_kyb.read.corpus import Corpus


def doubted_code(corpus: Corpus, scope: str, entry: Entry, version: Version) -> list[Verdict]:
    """The anchors that need a second look, each with its code then and now."""
    if records_the_past(entry) or entry.standing in NOT_CURRENT:
        return []
    doubted = corpus.judge.doubts(scope, entry, version)
    verdicts = corpus.judge.verdicts(scope, entry, version) if doubted else []
    return [one for one in verdicts if one.anchor in doubted]


def doubt_mark(code: Sequence[Verdict], abandoned_branch: str | None) -> str:
    """Empty where nothing is in doubt."""
    shown = [*((one.anchor, one.state, one.after) for one in code), *filter(None, [abandoned_branch])]
    return digest(ascii(shown), 8) if shown else ""
