"""From a request to JSON arguments, and from a result or an error to a response."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qs

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from git_kyb.errors import Conflict, InvalidInput, KybError, NotFound, Refused
from git_kyb.registry.parameters import Parameter
from git_kyb.registry.results import error_json
from git_kyb.text.plain import quoted

# Room for the largest entry with each of its characters escaped.
MAX_BODY_BYTES = 8 * 2**20
_SECONDS_FOR_A_BODY = 30
_MOST_QUERY_FIELDS = 1000
_STATUS_OF_CLASS = {InvalidInput: 400, Refused: 403, NotFound: 404, Conflict: 409}
_STATUS_OF_CODE = {
    "unauthorized": 401,
    "method": 405,
    "timeout": 408,
    "no_remote": 409,
    "broken": 409,
    "limit": 413,
    "busy": 503,
}


def json_response(data: object, status: int = 200) -> Response:
    # Escaped to ASCII, since a file made by hand may have left text that has no UTF-8 form.
    return Response(json.dumps(data) + "\n", status, media_type="application/json")


def error_response(error: KybError) -> Response:
    by_class = next((status for kind, status in _STATUS_OF_CLASS.items() if isinstance(error, kind)), 500)
    response = json_response({"error": error_json(error)}, _STATUS_OF_CODE.get(error.code, by_class))
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if "allow" in error.details:
        response.headers["Allow"] = str(error.details["allow"])
    return response


def query_arguments(request: Request, described: Sequence[Parameter]) -> dict[str, Any]:
    try:
        text = request.scope["query_string"].decode()
        given = parse_qs(text, keep_blank_values=True, errors="strict", max_num_fields=_MOST_QUERY_FIELDS)
    except ValueError:
        raise InvalidInput(
            "the URL's query is not UTF-8, or has too many parts", "percent-encode each value", code="usage"
        ) from None
    # A flag's name alone sets it, as on the command line.
    flags = {parameter.name for parameter in described if parameter.shape == "flag"}
    named = own_names({name: own[0] if len(own) == 1 else own for name, own in given.items()}, described)
    return {name: True if name in flags and value == "" else value for name, value in named.items()}


def own_names(given: dict[str, Any], described: Sequence[Parameter]) -> dict[str, Any]:
    """Rename arguments given in the command line's spelling (`tag`, `as-of`, `n`) to parameter names."""
    names = {flag.lstrip("-"): one.name for one in described for flag in one.arg.flags.split()}
    names |= {one.name.replace("_", dash): one.name for one in described for dash in "-_"}
    renamed: dict[str, Any] = {}
    for name, value in given.items():
        if (own := names.get(name, name)) in renamed:
            raise InvalidInput(f"{quoted(own)} is given under two names", "use one of them", code="usage")
        renamed[own] = value
    return renamed


async def json_body(request: Request) -> dict[str, Any]:
    """Parse the body as JSON whatever its Content-Type, which `curl -d` gets wrong. It may be empty."""
    body = await read_body(request)
    try:
        given = json.loads(body) if body.strip() else {}
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, json.JSONDecodeError) else "it is not UTF-8, or nests too deeply"
        raise InvalidInput(f"the body is not JSON: {cause}", "send one JSON object", code="usage") from None
    if not isinstance(given, dict):
        raise InvalidInput("the body is not a JSON object", "send names with their values", code="usage")
    return given


async def read_body(request: Request) -> bytes:
    body = bytearray()
    try:
        with anyio.fail_after(_SECONDS_FOR_A_BODY):
            async for part in request.stream():
                body += part
                check_body_size(len(body))
    except (TimeoutError, ClientDisconnect):
        raise KybError("the body did not arrive", "send the request again", code="timeout") from None
    return bytes(body)


def check_body_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise Refused(f"the request is over {MAX_BODY_BYTES >> 20} MiB", "send less at once", code="limit")
