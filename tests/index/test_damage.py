"""Git holds the truth: no state of the index files may change an answer."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from random import Random

import pytest

import git_kyb
from git_kyb.index.meaning import matrix
from tests.index.sample import index_files, scored
from tests.support import keys

HARMS = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "truncated": lambda file: os.truncate(file, file.stat().st_size // 2),
    "garbled": lambda file: file.write_bytes(Random(1).randbytes(file.stat().st_size)),
}


def answer(memory):
    # Or the vectors would come from this process's memory, and the file go unread.
    matrix._matrices.clear()
    return git_kyb.search(memory, "proxy outage").hits


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", ["words", "vectors"])
def test_a_damaged_file_is_rebuilt(repo, filled, model, name, harm):
    expected = answer(filled)
    HARMS[harm](*index_files(repo, f"{name}*.sqlite"))
    assert answer(filled) == expected
    assert git_kyb.search(filled, "proxy").notices == []


@pytest.mark.parametrize("name", ["words", "vectors"])
def test_no_lost_page_changes_an_answer(repo, filled, model, name):
    expected = answer(filled)
    saved = {file: file.read_bytes() for file in index_files(repo, "*.sqlite")}
    [target] = index_files(repo, f"{name}*.sqlite")
    for start in range(0, len(saved[target]), 4096):
        for file, content in saved.items():
            file.write_bytes(content)
        target.write_bytes(saved[target][:start] + bytes(4096) + saved[target][start + 4096 :])
        assert answer(filled) == expected, start


@pytest.mark.parametrize(
    ("name", "table", "column"),
    [
        ("words", "columns", "data"),
        ("words", "postings", "data"),
        ("words", "docs", "content"),
        ("vectors", "vectors", "data"),
    ],
)
def test_a_garbled_value_in_a_sound_file_is_noticed(repo, filled, model, name, table, column):
    expected = answer(filled)
    with closing(sqlite3.connect(*index_files(repo, f"{name}*.sqlite"))) as database, database:
        database.execute(f"UPDATE {table} SET {column} = zeroblob(length({column}))")
    assert answer(filled) == expected
    assert filled.notices == ["the index was damaged and has been rebuilt"]


@pytest.fixture
def bound_by_modes():
    """What to put before a command so that file modes bind it, as they do not bind root."""
    if os.geteuid():
        return []
    prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if not shutil.which("setpriv") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("root ignores file modes, and setpriv cannot take that right away here")
    return prefix


@pytest.mark.parametrize("state", ["behind", "absent", "garbled"])
def test_a_read_only_git_folder_gives_current_answers(repo, filled, model, bound_by_modes, state):
    git_kyb.update_index(filled)
    repo.commit_by_hand({"entries/lunch.md": "---\ntitle: Lunch is served at noon\n---\n"})
    if state == "absent":
        shutil.rmtree(repo.path / ".git/kyb")
    for file in index_files(repo, "*.sqlite") if state == "garbled" else []:
        HARMS["garbled"](file)

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in (repo.path / ".git").rglob("*")}

    before = contents()
    repo.run("chmod", "-R", "a-w", ".git")
    try:
        if not repo.run(*bound_by_modes, "touch", ".git/probe", status=None).returncode:
            pytest.skip("file modes do not bind here")
        done = repo.run(*bound_by_modes, "git", "kyb", "search", "--json", "when do we eat")
    finally:
        repo.run("chmod", "-R", "u+w", ".git")
    found = json.loads(done.stdout)
    assert (found["mode"], keys(found["hits"])[0]) == ("hybrid", "lunch")
    assert contents() == before
    assert [(hit["key"], hit["score"]) for hit in found["hits"]] == scored(filled, "when do we eat")
