"""The hnswlib path, with its thresholds lowered to the size of a test."""

import sys
from random import Random

import pytest

import git_kyb
from git_kyb.index.meaning import hnsw
from git_kyb.index.search import fusion
from tests.index.sample import index_files, phrase, scored, write

QUESTION = "sending big attachments fails"


@pytest.fixture
def large(filled, model, monkeypatch):
    pytest.importorskip("hnswlib")
    for module in (hnsw, fusion):
        monkeypatch.setattr(module, "MIN_ENTRIES", 30)
    monkeypatch.setattr(fusion, "_DEPTH", 20)
    random = Random(1)
    write(filled, {f"k{n}": (phrase(random), "") for n in range(50)})
    git_kyb.update_index(filled)
    return filled


def test_the_graph_proposes_and_the_scores_are_those_of_a_scan(large):
    proposed, scanned = (git_kyb.search(large, QUESTION, limit=limit) for limit in (5, 50))
    assert (proposed.exact, scanned.exact) == (False, True)
    assert proposed.hits == scanned.hits[:5]
    assert proposed.hits[0].key == "uploads"


def test_past_and_narrow_views_are_scanned(large, repo):
    past = repo.tip()
    git_kyb.edit(large, "fonts", tags=["print"])
    assert git_kyb.search(large, QUESTION, as_of=past).exact
    assert git_kyb.search(large, QUESTION, tags=["print"]).exact


def test_changes_show_before_the_graph_is_updated(large, repo):
    files = index_files(repo, "*.hnsw")
    git_kyb.add(large, "Lunch is served at noon", key="lunch")
    git_kyb.edit(large, "k1", title="Dogs are welcome in the office")
    git_kyb.retract(large, "uploads", reason="Mended.")
    assert scored(large, "when do we eat")[0][0] == "lunch"
    assert scored(large, "may I bring my puppy")[0][0] == "k1"
    found = git_kyb.search(large, QUESTION)
    assert len(found.hits) == 10 and not found.exact
    assert "uploads" not in [hit.key for hit in found.hits]
    assert index_files(repo, "*.hnsw") == files
    git_kyb.update_index(large)
    assert len(set(index_files(repo, "*.hnsw")) - set(files)) == 1
    assert scored(large, "when do we eat")[0][0] == "lunch"


def test_a_truncated_graph_is_passed_over_and_made_again(large, repo):
    expected = scored(large, QUESTION, limit=3)
    [file] = index_files(repo, "*.hnsw")
    file.write_bytes(file.read_bytes()[:5000])
    hnsw._opened.clear()
    assert git_kyb.search(large, QUESTION).exact
    assert scored(large, QUESTION, limit=3) == expected
    git_kyb.update_index(large)
    assert not git_kyb.search(large, QUESTION).exact


def test_without_hnswlib_every_entry_is_scanned(large, repo, monkeypatch):
    expected = scored(large, QUESTION, limit=3)
    monkeypatch.setitem(sys.modules, "hnswlib", None)
    hnsw._opened.clear()
    assert git_kyb.update_index(large, rebuild=True).vectors == 54
    assert (git_kyb.search(large, QUESTION).exact, index_files(repo, "*.hnsw")) == (True, [])
    assert scored(large, QUESTION, limit=3) == expected


def test_doctor_suggests_hnswlib_only_to_a_large_store_that_lacks_it(large, monkeypatch):
    assert git_kyb.doctor(large).notices == []
    monkeypatch.setitem(sys.modules, "hnswlib", None)
    diagnosis = git_kyb.doctor(large)
    [note] = diagnosis.notices
    assert "with 54 entries" in note and "-m pip install hnswlib`" in note
    assert not diagnosis.has_problems
    monkeypatch.setattr(hnsw, "MIN_ENTRIES", 55)
    assert git_kyb.doctor(large).notices == []
