"""A hook that has something to say says it: in nested repositories, with no index, and after a mishap."""

import json
import os
import shutil
import subprocess
import time

import pytest

import git_kyb
from git_kyb.agents.adapters import adapter_named
from git_kyb.agents.hook_input import HookCall
from git_kyb.cli.agent_hook_work import answer_warm
from git_kyb.cli.session import OwnProcess
from git_kyb.git.objects_partial import OFFLINE
from tests.ops.hooks.test_recall_hooks import READ, RULE, hook, shell, speaks, tool
from tests.ops.hooks.test_recall_hooks import address as address
from tests.ops.hooks.test_recall_hooks import editor as editor
from tests.support import Repo, eventually, keys
from tests.team import team as team

INNER_RULE = "Tokens are never copied"


def said(repo, line, given, **options):
    answer = hook(repo, line, given, **options)
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def read(path):
    return tool("Read", {"file_path": str(path)})


@pytest.fixture
def inner(repo, tmp_path):
    source = Repo.create(tmp_path / "parser")
    source.commit(files={"parse.h": "int parse(void);\n"})
    repo.git("submodule", "add", source.path, "libs/parser")
    repo.commit()
    return Repo(repo.path / "libs/parser")


@pytest.mark.slow
def test_in_a_submodule_the_project_around_it_speaks_and_takes_proposals(repo, memory, inner):
    git_kyb.agent_install(memory, "claude")
    assert RULE in said(inner, "claude start --user", {})
    assert f"git -C {repo.path} kyb" in said(inner, "claude tool --user", read("../../editor.py"))
    reply = '```knowledge-proposals\n[{"kind": "lesson", "title": "Warm the cache"}]\n```'
    hook(inner, "claude stop --user", {"last_assistant_message": reply})
    assert keys(git_kyb.review(memory).entries) == ["warm-the-cache"]
    assert not (repo.path / ".git/modules/libs/parser/kyb").exists()


@pytest.mark.slow
def test_a_submodules_own_memory_speaks_too_from_inside_and_outside(repo, memory, inner):
    git_kyb.add(inner.memory, INNER_RULE, kind="constraint", anchors=["parse.h"])
    git_kyb.add(memory, "Stay on version 2", kind="constraint", anchors=["libs/parser/parse.h"])
    git_kyb.add(memory, "Use tabs", kind="constraint", anchors=["libs/parser/parse.h"], scope="global")
    given = read(inner.path / "parse.h") | {"session_id": "s1"}
    text = said(repo, "claude tool", given)
    assert [text.count(one) for one in (INNER_RULE, "Stay on version 2", "Use tabs")] == [1, 1, 1]
    assert said(inner, "claude tool", given) == ""
    text = said(inner, "claude start", {})
    assert INNER_RULE in text and RULE in text


@pytest.mark.slow
def test_a_nested_repository_belongs_only_to_the_project_that_the_agent_works_on(repo):
    nested, given = Repo.create(repo.path / "vendor/other"), {"prompt": "Tidy editor.py"}
    assert speaks(nested, "claude prompt", given)
    assert speaks(nested, "claude prompt --user", given, env={"CLAUDE_PROJECT_DIR": str(repo.path)})
    assert not speaks(nested, "claude prompt --user", given)
    assert not speaks(nested, "claude prompt", given, env={"CLAUDE_PROJECT_DIR": str(nested.path)})


@pytest.mark.slow
def test_each_root_of_a_workspace_speaks(repo, tmp_path):
    first = Repo.create(tmp_path / "first")
    git_kyb.add(first.memory, INNER_RULE)
    roots = {"workspace_roots": [str(first.path), str(repo.path)]}
    assert speaks(first, "cursor tool", read(repo.path / "editor.py") | roots)


def test_a_file_of_another_worktree_is_judged_there(repo, tmp_path):
    repo.git("worktree", "add", tmp_path / "other")
    (tmp_path / "other/editor.py").write_text("rewritten\n")
    assert "code changed" in said(repo, "claude tool", read(tmp_path / "other/editor.py"))


@pytest.fixture
def behind(repo, memory, team):
    """`team` waits for the background processes at the end."""
    git_kyb.write_entries(memory, [{"title": f"Note {number}"} for number in range(210)])
    return lambda: shutil.rmtree(repo.path / ".git/kyb/index")


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.slow
def test_a_hook_makes_a_missing_index(repo, behind, warm, request):
    given = READ | {"session_id": ""}
    if warm:
        request.getfixturevalue("address")
        assert speaks(repo, "claude tool", given)
    behind()
    eventually(lambda: speaks(repo, "claude tool"))


@pytest.mark.slow
def test_a_hurried_call_has_entries_and_commits_indexed_in_the_background(repo, memory, behind):
    commit = repo.commit("Throttle thumbnail uploads to the archive bucket\n\nThe bucket drops bursts.")
    behind()
    assert "not up to date" in git_kyb.recall(memory, files=["editor.py"], quick=True).notices[0]
    prompt = "throttle thumbnail uploads to the archive bucket"
    assert eventually(lambda: git_kyb.recall(memory, prompt, quick=True).sources)[0].id == commit


def test_only_what_a_person_typed_is_a_prompt():
    def call(event, prompt):
        return HookCall(adapter_named("claude"), event, json.dumps({"prompt": prompt}).encode())

    notice = "<task-notification>\n<summary>wc editor.py</summary>\n</task-notification>"
    for prompt in (
        notice + notice,
        notice[:-10],
        f"[SYSTEM NOTIFICATION - NOT USER INPUT]\nA task ended.\n{notice}",
        "<bash-stdout>editor.py</bash-stdout><bash-stderr></bash-stderr>",
        '<teammate-message teammate_id="a">editor.py</teammate-message>',
    ):
        assert not call("prompt", prompt).needs_memory and not call("turn", prompt).needs_memory
    for typed in ("Parse the <task-notification> tag in a.py", "<app-context>\nfails in a.py"):
        assert call("prompt", f"{notice}\n{typed}").cue.text == typed


@pytest.mark.slow
def test_an_answer_that_was_never_printed_does_not_count(repo, monkeypatch):
    # A hook's work sets variables for the rest of its process.
    for name, value in OFFLINE.items():
        monkeypatch.setenv(name, value)
    given = json.dumps(READ | {"cwd": str(repo.path)}).encode()
    deadline = time.time() + 0.5
    # The same hook may start again, as when the warm process dies.
    for _ in range(2):
        assert RULE in answer_warm(["claude", "tool"], given, deadline, OwnProcess())
    eventually(lambda: speaks(repo, "claude tool"))
    assert not speaks(repo, "claude tool")


def test_a_brief_that_nobody_reads_does_not_count(repo, memory):
    git_kyb.pin(memory, "rule")
    reading, writing = os.pipe()
    os.close(reading)
    command = ["git-kyb", "agent-hook", "claude", "start"]
    subprocess.run(command, input=b'{"session_id": "s1"}', stdout=writing, cwd=repo.path, check=True)
    os.close(writing)
    [kept] = (repo.path / ".git/kyb/conversations").iterdir()
    assert [("@" in line) for line in kept.read_text().split()] == [True]


@pytest.mark.slow
def test_another_hook_takes_over_a_conversation_after_a_pause(repo):
    assert hook(repo, "claude tool --user", read("other.py") | {"session_id": "s1"}) == {}
    for marker in (repo.path / ".git/kyb/sessions").iterdir():
        os.utime(marker, (0, 0), follow_symlinks=False)
    assert speaks(repo, "claude tool")


@pytest.mark.slow
def test_no_file_is_crowded_out_or_hidden_by_a_pattern(repo):
    repo.commit(files={"long.txt": "".join(f"row {number}.\n" for number in range(80))})
    hunks = "".join(f"@@\n+row {number}.\n" for number in range(80))
    patch = f"*** Begin Patch\n*** Update File: long.txt\n{hunks}*** Update File: editor.py\n@@\n+line 1\n"
    assert speaks(repo, "codex tool", tool("apply_patch", {"command": patch}))
    assert speaks(repo, "codex tool", shell("cat *.py"))
