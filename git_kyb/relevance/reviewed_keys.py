"""The entries that the `Kyb-Reviewed` trailers of some commits name."""

from collections.abc import Iterable

from git_kyb.capture.message import items_of
from git_kyb.code.commits import CodeCommit
from git_kyb.memory.memory import REPO
from git_kyb.read.corpus import Corpus
from git_kyb.read.key_prefixes import ambiguity, keys_meant_in_commit


def reviewed_keys(corpus: Corpus, commits: Iterable[CodeCommit]) -> set[str]:
    reviewed: set[str] = set()
    for commit in commits:
        for named in (key for item in items_of(commit.message) for key in item.reviewed):
            typed = named.removeprefix(f"{REPO}/")
            times = (int(commit.time or 0), int(commit.committed or 0))
            keys = keys_meant_in_commit(corpus.snapshots[REPO], typed, *times)
            if len(keys) > 1:
                cause = ambiguity(typed, keys).message
                corpus.memory.notice(f"the Kyb-Reviewed of {commit.id[:10]} confirms nothing: {cause}")
            else:
                reviewed.update(keys)
    return reviewed
