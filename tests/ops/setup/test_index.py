import os
import shutil

import pytest

import git_kyb
from git_kyb.index.meaning import libraries, on_demand
from git_kyb.index.meaning import model as model_module
from git_kyb.index.meaning.model_files import DEFAULT_MODEL
from git_kyb.index.search import fusion
from tests.index.sample import fill, index_files, scored
from tests.support import keys

WEIGHTS = "onnx/model_quantized.onnx"
needs_fastembed = pytest.mark.skipif(not libraries.are_installed(), reason="fastembed is not installed")


@pytest.fixture(autouse=True)
def entries(memory):
    fill(memory)


@pytest.fixture
def copy(model, tmp_path, monkeypatch):
    """A copy of the model, which this process has not loaded."""
    name = DEFAULT_MODEL.replace("/", "--")
    monkeypatch.setenv("KYB_MODEL_CACHE", str(tmp_path))
    monkeypatch.setattr(model_module, "_loaded", {})
    return shutil.copytree(model / name, tmp_path / name)


def overwrite(file, start):
    with open(file, "r+b") as opened:
        opened.seek(start)
        opened.write(b"\x55" * 4096)


@needs_fastembed
def test_without_a_model_search_goes_by_words_and_says_why(memory):
    found = git_kyb.search(memory, "proxy")
    assert (found.mode, keys(found.hits)) == ("lexical", ["uploads"])
    assert "not downloaded yet; `git kyb index`" in found.notices[0]


@pytest.mark.parametrize(
    "harm",
    [
        lambda folder: (folder / "tokenizer.json").unlink(),
        lambda folder: os.truncate(folder / WEIGHTS, 1000),
        lambda folder: overwrite(folder / WEIGHTS, 0),
        lambda folder: overwrite(folder / "tokenizer.json", 0),
    ],
    ids=["no tokenizer", "truncated weights", "garbled weights", "garbled tokenizer"],
)
def test_with_a_damaged_model_search_goes_by_words_and_says_why(memory, copy, harm):
    harm(copy)
    found = git_kyb.search(memory, "proxy")
    assert (found.mode, keys(found.hits)) == ("lexical", ["uploads"])
    assert "is damaged" in found.notices[0]


def test_index_downloads_a_damaged_model_again_and_notes_its_checksums(repo, memory, copy):
    (copy / "tokenizer.json").unlink()
    state = repo.json("index", env={"HF_HUB_OFFLINE": "0"})
    if "could not be downloaded" in (state["model_problem"] or ""):
        pytest.skip("the model hub cannot be reached")
    assert (state["model_problem"], state["vectors"]) == (None, 4)
    # Among the numbers, where the file would still load.
    overwrite(copy / WEIGHTS, 5_000_000)
    assert f"{WEIGHTS} is garbled" in git_kyb.search(memory, "proxy").notices[0]


@needs_fastembed
@pytest.mark.slow
def test_a_failed_download_is_not_fatal_and_leaves_nothing(repo, tmp_path):
    state = repo.json("index", env={"KYB_MODEL_CACHE": str(tmp_path)})
    assert (state["entries"], state["vectors"]) == (4, 0)
    assert "could not be downloaded" in state["model_problem"]
    assert list(tmp_path.iterdir()) == []


def test_model_none_is_a_choice_and_draws_no_notice(repo, memory, model):
    repo.git("config", "kyb.model", "none")
    found = git_kyb.search(memory, "proxy")
    assert (found.mode, keys(found.hits), found.notices) == ("lexical", ["uploads"], [])
    assert git_kyb.update_index(memory).model is None


@needs_fastembed
def test_a_folder_without_a_model_is_named(repo, memory, tmp_path):
    repo.git("config", "kyb.model", str(tmp_path))
    assert f"{tmp_path}, which holds no model.onnx" in git_kyb.update_index(memory).model_problem


def test_a_change_to_a_local_model_rebuilds_the_vectors_alone(repo, memory, copy):
    expected = scored(memory, "sending big attachments fails")
    [words], [vectors] = index_files(repo, "words.sqlite"), index_files(repo, "vectors*.sqlite")
    before = words.read_bytes()
    repo.git("config", "kyb.model", str(copy))
    assert git_kyb.status(repo.memory).vectors == 0
    assert git_kyb.update_index(repo.memory).vectors == 4
    assert scored(repo.memory, "sending big attachments fails") == expected
    assert words.read_bytes() == before
    assert not vectors.exists()


def test_search_is_partial_until_the_vectors_are_made(memory, model, monkeypatch):
    monkeypatch.setattr(on_demand, "_EFFORT_FOR_FEW", 0)
    monkeypatch.setattr(fusion, "EFFORT", 0)
    found = git_kyb.search(memory, "proxy")
    assert (found.mode, keys(found.hits)) == ("partial", ["uploads"])
    assert found.notices == ["4 entries are not yet indexed by meaning; run `git kyb index`"]
    git_kyb.update_index(memory)
    found = git_kyb.search(memory, "proxy")
    assert (found.mode, len(found.hits), found.notices) == ("hybrid", 4, [])


def test_rebuilding_changes_no_answer(memory, model):
    expected = scored(memory, "proxy outage")
    assert git_kyb.update_index(memory, rebuild=True).vectors == 4
    assert scored(memory, "proxy outage") == expected
