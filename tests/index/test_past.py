"""Promise 3, and the index's independence of the way in which it was built."""

from random import Random

import pytest

import git_kyb
from git_kyb.index.index import discard_words
from git_kyb.store.layout import entry_path
from git_kyb.text.times import iso
from tests.index.sample import commit_tree, phrase, scored
from tests.support import BRANCH, Repo, keys

START = 1_700_000_000


def change_something(repo, random, live, step):
    key = random.choice(sorted(live)) if len(live) > 2 else None
    action = random.choice(["add", "edit", "edit", "retract", "delete"]) if key else "add"
    if action == "add":
        git_kyb.add(repo.memory, f"{phrase(random)} {step}", key=f"k{step}", body=phrase(random, 30))
        live.add(f"k{step}")
    elif action == "edit":
        git_kyb.edit(repo.memory, key, body=f"{phrase(random, 30)} {step}")
    elif action == "retract":
        git_kyb.retract(repo.memory, key, reason=phrase(random))
        live.remove(key)
    else:
        repo.commit_by_hand({entry_path(key): None})
        live.remove(key)


@pytest.mark.parametrize("seed", range(2))
def test_each_moment_answers_as_a_store_of_that_moment_alone(repo, model, at, tmp_path, seed):
    random, live, moments = Random(seed), set(), []
    for step in range(10):
        at(START + step * 100)
        change_something(repo, random, live, step)
        moments.append((repo.tip(), iso(START + step * 100 + 50), set(live)))
        if random.random() < 0.5:
            scored(repo.memory, "cache")
    for version, date, expected_keys in moments:
        alone = Repo.create(tmp_path / version)
        (alone.path / ".git/objects/info/alternates").write_text(str(repo.path / ".git/objects"))
        root = alone.git("commit-tree", "-m", "Alone", f"{version}^{{tree}}")
        alone.git("update-ref", f"refs/heads/{BRANCH}", root)
        query, memory = phrase(random, 4), repo.memory
        for lexical in (True, False):
            expected = scored(alone.memory, query, lexical=lexical)
            assert scored(memory, query, lexical=lexical, as_of=version) == expected
            assert scored(memory, query, lexical=lexical, as_of=date) == expected
        assert {key for key, _ in expected} == expected_keys


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_catching_up_equals_rebuilding_across_merges_and_wrong_clocks(repo, memory, seed):
    random = Random(seed)
    trees = {commit_tree(repo, {"a": "note first"}, [], START): {"a": "note first"}}
    heads = [*trees] * 3
    for step in range(16):
        own, other = random.sample(range(3), 2)
        parents, tree = [heads[own]], dict(trees[heads[own]])
        if random.random() < 0.4 and heads[other] != heads[own]:
            parents.append(heads[other])
            tree |= {key: title for key, title in trees[heads[other]].items() if random.random() < 0.6}
        if len(parents) == 1 or random.random() < 0.3:
            tree[random.choice("abcd")] = f"note {step}"
        if random.random() < 0.2:
            tree.pop(random.choice("abcd"), None)
        heads[own] = commit_tree(repo, tree, parents, START + random.randrange(5) * 1000)
        trees[heads[own]] = tree
        if own == 0:
            repo.git("update-ref", f"refs/heads/{BRANCH}", heads[0])
            assert {row.key: row.title for row in git_kyb.list_entries(memory).entries} == tree
    last = commit_tree(repo, {"a": "note last"}, list(dict.fromkeys(heads)), START)
    repo.git("update-ref", f"refs/heads/{BRANCH}", last)

    def answers():
        moments = [None, *(iso(START + n * 1000) for n in range(5))]
        found = [git_kyb.search(memory, "note", history=True, limit=99, as_of=when) for when in moments]
        return found, [git_kyb.list_entries(memory, as_of=when) for when in moments], git_kyb.log(memory)

    caught_up = answers()
    for commit, tree in trees.items():
        assert {row.key: row.title for row in git_kyb.list_entries(memory, as_of=commit).entries} == tree
    discard_words(memory.stores["repo"])
    assert answers() == caught_up


def test_tied_versions_from_two_sides_of_a_merge_come_newest_first(repo, memory):
    root = commit_tree(repo, {}, [], START)
    newer = commit_tree(repo, {"a": "note newer"}, [root], START + 200)
    older = commit_tree(repo, {"a": "note older"}, [root], START + 100)
    for tip in (newer, commit_tree(repo, {"a": "note newer"}, [newer, older], START + 300)):
        repo.git("update-ref", f"refs/heads/{BRANCH}", tip)
        hits = git_kyb.search(memory, "note", history=True).hits
    assert [hit.version for hit in hits] == [newer, older]


def test_a_branch_that_was_reset_backwards_forgets_what_came_after(repo, filled, model):
    before, expected = repo.tip(), scored(filled, "proxy")
    undone = git_kyb.add(filled, "The proxy is being replaced", key="undone").version
    assert "undone" in dict(scored(filled, "proxy"))
    repo.git("update-ref", f"refs/heads/{BRANCH}", before)
    assert scored(filled, "proxy", history=True) == expected
    git_kyb.add(filled, "Lunch is at noon", key="lunch")
    assert scored(filled, "when do we eat")[0][0] == "lunch"
    assert "undone" in keys(git_kyb.list_entries(filled, as_of=undone).entries)
