"""Anchors that reach their code through a symbolic link or a submodule."""

import pytest

import git_kyb
from tests.support import Repo, keys

CODE = "def deadline():\n    return 25\n\n\ndef other():\n    return 1\n"
PATHS = {
    "target": "shared/limits.py",
    "file": "worker/limits.py",
    "folder": "lib/limits.py",
    "chain": "last.py",
}


def rule(memory, key, anchor):
    git_kyb.add(memory, f"Rule of {key}", key=key, kind="constraint", anchors=[anchor])


def labelled(memory, label):
    return {row.key for row in git_kyb.list_entries(memory).entries if getattr(row, label)}


def may_break(memory):
    return set(keys(git_kyb.why(memory, diff="HEAD^!", check=True).review.may_break))


def link(repo, name, target):
    (repo.path / name).parent.mkdir(exist_ok=True)
    (repo.path / name).unlink(missing_ok=True)
    (repo.path / name).symlink_to(target)
    repo.git("add", name)


@pytest.fixture
def linked(repo, memory):
    link(repo, "worker/limits.py", "../shared/limits.py")
    link(repo, "lib", "shared")
    link(repo, "last.py", "lib/limits.py")
    repo.commit(files={"shared/limits.py": CODE, "spare/limits.py": CODE.replace("25", "95")})
    for key, path in PATHS.items():
        rule(memory, key, f"{path}:deadline")
    return memory


def test_every_name_finds_the_entries_of_every_other(linked, repo, tmp_path):
    (tmp_path / "way").symlink_to(repo.path)
    (tmp_path / "one.py").symlink_to(repo.path / "shared/limits.py")
    for path in (*PATHS.values(), f"{tmp_path}/way/lib/limits.py", f"{tmp_path}/one.py"):
        rows = git_kyb.why(linked, f"{path}:2").entries
        assert {(row.key, row.match) for row in rows} == {(key, "symbol") for key in PATHS}
        assert [row.cue for row in git_kyb.recall(linked, files=[f"{path}:2"]).entries] == ["lines"] * 3
    for path in PATHS.values():
        given = [git_kyb.recall(linked, f"Tidy {path}.", conversation=path).entries for _ in range(2)]
        assert {*keys(given[0] + given[1])} == {*PATHS}
    assert git_kyb.why(linked, "spare/limits.py").entries == []


@pytest.mark.slow
def test_a_folders_anchor_holds_through_a_link(linked):
    rule(linked, "whole", "lib/")
    rule(linked, "workers", "worker")
    for path, expected in {"shared/limits.py": {"whole"}, "worker/limits.py": {"whole", "workers"}}.items():
        assert {row.key for row in git_kyb.why(linked, path).entries if row.match == "folder"} == expected
    assert {*keys(git_kyb.why(linked, "shared").entries)} == {*PATHS, "whole"}


@pytest.mark.slow
def test_a_change_of_the_target_shows_under_every_name(linked, repo):
    repo.commit(files={"shared/limits.py": CODE.replace("return 1", "return 2")})
    assert labelled(linked, "code_changed") | labelled(linked, "moved") | may_break(linked) == set()
    repo.commit(files={"shared/limits.py": CODE.replace("25", "95")})
    assert labelled(linked, "code_changed") == may_break(linked) == {*PATHS}
    repo.git("rm", "shared/limits.py")
    repo.commit()
    assert labelled(linked, "gone") == may_break(linked) == {*PATHS}


@pytest.mark.slow
def test_pointing_a_link_elsewhere_is_a_change_and_removing_it_a_move(linked, repo):
    link(repo, "lib", "spare")
    repo.git("rm", "worker/limits.py")
    repo.commit()
    assert labelled(linked, "code_changed") == may_break(linked) == {"folder", "chain"}
    assert labelled(linked, "moved") == {"file"}


def test_a_link_that_leaves_the_repository_or_loops_is_not_followed(repo, memory, tmp_path):
    (tmp_path / "far.py").write_text(CODE)
    for name, target in {"far.py": tmp_path / "far.py", "out": tmp_path, "loop.py": "loop.py"}.items():
        link(repo, name, target)
    repo.commit()
    for key, path in {"far": "far.py", "out": "out/far.py", "loop": "loop.py"}.items():
        rule(memory, key, path)
        assert keys(git_kyb.recall(memory, files=[f"{repo.path}/{path}"]).entries) == [key]
    assert "code_seen" not in repo.kyb("cat-entry", "far").stdout


def test_a_new_commit_of_a_submodule_changes_the_code_in_it(repo, memory, tmp_path):
    source = Repo.create(tmp_path / "parser")
    source.commit(files={"limits.py": CODE, "same.py": CODE})
    repo.git("submodule", "add", source.path, "libs/parser")
    repo.commit()
    for key, anchor in {
        "changed": "limits.py:deadline",
        "other": "limits.py:other",
        "same": "same.py",
    }.items():
        rule(memory, key, f"libs/parser/{anchor}")
    Repo(repo.path / "libs/parser").commit(files={"limits.py": CODE.replace("25", "95")})
    repo.git("commit", "-am", "Update the parser")
    assert labelled(memory, "code_changed") == may_break(memory) == {"changed"}
    repo.git("submodule", "deinit", "--all")
    assert labelled(memory, "code_changed") | labelled(memory, "gone") == set()
    assert "same" in may_break(memory)
