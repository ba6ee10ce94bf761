"""An index that several processes built is the one that a single process builds."""

import os
import sqlite3
import sys
from contextlib import closing

import pytest

import git_kyb
from git_kyb.index import catch_up, workers


def contents(repo):
    git_kyb.update_index(repo.memory, rebuild=True)
    return tables(repo)


def tables(repo):
    with closing(sqlite3.connect(repo.path / ".git/kyb/index/words.sqlite")) as database:
        names = ("docs", "facets", "postings", "columns")
        return {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in names}


@pytest.mark.parametrize("program", [sys.executable, "false", "echo", "/no/such/python"])
@pytest.mark.slow
def test_workers_build_the_same_index_or_are_done_without(repo, monkeypatch, program):
    entries = [{"title": f"Pool {number}", "body": f"Grüße {'retry ' * number * 9}"} for number in range(40)]
    git_kyb.write_entries(repo.memory, entries)
    repo.commit_by_hand({"entries/broken.md": "no frontmatter"})
    alone = contents(repo)

    done_here, extract = [], workers.extract
    monkeypatch.setattr(workers, "extract", lambda batch: done_here.append(batch) or extract(batch))
    monkeypatch.setattr(workers, "FILES_A_WORKER", 10)
    monkeypatch.setattr(catch_up, "_FEWEST_FILES", 6)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1, 2}, raising=False)
    works = program == sys.executable
    monkeypatch.setattr(sys, "executable", program)
    assert contents(repo) == alone and len(alone["docs"]) == 41
    assert len(done_here) == (0 if works else 7)


@pytest.mark.parametrize("program", [sys.executable, "false", "/no/such/python"])
def test_an_import_with_a_head_start_builds_the_same_index(repo, tmp_path, monkeypatch, program):
    (notes := tmp_path / "notes").mkdir()
    for number in range(40):
        (notes / f"pool-{number}.md").write_text(f"# Pool {number}\n\nGrüße maxRetries{number}\n")
    learned, remember = {}, workers.remember
    monkeypatch.setattr(workers, "remember", lambda known: learned.update(known) or remember(known))
    monkeypatch.setattr(workers, "_WORTH_A_HEAD_START", 10)
    monkeypatch.setattr(catch_up, "_FEWEST_FILES", 10)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1}, raising=False)
    works = program == sys.executable
    monkeypatch.setattr(sys, "executable", program)
    assert git_kyb.import_entries(repo.memory, notes).created == 40
    assert ("maxRetries7" in learned) == works
    assert tables(repo) == contents(repo)
    assert [hit.key for hit in git_kyb.search(repo.memory, "retries7").hits][:1] == ["pool-7"]
