"""The managed hooks beside a user's own, and what `uninstall` leaves."""

import os
import re
import shutil
from pathlib import Path

import pytest

import git_kyb
from git_kyb.capture.hook_places import HOOKS
from git_kyb.capture.queue import take_events
from tests.team import Clone, files_under
from tests.team import either_git as either_git
from tests.team import shims as shims
from tests.team import team as team
from tests.team import use as use

# Notes its name, arguments and input.
NOTING = 'echo "${0##*/} $* <$(cat)>" >>"$HOME/calls"'


def use_program(clone, program):
    script = clone.path / ".git/kyb/hook.sh"
    script.write_text(re.sub(r"(?m)^kyb_program=.*", f"kyb_program='{program}'", script.read_text()))


def keep_events(clone):
    """With a worker that does nothing, the queue shows what the hooks have noted."""
    use_program(clone, shutil.which("true"))


def events(clone):
    return take_events(clone.memory.repository)


def calls(home):
    return (home / "calls").read_text().splitlines()


def set_up_of(clone):
    folder = clone.path / ".git"
    hooks = sorted(path.name for path in folder.glob("hooks*"))
    return hooks, files_under(folder / "hooks"), (folder / "config").read_bytes()


def fire_every_hook(clone):
    clone.git("checkout", "-q", "-b", "topic")
    clone.commit(env={"GIT_AUTHOR_DATE": "@1700000000 +0000"})
    clone.git("commit", "-q", "--amend", "--allow-empty", "-m", "Amended")
    clone.git("checkout", "-q", "main")
    clone.git("merge", "-q", "topic")
    return clone.run("git", "push", "-q")


@pytest.mark.slow
def test_own_hooks_get_exactly_what_they_got_before(team, either_git, home, at):
    at(1_700_000_000)
    start, seen = team.hub.tip("main"), []
    for name in ("without", "with"):
        clone = team.clone(name, "--config=user.name=Same", "--config=user.email=same@example.com")
        for hook in HOOKS:
            clone.script(f".git/hooks/{hook}", NOTING)
        if name == "with":
            clone.init()
            clone.init()
            keep_events(clone)
        fire_every_hook(clone)
        seen.append(calls(home))
        (home / "calls").unlink()
        team.hub.git("update-ref", "refs/heads/main", start)
    assert seen[0] == seen[1]
    assert {call.split()[0] for call in seen[1]} == {*HOOKS}
    noted = events(clone)
    assert [event.hook for event in noted] == [call.split()[0] for call in seen[1][:-1]]
    assert noted[3].lines[0].split()[1] == clone.tip("HEAD")
    assert clone.running_hooks() == [*HOOKS]


@pytest.mark.slow
def test_own_hooks_can_still_fail(team, either_git):
    ann = team.founder()
    ann.script(".git/hooks/pre-push", "echo Not today >&2; exit 1")
    ann.script(".git/hooks/post-checkout", "exit 3")
    ann.init()
    ann.hold_worker()
    ann.add("second")
    assert "Not today" in ann.push_code(status=1).stderr
    assert ann.run("git", "checkout", "-b", "topic", status=None).returncode != 0
    team.settle()
    assert (team.hub.stored_keys(), team.hub.tip("main")) == (["first"], ann.tip("HEAD~"))


def test_own_hooks_of_every_make_go_on_working(team, shims, home):
    ann = team.clone("ann")
    hooks = ann.path / ".git/hooks"
    (hooks / "post-commit").symlink_to(os.path.relpath(ann.script("scripts/hook", NOTING), hooks))
    (hooks / "post-merge").symlink_to(ann.script(".git/hooks/dispatch", NOTING).name)
    ann.script(".git/hooks/helpers/note", NOTING)
    ann.script(".git/hooks/post-checkout", '. "$(dirname "$0")/helpers/note"')
    ann.script(".git/hooks/post-rewrite", "").write_text(f"{NOTING} # no first line\n")
    ann.script(".git/hooks/pre-push", "exit 1").chmod(0o644)
    before = set_up_of(ann)
    ann.init()
    keep_events(ann)
    fire_every_hook(ann)
    assert {call.split()[0] for call in calls(home)} == {*HOOKS} - {"pre-push"}
    team.settle()
    assert git_kyb.uninstall(ann.memory).left == []
    assert set_up_of(ann) == before


def test_a_hook_that_other_hooks_link_to_is_left_in_place(team, shims):
    ann = team.clone("ann")
    own = ann.script(".git/hooks/post-commit", NOTING)
    (own.parent / "pre-commit").symlink_to(own.name)
    text = own.read_text()
    state = ann.init().sharing.hooks[0]
    assert (state.runs, state.file, own.read_text()) == (False, ".git/hooks/post-commit", text)


@pytest.mark.slow
def test_fetched_memory_is_taken_in_and_indexed_by_a_pull_or_a_checkout(team):
    ann, bob = team.pair()
    bob.init()
    for key, commands in (("pulled", ["pull"]), ("checked-out", ["fetch", "checkout -b topic"])):
        ann.add(key)
        ann.sync()
        ann.push_code()
        bob.add(f"own-{key}")
        for command in commands:
            bob.git(*command.split(), env={"GIT_AUTHOR_NAME": "Someone else"})
        team.settle()
        assert {key, f"own-{key}"} <= {*bob.stored_keys()}
        assert bob.tip().encode() in b"".join(
            path.read_bytes() for path in bob.path.glob(".git/kyb/index/w*")
        )
        assert bob.git("log", "-1", "--format=%an", "kyb-memory") == "bob"
    assert team.hub.stored_keys() == ["checked-out", "first", "pulled"]
    assert bob.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_a_clash_found_in_the_background_is_told_at_the_next_command_once(team):
    ann, bob = team.pair()
    bob.init()
    for clone in (ann, bob):
        clone.edit("first", body=f"By {clone.path.name}.")
    ann.sync()
    bob.git("fetch")
    bob.commit()
    team.settle()
    told = [" ".join(git_kyb.list_entries(bob.memory).notices) for _ in range(2)]
    assert ["first was changed on both sides" in text for text in told] == [True, False]


@pytest.mark.slow
def test_a_rebase_is_one_event_and_a_checkout_of_files_none(team, either_git):
    ann = team.clone("ann")
    for number in range(3):
        ann.commit(files={"file": str(number)})
    ann.init()
    keep_events(ann)
    ann.git("checkout", "--", "file")
    ann.git("rebase", "-q", "--force-rebase", "HEAD~3", env={"GIT_COMMITTER_NAME": "Another"})
    assert [(event.hook, len(event.lines)) for event in events(ann)] == [("post-rewrite", 3)]


@pytest.mark.slow
def test_linked_worktrees_share_the_hooks_and_the_memory(team, either_git):
    ann = team.founder()
    linked = Clone(team.folder / "a linked 'tree'")
    ann.git("worktree", "add", "-q", "-b", "topic", linked.path)
    linked.init()
    ann.hold_worker()
    linked.add("second")
    (linked.path / "below").mkdir()
    linked.push_code("origin", "topic", cwd=linked.path / "below")
    team.settle()
    assert team.hub.stored_keys() == ["first", "second"]
    ann.commit()
    ann.git("worktree", "add", "-q", "../third")
    assert [Path(event.folder).name for event in events(ann)] == [linked.path.name, "ann", "third"]
    assert ann.running_hooks() == linked.running_hooks() == [*HOOKS]


@pytest.mark.slow
def test_a_submodule_has_a_memory_of_its_own(team, either_git):
    team.founder()
    outer = Clone.create(team.folder / "outer")
    outer.git("submodule", "add", "-q", team.hub.path.as_uri(), "inner")
    inner = Clone(outer.path / "inner")
    inner.init()
    inner.add("second")
    inner.push_code()
    team.settle()
    assert (team.hub.stored_keys(), outer.tip()) == (["first", "second"], None)


@pytest.mark.parametrize("folder", ["githooks", "~/hooks"])
def test_a_tracked_or_shared_folder_is_never_written(team, shims, home, folder):
    ann = team.clone("ann")
    own = ann.script(Path(folder, "post-commit").expanduser(), NOTING)
    ann.git("config", "core.hooksPath", folder)
    before = files_under(own.parent)
    printed = ann.kyb("init", "--no-model").stdout
    assert (files_under(own.parent), ann.running_hooks()) == (before, [])
    state = ann.sharing().hooks[0]
    assert state.lines in printed
    own.write_text(f"{own.read_text()}{state.lines}\n")
    keep_events(ann)
    ann.commit()
    assert ann.running_hooks() == [event.hook for event in events(ann)] == ["post-commit"]
    # For a teammate without git kyb, the line does nothing.
    bob = team.clone("bob", f"--config=core.hooksPath={own.parent}")
    assert bob.run("git", "commit", "-q", "--allow-empty", "-m", "Plain").stderr == ""
    assert len(calls(home)) == 2


@pytest.mark.slow
def test_the_line_for_a_script_leaves_it_its_input_and_its_say(team, shims, home):
    ann = team.founder()
    ann.git("config", "core.hooksPath", "githooks")
    line = ann.init().sharing.hooks[-1].lines
    ann.add("second")
    for above in ("exit 0", "git lfs pre-push", "while read -r row; do :; done"):
        ann.script("githooks/pre-push", f"{above}\n{line}")
        assert "move the git kyb line to the top" in ann.sharing().hooks[-1].detail
    ann.script("githooks/pre-push", f"set -eu\n{line}\n{NOTING}\nwait\n[ -e allowed ]")
    ann.push_code(status=1)
    team.settle()
    assert (team.hub.stored_keys(), ann.running_hooks()) == (["first"], ["pre-push"])
    ann.commit(files={"allowed": ""})
    old = team.hub.tip("main")
    ann.git("push")
    team.settle()
    assert team.hub.stored_keys() == ["first", "second"]
    assert calls(home)[1].endswith(f"<refs/heads/main {ann.tip('HEAD')} refs/heads/main {old}>")


def test_a_hooks_path_inside_the_git_folder_gets_the_shims(team, shims, home):
    ann = team.clone("ann", "--config=core.hooksPath=.git/more/hooks")
    ann.script(".git/more/hooks/post-commit", NOTING)
    before = files_under(ann.path / ".git/more")
    ann.init()
    keep_events(ann)
    ann.commit()
    assert (len(events(ann)), len(calls(home))) == (1, 1)
    git_kyb.uninstall(ann.memory)
    assert files_under(ann.path / ".git/more") == before


def test_config_hooks_need_no_file_and_never_run_twice(team, use, shims):
    ann = team.clone("ann")
    before = set_up_of(ann)
    ann.init()
    ann.git("config", "core.hooksPath", "githooks")
    line = ann.sharing().hooks[0].lines
    ann.script("githooks/post-commit", line)
    use("git")
    ann.init()
    assert files_under(ann.path / ".git/hooks") == before[1]
    keep_events(ann)
    ann.commit()
    assert ([event.hook for event in events(ann)], ann.running_hooks()) == (["post-commit"], [*HOOKS])
    ann.git("config", "hook.kyb-pre-push.enabled", "false")
    assert "switched off" in ann.sharing().hooks[-1].detail
    (Path(shutil.which("git"))).unlink()
    ann.git("config", "--unset", "core.hooksPath")
    assert "too old to run hooks" in ann.sharing().hooks[0].detail


@pytest.mark.slow
def test_status_tells_which_hooks_will_not_run_and_init_mends_them(team, shims, home):
    ann = team.clone("ann")
    assert "none will run" in ann.kyb("status").stdout
    ann.init()
    hooks = ann.path / ".git/hooks"
    (hooks / "post-commit").unlink()
    (hooks / "post-checkout").chmod(0o644)
    ann.script(".git/hooks/post-merge", NOTING)
    details = [hook.detail.partition(";")[0] for hook in ann.sharing().hooks if not hook.runs]
    assert details == ["missing", "not executable", "replaced by another hook"]
    ann.init()
    assert ann.running_hooks() == [*HOOKS]
    ann.run(hooks / "post-merge", "0")
    assert calls(home) == ["post-merge 0 <>"]


@pytest.mark.parametrize("loss", ["deleted", "broken", "state folder"])
@pytest.mark.slow
def test_without_the_program_git_goes_on_in_silence(team, either_git, home, monkeypatch, loss):
    ann = team.founder()
    ann.script(".git/hooks/pre-push", NOTING)
    ann.init()
    ann.add("second")
    program = ann.script("../git-kyb", "echo 'No module named git_kyb' >&2; exit 1")
    use_program(ann, program)
    folders = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv("PATH", os.pathsep.join(one for one in folders if not Path(one, "git-kyb").exists()))
    if loss == "deleted":
        program.unlink()
        assert "git-kyb cannot be found" in ann.sharing().hooks[0].detail
    elif loss == "state folder":
        shutil.rmtree(ann.path / ".git/kyb")
    for command in ("checkout -q -b topic", "commit -q --allow-empty -m Plain", "push -q --all"):
        done = ann.run("git", *command.split())
        assert done.stdout + done.stderr == ""
    assert ("".join(calls(home)).count("pre-push"), team.hub.tip("topic")) == (1, ann.tip("HEAD"))


@pytest.mark.parametrize(
    ("either_git", "start"),
    [("hook files", "own hooks"), ("hook files", "no hooks folder"), ("config hooks", "own hooks")],
    indirect=["either_git"],
)
def test_uninstall_leaves_hooks_and_config_as_they_were_and_keeps_the_memory(team, either_git, start):
    ann, vault = team.clone("ann", "--single-branch"), team.bare("vault")
    if start == "own hooks":
        ann.script(".git/hooks/pre-push", NOTING).chmod(0o700)
        with open(ann.path / ".git/config", "a") as config:
            config.write("[kyb]\n    remote = origin ; by hand\n# The last line has no end.")
    elif start == "no hooks folder":
        shutil.rmtree(ann.path / ".git/hooks")
    before = set_up_of(ann)
    ann.init()
    ann.init(remote=str(vault.path))
    ann.add("first")
    assert set_up_of(ann) != before
    for _ in range(2):
        assert git_kyb.uninstall(ann.memory).left == []
        assert set_up_of(ann) == before
    assert (ann.keys(), ann.sharing().bound) == (["first"], False)


@pytest.mark.slow
def test_uninstall_keeps_what_the_user_changed_since(team, shims):
    ann = team.clone("ann")
    ann.init()
    ann.git("config", "kyb.warm", "false")
    shim = ann.path / ".git/hooks/post-commit"
    shim.write_text(f"{shim.read_text()}echo Mine\n")
    assert git_kyb.uninstall(ann.memory).left == [str(shim)]
    assert ann.run("git", "commit", "-q", "--allow-empty", "-m", "Plain").stderr == "Mine\n"
    assert ann.git("config", "--get-regexp", "^kyb").splitlines() == ["kyb.warm false"]
