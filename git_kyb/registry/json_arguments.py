"""An operation's arguments as JSON: their schema, and the check of what a caller sent."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from git_kyb.entry.quoted_values import unquoted
from git_kyb.entry.record import as_value
from git_kyb.errors import InvalidInput
from git_kyb.git.config import BOOLEANS
from git_kyb.registry.parameters import Parameter, Shape, pairs_of
from git_kyb.text.plain import closest, quoted

_TYPES: dict[Shape, tuple[dict[str, Any], str]] = {
    "text": ({"type": "string"}, "a string"),
    "stream": ({"type": "string"}, "a string"),
    "number": ({"type": "integer"}, "a whole number"),
    "flag": ({"type": "boolean"}, "true or false"),
    "list": ({"type": "array", "items": {"type": "string"}}, "an array of strings"),
    "pairs": ({"type": "object"}, "an object of names and their values"),
}
_WHOLE_NUMBER = re.compile(r"\s*[-+]?[0-9]{1,18}\s*")


def schema_of(parameter: Parameter) -> dict[str, Any]:
    described = {"description": parameter.arg.help} if parameter.arg.help else {}
    return {**_TYPES[parameter.shape][0], **described}


def arguments_schema(described: Sequence[Parameter]) -> dict[str, Any]:
    """The JSON Schema of an object that holds these arguments."""
    required = [parameter.name for parameter in described if parameter.required]
    return {
        "type": "object",
        "properties": {parameter.name: schema_of(parameter) for parameter in described},
        **({"required": required} if required else {}),
    }


def checked_arguments(
    described: Sequence[Parameter],
    given: object,
    advertised: Collection[str] | None = None,
    *,
    numbers_as_text: bool = False,
) -> dict[str, Any]:
    """The keyword arguments for the operation. Null stands for "not given".

    An unambiguous value is converted: "5" for a number, "true" for a flag, one text for a list,
    FIELD=VALUE for pairs, JSON inside a string for either. So the values of a URL's query pass too.
    A hint names only `advertised` arguments, if those are given. `numbers_as_text` is for models, which
    send 404 for "404"; a program that does so has a fault, and is told.
    """
    if not isinstance(given, Mapping):
        raise InvalidInput(
            "the arguments are not a JSON object", "send names with their values", code="usage"
        )
    known = {parameter.name: parameter for parameter in described}
    arguments = {}
    for name, value in given.items():
        if name not in known:
            names = known if advertised is None else advertised
            similar = closest(str(name).lower(), names)[:1]
            hint = f"did you mean {similar[0]}?" if similar else f"it takes: {', '.join(names) or 'none'}"
            raise InvalidInput(f"{quoted(str(name))} is not an argument here", hint, code="usage")
        if value is not None:
            arguments[name] = _in_shape(known[name], value, numbers_as_text)
    for parameter in described:
        if parameter.required and parameter.name not in arguments:
            raise InvalidInput(
                f"the argument {parameter.name} is missing",
                f"give it as {_TYPES[parameter.shape][1]}",
                code="usage",
            )
    return arguments


def _in_shape(parameter: Parameter, value: object, numbers_as_text: bool) -> object:
    if parameter.shape in ("list", "pairs"):
        value = unquoted(value, f"the argument {parameter.name}")
    match parameter.shape, value:
        case ("text", str()) | ("flag", bool()):
            return value
        case "text", int() if numbers_as_text and not isinstance(value, bool):
            return str(value)
        case "stream", str(text):
            return text.encode(errors="surrogatepass")
        case "flag", str(text) if text.strip().lower() in BOOLEANS:
            return BOOLEANS[text.strip().lower()]
        case "number", int() | float() | str() if _WHOLE_NUMBER.fullmatch(
            text := str(value).removesuffix(".0")
        ):
            return int(text)
        case "list", _ if (texts := _texts(value)) is not None:
            return texts
        case "pairs", dict():
            return as_value(value, depth=1)
        case "pairs", _ if (texts := _texts(value)) is not None and all("=" in text[1:] for text in texts):
            return pairs_of(texts)
    wanted = _TYPES[parameter.shape][1]
    raise InvalidInput(
        f"the argument {parameter.name} must be {wanted}", f"send it again as {wanted}", code="usage"
    )


def _texts(value: object) -> list[str] | None:
    items: list[Any] = value if isinstance(value, list) else [value]
    return [str(item) for item in items] if all(type(item) in (str, int) for item in items) else None
