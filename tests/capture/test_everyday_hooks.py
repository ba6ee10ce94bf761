"""The hooks under everyday git: pipes, files made later, CI's identity, moved folders, jj and upgrades."""

import os
import shutil
import sys
from pathlib import Path

import pytest

import git_kyb
from git_kyb.capture.hook_places import HOOKS
from git_kyb.entry.keys import digest
from tests.capture.test_hooks import use_program
from tests.support import eventually
from tests.team import Clone
from tests.team import either_git as either_git
from tests.team import shims as shims
from tests.team import team as team
from tests.team import use as use

TRAILER = "Change\n\nKyb: Warm the cache first"


def titles(clone):
    return [row.title for row in git_kyb.list_entries(clone.memory).entries]


def problems(clone, **options):
    return [(one.code, one.fixed) for one in git_kyb.doctor(clone.memory, **options).problems]


def hide(monkeypatch, program):
    folders = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv("PATH", os.pathsep.join(one for one in folders if not Path(one, program).exists()))


@pytest.mark.parametrize(
    ("either_git", "by_line"),
    [("hook files", False), ("hook files", True), ("config hooks", False)],
    indirect=["either_git"],
)
def test_no_background_process_holds_the_callers_pipes(team, either_git, by_line, home):
    ann = team.clone("ann", *(["--config=core.hooksPath=githooks"] if by_line else []))
    for hook in ann.init().sharing.hooks:
        if hook.lines:
            ann.script(hook.file, f"{{ {hook.lines}; }} 2>&1")
    # Both the pause and the program last until git's caller has seen the end of its pipes.
    waiting = f"""echo >>"$HOME/started"; n=0
        until [ -e "$HOME/returned" ]; do
            [ $((n += 1)) -lt 200 ] || {{ : >"$HOME/held"; break; }}; {shutil.which("sleep")} 0.02
        done"""
    use_program(ann, ann.script("../bin/sleep", waiting))
    path = f"{team.folder}/bin{os.pathsep}{os.environ['PATH']}"
    ann.run("sh", "-c", "exec 5>&1; git commit --allow-empty -m Plain && git push", env={"PATH": path})
    (home / "returned").touch()
    team.settle()
    assert ((home / "started").read_text(), (home / "held").exists()) == ("\n" * 3, False)


@pytest.mark.parametrize("language", ["sh", "python"])
@pytest.mark.slow
def test_an_own_hook_sees_the_files_beside_it_as_they_are_now(team, shims, language):
    ann = team.clone("ann")
    hooks = ann.path / ".git/hooks"
    own = ann.script(
        hooks / "pre-push",
        'echo ran >>"$0.log"; for one in "$0".d/* "$(dirname "$0")"/.check*; do\n'
        '[ ! -h "$one" ] && [ ! -e "$one" ] || "$one" || exit 1; done',
    )
    if language == "python":
        own.write_text(
            f"#!{sys.executable}\nimport pathlib, subprocess\nme = pathlib.Path(__file__)\n"
            "print('ran', file=open(f'{me}.log', 'a'))\n"
            "for one in [*me.parent.glob(f'{me.name}.d/*'), *me.parent.glob('.check*')]:\n"
            "    subprocess.call(one) and exit(1)\n"
        )
    ann.init()
    use_program(ann, shutil.which("true"))
    for name in ("pre-push.d/lint", ".check it"):
        check = ann.script(hooks / name, "echo Not today >&2; exit 1")
        assert "Not today" in ann.push_code(status=1).stderr
        check.unlink()
    ann.push_code()
    assert (hooks / "pre-push.log").read_text() == "ran\n" * 3
    assert git_kyb.uninstall(ann.memory).left == []


@pytest.mark.parametrize("storage", [None, "elsewhere"])
@pytest.mark.slow
def test_lfs_begun_after_init_works_as_with_its_own_hooks(team, use, shims, monkeypatch, storage):
    use("git-lfs")
    ann = team.clone("ann", *([f"--config=lfs.storage={storage}"] if storage else []))
    ann.init()
    use_program(ann, shutil.which("true"))
    ann.git("lfs", "install", "--skip-repo")
    ann.git("lfs", "track", "--lockable", "*.bin")
    ann.git("add", ".gitattributes")
    ann.commit(files={"large.bin": "Large."})
    assert storage or not (ann.path / "large.bin").stat().st_mode & 0o200
    with monkeypatch.context() as patch:
        hide(patch, "git-lfs")
        if not shutil.which("git"):
            pytest.skip("git-lfs is installed beside git")
        assert "git-lfs is not on the PATH" in ann.run("git", "push", status=1).stderr
    ann.git("push")
    assert [path.read_text() for path in team.hub.path.glob("lfs/objects/*/*/*")] == ["Large."]


@pytest.mark.parametrize("source", ["environment", "-c"])
@pytest.mark.slow
def test_an_identity_outside_the_config_files_is_enough(team, monkeypatch, source):
    ann = team.founder(hooks=True)
    ann.git("config", "--remove-section", "user")
    ann.git("config", "--global", "--remove-section", "user", status=None)
    ann.git("config", "user.useConfigOnly", "true")
    identity = {"NAME": "Robot", "EMAIL": "robot@example.com"}
    options = []
    for part, value in identity.items():
        if source == "-c":
            options += ["-c", f"user.{part.lower()}={value}"]
        else:
            monkeypatch.setenv(f"GIT_AUTHOR_{part}", value)
            monkeypatch.setenv(f"GIT_COMMITTER_{part}", value)
    ann.git(*options, "commit", "--allow-empty", "-m", TRAILER, "--author=Other <other@example.com>")
    team.settle()
    assert "Warm the cache first" in titles(ann)
    ann.git(*options, "push")
    team.settle()
    assert len(team.hub.stored_keys()) == 2
    assert team.hub.git("log", "-1", "--format=%cn", "kyb-memory") == "Robot"


@pytest.mark.parametrize("change", [shutil.move, shutil.copytree])
@pytest.mark.slow
def test_a_moved_or_copied_folder_says_that_its_hooks_are_idle(team, change):
    moved = Clone(change(team.founder(hooks=True).path, team.folder / "moved"))
    moved.commit(TRAILER)
    team.settle()
    assert "none will run: the set-up does not match" in moved.kyb("status").stdout
    assert problems(moved, fix=True) == [("binding", False)]
    moved.init()
    moved.commit()
    team.settle()
    assert (problems(moved), moved.running_hooks()) == ([], [*HOOKS])
    assert "Warm the cache first" in titles(moved)


def test_doctor_points_the_hooks_at_an_installation_that_works(team):
    ann = team.founder(hooks=True)
    program = ann.script("../git-kyb", "")
    program.write_text(f"#!{team.folder}/gone/python\n")
    use_program(ann, program)
    assert (ann.running_hooks(), problems(ann)) == ([], [("hooks", False)])
    assert (problems(ann, fix=True), ann.running_hooks()) == ([("hooks", True)], [*HOOKS])


@pytest.mark.slow
def test_sync_catches_up_on_the_commits_of_jj(team):
    ann = team.founder(hooks=True)
    (ann.path / ".jj").mkdir()
    without_hooks = ("-c", "core.hooksPath=/dev/null", "-c", "hook.kyb-post-commit.enabled=false")
    ann.git(*without_hooks, "commit", "--allow-empty", "-m", TRAILER)
    assert "none will run: jj does not run git hooks" in ann.kyb("status").stdout
    assert "jj does not run git hooks" in " ".join(git_kyb.doctor(ann.memory).notices)
    ann.sync(dry_run=True)
    assert titles(ann) == ["About first"]
    assert "caught up on 1 new commit" in " ".join(ann.sync().notices)
    assert ("Warm the cache first" in titles(ann), team.hub.stored_keys()) == (True, ["first"])
    ann.git("push", "--no-verify")
    assert (ann.sync().sent, len(team.hub.stored_keys())) == (1, 2)
    assert "caught up" not in " ".join(ann.sync().notices)


def test_a_hook_upgrades_the_scripts_of_another_version_but_no_edited_one(team, shims):
    ann = team.founder(hooks=True)
    paths = [ann.path / ".git" / name for name in ("kyb/hook.sh", "hooks/pre-push", "hooks/post-merge")]
    current = [path.read_text() for path in paths]
    older = "#!/bin/sh\n# Managed by git kyb (@SUM@)\n"
    older = older.replace("@SUM@", digest(older, 8))
    for path, text in zip(paths, (f"{current[0]}# Older.\n", older, f"{older}echo Mine\n"), strict=True):
        path.write_text(text)
    told = " ".join(git_kyb.doctor(ann.memory).notices)
    assert "the hooks are outdated" in told
    assert "post-merge is from another version and was edited" in told
    ann.commit()
    eventually(lambda: [path.read_text() for path in paths] == [*current[:2], f"{older}echo Mine\n"])
