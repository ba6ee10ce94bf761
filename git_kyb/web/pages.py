"""The console's files, and its two routes that are no operations: /session and /markdown."""

import os
from pathlib import Path

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from git_kyb import __version__
from git_kyb.entry.validation import check_size
from git_kyb.read.corpus import Corpus
from git_kyb.read.source_choice import why_no_sources
from git_kyb.registry.json_arguments import checked_arguments
from git_kyb.registry.parameters import Arg, Parameter
from git_kyb.web.access import Access
from git_kyb.web.markdown import tree_of
from git_kyb.web.messages import json_body, json_response

_FOLDER = Path(__file__).parent / "console"
# `mimetypes` is not used, since on some systems it calls a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_TEXT = Parameter("text", "text", Arg("Markdown."), positional=True, required=True)
_CHECK_LINKS = Parameter(
    "check_links", "flag", Arg("Name the broken links."), positional=False, required=False
)


def file_routes() -> list[Route]:
    """Return a route for each of the console's files, so that no request's path reaches the file system."""
    files = {
        f"/{path.relative_to(_FOLDER.parent)}": path for path in _FOLDER.rglob("*") if path.suffix in _TYPES
    }
    files["/"] = files.pop("/console/index.html")
    return [_file_route(name, path.read_bytes(), _TYPES[path.suffix]) for name, path in files.items()]


def console_routes(access: Access) -> list[Route]:
    folder = access.repository.work_tree or access.repository.common_dir

    async def session(request: Request) -> Response:
        caller = request.state.caller

        def about_memory() -> dict[str, object]:
            memory = access.memory(caller)
            return {"scopes": list(memory.scopes), "sources": why_no_sources(memory) is None}

        return json_response(
            {
                "project": os.path.basename(folder).removesuffix(".git"),
                "version": __version__,
                **caller._asdict(),
                "operations": [row.name for row in caller.operations],
                **await to_thread.run_sync(about_memory),
            }
        )

    async def markdown(request: Request) -> Response:
        given = checked_arguments([_TEXT, _CHECK_LINKS], await json_body(request))
        check_size(len(text := given["text"]))

        def answer() -> Response:
            memory = access.memory(request.state.caller) if given.get("check_links") else None
            broken = Corpus(memory).broken_links(text) if memory else []
            return json_response({"nodes": tree_of(text), "broken_links": broken})

        return await to_thread.run_sync(answer)

    return [Route("/session", session), Route("/markdown", markdown, methods=["POST"])]


def _file_route(name: str, content: bytes, media_type: str) -> Route:
    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return Route(name, endpoint)
