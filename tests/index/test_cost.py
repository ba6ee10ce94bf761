"""What a read costs, by counting its work and its imports."""

import pytest

import git_kyb
from git_kyb.index import catch_up
from git_kyb.index.documents import DocumentWriter
from git_kyb.index.meaning.model import Model


def record(monkeypatch, owner, name, position):
    seen, original = [], getattr(owner, name)

    def recording(*arguments):
        seen.append(arguments[position])
        return original(*arguments)

    monkeypatch.setattr(owner, name, recording)
    return seen


def test_a_write_and_a_search_take_in_one_commit_and_embed_one_text(filled, model, monkeypatch):
    git_kyb.update_index(filled)
    commits = record(monkeypatch, catch_up, "take_in", 2)
    files = record(monkeypatch, DocumentWriter, "add", 1)
    texts = record(monkeypatch, Model, "embed_text", 1)
    version = git_kyb.add(filled, "Lunch is at noon", key="lunch").version
    # With the model loaded already, the write compared its text with the others.
    assert texts.pop() == "Lunch is at noon\n" and texts == []
    assert git_kyb.search(filled, "food").hits[0].key == "lunch"
    assert [commit.id for batch in commits for commit in batch] == [version]
    assert [row[1] for extracted in files for row in extracted.rows] == ["lunch"]
    git_kyb.edit(filled, "lunch", tags=["office"])
    assert git_kyb.search(filled, "food").mode == "hybrid"
    assert texts == ["Lunch is at noon\n"]


def imports(repo, *command):
    report = repo.kyb(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.parametrize("command", ["show uploads", "list", "search --lexical proxy"])
def test_plain_reads_import_nothing_heavy(repo, filled, model, command):
    git_kyb.add(filled, "Not yet: in the index", body="So the read has to catch up.", tags=["new"])
    assert imports(repo, *command.split()) & {"click", "numpy", "pygit2", "yaml", "fastembed"} == {"click"}


def test_a_search_without_a_model_imports_nothing_heavy(repo, filled):
    assert imports(repo, "search", "proxy") & {"click", "numpy", "fastembed"} == {"click"}
