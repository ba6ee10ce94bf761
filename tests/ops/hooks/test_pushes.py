"""Which pushes of code the memory follows, and the two that are stopped."""

import shutil

import pytest

import git_kyb
from git_kyb.store.layout import entry_path
from tests.support import BRANCH, FAKE_TOKEN
from tests.team import Clone
from tests.team import either_git as either_git
from tests.team import team as team
from tests.team import use as use


@pytest.fixture
def ann(team):
    """A bound clone with `second` unsent."""
    ann = team.founder(hooks=True)
    ann.hold_worker()
    ann.add("second")
    return ann


def shared(team, remote=None):
    team.settle()
    return (remote or team.hub).stored_keys()


@pytest.mark.slow
def test_only_a_real_push_to_the_bound_remote_sends_memory(team, either_git, ann):
    fork = team.bare("fork")
    ann.git("push", fork.path, BRANCH)
    ann.git("remote", "add", "fork", fork.path)
    ann.add("third")
    ann.commit()
    team.settle()
    copy = Clone(shutil.copytree(ann.path, team.folder / "copy"))
    copy.push_code("origin", "HEAD:from-the-copy")
    ann.git("push", "--dry-run")
    ann.git("push", "fork", "main")
    rule, trace = team.hub.script("hooks/update", '[ "$1" != refs/heads/main ]'), team.folder / "trace"
    ann.git("push", status=1, env={"GIT_TRACE": str(trace)})
    assert (shared(team), shared(team, fork)) == (["first"], ["first", "second"])
    assert trace.read_text().count("built-in: git ls-remote") == 1
    rule.unlink()
    assert ann.run("git", "push", "-q").stderr == ""
    assert (shared(team), shared(team, fork)) == (["first", "second", "third"], ["first", "second"])


@pytest.mark.slow
def test_a_dry_run_of_a_rewind_is_not_taken_for_a_push(team, ann):
    ann.commit()
    ann.git("push", "--no-verify")
    ann.git("push", "--dry-run", "--force", "origin", "HEAD~:main")
    assert shared(team) == ["first"]
    ann.git("push", "--force", "origin", "HEAD~:main")
    assert shared(team) == ["first", "second"]


@pytest.mark.parametrize("way", ["a tag", "by url", "slowly"])
def test_a_push_that_no_tracking_ref_shows_at_once_is_found(team, ann, way):
    ann.git("tag", "v1")
    if way == "slowly":
        team.hub.script("hooks/update", '[ "$1" != refs/heads/main ] || sleep 1')
    ann.push_code(*{"a tag": ["origin", "v1"], "by url": [team.hub.path.as_uri(), "main"]}.get(way, []))
    assert shared(team) == ["first", "second"]


@pytest.mark.slow
def test_a_push_brings_teammates_memory_in_too_and_runs_no_hook_twice(team, ann, home):
    bob = team.clone("bob")
    bob.add("his")
    bob.sync()
    ann.script(".git/hooks/pre-push", 'echo ran >>"$HOME/calls"')
    ann.init()
    ann.push_code()
    assert shared(team) == ann.stored_keys() == ["first", "his", "second"]
    assert (home / "calls").read_text() == "ran\n"


@pytest.mark.slow
def test_a_push_of_code_never_publishes(team):
    ann = team.clone("ann")
    ann.init()
    ann.hold_worker()
    ann.add("first")
    ann.push_code()
    assert shared(team) == []
    ann.git("push", "origin", BRANCH, env={"KYB_AGENT": "bot"}, status=1)
    ann.git("push", "origin", BRANCH)
    assert shared(team) == ["first"]
    ann.add("second")
    ann.push_code(env={"KYB_AGENT": "bot"})
    assert shared(team) == ["first", "second"]


@pytest.mark.slow
def test_init_before_there_is_a_remote(team):
    ann = Clone.create(team.folder / "ann")
    ann.init()
    ann.git("remote", "add", "origin", team.hub.path)
    ann.add("first")
    ann.sync(publish=True)
    ann.add("second")
    ann.push_code("origin", "HEAD:topic")
    assert shared(team) == ["first", "second"]


def test_a_hosts_rule_lets_the_code_through_and_is_shown_at_the_next_command(team, ann):
    rule = team.hub.script("hooks/update", f"[ $1 != refs/heads/{BRANCH} ] || {{ echo Rule 7; exit 1; }}")
    ann.push_code()
    assert (shared(team), team.hub.tip("main")) == (["first"], ann.tip("HEAD"))
    assert "Rule 7" in ann.kyb("list").stderr
    assert "Rule 7" in ann.sharing().last_failure
    rule.unlink()
    ann.push_code()
    assert (shared(team), ann.sharing().last_failure) == (["first", "second"], None)


@pytest.mark.slow
def test_after_a_rewrite_nothing_automatic_goes_on(team, ann):
    tip = ann.tip()
    team.hub.git("update-ref", f"refs/heads/{BRANCH}", f"{BRANCH}~")
    ann.push_code()
    assert shared(team) == []
    ann.release_worker()
    ann.git("checkout", "-b", "topic")
    team.settle()
    assert ann.tip() == tip
    assert "--restore" in " ".join(git_kyb.list_entries(ann.memory).notices)


@pytest.mark.slow
def test_memory_is_not_swept_along_to_a_remote_that_has_none(team, ann):
    fork = team.bare("fork")
    ann.git("remote", "add", "fork", fork.path)
    ann.git("push", "fork", "main")
    for sweep in ("--all", "--mirror", "refs/heads/*:refs/heads/*"):
        assert "would also publish" in ann.run("git", "push", "fork", sweep, status=1).stderr
    assert fork.git("for-each-ref", "--format=%(refname:short)") == "main"
    ann.git("push", "--all", "origin")
    assert shared(team) == ["first", "second"]


@pytest.mark.slow
def test_a_secret_on_the_memory_branch_stops_its_push_and_not_the_codes(team, ann):
    ann.commit_by_hand({entry_path("login"): f"---\ntitle: Login\n---\n\nUse {FAKE_TOKEN}\n"})
    said = ann.run("git", "push", "origin", BRANCH, status=1).stderr
    assert ("git kyb scrub repo/login" in said, FAKE_TOKEN in said) == (True, False)
    ann.push_code()
    assert (shared(team), team.hub.tip("main")) == (["first"], ann.tip("HEAD"))
    assert "git kyb scrub repo/login" in ann.sharing().last_failure
