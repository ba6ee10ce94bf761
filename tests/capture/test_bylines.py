"""A capture is shown with its commit's author and date until a person edits it."""

import pytest

import git_kyb
from tests.capture.code import GUESSED, MARKED, pool, titled

WRITER = "Earlier Author <earlier@example.com>"
THEN = "2015-03-04T05:06:07Z"
TITLE = "Lock before reading"


def commit_long_ago(repo, message):
    repo.git("commit", "-q", "--allow-empty", "--amend", "-m", message, "--author", WRITER, "--date", THEN)


@pytest.fixture
def key(repo):
    repo.commit("Start", pool())
    repo.commit("Change", pool(3))
    commit_long_ago(repo, GUESSED)
    return git_kyb.capture_commits(repo.memory).entries[0].key


def byline(repo):
    shown = titled(repo, TITLE)
    return shown.author, shown.time


@pytest.mark.slow
def test_every_read_names_the_commits_author_and_date(repo, key):
    for command in (["list"], ["search", "invoice"], ["why", "src/pool.py"], ["review"]):
        answer = repo.json(*command)
        [row] = answer.get("entries") or answer["hits"]
        assert (row["author"], row["time"]) == (WRITER, THEN), command
    assert byline(repo) == (WRITER, THEN)


def test_the_memory_keeps_its_own_time(repo, key):
    [record] = git_kyb.log(repo.memory, key).versions
    assert record.author != WRITER and record.time > THEN
    assert git_kyb.list_entries(repo.memory, as_of="2016-01-01").entries == []
    assert git_kyb.list_entries(repo.memory, changed="2014-01-01..2016-01-01").entries == []
    assert [row.key for row in git_kyb.list_entries(repo.memory, changed="2016-01-01..").entries] == [key]


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.slow
def test_an_edit_takes_the_byline_and_an_ack_does_not(repo, key, is_edited):
    if is_edited:
        git_kyb.edit(repo.memory, key, body="Two workers share one table.")
    assert (byline(repo) == (WRITER, THEN)) != is_edited
    git_kyb.ack(repo.memory, [key])
    assert titled(repo, TITLE).scope == "repo"
    assert [part == own for part, own in zip(byline(repo), (WRITER, THEN), strict=True)] == [
        not is_edited
    ] * 2


@pytest.mark.slow
def test_without_the_commit_the_version_speaks_for_itself(repo, key):
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    [record] = git_kyb.log(repo.memory, key).versions
    assert byline(repo) == (record.author, record.time)


@pytest.mark.slow
def test_more_rows_start_no_more_processes(repo, key, tmp_path, monkeypatch):
    for number in range(4):
        repo.commit("Change", pool(number + 4))
        commit_long_ago(repo, f"{MARKED} {number}")
    git_kyb.capture_commits(repo.memory)
    links = " ".join(f"[[{row.key}]]" for row in git_kyb.list_entries(repo.memory).entries)
    git_kyb.add(repo.memory, "All about the pool", body=links, scope="private")
    for read in (git_kyb.list_entries, git_kyb.graph):
        trace = tmp_path / "trace"
        trace.write_text("")
        monkeypatch.setenv("GIT_TRACE", str(trace))
        assert [row.author for row in read(repo.memory).entries].count(WRITER) == 5
        assert trace.read_text().count("--no-walk") == 1
