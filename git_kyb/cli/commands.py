"""Making a click command from a row of the operation table."""

import inspect
from typing import Any

import click

from git_kyb.cli.completion import completer
from git_kyb.cli.faces import FACES
from git_kyb.cli.inputs import read_input
from git_kyb.cli.session import Session
from git_kyb.entry.text import decode
from git_kyb.errors import InvalidInput
from git_kyb.ops.parameters import Parameter, pairs_of, parameters
from git_kyb.ops.table import Operation


def build_command(row: Operation) -> click.Command:
    function = row.load()
    described = parameters(function)
    face = FACES[row.name]

    def callback(json: bool, color: bool | None, **values: Any) -> None:
        session = click.get_current_context().find_object(Session)
        assert session is not None
        session.as_json, session.colour = json, color
        memory = session.memory
        arguments = _arguments(described, values)
        result = (
            face.drive(session, function, arguments, **values)
            if face.drive
            else function(memory, **arguments)
        )
        if result is not None:
            face.present(session, result)

    options = [option for parameter in described for option in _options(parameter)]
    common = [
        click.Option(["--json"], is_flag=True, help="Print one JSON object."),
        click.Option(["--color/--no-color"], default=None, hidden=True),
    ]
    return click.Command(
        row.name.rpartition(" ")[2],
        params=[*options, *face.options, *common],
        callback=callback,
        help=(inspect.getdoc(function) or "").replace("Example:", "\b\nExample:"),
        short_help=row.summary,
    )


def build_family(name: str, rows: list[Operation]) -> click.Group:
    """The commands that share a first word."""
    examples = "".join(f"\n    git kyb {row.name} -h" for row in rows)
    return click.Group(
        name,
        [build_command(row) for row in rows],
        help=f"{rows[0].summary}, and more.\n\n\b\nExample:{examples}",
        subcommand_metavar="COMMAND [ARGUMENTS]",
        no_args_is_help=False,
    )


def _options(parameter: Parameter) -> list[click.Parameter]:
    name, shape, arg = parameter.name, parameter.shape, parameter.arg
    if shape == "stream":
        return []
    if parameter.positional:
        return [
            click.Argument(
                [name],
                required=parameter.required,
                nargs=-1 if arg.metavar.endswith("...") else 1,
                metavar=arg.metavar if parameter.required else f"[{arg.metavar}]",
                shell_complete=completer(parameter),
            )
        ]
    flags = [*(arg.flags.split() or [f"--{name.replace('_', '-')}"]), name]
    if shape == "flag":
        return [click.Option(flags, is_flag=True, help=arg.help)]
    option = click.Option(
        flags,
        type=int if shape == "number" else str,
        # As with git, each -m is a paragraph.
        multiple=shape in ("list", "pairs") or "-m" in flags,
        required=parameter.required,
        help=arg.help,
        metavar="FIELD=VALUE" if shape == "pairs" else arg.metavar or name.upper(),
        shell_complete=completer(parameter),
    )
    if name != "body":
        return [option]
    from_file = "Read the body from a file, or from standard input with -."
    return [
        option,
        click.Option(["-F", "--file", "body_file"], type=click.Path(), metavar="FILE", help=from_file),
    ]


def _arguments(described: list[Parameter], values: dict[str, Any]) -> dict[str, Any]:
    """Take the operation's arguments out of `values`, leaving the options of the face alone."""
    arguments: dict[str, Any] = {}
    for parameter in described:
        value: Any = read_input("-") if parameter.shape == "stream" else values.pop(parameter.name)
        if value is None or value is False or value == ():
            continue
        if parameter.shape == "pairs":
            value = pairs_of(value)
        elif parameter.shape == "text" and isinstance(value, tuple):
            value = (" " if parameter.positional else "\n\n").join(value)
        arguments[parameter.name] = value
    if (path := values.pop("body_file", None)) is not None:
        if "body" in arguments:
            raise InvalidInput("-m and -F both give the body", "use one of them", code="usage")
        arguments["body"] = decode(read_input(path, is_entry=True), "standard input" if path == "-" else path)
    return arguments
