"""What every request passes first: the checks of its source and token, the headers, and the log."""

import traceback
from collections.abc import Collection, Mapping
from http import HTTPMethod

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from git_kyb.errors import InvalidInput, KybError
from git_kyb.text.secrets import redact
from git_kyb.web.access import Access
from git_kyb.web.messages import check_body_size, error_response
from git_kyb.web.request_log import RequestLog, Visit

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Gate:
    """Checks and logs each request. Only the `public` paths, which hold no entries, need no token."""

    def __init__(
        self,
        app: ASGIApp,
        access: Access,
        log: RequestLog,
        public: Collection[str],
        routes: Mapping[str, Route],
    ) -> None:
        self._app = app
        self._access = access
        self._log = log
        self._public = public
        self._routes = routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, path = Request(scope), scope["path"]
        method = request.method if request.method in HTTPMethod.__members__ else "-"
        visit = request.state.visit = Visit(method, path if path in self._routes else "-")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                visit.status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self._admit(request, visit)
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            told = error if isinstance(error, KybError) else self._unforeseen()
            if not visit.status:
                await error_response(told)(scope, receive, send_with_headers)
        finally:
            # The owner's terminal is spared the reads of their own console.
            is_routine = path in self._public or (self._access.owner_token and not visit.written)
            if visit.status >= 400 or not is_routine:
                self._log.add(str(visit))

    def _admit(self, request: Request, visit: Visit) -> None:
        self._access.check_source(request)
        if request.scope["path"] not in self._public:
            caller = request.state.caller = self._access.caller(request)
            visit.who = caller.guest or "owner"
        route = self._routes.get(request.scope["path"])
        if route and route.methods and request.method not in route.methods:
            allowed = min(route.methods)
            raise InvalidInput(
                f"{route.path} takes {allowed} alone",
                "send reads as GET with a query, and writes as POST with a JSON object",
                code="method",
                details={"allow": allowed},
            )
        check_body_size(int(request.headers.get("content-length", "0").partition(",")[0]))

    def _unforeseen(self) -> KybError:
        self._log.add(redact(traceback.format_exc()).rstrip())
        return KybError("the server could not answer this", "its log has the cause", code="internal")
