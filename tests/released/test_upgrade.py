"""The hooks and agent settings that a release installed still work once today's program takes its place."""

import json
import subprocess

from tests.released.program import CHECKOUT, wait_for
from tests.released.runs import AGENTS, installed_commands
from tests.released.servers import mcp_tools


def test_the_git_hooks_capture_guard_and_sync(released):
    remote = released.create("remote.git", "--bare")
    clone = released.clone(remote, "project")
    clone.git("commit", "--allow-empty", "-m", "Start")
    clone.kyb("init --no-model")
    clone.kyb("add 'Written before the upgrade'")
    released.install(CHECKOUT)

    clone.git("commit", "--allow-empty", "-m", "Change\n\nKyb: Warm the cache first")
    wait_for(lambda: "Warm the cache first" in [row["title"] for row in clone.kyb("list")["entries"]])
    assert "sync --publish" in clone.run("git", "push", "--all", "origin", status=1).stderr

    clone.kyb("sync --publish")
    clone.kyb("add 'Written after the upgrade'")
    clone.git("push", "origin", "main")
    wait_for(lambda: "written-after-the-upgrade" in remote.git("ls-tree", "-r", "kyb-memory"))

    clone.kyb("uninstall")
    assert [path for path in (clone.path / ".git/hooks").iterdir() if path.suffix != ".sample"] == []
    assert "hook.kyb" not in clone.git("config", "--list")


def test_the_agents_settings_give_the_brief_take_proposals_and_start_the_server(released):
    clone = released.create("project")
    clone.kyb("init --no-hooks --no-model")
    clone.kyb("add 'Retries stop after two tries'")
    for agent in AGENTS:
        clone.kyb(f"agent install {agent}")
    released.install(CHECKOUT)

    commands = {command for _, _, command in installed_commands(clone.path)}
    hooks = [command for command in sorted(commands) if " agent-hook " in command]
    proposals = {
        "claude": "Fixtures are built once",
        "codex": "Ports come from the kernel",
        "copilot": "Logs rotate at midnight",
        "cursor": "Migrations run before deploys",
        "gemini": "Timestamps carry a zone",
    }
    assert len(hooks) == 2 * len(proposals)
    for command in hooks:
        agent, event = command.split()[2:4]
        reply = f"```knowledge-proposals\n{json.dumps([{'title': proposals[agent]}])}\n```"
        given = {"cwd": str(clone.path), "session_id": agent, "last_assistant_message": reply}
        output = clone.run("sh", "-c", command, stdin=json.dumps(given)).stdout
        assert isinstance(json.loads(output), dict), command
        assert event != "start" or "Retries stop after two tries" in output, command
    assert {row["title"] for row in clone.kyb("review")["entries"]} == set(proposals.values())

    (server,) = commands - set(hooks)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(server.split(), cwd=clone.path, env=released.environment, **pipes) as process:
        assert "kyb_search" in [tool["name"] for tool in mcp_tools(process)]

    for agent in AGENTS:
        clone.kyb(f"agent uninstall {agent}")
    assert clone.git("status", "--porcelain") == ""
