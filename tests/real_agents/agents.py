"""How each real agent is run: headless, with no login, against the mock model."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.real_agents.mock_model import LAST_WORDS, Call, mock_model

CHECKOUT = Path(__file__).parents[2]
TOOLS = CHECKOUT / ".tools/agents"


@dataclass(frozen=True)
class Agent:
    # Takes the home, the project and the model's URL; writes what a user would have answered at the first
    # start, and returns the command (less the prompt) and its environment.
    prepare: Callable
    read: Callable[[str], Call]
    create: Callable[[str, str], Call]
    shell: Callable[[str], Call]
    mcp: Callable[[str, dict], Call]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def claude(home, project, url):
    write(home / ".claude/settings.json", {"enabledMcpjsonServers": ["kyb"]})
    return ["claude", "--allowedTools", "Read,Write,Bash,mcp__kyb", "-p"], {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "mock",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def codex(home, project, url):
    write(
        home / ".codex/config.toml",
        f"""\
model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
[projects.{json.dumps(str(project))}]
trust_level = "trusted"
""",
    )
    # A person trusts the hooks in /hooks. The only ones here are those that the test has installed.
    return ["codex", "exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"], {}


def gemini(home, project, url):
    write(home / ".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
    write(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
    return ["gemini", "--model", "mock", "--approval-mode", "yolo", "-p"], {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "mock",
    }


def copilot(home, project, url):
    write(home / ".copilot/config.json", {"trustedFolders": [str(project)]})
    return ["copilot", "--allow-all-tools", "-p"], {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "mock",
    }


def opencode(home, project, url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1"},
        "models": {"mock": {}},
    }
    write(home / ".config/opencode/opencode.json", {"model": "mock/mock", "provider": {"mock": provider}})
    return ["opencode", "run"], {
        "OPENCODE_DISABLE_AUTOUPDATE": "true",
        "OPENCODE_DISABLE_MODELS_FETCH": "true",
        "npm_config_offline": "true",
    }


def codex_call(tool, argument):
    """Codex's default model calls every tool from a script, and finds the MCP tools in `ALL_TOOLS`."""
    listing = "text(ALL_TOOLS.map(tool => tool.name)); " if tool.startswith("mcp__") else ""
    return Call("exec", f"{listing}text(await tools.{tool}({json.dumps(argument)}))")


AGENTS = {
    "claude": Agent(
        claude,
        read=lambda path: Call("Read", {"file_path": path}),
        create=lambda path, line: Call("Write", {"file_path": path, "content": line}),
        shell=lambda command: Call("Bash", {"command": command}),
        mcp=lambda tool, arguments: Call(f"mcp__kyb__{tool}", arguments),
    ),
    "codex": Agent(
        codex,
        read=lambda path: codex_call("exec_command", {"cmd": f"sed -n '1,200p' {path}"}),
        create=lambda path, line: codex_call(
            "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"
        ),
        shell=lambda command: codex_call("exec_command", {"cmd": command}),
        mcp=lambda tool, arguments: codex_call(f"mcp__kyb__{tool}", arguments),
    ),
    "gemini": Agent(
        gemini,
        read=lambda path: Call("read_file", {"file_path": path}),
        create=lambda path, line: Call("write_file", {"file_path": path, "content": line}),
        shell=lambda command: Call("run_shell_command", {"command": command}),
        mcp=lambda tool, arguments: Call(f"mcp_kyb_{tool}", arguments),
    ),
    "copilot": Agent(
        copilot,
        read=lambda path: Call("view", {"path": path}),
        create=lambda path, line: Call("create", {"path": path, "file_text": line}),
        shell=lambda command: Call("bash", {"command": command, "description": "Run it"}),
        mcp=lambda tool, arguments: Call(f"kyb-{tool}", arguments),
    ),
    "opencode": Agent(
        opencode,
        read=lambda path: Call("read", {"filePath": path}),
        create=lambda path, line: Call("write", {"filePath": path, "content": line}),
        shell=lambda command: Call("bash", {"command": command, "description": "Run it"}),
        mcp=lambda tool, arguments: Call(f"kyb_{tool}", arguments),
    ),
}


def require_loopback_only():
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        raise RuntimeError(
            f"An agent could reach the network through {interfaces}. Use tests/real_agents/run."
        )


def converse(name, home, project, prompt, calls):
    """Run the agent on one prompt, and return its requests: one before each call, and one after the last."""
    require_loopback_only()
    folders = [Path(sys.executable).parent, TOOLS / "node_modules/.bin", os.environ["PATH"]]
    (home / "tmp").mkdir(exist_ok=True)
    with mock_model(calls) as model:
        command, settings = AGENTS[name].prepare(home, project, model.url)
        # Nothing else is inherited, so that no key, proxy or setting of the user's reaches the agent.
        environment = {
            "PATH": os.pathsep.join(map(str, folders)),
            "PYTHONPATH": str(CHECKOUT),
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "LANG": "C.UTF-8",
            "HF_HUB_OFFLINE": "1",
            **settings,
        }
        done = subprocess.run(
            [*command, prompt],
            cwd=project,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=100,
        )
    write(home / "requests.json", model.requests)
    write(home / "output.txt", done.stdout + done.stderr)
    assert done.returncode == 0 and LAST_WORDS in done.stdout, done.stdout + done.stderr
    assert len(model.requests) == len(calls) + 1
    return model.requests
