import pytest

import git_kyb
from git_kyb.store.layout import entry_path
from tests.support import BRANCH


def titled(title):
    return f"---\ntitle: {title}\n---\n"


def problems(memory, **options):
    return sorted((one.code, one.place, one.fixed) for one in git_kyb.doctor(memory, **options).problems)


@pytest.fixture(autouse=True)
def pool(memory):
    git_kyb.add(memory, "Pool")


@pytest.mark.slow
def test_a_misplaced_file_is_found_and_fix_moves_it_as_it_is(repo, memory):
    repo.commit_by_hand({"notes/My Cache.md": titled("Cache"), "FORMAT": None})
    assert git_kyb.show(memory, "my-cache").entry.title == "Cache"
    expected = [("misplaced", "notes/My Cache.md"), ("no_format", "FORMAT")]
    assert problems(memory) == [(*problem, False) for problem in expected]
    assert problems(memory, fix=True) == [(*problem, True) for problem in expected]
    assert problems(memory) == []
    assert repo.git("show", f"{BRANCH}:{entry_path('my-cache')}") + "\n" == titled("Cache")


@pytest.mark.slow
def test_an_edit_moves_a_misplaced_file(repo, memory):
    repo.commit_by_hand({"cache.md": titled("Cache")})
    assert git_kyb.edit(memory, "cache", body="Warm").changed
    assert problems(memory) == []


def test_the_right_path_wins_and_fix_deletes_nothing(repo, memory):
    repo.commit_by_hand({"entries/pool.md": titled("Stray")})
    assert problems(memory, fix=True) == [("shadowed", "entries/pool.md", False)]
    assert git_kyb.show(memory, "pool").entry.title == "Pool"
    repo.commit_by_hand({entry_path("pool"): None})
    assert git_kyb.show(memory, "pool").entry.title == "Stray"


def test_a_deleted_file_is_absent_and_its_key_is_free(repo, memory):
    repo.commit_by_hand({entry_path("pool"): None})
    with pytest.raises(git_kyb.NotFound, match="was deleted"):
        git_kyb.show(memory, "pool")
    assert git_kyb.add(memory, "Pool", body="Anew").changed


def test_broken_files_are_reported_and_stop_nothing_else(repo, memory):
    broken = {entry_path("a"): "No frontmatter", entry_path("b"): b"\xff\x00"}
    repo.commit_by_hand({**broken, "entries/c.txt": "x", entry_path("d"): titled("D\nbasis: dreamt")})
    assert git_kyb.ls_entries(memory).keys == ["d", "pool"]
    found = repo.json("doctor", "--fix", status=1)["problems"]
    assert sorted(problem["code"] for problem in found) == ["broken", "broken", "invalid", "not_an_entry"]
    with pytest.raises(git_kyb.KybError, match="cannot be read"):
        git_kyb.add(memory, "A")
    git_kyb.add(memory, "A", replace=True)
    git_kyb.edit(memory, "b", content=titled("B"))
    assert git_kyb.ls_entries(memory).keys == ["a", "b", "d", "pool"]


def test_a_file_name_that_is_not_utf8_is_mended_too(repo, memory):
    commit = repo.commit_by_hand({"entries/cafe.md": titled("Cafe")})
    blob = repo.tip(f"{commit}:entries/cafe.md")
    tree = repo.git("mktree", stdin=f"100644 blob {blob}\t00-caf".encode() + b"\xe9.md\n")
    tree = repo.git("mktree", stdin=f"040000 tree {tree}\tentries\n")
    repo.git("branch", "-f", BRANCH, repo.git("commit-tree", tree, "-p", commit, "-m", "By hand"))
    assert "belongs at" in repo.kyb("doctor", "--fix").stdout
    assert git_kyb.ls_entries(memory).keys == ["00-caf"]


def test_a_date_in_the_future_is_reported(memory, at):
    at("2099-01-01T00:00:00Z")
    version = git_kyb.add(memory, "Early").version
    assert problems(memory) == [("future_date", version[:8], False)]
