"""The hooks and agent settings that a release installed still work once today's program takes its place."""

import json
import tomllib

from tests.mcp.client import HELLO
from tests.released.program import CHECKOUT
from tests.support import eventually

AGENTS = ("claude", "codex", "copilot", "cursor", "gemini", "generic")


def installed_commands(top):
    """Each `git-kyb` command in the agents' settings."""
    for path in top.rglob("*"):
        if path.suffix in (".json", ".toml") and ".git" not in path.parts:
            yield from commands_in((json if path.suffix == ".json" else tomllib).loads(path.read_text()))


def commands_in(value):
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        if isinstance(item, str) and item.startswith("git-kyb"):
            yield " ".join([item, *value.get("args", ())])
        else:
            yield from commands_in(item)


def test_the_git_hooks_capture_guard_and_sync(released):
    remote = released.create("remote.git", "--bare")
    clone = released.clone(remote.path, "project")
    clone.git("commit", "--allow-empty", "-m", "Start")
    clone.kyb("init --no-model")
    clone.kyb("add 'Written before the upgrade'")
    released.install(CHECKOUT)

    clone.git("commit", "--allow-empty", "-m", "Change\n\nKyb: Warm the cache first")
    eventually(lambda: "Warm the cache first" in [row["title"] for row in clone.kyb("list")["entries"]])
    assert "sync --publish" in clone.run("git", "push", "--all", "origin", status=1).stderr

    clone.kyb("sync --publish")
    clone.kyb("add 'Written after the upgrade'")
    clone.git("push", "origin", "main")
    eventually(lambda: "written-after-the-upgrade" in remote.git("ls-tree", "-r", "kyb-memory"))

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

    commands = set(installed_commands(clone.path))
    hooks = [command for command in sorted(commands) if " agent-hook " in command]
    ends = [command for command in hooks if command.split()[3] in ("start", "stop")]
    proposals = {
        "claude": "Fixtures are built once",
        "codex": "Ports come from the kernel",
        "copilot": "Logs rotate at midnight",
        "cursor": "Migrations run before deploys",
        "gemini": "Timestamps carry a zone",
    }
    assert len(ends) == 2 * len(proposals)
    for command in ends:
        agent, event = command.split()[2:4]
        reply = f"```knowledge-proposals\n{json.dumps([{'title': proposals[agent]}])}\n```"
        given = {"cwd": str(clone.path), "session_id": agent, "last_assistant_message": reply}
        output = clone.run("sh", "-c", command, stdin=json.dumps(given)).stdout
        assert isinstance(json.loads(output), dict), command
        assert event != "start" or "Retries stop after two tries" in output, command
    assert {row["title"] for row in clone.kyb("review")["entries"]} == set(proposals.values())

    (server,) = commands - set(hooks)
    requests = [{"id": 1, "method": "initialize", "params": HELLO}, {"id": 2, "method": "tools/list"}]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **one}) + "\n" for one in requests)
    assert "kyb_search" in clone.run(*server.split(), stdin=lines, env={"KYB_COMPACT": "1"}).stdout

    for agent in AGENTS:
        clone.kyb(f"agent uninstall {agent}")
    assert clone.git("status", "--porcelain") == ""
