"""How the command behaves on a real terminal, and in a pipe."""

import json
import os
import pty
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

import git_kyb
from git_kyb.store.layout import entry_path
from tests.index.sample import fill

OUR_COLOURS = re.compile(r"\x1b\[(1|2|1;31|3[1-6])?m")


@pytest.fixture
def screen(repo):
    """Runs git on a terminal and returns all that it showed."""
    fill(repo.memory)

    def run(*arguments, stdin=None, **env):
        ours, theirs = pty.openpty()
        env = {**os.environ, "TERM": "xterm", "PAGER": "cat", **env}
        streams = {"stdin": stdin or theirs, "stdout": theirs, "stderr": theirs}
        with subprocess.Popen(["git", *arguments], cwd=repo.path, env=env, **streams):
            os.close(theirs)
            shown = b""
            with suppress(OSError):
                while more := os.read(ours, 65536):
                    shown += more
        os.close(ours)
        assert b"Traceback" not in shown
        return shown.decode().replace("\r\n", "\n")

    return run


@pytest.mark.slow
def test_matches_are_coloured_on_a_terminal_and_bracketed_in_a_pipe(repo, screen):
    assert "\x1b[1;31mproxy\x1b[m" in screen("kyb", "search", "proxy")
    piped = repo.kyb("search", "proxy", env={"TERM": "xterm"})
    assert "«proxy»" in piped.stdout and "\x1b" not in piped.stdout
    assert piped.stderr.startswith("note: searched by words alone")
    assert "\x1b[33muploads" in repo.git("-c", "color.ui=always", "kyb", "list")


@pytest.mark.parametrize(
    ("options", "env"),
    [([], {"NO_COLOR": "1"}), ([], {"TERM": "dumb"}), (["-c", "color.ui=false"], {})],
)
@pytest.mark.slow
def test_colour_can_be_turned_off(screen, options, env):
    shown = screen(*options, "kyb", "list", **env)
    assert "uploads" in shown and "\x1b" not in shown


@pytest.mark.slow
def test_the_pager_is_chosen_as_git_chooses_it(repo, screen):
    repo.git("config", "core.pager", "sed s/^/core:/")
    assert screen("kyb", "list").startswith("core:")
    assert screen("kyb", "list", GIT_PAGER="sed s/^/own:/").startswith("own:")
    assert screen("--no-pager", "kyb", "list", NO_COLOR="1").startswith("backups")
    assert screen("-c", "pager.kyb=false", "kyb", "list", NO_COLOR="1").startswith("backups")
    assert json.loads(screen("kyb", "list", "--json"))["total"] == 4
    assert repo.kyb("list").stdout.startswith("backups")


def test_a_missing_pager_loses_no_output(screen):
    assert "uploads" in screen("kyb", "list", GIT_PAGER="no-such-pager")


@pytest.mark.parametrize("command", ["list", "export", "-h"])
def test_a_closed_pipe_ends_the_command_in_silence(repo, screen, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["git-kyb", command], cwd=repo.path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""
    assert done.returncode != 0


@pytest.mark.parametrize("command", ["show", "search", "diff", "cat-entry", "show --json"])
@pytest.mark.slow
def test_an_entry_cannot_drive_the_terminal(repo, screen, command):
    hostile = "seen \x1b[2J \x9b2J \x07 \u202e"
    repo.commit_by_hand({entry_path("odd"): f'---\ntitle: "seen \\e[2J"\n---\n{hostile}\n'})
    shown = OUR_COLOURS.sub("", screen("kyb", *command.split(), "odd"))
    assert "seen" in shown
    assert not set(shown) & set("\x1b\x9b\x07\u202e")


@pytest.mark.parametrize("text", ['---\ntitle: "seen \\0[2J"\n---\n', "---\ntitle: seen\n---\n\0[2J\n"])
@pytest.mark.slow
def test_a_nul_in_a_file_does_not_become_an_escape(repo, screen, text):
    repo.commit_by_hand({entry_path("odd"): text})
    shown = screen("kyb", "show", "odd") + screen("kyb", "diff", "odd")
    assert "odd" in shown and "\x1b[2J" not in shown


@pytest.mark.slow
def test_long_work_shows_a_bar_on_a_terminal_only(repo, screen):
    git_kyb.write_entries(repo.memory, [{"title": f"Note {n}"} for n in range(250)])
    assert re.search(r"Indexing words.*254/254", screen("kyb", "index", "--rebuild"))
    piped = repo.kyb("index", "--rebuild")
    assert "254 entries" in piped.stdout and "Indexing" not in piped.stderr


def editor(script):
    return f"edit() {{ {script}; }}; edit"


def drafts(repo):
    return list((repo.path / ".git/kyb/drafts").iterdir())


@pytest.mark.slow
def test_what_is_saved_in_the_editor_is_written(repo, screen):
    assert "Edited" in screen("kyb", "edit", "fonts", GIT_EDITOR=editor('echo "More." >>"$1"'))
    assert git_kyb.show(repo.memory, "fonts").entry.body.endswith("More.")
    assert "Unchanged" in screen("kyb", "edit", "fonts", GIT_EDITOR="true")
    assert "Added" in screen("kyb", "add", "-e", "Lunch", GIT_EDITOR=editor('echo Noon. >"$1"'))
    assert git_kyb.show(repo.memory, "lunch").entry.body == "Noon."
    assert drafts(repo) == []


@pytest.mark.parametrize(
    "script",
    [
        'echo typed >>"$1"; false',
        'printf -- "---\\ntitle: [typed\\n---\\n" >"$1"',
        'echo typed >>"$1"; git kyb edit fonts -m Meanwhile.',
    ],
    ids=["the editor fails", "the file is broken", "another writer came first"],
)
@pytest.mark.slow
def test_text_that_cannot_be_written_is_kept(repo, screen, script):
    shown = screen("kyb", "edit", "fonts", GIT_EDITOR=editor(script))
    assert "typed" in Path(re.search(r"kept in (\S+);", shown)[1]).read_text()
    assert "typed" not in git_kyb.show(repo.memory, "fonts").entry.body


def test_without_a_terminal_no_editor_is_opened(repo, screen):
    assert "no terminal" in repo.kyb("edit", "fonts", status=2).stderr
