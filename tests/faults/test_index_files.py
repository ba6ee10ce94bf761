"""What can be made again: the index, the vectors, the model and the small files of local state."""

import os
import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

import git_kyb
from git_kyb.index.meaning import matrix
from git_kyb.index.meaning import model as model_module
from git_kyb.index.meaning.model_files import CHECKSUMS, DEFAULT_MODEL, MANIFEST
from tests.faults.scenes import Scene, answer, check_git, contents, succeed
from tests.index.sample import fill, index_files, phrase, scored, write
from tests.support import cases, keys
from tests.team import team as team

pytestmark = pytest.mark.faults

ENTRIES = 120
COMMANDS = [
    ["add", "After the harm"],
    ["edit", "fonts", "--tag", "print"],
    ["search", "proxy"],
    ["search", "proxy", "--as-of", "kyb-memory~1"],
    ["log"],
    ["status"],
    ["sync"],
    ["index"],
    ["doctor"],
]


def hybrid(repo, query="proxy timeout"):
    # Or the vectors would come from this process's memory, and the file go unread.
    matrix._matrices.clear()
    return scored(repo.memory, query)


def test_vectors_resume_after_a_kill(tmp_path, tripwire, model, monkeypatch):
    def prepare(team):
        ann, chance = team.clone("ann"), Random(1)
        ann.git("config", "kyb.sources", "false")
        write(ann.memory, {f"k{n}": (f"{phrase(chance, 3)} {n}", "") for n in range(ENTRIES)})
        return ann, ["index"]

    made, embed = [], model_module.Model.embed_text
    monkeypatch.setattr(model_module.Model, "embed_text", lambda *given: made.append(given) or embed(*given))
    scene = Scene(tmp_path, prepare)
    expected, steps, kept = hybrid(scene.clone), scene.steps(tripwire), []
    # Nearly all are SQLite's. The first is late enough to find vectors saved, and the work unfinished.
    for step in [len(steps) // 2, *Random(1).sample(range(1, len(steps)), cases(1) - 1)]:
        with scene.trial(f"with a kill at step {step}") as clone:
            assert tripwire.kill(clone, scene.command, step)
            kept.append(git_kyb.status(clone.memory).vectors)
            made.clear()
            assert git_kyb.update_index(clone.memory).vectors == ENTRIES
            assert len(made) == ENTRIES - kept[-1]
            assert hybrid(clone) == expected
            check_git(clone)
    assert 0 < kept[0] < ENTRIES


def test_any_file_of_local_state_cut_at_any_length(tmp_path, model):
    def prepare(team):
        ann = team.founder()
        ann.init(no_hooks=True)
        fill(ann.memory)
        ann.add("mine", scope="private")
        git_kyb.update_index(ann.memory)
        return ann, ["log"]

    scene, chance = Scene(tmp_path, prepare), Random(1)
    state = scene.clone.path / ".git/kyb"
    expected = hybrid(scene.clone)
    # The private store's objects and refs are no such thing: they are the truth.
    files = [
        file
        for file in sorted(state.rglob("*"))
        if file.is_file() and file.stat().st_size and (file.parent == state or "index" in file.parts)
    ]
    assert sum(file.suffix == ".sqlite" for file in files) == 7
    for number in range(cases(len(files))):
        file, command = files[number % len(files)], chance.choice(COMMANDS)
        length = chance.randrange(file.stat().st_size or 1)
        with scene.trial(f"with {file.name} cut at {length}, then {command}") as clone:
            os.truncate(file, length)
            matrix._matrices.clear()
            succeed(clone, *command)
            if command[0] in ("add", "edit"):
                succeed(clone, "undo", clone.tip())
            assert hybrid(clone) == expected
            succeed(clone, "doctor")


@pytest.mark.parametrize("name", ["words.sqlite-wal", "words.sqlite-shm"])
def test_a_side_file_that_a_crash_left_and_cut(repo, memory, tmp_path, name):
    fill(memory)
    [words] = index_files(repo, "words.sqlite")
    # While it is open, later changes stay in the side files, as they do when their writer is killed.
    with closing(sqlite3.connect(words)) as holder:
        holder.execute("SELECT 1 FROM meta").fetchall()
        for title in ("One more proxy", "Yet another proxy"):
            git_kyb.add(memory, title)
        left = shutil.copytree(words.parent, tmp_path / "left")
    expected = contents(repo)
    for length in Random(1).sample(range((left / name).stat().st_size), cases(3)):
        shutil.rmtree(words.parent)
        shutil.copytree(left, words.parent)
        os.truncate(words.with_name(name), length)
        assert contents(repo) == expected, length
    assert len(expected[0]) == 6


@pytest.mark.parametrize("is_own", [False, True], ids=["downloaded", "the user's own"])
def test_any_file_of_the_model_cut_at_any_length(repo, memory, model, tmp_path, monkeypatch, is_own):
    name, chance = DEFAULT_MODEL.replace("/", "--"), Random(1)
    folder = shutil.copytree(model / name, tmp_path / name)
    monkeypatch.setenv("KYB_MODEL_CACHE", str(tmp_path))
    monkeypatch.setattr(model_module, "_loaded", {})
    if is_own:
        repo.git("config", "kyb.model", str(folder))
    unread = (CHECKSUMS, MANIFEST) if is_own else (CHECKSUMS,)
    files = [file for file in sorted(folder.rglob("*.*")) if file.name not in unread]
    fill(memory)
    for number in range(cases(len(files))):
        file = files[number % len(files)]
        whole = file.read_bytes()
        os.truncate(file, chance.randrange(len(whole) - 2))
        written = git_kyb.add(memory, f"Proxy number {number}")
        found = git_kyb.search(memory, written.key)
        assert (found.mode, keys(found.hits)[0]) == ("lexical", written.key), file.name
        assert "is damaged" in found.notices[0]
        assert "is damaged" in answer(repo, "doctor").text
        file.write_bytes(whole)
    assert git_kyb.search(memory, "proxy").mode == "hybrid"
