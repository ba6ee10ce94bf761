"""An operation's arguments, read from its signature, for every face to offer in its own way."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, Union, get_args, get_origin

from git_kyb.errors import InvalidInput
from git_kyb.text.plain import quoted

Shape: TypeAlias = Literal["text", "number", "flag", "list", "pairs", "stream"]
_SHAPES: dict[object, Shape] = {
    str: "text",
    int: "number",
    bool: "flag",
    Sequence: "list",
    Mapping: "pairs",
    bytes: "stream",
}


class Arg(NamedTuple):
    """Describes an argument inside `Annotated`. An argument without an Arg is for Python callers alone."""

    help: str
    flags: str = ""  # on the command line; by default the argument's own name
    metavar: str = ""


class Parameter(NamedTuple):
    name: str
    shape: Shape
    arg: Arg
    positional: bool
    required: bool

    @property
    def flags(self) -> list[str]:
        """The names of its option on the command line."""
        return self.arg.flags.split() or [f"--{self.name.replace('_', '-')}"]


def parameters(function: Callable[..., Any]) -> list[Parameter]:
    found = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            shared = get_args(parameter.annotation)[0].__annotations__
            described = [(name, annotation, False, False) for name, annotation in shared.items()]
        else:
            positional = parameter.kind is not parameter.KEYWORD_ONLY
            described = [
                (parameter.name, parameter.annotation, positional, parameter.default is parameter.empty)
            ]
        for name, annotation, positional, required in described:
            if get_origin(annotation) is Annotated:
                kind, arg = get_args(annotation)
                found.append(Parameter(name, _shape(kind), arg, positional, required))
    return found


def _shape(kind: Any) -> Shape:
    if get_origin(kind) in (Union, UnionType):
        kind = next(option for option in get_args(kind) if option is not NoneType)
    return _SHAPES[get_origin(kind) or kind]


def listed(values: Iterable[str] | None) -> list[str]:
    """A list argument as a list. The type checker lets a bare string through, so that counts as one item."""
    return [values] if isinstance(values, str) else list(values or ())


def pairs_of(texts: Iterable[str]) -> dict[str, str | list[str]]:
    """Parse texts of the form FIELD=VALUE. A repeated field gets a list of values."""
    pairs: dict[str, list[str]] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise InvalidInput(
                f"{quoted(text)} is not FIELD=VALUE", "for example: basis=observed", code="usage"
            )
        pairs.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in pairs.items()}
