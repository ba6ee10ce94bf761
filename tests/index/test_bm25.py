import math
from random import Random

import pytest

import git_kyb
from git_kyb.index import bm25
from tests.index.sample import phrase, scored, write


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
