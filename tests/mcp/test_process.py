"""The server as a process: what it survives, and that it ends."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import StdioServerParameters

import git_kyb
from tests.mcp.client import HELLO, Wire, answer_in, connected, on_stdio
from tests.support import eventually, keys


def tool_call(name, **arguments):
    return "tools/call", {"name": name, "arguments": arguments}


def test_it_outlives_malformed_messages_and_its_tool_list_is_small(repo):
    wire = Wire(repo.path).greet()
    for line, code in (
        (b"not json", -32700),
        (b'{"jsonrpc":"2.0","id":7,"method":"tools/li', -32700),
        (b"\xff\xfe\x00", -32700),
        (b"[" * 100_000, -32700),
        (b"[]", -32600),
        (b'{"jsonrpc":"2.0","id":7}', -32600),
        (b'{"id":7,"method":5}', -32600),
        (b'{"jsonrpc":"2.0","id":7,"method":"no/such"}', -32601),
        (
            b'{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"kyb_list","arguments":3}}',
            -32602,
        ),
    ):
        wire.send(b"\r\n" + line)
        assert wire.reply()["error"]["code"] == code, line[:80]
    wire.request("tools/list")
    line = wire.line()
    names = {tool["name"] for tool in json.loads(line)["result"]["tools"]}
    assert len(line) <= 10_000
    assert set(re.findall(r"kyb_\w+", line.decode())) == names
    assert wire.close() == b""


def test_piped_requests_are_answered_and_outside_a_repository_each_call_says_so(tmp_path):
    wire = Wire(tmp_path)
    wire.request("initialize", HELLO, id=0)
    wire.request(*tool_call("kyb_list"))
    result = json.loads(wire.close().splitlines()[-1])["result"]
    assert (result["isError"], answer_in({"result": result})["error"]["code"]) == (True, "not_a_repository")


@pytest.mark.slow
def test_the_installed_entry_finds_the_project_from_another_folder(repo, memory, tmp_path):
    git_kyb.add(memory, "Lunch is at noon", key="lunch")
    git_kyb.agent_install(memory, "cursor")
    text = (repo.path / ".cursor/mcp.json").read_text().replace("${workspaceFolder}", str(repo.path))
    entry = json.loads(text)["mcpServers"]["kyb"]
    server = StdioServerParameters(
        command=entry["command"], args=entry["args"], env={**os.environ, **entry["env"]}, cwd=tmp_path
    )
    with connected(server) as agent:
        assert keys(agent.call("kyb_list")["entries"]) == ["lunch"]


@pytest.mark.slow
def test_twenty_writers_at_once_lose_nothing(repo, memory):
    git_kyb.add(memory, "Shared", key="shared")
    wires = [Wire(repo.path) for _ in range(3)]
    for wire in wires:
        wire.greet()
    commands = [
        subprocess.Popen(["git", "kyb", *arguments], cwd=repo.path, stdout=subprocess.DEVNULL)
        for number in range(4)
        for arguments in (["add", f"cli-{number}"], ["comment", "shared", f"cli-{number}"])
    ]
    for number, wire in enumerate(wires * 2):
        wire.request(*tool_call("kyb_add", title=f"mcp-{number}"), id=f"add-{number}")
        wire.request(*tool_call("kyb_comment", key="shared", text=f"mcp-{number}"), id=f"say-{number}")
    assert all(answer_in(wire.reply())["changed"] for wire in wires * 4)
    assert [command.wait() for command in commands] == [0] * 8
    assert [wire.close() for wire in wires] == [b""] * 3
    expected = {*(f"cli-{number}" for number in range(4)), *(f"mcp-{number}" for number in range(6))}
    assert set(git_kyb.ls_entries(memory).keys) == {"shared", *expected}
    assert {line.split()[-1] for line in git_kyb.show(memory, "shared").entry.items("comments")} == expected


@pytest.mark.faults
def test_fifty_servers_leave_no_process_behind(repo, memory, monkeypatch):
    git_kyb.add(memory, "Lunch is at noon")
    monkeypatch.setenv("KYB_WARM", "1")

    def start_and_leave(number):
        wire = Wire(repo.path).greet()
        wire.request(*tool_call("kyb_search", query="lunch"))
        if number % 3 == 0:
            assert answer_in(wire.reply())["hits"]
            wire.close()
        elif number % 3 == 1:
            # As when a client crashes: both pipes close with a call under way.
            wire.process.stdout.close()
            wire.process.stdin.close()
            wire.process.wait(60)
            assert b"Traceback" not in wire.process.stderr.read()
        else:
            wire.process.terminate()
            wire.process.communicate(timeout=60)
        return wire.process.pid

    with ThreadPoolExecutor(2) as pool:
        groups = set(pool.map(start_and_leave, range(50)))

    def living():
        rows = (
            line.split()
            for line in subprocess.check_output(["ps", "-Ao", "pgid=,stat="], text=True).splitlines()
        )
        return {int(group) for group, state in rows if not state.startswith("Z")}

    assert (len(groups), os.getpgrp() in living()) == (50, True)
    eventually(lambda: not groups & living(), 10)


def test_it_searches_by_meaning_and_makes_missing_vectors_itself(model, repo, memory):
    notes = [{"title": f"Note {number}"} for number in range(120)]
    git_kyb.write_entries(memory, [*notes, {"title": "Postgres pool is capped at 20", "key": "pool"}])
    with connected(on_stdio(repo.path)) as agent:

        def search():
            return agent.call("kyb_search", query="how many database connections", limit=1)

        assert search()["mode"] == "partial"
        eventually(lambda: search()["mode"] == "hybrid")
        assert keys(search()["hits"]) == ["pool"]


@pytest.mark.skipif(os.getuid() == 0, reason="root writes everywhere")
def test_with_a_read_only_git_folder_it_reads_and_says_why_it_cannot_write(repo, memory):
    git_kyb.add(memory, "Lunch is at noon", key="lunch")
    repo.run("chmod", "-R", "a-w", ".git")
    try:
        with connected(on_stdio(repo.path)) as agent:
            refusal = agent.error("kyb_add", title="Dinner is at six")
            assert (refusal["code"], "tell the user" in refusal["hint"]) == ("read_only", True)
            assert keys(agent.call("kyb_search", query="lunch")["hits"]) == ["lunch"]
    finally:
        repo.run("chmod", "-R", "u+w", ".git")
