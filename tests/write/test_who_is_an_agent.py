import os
import subprocess

import pytest

import git_kyb
from git_kyb.agents.detection import agent_behind, usual_name


@pytest.fixture
def waiting(repo):
    git_kyb.add(git_kyb.Memory.open(repo.path, agent="bot"), "Guess")


def ack_on_a_terminal(repo, **variables):
    ours, theirs = os.openpty()
    with open(ours, "rb"), open(theirs, "rb") as terminal:
        command, environment = ["git", "kyb", "ack", "guess"], os.environ | variables
        return subprocess.run(
            command,
            cwd=repo.path,
            env=environment,
            stdin=terminal,
            capture_output=True,
            text=True,
            check=False,
        )


@pytest.mark.slow
def test_a_person_in_an_ide_terminal_can_ack(repo, waiting):
    refused = ack_on_a_terminal(repo, CLAUDECODE="1", COPILOT_AGENT="1")
    assert (refused.returncode, "(copilot)" in refused.stderr, "COPILOT_AGENT" in refused.stderr) == (
        5,
        True,
        True,
    )
    assert ack_on_a_terminal(repo, CLAUDECODE="1").returncode == 0


def test_where_it_cannot_be_told_the_refusal_says_how_a_person_gets_through(repo, waiting):
    assert "env -u CLAUDECODE" in repo.kyb("ack", "guess", env={"CLAUDECODE": "1"}, status=5).stderr
    certain = {"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1"}
    told = repo.kyb("edit", "guess", "--set", "pin=full", env=certain, status=5).stderr
    assert ("CLAUDE_CODE_CHILD_SESSION" in told, "env -u" in told) == (True, False)


def test_an_agent_has_one_name(repo, monkeypatch):
    clients = ["codex-mcp-client", "claude-code", "gemini-cli-mcp-client", "Visual Studio Code", "zed"]
    assert list(map(usual_name, clients)) == ["codex", "claude", "gemini", "copilot", "zed"]
    monkeypatch.setenv("AI_AGENT", "github_copilot_vscode_agent")
    assert (repo.memory.agent, agent_behind("codex"), agent_behind("mcp")) == ("copilot", "codex", "copilot")
    monkeypatch.setenv("KYB_AGENT", "codex-nightly")
    assert repo.memory.agent == agent_behind("codex") == "codex-nightly"
