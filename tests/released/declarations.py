"""The part of the interface that the program declares: commands, result types and the Python API."""

import dataclasses
import inspect
import sys
from contextlib import suppress
from typing import Unpack, get_args, get_origin, get_type_hints
from unittest import mock

import click

import git_kyb

# The functions that are not named after their commands.
_FUNCTIONS = {
    "capture": "capture_commits",
    "export": "export_entries",
    "import": "import_entries",
    "index": "update_index",
    "list": "list_entries",
    "serve token add": "add_token",
    "serve token list": "list_tokens",
    "serve token revoke": "revoke_token",
}


class _Found(BaseException):
    """Carries the root command out of the entry point, before it is run."""


def command_lines():
    from git_kyb.cli.start import main

    def stop(command, *arguments, **options):
        raise _Found(command)

    try:
        with (
            mock.patch.object(click.Command, "main", stop),
            mock.patch.object(sys, "argv", ["git-kyb", "-h"]),
        ):
            main()
    except _Found as found:
        yield from lines_of_command(found.args[0], [])


def lines_of_command(command, words, parent=None):
    subject = " ".join(["command git kyb", *words])
    context = click.Context(command, parent, **command.context_settings)
    yield subject
    position = 0
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Argument):
            position += 1
            label = f"argument {position}"
            yield f"{subject}: {label} is {(parameter.metavar or parameter.name.upper()).strip('[].')}"
            labels = [label]
        else:
            labels = [*parameter.opts, *parameter.secondary_opts]
            label = next((flag for flag in labels if flag.startswith("--")), labels[0])
            takes = "takes no value" if parameter.is_flag else "takes a value"
            yield from (f"{subject}: {flag} {takes}" for flag in labels)
            yield from (
                f"{subject}: {flag} is short for {label}" for flag in labels if len(flag) == 2 < len(label)
            )
        if parameter.multiple or parameter.nargs == -1:
            yield from (f"{subject}: {one} may be repeated" for one in labels)
        if parameter.required:
            yield f"{subject}: requires {label}"
        for choice in getattr(parameter.type, "choices", ()):
            yield f"{subject}: {label} may be {choice}"
    name = " ".join(words)
    function = _FUNCTIONS.get(name, name.replace(" ", "_").replace("-", "_"))
    if function in git_kyb.__all__:
        result = get_type_hints(getattr(git_kyb, function))["return"]
        yield from (f"json {name}: {path}" for path in _result_paths(result))
    if isinstance(command, click.Group):
        for word in command.list_commands(context):
            yield from lines_of_command(command.get_command(context, word), [*words, word], context)


def _result_paths(kind, path="", outer=()):
    """The JSON paths of a type. The fields of an `Entry` depend on its kind, so real runs supply them."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is dict:
        yield from _result_paths(parts[1], f"{path}.*", outer)
    elif origin:
        for part in parts:
            yield from _result_paths(part, f"{path}[]" if origin in (list, tuple) else path, outer)
    elif dataclasses.is_dataclass(kind) and kind not in outer:
        types = get_type_hints(kind)
        for field in dataclasses.fields(kind):
            if types[field.name] is not git_kyb.Entry:
                inner = f"{path}.{field.name}" if path else field.name
                yield inner
                yield from _result_paths(types[field.name], inner, (*outer, kind))


def python_lines(memory):
    """`memory` is an open `Memory`, since its attributes exist only on an instance."""
    instances = {
        "Memory": memory,
        "MemoryTool": git_kyb.MemoryTool(memory),
        "KybError": git_kyb.KybError("", ""),
    }
    for name in git_kyb.__all__:
        value = getattr(git_kyb, name)
        if inspect.isclass(value):
            yield from _class(f"python {name}", value, instances.get(name))
        else:
            yield from lines_of_function(f"python {name}", value)


def _class(subject, kind, instance):
    yield subject
    for base in kind.__mro__[1:-1]:
        if name := _public_name(base):
            yield f"{subject}: is a {name}"
    names = set(vars(instance)) if instance else set()
    if dataclasses.is_dataclass(kind):
        # Callers read results and do not make them, so a new field is no new demand.
        names |= {field.name for field in dataclasses.fields(kind)}
    else:
        yield from lines_of_function(subject, kind)
    for base in kind.__mro__:
        if base.__module__.partition(".")[0] == "git_kyb":
            names |= set(vars(base))
    for name in names:
        if name.startswith("_"):
            continue
        member = getattr(kind, name, None)
        if inspect.isfunction(member) or inspect.ismethod(member):
            yield from lines_of_function(f"{subject}.{name}", member)
        else:
            yield f"{subject}: has {name}"
            if issubclass(kind, Exception) and isinstance(member, str | int):
                yield f"{subject}: {name} is {member!r}"


def lines_of_function(subject, function):
    yield subject
    signature = inspect.signature(function)
    parameters = [one for one in signature.parameters.values() if one.name != "self"]
    for position, parameter in enumerate(parameters, 1):
        name = parameter.name
        if parameter.kind is parameter.VAR_POSITIONAL:
            yield f"{subject}: takes any further arguments"
            continue
        if parameter.kind is parameter.VAR_KEYWORD:
            yield from _keywords(subject, function, parameter)
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{subject}: argument {position} is {name}"
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{subject}: keyword {name}"
        if parameter.default is parameter.empty:
            yield f"{subject}: requires {name}"
        else:
            default = "a function" if callable(parameter.default) else repr(parameter.default)
            yield f"{subject}: {name} defaults to {default}"
    # A name that is imported only for type checking cannot be looked up.
    with suppress(NameError):
        if inspect.isroutine(function) and (name := _public_name(get_type_hints(function).get("return"))):
            yield f"{subject}: returns {name}"


def _keywords(subject, function, parameter):
    """The keywords behind `**filters: Unpack[Filters]`."""
    annotation = parameter.annotation
    if isinstance(annotation, str):
        owner = function.__init__ if inspect.isclass(function) else function
        annotation = eval(annotation, inspect.unwrap(owner).__globals__)
    if get_origin(annotation) is not Unpack:
        yield f"{subject}: takes any further keywords"
        return
    (keywords,) = get_args(annotation)
    yield from (f"{subject}: keyword {name}" for name in keywords.__annotations__)
    yield from (f"{subject}: requires {name}" for name in keywords.__required_keys__)


def _public_name(kind):
    name = getattr(kind, "__name__", "")
    is_public = kind in (Exception, tuple) or (name in git_kyb.__all__ and getattr(git_kyb, name) is kind)
    return name if is_public else None
