"""A connection that a server keeps must answer as a fresh one would."""

import shutil

import pytest

import git_kyb
from git_kyb.index.database import Database
from git_kyb.index.kept_connections import keeping_connections


@pytest.fixture(autouse=True)
def keeping():
    with keeping_connections():
        yield


def found(memory, word):
    return [hit.key for hit in git_kyb.search(memory, word, lexical=True).hits]


@pytest.mark.slow
def test_it_sees_other_processes_writes_and_a_deleted_index(repo, memory):
    git_kyb.add(memory, "Lunch is at noon", key="lunch")
    assert found(memory, "lunch") == found(memory, "noon") == ["lunch"]
    assert (repo.path / ".git/kyb/index/words.sqlite-wal").exists()
    repo.kyb("add", "Dinner is at six", "--key", "dinner")
    assert found(memory, "dinner") == ["dinner"]
    shutil.rmtree(repo.path / ".git/kyb/index")
    repo.kyb("retract", "lunch", "--reason", "Moved")
    assert found(memory, "lunch dinner") == ["dinner"]


def test_rows_that_were_left_unread_do_not_hold_the_next_user_in_the_past(memory, tmp_path):
    def opened():
        return Database(memory.repository, str(tmp_path / "kept.sqlite"), "")

    first = opened()
    with first.writing():
        first.clear()
        first.set_meta(a="old", b="old", c="old")
    reader, writer = opened(), opened()
    unread = reader.execute("SELECT * FROM meta")
    assert next(unread) == ("a", "old")
    reader.close()
    with writer.writing():
        writer.set_meta(a="new")
    assert opened().meta()["a"] == "new"


def test_a_scrub_leaves_no_word_in_files_that_a_server_has_open(repo, memory, model):
    git_kyb.add(memory, "Lunch is at noon", key="lunch")
    git_kyb.add(memory, "The word is zanzibarian", key="word")
    assert git_kyb.search(memory, "zanzibarian").mode == "hybrid"
    repo.kyb("scrub", "word")
    left = b"".join(path.read_bytes() for path in (repo.path / ".git/kyb/index").glob("*.sqlite*"))
    assert (b"lunch" in left, b"zanzibarian" in left) == (True, False)
    assert found(memory, "lunch zanzibarian") == ["lunch"]
