"""The routes, put together behind the gate."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from git_kyb.mcp.vector_maker import VectorMaker
from git_kyb.web.access import Access
from git_kyb.web.api import api_routes, no_such_route
from git_kyb.web.gate import Gate
from git_kyb.web.mcp_route import McpRoute
from git_kyb.web.messages import json_response
from git_kyb.web.openapi import document
from git_kyb.web.pages import console_routes, file_routes
from git_kyb.web.request_log import RequestLog


def build_app(access: Access, log: RequestLog, helper: VectorMaker) -> ASGIApp:
    async def health(request: Request) -> Response:
        return json_response({"status": "ok"})

    async def openapi(request: Request) -> Response:
        return json_response(document(for_team=access.owner_token is None))

    async def no_icon(request: Request) -> Response:
        return Response(status_code=204)

    public = [
        Route("/healthz", health),
        Route("/openapi.json", openapi),
        Route("/favicon.ico", no_icon),
        *file_routes(),
    ]
    routes = [
        *api_routes(access, helper),
        Route("/mcp", McpRoute(access), methods=["POST"]),
        *console_routes(access),
        *public,
    ]
    router = Router(routes, redirect_slashes=False, default=_unrouted)
    return Gate(
        router, access, log, {route.path for route in public}, {route.path: route for route in routes}
    )


async def _unrouted(scope: Scope, receive: Receive, send: Send) -> None:
    raise no_such_route(scope["path"])
