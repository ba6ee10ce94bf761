import math
from random import Random

import pytest

import git_kyb
from git_kyb.index.search import bm25
from tests.index.sample import phrase, scored, write


@pytest.mark.slow
def test_plain_python_and_numpy_give_the_same_scores(memory, monkeypatch):
    random = Random(1)
    first = write(memory, {f"k{n}": (phrase(random), phrase(random, 40)) for n in range(60)})
    past = git_kyb.list_entries(first).tips["repo"]
    write(memory, {f"k{n}": (phrase(random), phrase(random, 400)) for n in range(40, 80)})
    asked = [(phrase(random, 4), limit, when) for limit in (1, 7, 100) for when in (None, past)]
    answers = []
    for with_numpy in (False, True):
        monkeypatch.setattr(bm25, "_suits_numpy", lambda postings, choice=with_numpy: choice)
        answers.append([scored(memory, query, limit=limit, as_of=when) for query, limit, when in asked])
    assert answers[0] == answers[1]
    assert all(answers[0])


def test_a_word_held_once_by_one_of_two_even_entries_scores_its_rarity(memory):
    write(memory, {"k1": ("Disk", "proxy"), "k2": ("Queue", "cache")})
    assert scored(memory, "proxy") == [("k1", pytest.approx(math.log(2), abs=1e-6))]


def test_the_parts_of_an_identifier_count_less_only_while_an_entry_holds_it_whole(repo, memory):
    write(memory, {"k1": ("Disk", "proxy"), "k2": ("Queue", "cache")})
    past, as_a_word = repo.tip(), scored(memory, "proxy")
    assert scored(memory, "proxy_port") == as_a_word
    write(memory, {"k3": ("Settings", "proxy_port")})
    lessened = dict(scored(memory, "proxy"))["k1"] * bm25.PART_WEIGHT
    assert dict(scored(memory, "proxy_port"))["k1"] == pytest.approx(lessened, abs=1e-6)
    assert scored(memory, "proxy_port", as_of=past) == as_a_word
