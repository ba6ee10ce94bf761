"""The managed hooks beside the real pre-commit, husky, lefthook and git-lfs."""

import pytest

import git_kyb
from git_kyb.capture.hook_places import HOOKS
from tests.team import either_git as either_git
from tests.team import files_under
from tests.team import shims as shims
from tests.team import team as team
from tests.team import use as use

# A team's check before a push: it notes each run, and fails while there is a file `stop`.
CHECK = 'echo ran >>"$HOME/checks"; [ ! -e stop ]'
PRE_COMMIT = """\
repos:
  - repo: local
    hooks:
      - {id: check, name: check, entry: ./check, language: system, stages: [pre-push], always_run: true}
"""


def add_printed_lines(clone):
    for hook in clone.sharing().hooks:
        if hook.lines:
            path = clone.path / hook.file
            path.write_text(f"{hook.lines}\n{path.read_text() if path.exists() else ''}")


def assert_both_work(team, ann, home):
    """The check runs once a push and can stop it. Memory leaves with a push and comes with a checkout."""
    assert ann.running_hooks() == [*HOOKS]
    ann.hold_worker()
    ann.add("second")
    ann.commit(files={"code": "Some code.", "stop": ""})
    ann.git("push", status=1)
    team.settle()
    assert team.hub.stored_keys() == ["first"]
    ann.git("rm", "-q", "stop")
    ann.push_code()
    team.settle()
    assert team.hub.stored_keys() == ["first", "second"]
    assert (home / "checks").read_text() == "ran\nran\n"
    assert "would also publish" in "".join(push_all_to_a_fork(team, ann))
    team.hub.commit_by_hand({"entries/third.md": "---\ntitle: Third\n---\n"})
    ann.git("fetch")
    ann.release_worker()
    ann.git("checkout", "-b", "topic")
    team.settle()
    assert ann.tip() == team.hub.tip()


def push_all_to_a_fork(team, ann):
    done = ann.run("git", "push", "--all", team.bare("fork").path, status=1)
    return done.stdout, done.stderr


@pytest.mark.parametrize("first", ["pre-commit", "git kyb"])
@pytest.mark.slow
def test_pre_commit(team, use, shims, home, first):
    use("pre-commit")
    ann = team.founder()
    ann.script("check", CHECK)
    ann.commit(files={".pre-commit-config.yaml": PRE_COMMIT})
    if first == "git kyb":
        ann.init()
    ann.run("pre-commit", "install", "-t", "pre-push", "-t", "post-checkout")
    theirs = {name: held for name, held in files_under(ann.path / ".git/hooks").items() if name == "pre-push"}
    if first == "pre-commit":
        ann.init()
    assert_both_work(team, ann, home)
    git_kyb.uninstall(ann.memory)
    left = files_under(ann.path / ".git/hooks")
    assert sorted(name for name in left if ".sample" not in name) == ["post-checkout", "pre-push"]
    assert theirs.items() <= left.items()


@pytest.mark.slow
def test_husky(team, use, either_git, home):
    use("husky")
    ann = team.founder()
    ann.run("husky")
    ann.script(".husky/pre-push", CHECK)
    before = files_under(ann.path / ".husky")
    ann.init()
    assert files_under(ann.path / ".husky") == before
    assert bool(ann.running_hooks()) == (either_git == "config hooks")
    add_printed_lines(ann)
    ann.run("husky")
    assert_both_work(team, ann, home)


@pytest.mark.slow
def test_lefthook(team, use, either_git, home):
    use("lefthook")
    ann = team.founder()
    ann.script("check", CHECK)
    ann.commit(files={"lefthook.yml": "pre-push:\n  jobs:\n    - name: check\n      run: ./check\n"})
    ann.init()
    ann.run("lefthook", "install")
    assert ("pre-push" in ann.running_hooks()) == (either_git == "config hooks")
    add_printed_lines(ann)
    ann.run("lefthook", "install")
    assert_both_work(team, ann, home)
    git_kyb.uninstall(ann.memory)
    assert [name for name in files_under(ann.path / ".git/hooks") if ".sample" not in name] == ["pre-push"]


@pytest.mark.parametrize(
    ("either_git", "first"),
    [("hook files", "git-lfs"), ("hook files", "git kyb"), ("config hooks", "git-lfs")],
    indirect=["either_git"],
)
@pytest.mark.slow
def test_git_lfs(team, use, either_git, first):
    use("git-lfs")
    ann = team.founder()
    ann.git("lfs", "install", *(["--skip-repo"] if first == "git kyb" else []))
    before = files_under(ann.path / ".git/hooks")
    ann.init()
    ann.hold_worker()
    ann.add("second")
    ann.git("lfs", "track", "*.bin")
    ann.commit(files={"large.bin": "Large."})
    ann.git("push")
    team.settle()
    assert [path.read_text() for path in team.hub.path.glob("lfs/objects/*/*/*")] == ["Large."]
    assert (team.hub.stored_keys(), ann.running_hooks()) == (["first", "second"], [*HOOKS])
    git_kyb.uninstall(ann.memory)
    if first == "git-lfs":
        assert files_under(ann.path / ".git/hooks") == before
    ann.git("lfs", "install")
