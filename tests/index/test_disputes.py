"""Looking for disputes around the changed keys alone must find all that a look at everything finds."""

from random import Random

import pytest

from git_kyb.entry.model import Entry
from git_kyb.index.disputes import find_disputes
from tests.index.sample import commit_tree
from tests.support import BRANCH

KEYS = "abcdefgh"
KINDS = {"cycle of superseded entries", "cycle of parent", "superseded by", "says the same", "after a merge"}


def some_entry(random):
    """A title, followed by more lines of frontmatter."""
    title, other = f"Claim {random.randrange(2)}", random.choice(KEYS)
    statement = Entry.of("any", {"title": title}).statement_hash
    return title + random.choice(
        [
            "",
            f"\nkept_despite: [{other}]",
            *[f"\nstanding: superseded\nsuperseded_by: {other}"] * 2,
            *[f"\nkind: task\nstatus: open\nparent: {other}"] * 2,
            *[f"\nstanding: retracted\nreason: Wrong.\nstatement_hash: '{statement}'"] * 2,
        ]
    )


@pytest.mark.slow
def test_each_catching_up_finds_the_disputes_of_the_whole_memory(repo):
    random, met = Random(0), set()
    titles = {key: some_entry(random) for key in KEYS}
    tip = commit_tree(repo, titles, [], 1000)
    for time in range(1001, 1061):
        sides = [{random.choice(KEYS): some_entry(random)} for _ in range(random.randint(1, 2))]
        parents = [commit_tree(repo, titles | side, [tip], time) for side in sides]
        titles |= sides[0] | sides[-1]
        if len(set(parents)) > 1 and random.random() < 0.2:
            titles[random.choice(KEYS)] = "Dates\nvalid_from: 2030-01-01\nvalid_until: 2020-01-01"
        tip = commit_tree(repo, titles, parents, time) if len(set(parents)) > 1 else parents[0]
        repo.git("update-ref", f"refs/heads/{BRANCH}", tip)
        memory = repo.memory
        index = memory.index("repo")
        assert index.disputes == find_disputes(index.database)
        met |= {kind for kind in KINDS for one in index.disputes.values() if kind in one.cause}
        memory.close_indexes()
    assert met == KINDS
