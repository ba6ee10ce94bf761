"""The server on standard streams does without the SDK, and must answer as the SDK's own does."""

import json
import subprocess
import sys

import pytest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

import git_kyb
from git_kyb.mcp.methods import HANDSHAKE_VERSIONS, PER_REQUEST_VERSIONS
from tests.mcp.client import BATCH, HELLO, NOTIFICATION, Wire, check_replies_to_the_batch, connected, on_stdio
from tests.support import keys

WITH_THE_SDK = """
import anyio, git_kyb
from mcp.server.stdio import stdio_server
from git_kyb.mcp.server import build_server

async def main():
    server = build_server(lambda context, client: git_kyb.Memory.open(agent=client))
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(main)
"""
REQUESTS = [
    ("tools/list", {}),
    ("tools/call", {"name": "kyb_show", "arguments": {"key": "lunch"}}),
    ("tools/call", {"name": "kyb_absent"}),
    ("prompts/list", {}),
]


def stamped(version):
    said = {"protocolVersion": version, "clientCapabilities": {}, "clientInfo": HELLO["clientInfo"]}
    return {"_meta": {f"io.modelcontextprotocol/{name}": value for name, value in said.items()}}


def replies(folder, command, requests):
    with subprocess.Popen(
        command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        for number, (method, params) in enumerate(requests):
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            server.stdin.write(json.dumps(message) + "\n")
            server.stdin.flush()
            yield json.loads(server.stdout.readline())


def test_it_knows_the_versions_that_the_sdk_does():
    assert (HANDSHAKE_VERSIONS, PER_REQUEST_VERSIONS) == (
        HANDSHAKE_PROTOCOL_VERSIONS,
        MODERN_PROTOCOL_VERSIONS,
    )


@pytest.mark.parametrize(
    "requests",
    [
        [("initialize", HELLO), ("ping", {}), *REQUESTS],
        [("initialize", HELLO | {"protocolVersion": "1999-01-01"})],
        [
            *(
                (method, params | stamped("2026-07-28"))
                for method, params in [("server/discover", {}), *REQUESTS]
            ),
            ("server/discover", stamped("2099-01-01")),
        ],
    ],
    ids=["handshake", "unknown version", "version in each request"],
)
@pytest.mark.slow
def test_its_answers_are_those_of_the_sdk(repo, memory, requests):
    git_kyb.add(memory, "Lunch is at noon, café downstairs", key="lunch")
    ours = list(replies(repo.path, ["git", "kyb", "mcp"], requests))
    assert ours == list(replies(repo.path, [sys.executable, "-c", WITH_THE_SDK], requests))
    assert "result" in ours[0]


@pytest.mark.parametrize("mode", ["legacy", "auto", "2026-07-28"])
@pytest.mark.slow
def test_the_official_client_writes_and_reads(repo, memory, mode):
    with connected(on_stdio(repo.path), mode) as agent:
        assert "kyb_add" in agent.tools()
        agent.call("kyb_add", title="Lunch is at noon", key="lunch")
        assert keys(agent.call("kyb_search", query="lunch")["hits"]) == ["lunch"]
    assert git_kyb.log(memory).versions[0].agent == "test-agent"


def test_a_client_may_fall_back_on_the_handshake_after_a_probe(repo):
    wire = Wire(repo.path)
    wire.request("server/discover", stamped("2026-07-28"))
    assert wire.reply()["result"]["supportedVersions"] == ["2026-07-28"]
    assert wire.greet().close() == b""


def test_the_tools_are_listed_without_loading_a_heavy_library(repo):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "git_kyb", "mcp"],
        input=request,
        cwd=repo.path,
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "kyb_search" in done.stdout
    assert loaded & {"click", "mcp", "pydantic", "numpy", "pygit2"} == {"click"}


@pytest.mark.slow
def test_a_batch_is_answered_as_one_in_the_version_that_has_batches(repo):
    wire = Wire(repo.path).greet("2025-03-26")
    for batch in ([NOTIFICATION], BATCH):
        wire.send(json.dumps(batch).encode())
    check_replies_to_the_batch(wire.reply())
    for batch, version in (([], "2025-03-26"), (BATCH * 21, "2025-03-26"), (BATCH, "2025-06-18")):
        wire.greet(version).send(json.dumps(batch).encode())
        assert wire.reply()["error"]["code"] == -32600
    assert wire.close() == b""
