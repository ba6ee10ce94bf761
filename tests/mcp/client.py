"""The SDK's own client, on a real `git kyb mcp`, for tests that are not asynchronous."""

import json
import os
import subprocess
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, types

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "wire", "version": "1"}}
NOTIFICATION = {"jsonrpc": "2.0", "method": "notifications/initialized"}
BATCH = [
    {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "kyb_add", "arguments": {"title": "Lunch"}},
    },
    NOTIFICATION,
    {"jsonrpc": "2.0", "id": "two", "method": "tools/call", "params": {"name": "kyb_list"}},
    {"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": "kyb_absent"}},
    [],
]


def answer_in(reply):
    return json.loads(reply["result"]["content"][0]["text"])


def check_replies_to_the_batch(replies):
    added, listed, unknown, malformed = replies
    assert (added["id"], answer_in(added)["key"]) == (1, "lunch")
    assert (listed["id"], answer_in(listed)["total"]) == ("two", 1)
    assert (unknown["id"], unknown["error"]["code"]) == (3, -32602)
    assert malformed["id"] is None and "error" in malformed


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def result(self, tool, /, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        assert result.structured_content is None
        return json.loads(result.content[0].text)

    def error(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error
        return json.loads(result.content[0].text)["error"]


@contextmanager
def connected(server, mode="legacy"):
    """`server` is what `on_stdio` gives, or a server in this process."""
    client = Client(server, mode=mode, client_info=types.Implementation(name="test-agent", version="1"))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


def on_stdio(folder, *options):
    return StdioServerParameters(
        command="git", args=["kyb", "mcp", *options], cwd=folder, env=dict(os.environ)
    )


class Wire:
    """A server spoken to line by line, in a process group of its own."""

    def __init__(self, folder):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(["git", "kyb", "mcp"], cwd=folder, start_new_session=True, **pipes)

    def send(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def request(self, method, params=None, id=1):
        self.send(json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}}).encode())

    def line(self):
        return self.process.stdout.readline()

    def reply(self):
        return json.loads(self.line())

    def greet(self, version=HELLO["protocolVersion"]):
        self.request("initialize", HELLO | {"protocolVersion": version}, id=0)
        assert self.reply()["result"]["serverInfo"]["name"] == "kyb"
        self.send(b'{"jsonrpc":"2.0","method":"notifications/initialized"}')
        return self

    def close(self):
        """What it still had to say."""
        output, errors = self.process.communicate(timeout=120)
        assert (self.process.returncode, b"Traceback" in errors) == (0, False), errors
        return output
