"""Completion: the candidates, and what pressing Tab does in the real shells."""

import os
import shlex
import shutil
from pathlib import Path

import pexpect
import pytest

import git_kyb
from git_kyb.registry.table import OPERATIONS

SCRIPTS = Path(__file__).parents[2] / "install" / "completion"
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
AWKWARD_TAG = "x $(touch ran) `touch ran`;'a:b\\c*"
# What is typed before Tab, and the last word afterwards.
CASES = {
    "sea": "search",
    "search --lex": "--lexical",
    "show retry-l": "retry-limit",
    "list --kind les": "lesson",
    "list --kind=les": "--kind=lesson",
    "list --where basis=ob": "basis=observed",
    "list --tag team:p": "team:payments",
    "list --tag x": AWKWARD_TAG,
    "import not": "notes.jsonl",
    "add Title --file=not": "--file=notes.jsonl",
    "show not": "not",
}


@pytest.fixture
def stocked(repo):
    git_kyb.add(repo.memory, "Two tries", key="retry-limit", tags=["http", "team:payments", AWKWARD_TAG])
    git_kyb.list_entries(repo.memory)
    (repo.path / "notes.jsonl").touch()
    return repo


def candidates(repo, *words, **options):
    done = repo.kyb("completion", "bash", *(f"--word={word}" for word in words), **options)
    assert done.stderr == ""
    return [line.partition("\t")[0] for line in done.stdout.splitlines()[1:]]


def require(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")


def test_every_command_is_offered(repo):
    assert set(candidates(repo, "")) >= {*(name.split()[0] for name in OPERATIONS), "completion", "help"}


def test_values_come_from_the_repository(stocked):
    stocked.commit()
    stocked.git("tag", "v1.2")
    assert candidates(stocked, "show", "repo/") == ["repo/retry-limit"]
    assert candidates(stocked, "list", "--scope", "rep") == ["repo"]
    assert candidates(stocked, "list", "--changed", "v1.2..") == ["v1.2..v1.2"]
    assert candidates(stocked, "edit", "retry-limit", "--set", "bas") == ["basis="]
    assert candidates(stocked, "export", "--format", "jsonl") == ["jsonl"]
    assert candidates(stocked, "help", "sear") == ["search"]
    assert candidates(stocked, "help", "tut") == candidates(stocked, "help", "-g", "tut") == ["tutorial"]


def test_keys_need_no_index(stocked):
    shutil.rmtree(stocked.path / ".git" / "kyb" / "index")
    assert candidates(stocked, "show", "") == ["retry-limit"]
    assert not (stocked.path / ".git" / "kyb" / "index").exists()


def test_a_tag_that_would_drive_the_terminal_is_not_offered(stocked):
    stocked.commit_by_hand({"entries/odd.md": '---\ntitle: Odd\ntags: ["h\\e[2J", hot]\n---\n'})
    assert candidates(stocked, "list", "--tag", "h") == ["hot", "http"]


@pytest.mark.parametrize("words", [("show", ""), ("list", "--tag", ""), ("nonsense", "x"), ("add", "'un")])
@pytest.mark.slow
def test_outside_a_repository_it_is_silent(repo, tmp_path, words):
    assert candidates(repo, *words, cwd=tmp_path) == []


def test_the_script_is_printed_plain_or_as_json(repo, tmp_path):
    script = (SCRIPTS / "git-kyb.fish").read_text()
    assert repo.kyb("completion", "fish", cwd=tmp_path).stdout == script
    assert repo.json("completion", "fish")["script"] == script
    assert "bash" in repo.json("completion", "csh", status=2)["error"]["message"]


def last_word_after_tab(terminal, line):
    """Complete the line, then run it behind a function that prints its last word."""
    terminal.send(f"{line}\t\x01last_word \n")
    terminal.expect(r"<<<([^%\r\n]*)>>>")
    return terminal.match[1]


@pytest.mark.parametrize(
    ("shell", "command", "set_up"),
    [
        ("bash", "git kyb", f"source {BASH_COMPLETION}; source <(git kyb completion bash)"),
        ("bash", "git-kyb", "source <(git kyb completion bash)"),
        ("zsh", "git kyb", f"fpath+=({shlex.quote(str(SCRIPTS))}); autoload compinit; compinit -uD"),
        ("zsh", "git-kyb", "autoload compinit; compinit -uD; source <(git kyb completion zsh)"),
    ],
    ids=["bash-git", "bash-alone", "zsh-git", "zsh-alone"],
)
@pytest.mark.slow
def test_tab_completes_the_line(stocked, shell, command, set_up):
    require(shell)
    if str(BASH_COMPLETION) in set_up and not BASH_COMPLETION.exists():
        pytest.skip("bash-completion is not installed")
    options = {"bash": ["--norc", "-o", "emacs"], "zsh": ["-f", "-o", "emacs"]}[shell]
    environment = {**os.environ, "TERM": "xterm"}
    with pexpect.spawn(
        shell, options, cwd=stocked.path, env=environment, encoding="utf-8", timeout=120
    ) as terminal:
        terminal.sendline(
            f"{set_up}; last_word() {{ printf '<<<%s>>>\\n' \"${{@: -1}}\"; }}; last_word ready"
        )
        terminal.expect("<<<ready>>>")
        assert {typed: last_word_after_tab(terminal, f"{command} {typed}") for typed in CASES} == CASES
    assert not (stocked.path / "ran").exists()


@pytest.mark.parametrize("command", ["git kyb", "git-kyb"])
@pytest.mark.slow
def test_fish_offers_the_word(stocked, command):
    require("fish")
    script = "git kyb completion fish | source; for line in $argv; complete -C $line; echo ==; end"
    done = stocked.run("fish", "-c", script, *(f"{command} {typed}" for typed in CASES))
    offers = [[line.partition("\t")[0] for line in part.splitlines()] for part in done.stdout.split("==\n")]
    assert dict(zip(CASES, offers[:-1], strict=True)) == {
        **{typed: [word] for typed, word in CASES.items()},
        "show not": [],
    }
    assert done.stderr == ""
    assert not (stocked.path / "ran").exists()
