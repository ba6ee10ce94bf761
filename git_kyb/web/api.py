"""A route for each served row of the operation table: GET for a read, POST for a write."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from git_kyb.errors import KybError, NotFound, Refused
from git_kyb.mcp.vector_maker import VectorMaker
from git_kyb.memory.memory import Memory
from git_kyb.registry.json_arguments import checked_arguments
from git_kyb.registry.parameters import parameters
from git_kyb.registry.results import to_json
from git_kyb.registry.table import EVERY_ROW, Operation
from git_kyb.text.plain import closest
from git_kyb.text.zones import in_zone
from git_kyb.web.access import Access, Caller, served_rows
from git_kyb.web.messages import json_body, json_response, own_names, query_arguments
from git_kyb.web.turns import Turns

Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]
# Writers wait for each other's lock, so they get threads of their own and leave readers theirs.
_READERS, _WRITERS = 8, 4


def path_of(row: Operation) -> str:
    return f"/api/{row.name.replace(' ', '/')}"


def method_of(row: Operation) -> str:
    return "POST" if row.writes else "GET"


def memory_for(access: Access, request: Request, caller: Caller) -> Memory:
    memory = access.memory(caller)
    memory.on_write = request.state.visit.note_write
    return memory


def api_routes(access: Access, helper: VectorMaker) -> list[Route]:
    threads = {False: Turns(_READERS), True: Turns(_WRITERS)}
    return [
        Route(path_of(row), _endpoint(row, access, threads[row.writes], helper), methods=[method_of(row)])
        for row in served_rows(to_team=False)
    ]


def no_such_route(path: str) -> KybError:
    rows = {path_of(row): row for row in EVERY_ROW}
    if path in rows:
        return NotFound(f"{rows[path].name} is not served over HTTP", f"run `git kyb {rows[path].name}`")
    served = {row.name: row for row in rows.values() if row.served}
    similar = closest(path.removeprefix("/api/")[:100].lower(), served, 0.75)
    hint = f"did you mean {path_of(served[similar[0]])}?" if similar else "/openapi.json lists the routes"
    return NotFound("there is no such route", hint)


def _endpoint(row: Operation, access: Access, threads: Turns, helper: VectorMaker) -> Endpoint:
    function = row.load()
    described = parameters(function)

    def run(memory: Memory, given: dict[str, Any], zone: str | None) -> Response:
        with in_zone(zone):
            result = function(memory, **checked_arguments(described, given))
        helper.follow(memory, result)
        return json_response(to_json(result))

    async def endpoint(request: Request) -> Response:
        if row.writes and (why := request.state.caller.read_only):
            raise Refused(why, "ask whoever runs the server", code="read_only")
        given = query_arguments(request, described)
        if row.writes:
            given |= own_names(await json_body(request), described)
        memory = memory_for(access, request, request.state.caller)
        zone = request.headers.get("kyb-time-zone")
        return await threads.run(lambda: run(memory, given, zone))

    return endpoint
