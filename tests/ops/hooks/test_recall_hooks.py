"""The hooks of recall, with the input that each vendor sends for a prompt, a file and a failure."""

import json
import shutil
import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import git_kyb
from git_kyb.agents.adapters import adapter_named
from git_kyb.agents.hook_input import HookCall
from git_kyb.warm import client as warm_client
from tests.support import eventually

RULE = "Never run the editor through a shell"
READ = {"session_id": "s1", "tool_name": "Read", "tool_input": {"file_path": "editor.py"}}
COPILOT = {"sessionId": "s1", "timestamp": 1704614400000}
PATCH = "*** Begin Patch\n*** Update File: editor.py\n@@ def\n line 7\n-old\n+line 8\n*** End Patch"
ERROR = "OSError: the editor is gone"


@pytest.fixture(autouse=True)
def editor(repo, memory):
    repo.commit(files={"editor.py": "".join(f"line {number}\n" for number in range(1, 10))})
    git_kyb.add(memory, RULE, key="rule", kind="constraint", anchors=["editor.py"])


def hook(repo, line, given, **options):
    stdin = given if isinstance(given, bytes) else json.dumps(given)
    done = repo.run("git-kyb", "agent-hook", *line.split(), stdin=stdin, **options)
    assert done.stderr == ""
    return json.loads(done.stdout)


def speaks(repo, line, given=READ, **options):
    return RULE in json.dumps(hook(repo, line, given, **options))


def tool(name, arguments, response=None):
    return {"tool_name": name, "tool_input": arguments, "tool_response": response}


def shell(command, response=""):
    return tool("Bash", {"command": command}, response)


def test_each_vendors_input_gives_its_cue(repo):
    path = str(repo.path / "editor.py")
    ended = {"textResultForLlm": f"{ERROR}\n<shellId: 0 completed with exit code 1>"}
    cases = [
        ("claude tool", tool("Read", {"file_path": path}), [None]),
        ("claude tool", tool("Read", {"file_path": path, "offset": 3, "limit": 2}), [(3, 4)]),
        ("claude tool", tool("Edit", {"file_path": path, "new_string": "line 5\nline 6\n"}), [(5, 6)]),
        ("claude tool", shell("make", {"stdout": ERROR}), None),
        ("claude tool", tool("mcp__files__read", {"path": path}), None),
        ("claude failure", {**shell("make"), "error": f"Exit code 1\n{ERROR}"}, ERROR),
        ("claude failure", {**shell("make"), "error": ERROR, "is_interrupt": True}, None),
        ("codex tool", shell("nl -ba editor.py | sed -n '2,4p'", ERROR), [(2, 4)]),
        ("codex tool", shell("cd .git && head -n 3 ../editor.py; cat ../editor.py 'open"), [(1, 3), None]),
        ("codex tool", shell(["bash", "-lc", "cat editor.py"]), [None]),
        ("codex tool", shell("python editor.py", "3 passed, 0 failed"), None),
        ("codex tool", shell("python editor.py", ERROR), ERROR),
        ("codex tool", tool("apply_patch", {"command": PATCH}), [(7, 8)]),
        ("gemini prompt", {"prompt": "<hook_context>The brief</hook_context>\n\nWhy?"}, "Why?"),
        (
            "gemini tool",
            tool("read_file", {"file_path": "editor.py", "start_line": 2, "end_line": 3}),
            [(2, 3)],
        ),
        ("gemini tool", tool("run_shell_command", {}, {"llmContent": f"{ERROR}\nExit Code: 2"}), ERROR),
        ("gemini tool", tool("run_shell_command", {}, {"llmContent": ERROR}), None),
        (
            "copilot tool",
            {"toolName": "view", "toolArgs": json.dumps({"path": path, "view_range": [1, 2]})},
            [(1, 2)],
        ),
        ("copilot tool", {"toolName": "bash", "toolArgs": {}, "toolResult": ended}, ERROR),
        ("opencode tool", tool("bash", {}, {"output": ERROR, "exit_code": 1}), ERROR),
        ("opencode tool", tool("edit", {"filePath": path, "newString": "line 9"}), [(9, 9)]),
    ]
    for line, given, expected in cases:
        name, event = line.split()
        cue = HookCall(adapter_named(name), event, json.dumps({"cwd": str(repo.path), **given}).encode()).cue
        assert (cue and (cue.text or [one.lines for one in cue.files])) == expected, given
        assert {str(Path(one.path).resolve()) for one in (cue.files if cue else ())} <= {path}


@pytest.mark.parametrize(
    ("name", "event"), [("claude", "PostToolUse"), ("gemini", "AfterTool"), ("copilot", "PostToolUse")]
)
@pytest.mark.slow
def test_the_answer_only_adds_fenced_text(repo, memory, name, event):
    text = git_kyb.recall(memory, files=["editor.py"]).text
    answer = hook(repo, f"{name} tool", READ)
    assert answer.pop("hookSpecificOutput") == {"hookEventName": event, "additionalContext": text}
    assert (answer, "```" in text) == ({"additionalContext": text} if name == "copilot" else {}, True)


@pytest.mark.slow
def test_an_item_comes_once_and_again_after_a_compaction_or_to_a_subagent(repo):
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: speaks(repo, "claude tool"), range(2))) == [False, True]
    assert speaks(repo, "claude tool", READ | {"agent_id": "a1"})
    for line in ("claude start", "gemini compact"):
        hook(repo, line, {"session_id": "s1", "source": "compact"})
        assert speaks(repo, "claude tool")


@pytest.mark.slow
def test_what_the_brief_gave_in_full_counts_as_given(repo, memory):
    git_kyb.pin(memory, "rule")
    assert speaks(repo, "claude start", {"session_id": "s1"})
    assert [speaks(repo, "claude tool", READ | {"session_id": one}) for one in ("s1", "s2")] == [False, True]


@pytest.mark.slow
def test_an_agent_that_runs_claudes_hooks_too_loses_nothing(repo, memory):
    for number in range(4):
        git_kyb.add(memory, f"Lesson number {number}", kind="lesson", anchors=["editor.py"])
    assert speaks(repo, "claude tool", READ | COPILOT)
    assert hook(repo, "copilot tool", READ | COPILOT) == {}
    prompt = {"conversation_id": "s2", "prompt": RULE}
    assert hook(repo, "claude prompt", prompt) == {}
    assert RULE in hook(repo, "cursor tool", READ | {"session_id": "s2"})["additional_context"]


@pytest.mark.slow
def test_bad_input_gives_an_empty_object(repo):
    odd = tool("Read", {"file_path": "a\0\ud800", "limit": -1}) | {"cwd": 5}
    huge = READ | {"tool_response": "x" * (9 << 20)}
    for given in (b"", b"\xff\0{", b"[" * 100_000, {"version": 9, "tool_input": [1]}, odd, huge):
        assert hook(repo, "claude tool", given) == {}
    assert hook(repo, "claude prompt", {"prompt": {"parts": []}}) == {}
    assert hook(repo, "claude tool", tool("Read", {"file_path": "/elsewhere/editor.py"})) == {}
    assert speaks(repo, "claude tool")


def test_a_repository_without_a_memory_is_left_alone(repo, tmp_path):
    other = type(repo).create(tmp_path / "other")
    before = sorted(other.path.rglob("*"))
    given = {"session_id": "s1", "prompt": RULE}
    assert (speaks(other, "claude prompt --user", given), sorted(other.path.rglob("*"))) == (False, before)
    assert speaks(repo, "claude prompt --user", given)


@pytest.fixture
def address(monkeypatch):
    # The path of a socket must be short, and the warm process ends when its socket is gone.
    with tempfile.TemporaryDirectory(prefix="kyb", dir="/tmp") as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        monkeypatch.setenv("KYB_WARM", "1")
        yield Path(warm_client.socket_path())


def test_the_first_hook_starts_the_warm_process_and_later_ones_import_nothing_heavy(repo, address):
    given = {**READ, "session_id": ""}
    assert speaks(repo, "claude tool", given)

    def is_light():
        env = {"PYTHONPROFILEIMPORTTIME": "1"}
        done = repo.run("git-kyb", "agent-hook", "claude", "tool", stdin=json.dumps(given), env=env)
        return RULE in done.stdout and "warm.client" in done.stderr and "git_kyb.agents" not in done.stderr

    eventually(is_light, 30)
    git_kyb.edit(repo.memory, "rule", title="Quote the editor's arguments")
    assert "Quote the editor" in json.dumps(hook(repo, "claude tool", given))


def test_a_warm_process_that_does_not_answer_is_not_waited_for(repo, address):
    address.parent.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        listener.listen()
        assert speaks(repo, "claude tool")


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("no_recall", [False, True])
@pytest.mark.slow
def test_opencodes_plugin_adds_the_brief_and_what_is_recalled(repo, memory, no_recall):
    git_kyb.agent_install(memory, "opencode", no_recall=no_recall)
    shutil.copy(repo.path / ".opencode/plugins/kyb.js", repo.path / "plugin.mjs")
    script = """
        const hooks = await (await import("./plugin.mjs")).KybPlugin({ directory: process.cwd() });
        const parts = [{ id: "prt_1", type: "text", text: "Hi" }], result = { output: "line 1" };
        await hooks["chat.message"]({ sessionID: "s1" }, { message: { id: "m1" }, parts });
        const call = { tool: "read", sessionID: "s2", args: { filePath: "editor.py" } };
        await hooks["tool.execute.after"](call, result);
        console.log(JSON.stringify([parts[1].text, result.output]));
    """
    said, output = json.loads(repo.run("node", "--input-type=module", "-e", script).stdout)
    assert said == git_kyb.brief(memory).text
    assert (output.startswith("line 1"), RULE in output) == (True, not no_recall)
