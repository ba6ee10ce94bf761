"""The OpenAPI document, from the table's rows, their signatures and the types of their results."""

import inspect
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from git_kyb import __version__
from git_kyb.entry.fields import COMMON_FIELDS
from git_kyb.entry.model import Entry
from git_kyb.registry.json_arguments import arguments_schema, schema_of
from git_kyb.registry.parameters import Parameter, parameters
from git_kyb.registry.table import Operation
from git_kyb.web.access import served_rows
from git_kyb.web.api import method_of, path_of

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_ENTRY = {
    "key": _TEXT,
    **{
        name: {"description": field.help}
        | {"set": _TEXTS, "any": {}}.get(field.shape, {"type": ["string", "null"]})
        for name, field in COMMON_FIELDS.items()
    },
    "body": _TEXT,
    "extra": {"type": "object"},
}
_ERRORS = {
    "400": "Malformed request or invalid input",
    "401": "No token, or an unknown one",
    "403": "Refused by a rule, or from a foreign Host or Origin",
    "404": "No such entry or version",
    "409": "The memory has changed, or conflicts with the request",
    "413": "Over a limit",
    "default": "Failed",
}


@cache
def document(for_team: bool) -> dict[str, Any]:
    schemas: dict[str, Any] = {
        "Error": _object({"error": _object({"code": _TEXT, "message": _TEXT, "hint": _TEXT})})
    }
    rows = served_rows(to_team=for_team)
    health = {"operationId": "healthz", "security": [], "responses": {"200": {"description": "It is up"}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "git kyb", "version": __version__, "summary": "A team's memory, kept in git"},
        "security": [{"token": []}],
        "paths": {
            **{path_of(row): {method_of(row).lower(): _described(row, schemas)} for row in rows},
            "/healthz": {"get": health},
        },
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": schemas,
            "responses": {
                status: {"description": why, **_json(_named("Error"))} for status, why in _ERRORS.items()
            },
        },
    }


def _described(row: Operation, schemas: dict[str, Any]) -> dict[str, Any]:
    function = row.load()
    described = parameters(function)
    result = _schema(inspect.signature(function).return_annotation, schemas)
    return {
        "operationId": row.name.replace(" ", "_").replace("-", "_"),
        "tags": [row.heading],
        "summary": row.summary,
        "description": (inspect.getdoc(function) or "").partition("Example:")[0].strip(),
        **(
            {"requestBody": _json({**arguments_schema(described), "additionalProperties": False})}
            if row.writes
            else {"parameters": list(map(_in_query, described))}
        ),
        "responses": {
            "200": {"description": "What the command prints with --json", **_json(result)},
            **{status: {"$ref": f"#/components/responses/{status}"} for status in _ERRORS},
        },
    }


def _in_query(parameter: Parameter) -> dict[str, Any]:
    schema = schema_of(parameter)
    if parameter.shape == "pairs":
        schema = {**_TEXTS, "description": f"{parameter.arg.help} Each is FIELD=VALUE."}
    return {"name": parameter.name, "in": "query", "required": parameter.required, "schema": schema}


def _schema(kind: Any, schemas: dict[str, Any]) -> dict[str, Any]:
    """Return the JSON schema of what `to_json` makes of this type. Each dataclass is added to `schemas`."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind in _PLAIN:
        return {"type": _PLAIN[kind]}
    if origin is Literal:
        return {"enum": list(parts)}
    if origin in (Union, UnionType):
        return {"anyOf": [_schema(part, schemas) for part in parts]}
    if origin in (list, tuple):
        return {"type": "array", "items": _schema(parts[0], schemas)}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema(parts[1], schemas)}
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return {}
    name = kind.__name__
    if name not in schemas:
        schemas[name] = {}
        properties: dict[str, Any] = {}
        for field in fields(kind):
            properties |= _ENTRY if field.type is Entry else {field.name: _schema(field.type, schemas)}
        schemas[name] = _object(properties)
    return _named(name)


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _named(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
