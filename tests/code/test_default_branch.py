import pytest

import git_kyb as kyb
from git_kyb.code.branch_changes import changed_paths
from git_kyb.code.default_branch import DefaultBranch


@pytest.mark.slow
def test_the_chosen_default_branch_decides_which_code_is_gone(repo):
    repo.commit(files={"old.py": "old"})
    repo.git("checkout", "-qb", "next")
    repo.git("rm", "-q", "old.py")
    repo.commit(files={"new.py": "new"})
    for key in ("old", "never"):
        kyb.add(repo.memory, f"About {key}", key=key, anchors=[f"{key}.py"])

    def stale():
        return [step["keys"] for step in repo.json("consolidate")["steps"]]

    def changed():
        return changed_paths(kyb.Memory.open(repo.path).repository)

    assert (stale(), changed()) == ([["never"]], ["new.py", "old.py"])
    repo.git("config", "kyb.defaultBranch", "next")
    assert (sorted(stale()), changed()) == ([["never"], ["old"]], [])


def test_the_setting_comes_first_then_the_remote_then_this_clone(repo):
    def tips():
        default = DefaultBranch(kyb.Memory.open(repo.path).repository, "origin")
        return default.local_tip(), default.remote_tip()

    commits = {}
    for name in ("trunk", "prod", "origin/trunk", "origin/prod", "main"):
        repo.commit(files={"file": name})
        commits[name] = repo.tip("HEAD")
    repo.git("branch", "trunk", commits["trunk"])
    repo.git("branch", "prod", commits["prod"])
    assert tips() == (commits["main"], None)
    repo.git("config", "init.defaultBranch", "prod")
    assert tips() == (commits["prod"], None)
    for name in ("origin/trunk", "origin/prod"):
        repo.git("update-ref", f"refs/remotes/{name}", commits[name])
    assert tips() == (commits["trunk"], commits["origin/trunk"])
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/prod")
    assert tips() == (commits["prod"], commits["origin/prod"])
    repo.git("config", "kyb.defaultBranch", "main")
    assert tips() == (commits["main"], None)
