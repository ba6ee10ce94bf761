"""The part of the interface that the servers give: MCP tools, HTTP routes and OpenAPI schemas."""

import json
import subprocess
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.released.interface import json_paths

_CLIENT = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}
# The routes that the OpenAPI document does not list, and one request for each kind of error.
_REQUESTS = (
    ("GET", "/", None),
    ("GET", "/healthz", None),
    ("GET", "/openapi.json", None),
    ("GET", "/session", None),
    ("POST", "/markdown", {"text": "Some text"}),
    ("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _CLIENT}),
    ("POST", "/api/add", {"title": "One", "key": "one"}),
    ("POST", "/api/add", {"title": "Another", "key": "one"}),
    ("POST", "/api/add", {}),
    ("GET", "/api/add", None),
    ("GET", "/api/show?key=absent", None),
)


@contextmanager
def started(clone):
    """The processes of `git kyb mcp` and `git kyb serve`."""
    with ExitStack() as stack:
        processes = []
        for arguments in (["mcp"], ["serve", "--port", "0", "--json"]):
            process = subprocess.Popen(
                [clone.program.path, *arguments],
                cwd=clone.path,
                env=clone.program.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        yield processes


def lines(mcp, http):
    for tool in mcp_tools(mcp):
        yield from _arguments(f"mcp {tool['name']}", tool["inputSchema"])
    announced = json.loads(http.stdout.readline())
    yield from (f"json serve: {path}" for path in json_paths(announced))
    yield from _http(urlsplit(announced["url"]), announced["token"])


def mcp_tools(process):
    """The tools that a running MCP server lists."""

    def send(**message):
        process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        process.stdin.flush()
        return json.loads(process.stdout.readline())["result"] if "id" in message else None

    send(id=1, method="initialize", params=_CLIENT)
    send(method="notifications/initialized")
    return send(id=2, method="tools/list")["tools"]


def _arguments(subject, schema):
    yield subject
    for name, own in schema.get("properties", {}).items():
        yield f"{subject}: takes {name} as {own.get('type', 'anything')}"
        yield from (f"{subject}: {name} may be {choice}" for choice in own.get("enum", ()))
    yield from (f"{subject}: requires {name}" for name in schema.get("required", ()))


def _http(address, token):
    def request(method, path, body=None, token=token):
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        with closing(HTTPConnection(address.hostname, address.port, timeout=60)) as connection:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read()

    for method, path, body, *other_token in (*_REQUESTS, ("GET", "/api/list", None, "wrong")):
        status, content = request(method, path, body, *other_token)
        code = f" with the error {json.loads(content)['error']['code']}" if status >= 400 else ""
        yield f"http {method} {path}: answers {status}{code}"
    yield from _openapi(json.loads(request("GET", "/openapi.json")[1]))


def _openapi(document):
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            subject = f"http {method.upper()} {path}"
            query = route.get("parameters", ())
            in_query = {
                "properties": {one["name"]: one["schema"] for one in query},
                "required": [one["name"] for one in query if one["required"]],
            }
            yield from _arguments(subject, _content(route.get("requestBody", {})) or in_query)
            yield f"{subject}: has the id {route['operationId']}"
            for name in _references(_content(route["responses"]["200"])):
                yield f"{subject}: returns {name}"
    for name, schema in document["components"]["schemas"].items():
        yield f"openapi {name}"
        for field, own in schema["properties"].items():
            yield f"openapi {name}: has {field}"
            yield from (f"openapi {name}: {field} holds {inner}" for inner in _references(own))


def _content(part):
    return part.get("content", {}).get("application/json", {}).get("schema", {})


def _references(schema):
    if isinstance(schema, dict) and "$ref" in schema:
        yield schema["$ref"].rpartition("/")[2]
    elif isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from _references(part)
