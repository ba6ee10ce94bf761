"""The five methods of MCP that a server of tools has to answer, without the SDK.

Importing the SDK takes over a second, and agents do not wait that long for a server that they start. A test
holds these answers to the SDK's own. Each request is judged by itself, so a client whose probe for the newer
protocol timed out can still fall back on the handshake.
"""

from collections.abc import Callable, Mapping
from typing import Any

from git_kyb import __version__
from git_kyb.mcp.toolbox import SERVER_NAME, Toolbox, UnknownTool
from git_kyb.memory.memory import Memory

PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD = -32700, -32600, -32601
INVALID_PARAMS, INTERNAL_ERROR, UNSUPPORTED_VERSION = -32602, -32603, -32022
# Oldest first. The first kind is agreed on by `initialize`; the second is named in each request.
HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
PER_REQUEST_VERSIONS = ("2026-07-28",)
# The one version in which a list of messages may be sent as one.
BATCH_VERSION = "2025-03-26"
_MOST_IN_A_BATCH = 100
CALL = "tools/call"
_META = "io.modelcontextprotocol/"
_SERVER = {"name": SERVER_NAME, "version": __version__}
_UNCACHED = {"cacheScope": "private", "ttlMs": 0}


class RequestError(Exception):
    def __init__(self, code: int, message: str, data: object = None) -> None:
        self.described = {"code": code, "message": message, **({} if data is None else {"data": data})}


def batch_refusal(messages: list[Any], version: str | None) -> RequestError | None:
    if version != BATCH_VERSION:
        return RequestError(INVALID_REQUEST, f"Invalid request: only version {BATCH_VERSION} has batches")
    if not 0 < len(messages) <= _MOST_IN_A_BATCH:
        return RequestError(INVALID_REQUEST, f"Invalid request: a batch has 1 to {_MOST_IN_A_BATCH} messages")
    return None


def reply(number: object, outcome: dict[str, Any] | RequestError) -> dict[str, Any]:
    told = {"error": outcome.described} if isinstance(outcome, RequestError) else {"result": outcome}
    return {"jsonrpc": "2.0", "id": number, **told}


class Methods:
    def __init__(self, toolbox: Toolbox, memory_for: Callable[[str], Memory]) -> None:
        self._toolbox = toolbox
        self._memory_for = memory_for
        self._offer = {
            "capabilities": {"tools": {"listChanged": False}},
            "instructions": toolbox.instructions,
        }
        # What the client said of itself in the handshake.
        self._client: object = None
        self.version: str | None = None

    def answer(self, method: str, params: Mapping[str, Any]) -> dict[str, Any]:
        meta = params.get("_meta")
        if method != "initialize" and isinstance(meta, dict) and f"{_META}protocolVersion" in meta:
            result = self._per_request(method, params, meta)
            return {**result, "resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER}}
        if method == "initialize":
            self._client, wanted = params.get("clientInfo"), params.get("protocolVersion")
            self.version = wanted if wanted in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
            return {**self._offer, "protocolVersion": self.version, "serverInfo": _SERVER}
        return self._in_any_version(method, params, self._client)

    def _per_request(self, method: str, params: Mapping[str, Any], meta: Mapping[str, Any]) -> dict[str, Any]:
        if (wanted := meta[f"{_META}protocolVersion"]) not in PER_REQUEST_VERSIONS:
            versions = {"supported": PER_REQUEST_VERSIONS, "requested": wanted}
            raise RequestError(UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
        if method == "server/discover":
            return {**self._offer, "supportedVersions": PER_REQUEST_VERSIONS, **_UNCACHED}
        result = self._in_any_version(method, params, meta.get(f"{_META}clientInfo"))
        return result | (_UNCACHED if method == "tools/list" else {})

    def _in_any_version(self, method: str, params: Mapping[str, Any], client: object) -> dict[str, Any]:
        if method == "ping":
            return {}
        if method == "tools/list":
            return self._toolbox.listing()
        if method != CALL:
            raise RequestError(NO_SUCH_METHOD, "Method not found", method)
        name, given = params.get("name"), params.get("arguments")
        if not (isinstance(name, str) and isinstance(given, dict | None)):
            raise RequestError(INVALID_PARAMS, "Invalid parameters: send a name and an object of arguments")
        caller = str(client.get("name") or "") if isinstance(client, dict) else ""
        try:
            return self._toolbox.call(name, given or {}, caller, self._memory_for)
        except UnknownTool as error:
            raise RequestError(INVALID_PARAMS, str(error)) from None
