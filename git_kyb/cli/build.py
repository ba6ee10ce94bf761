"""Making a click command from a row of the operation table."""

import inspect
from typing import Any

import click

from git_kyb.cli.completion import completer
from git_kyb.cli.field_options import FieldOptions
from git_kyb.cli.inputs import read_input
from git_kyb.cli.presenter import presenter_of
from git_kyb.cli.session import Session
from git_kyb.errors import InvalidInput
from git_kyb.registry.parameters import Parameter, pairs_of, parameters
from git_kyb.registry.table import Operation
from git_kyb.text.decoding import decode
from git_kyb.text.plain import closest, quoted

# Second words that users of other tools type, and the word to suggest for each.
_SECOND_WORDS = {"rm": "remove", "delete": "remove", "leave": "remove", "join": "add", "ls": "list"}


def build_command(row: Operation) -> click.Command:
    function = row.load()
    described = parameters(function)
    presenter = presenter_of(row)

    def callback(json: bool, color: bool | None, **values: Any) -> None:
        session = click.get_current_context().find_object(Session)
        assert session is not None
        session.as_json, session.colour = json, color
        session.needs_repository = not presenter.anywhere
        session.writes = row.writes
        memory = session.memory
        short.apply(values)
        arguments = _arguments(described, values)
        result = (
            presenter.drive(session, function, arguments, **values)
            if presenter.drive
            else function(memory, **arguments)
        )
        if result is not None:
            if row.name in ("add", "edit", "decide", "incident", "task"):
                session.add_hints_by_meaning(result)
            presenter.present(session, result)
        if row.writes and row.warm and memory.has_helper:
            session.host.keep_warm(memory.repository.common_dir, by_meaning=False)

    options = [option for parameter in described for option in _options(parameter)]
    short = FieldOptions(described, {flag for one in (*options, *presenter.options) for flag in one.opts})
    common = [
        click.Option(["--json"], is_flag=True, help="Print one JSON object."),
        click.Option(["--color/--no-color"], default=None, hidden=True),
    ]
    return click.Command(
        row.name.rpartition(" ")[2],
        params=[*options, *short.options(), *presenter.options, *common],
        callback=callback,
        help=(inspect.getdoc(function) or "").replace("Example:", "\b\nExample:"),
        short_help=row.summary,
    )


class _Family(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Default to `list`, as `git remote` does, and accept `--json` before the second word."""
        if args[:1] == ["--json"] and args[1:]:
            args = [args[1], "--json", *args[2:]]
        if args in ([], ["--json"]) and "list" in self.commands and not ctx.resilient_parsing:
            args = ["list", *args]
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            typed = args[0].lower()
            similar = {_SECOND_WORDS.get(typed)} & self.commands.keys() or closest(typed, self.commands)[:1]
            raise InvalidInput(
                f"{quoted(args[0])} is not a git kyb {self.name} command",
                next(
                    (f"did you mean {name}?" for name in similar), f"use one of: {', '.join(self.commands)}"
                ),
                code="usage",
            )
        return super().resolve_command(ctx, args)


def build_family(name: str, rows: list[Operation]) -> click.Group:
    """Build the click group of the commands whose names start with `name`, such as `group add`."""
    commands = [build_command(row) for row in rows]
    words = ", ".join(command.name or "" for command in commands)
    examples = "".join(f"\n    git kyb {row.name} -h" for row in rows)
    return _Family(
        name.rpartition(" ")[2],
        commands,
        help=f"The {name} commands: {words}.\n\n\b\nExample:{examples}",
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
    flags = [*parameter.flags, name]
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
    """Take the operation's arguments out of `values`, leaving the options of the presenter alone."""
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
