"""Three clones with wrong clocks write, clash, retract and sync in a seeded random order."""

import random

import pytest

import git_kyb
from git_kyb.store.layout import entry_path
from git_kyb.store.sync.merge_fetched import take_in
from git_kyb.text.times import iso
from tests.support import BRANCH, cases
from tests.team import team as team

KEYS = ("first", "second", "third", "fourth")
START = 1_700_000_000
STEPS = 45


def act(chance, clone, key, word, is_late):
    """One random write. Returns the texts that it knowingly replaced; None if it wrote no `word`."""
    try:
        entry = clone.entry(key)
    except git_kyb.NotFound:
        clone.add(key, word)
        return ""
    memory, field = clone.memory, chance.choice(["title", "body", "line", "tags", "custom"])
    if entry.is_retracted:
        return None
    if is_late and key in KEYS[2:] and chance.random() < 0.4:
        git_kyb.retract(memory, key, reason=word)
        return ""
    if entry.conflicts and (field != "tags" or chance.random() < 0.5):
        values = dict.fromkeys(entry.conflicts, word)
        git_kyb.resolve(
            memory, key, title=values.pop("title", None), body=values.pop("body", None), fields=values
        )
        return str(entry.conflicts)
    if field == "line":
        clone.edit(key, body=chance.choice([f"{word}\n-\n{entry.body}", f"{entry.body}\n-\n{word}"]))
    else:
        clone.edit(
            key, **{"tags": {"tags": [word]}, "custom": {"fields": {field: word}}}.get(field, {field: word})
        )
    return "" if field in ("line", "tags") else str(entry.value(field))


def answers(clone, moment):
    found = git_kyb.search(clone.memory, "about first second third fourth", as_of=iso(moment), all=True)
    return [(hit.key, hit.version, hit.standing, hit.score) for hit in found.hits]


@pytest.mark.parametrize("seed", range(cases(1)))
@pytest.mark.slow
def test_three_clones_end_on_one_tree_with_nothing_lost(team, at, seed):
    chance = random.Random(seed)
    at(START)
    clones = [team.founder(), team.clone("bob"), team.clone("cat")]
    skews = dict(zip(clones, chance.sample([0, -900, 2000], 3), strict=True))
    written, replaced, retracted = {}, "", set()
    for step in range(STEPS):
        clone, key, word = chance.choice(clones), chance.choice(KEYS), f"w{step}w"
        at(START + 60 * step + skews[clone])
        if (roll := chance.random()) < 0.22:
            clone.sync()
        elif roll < 0.32:
            # From a teammate directly, which makes criss-cross merges.
            other = chance.choice(clones)
            if other.tip():
                clone.git("fetch", other.path, BRANCH)
                take_in(clone.memory.stores["repo"], other.tip())
        elif (gone := act(chance, clone, key, word, step > STEPS / 2)) is not None:
            written[word], replaced = key, replaced + gone
            retracted |= {key} if clone.entry(key).is_retracted else set()
    for clone in [*chance.sample(clones, 3), *clones]:
        clone.sync()

    assert {clone.tip() for clone in clones} == {team.hub.tip()}
    assert len(written) > 10
    history = team.hub.git("log", "-p", BRANCH)
    files = {key: team.hub.git("show", f"{BRANCH}:{entry_path(key)}") for key in {*written.values()}}
    for word, key in written.items():
        assert word in history
        assert word in files[key] or word in replaced or key in retracted, f"{word} is lost from {key}"
    assert {key for key in files if clones[0].entry(key).is_retracted} == retracted
    # The newcomer indexes all commits at once; the others took them in, each in its own order.
    newcomer = team.clone("dan")
    for moment in range(START - 900, START + 60 * STEPS + 2600, 900):
        expected = answers(newcomer, moment)
        assert [answers(clone, moment) for clone in clones] == [expected] * 3
    assert len(expected) == len({"first", *files})
