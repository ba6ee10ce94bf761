"""A search of a store that has no vectors yet, with the real model."""

import shutil
import time

import pytest

import git_kyb
from git_kyb.index.meaning import on_demand
from git_kyb.index.meaning.model import Model
from git_kyb.index.search import fusion
from tests.index.sample import NOTES, index_files, scored, write

QUESTION = "sending big files fails"


@pytest.fixture
def notes(monkeypatch):
    """More than a search makes vectors for, and many of them better by words than the right answer."""
    monkeypatch.setattr(fusion, "EFFORT", 1200)
    cards = {f"card{n}": (f"Sending birthday card {n}", "A big one fails to fit.") for n in range(20)}
    return cards | NOTES | {f"k{n}": (f"Task {n}", "") for n in range(on_demand.FEW)}


def forget_vectors(repo):
    for path in index_files(repo, "vectors*"):
        path.unlink()


def test_the_likeliest_entries_get_their_real_scores(memory, model, notes):
    write(memory, notes)
    first = git_kyb.search(memory, QUESTION, limit=25)
    assert first.mode == "partial"
    assert 0 < git_kyb.status(memory).vectors < len(notes)
    assert scored(memory, QUESTION, limit=25, lexical=True)[-1][0] == "uploads"
    git_kyb.update_index(memory)
    [early] = [(hit.key, hit.score) for hit in first.hits if hit.key == "uploads"]
    assert early in scored(memory, QUESTION, limit=25)


def test_a_title_finds_an_entry_with_no_word_of_the_query(memory, model, notes):
    write(memory, notes)
    write(memory, {"dogs": ("Dogs are welcome in the office", "")})
    assert scored(memory, "puppy", lexical=True) == []
    assert scored(memory, "puppy")[0][0] == "dogs"


def test_a_slow_machine_gives_the_same_answer(repo, memory, model, notes, monkeypatch):
    expected = scored(write(memory, notes), QUESTION, limit=50)
    forget_vectors(repo)
    hours, embed = [0], Model.embed_text
    monkeypatch.setattr(Model, "embed_text", lambda *given: hours.append(1) or embed(*given))
    monkeypatch.setattr(time, "monotonic", lambda real=time.monotonic: real() + 3600 * sum(hours))
    assert scored(memory, QUESTION, limit=50) == expected
    assert sum(hours) > 10


def test_a_past_answer_is_that_of_a_store_that_ended_then(repo, memory, model, notes):
    expected, then = scored(write(memory, notes), QUESTION, limit=50), repo.tip()
    write(memory, {"later": ("Sending big files fails", ""), "k1": ("Another chore", "")})
    shutil.rmtree(repo.path / ".git/kyb/index")
    assert scored(repo.memory, QUESTION, limit=50, as_of=then) == expected


def test_one_very_long_entry_does_not_hold_a_search_up(memory, model, notes):
    write(memory, notes | {"long": ("Sending big files fails", "Sending big files fails. " * 2000)})
    assert "long" in dict(scored(memory, QUESTION))
    assert git_kyb.search(memory, QUESTION, where={"key": "uploads"}).mode == "hybrid"


def test_a_rebuilt_index_of_words_finds_all_its_vectors_again(repo, memory, model, notes):
    git_kyb.update_index(write(memory, notes))
    for path in index_files(repo, "words.sqlite*"):
        path.unlink()
    assert git_kyb.search(repo.memory, QUESTION).mode == "hybrid"


def test_a_read_only_index_gives_the_same_answer_and_stays_as_it_was(repo, memory, model, notes):
    write(memory, notes)
    before = {path: path.read_bytes() for path in index_files(repo, "*")}
    with memory.in_use(read_only_index=True):
        answers = [scored(memory, QUESTION, limit=50) for _ in range(2)]
    assert {path: path.read_bytes() for path in index_files(repo, "*")} == before
    assert answers == [scored(repo.memory, QUESTION, limit=50)] * 2
    assert index_files(repo, "vectors*")
