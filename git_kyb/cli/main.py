"""The `git kyb` command group."""

from importlib import import_module
from typing import TYPE_CHECKING

import click

from git_kyb import __version__
from git_kyb.cli.build import build_command, build_family
from git_kyb.cli.command_lists import EVERYDAY, OWN_COMMANDS, write_list
from git_kyb.cli.output import Answer, Terminal
from git_kyb.cli.session import OwnProcess, Session, asks_for_json
from git_kyb.errors import InvalidInput, KybError
from git_kyb.registry.table import OPERATIONS
from git_kyb.text.plain import closest, quoted

if TYPE_CHECKING:
    from git_kyb.warm.host import Host

_HELP = """A team's memory: decisions, lessons and other entries, kept on a branch of your repository.

\b
Example:
    git kyb search "why do retries stop after two tries"
    git kyb add "Retries stop after two tries" -m "A third doubles the load."
"""
_EPILOG = """\b
git kyb help tutorial   walks through a team's first week
git kyb help --all      lists every command, and `help --guides` the manual
git kyb COMMAND -h      explains a command
"""
# Commands that users of other tools type, and the command to suggest for each.
_SYNONYMS = {
    **dict.fromkeys(("rm", "remove", "delete", "forget"), "retract"),
    **dict.fromkeys(("find", "grep", "query"), "search"),
    **dict.fromkeys(("new", "create", "remember"), "add"),
    "ls": "list",
    "get": "show",
    "history": "log",
    "update": "edit",
    "reindex": "index",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys(name.split()[0] for name in (*OPERATIONS, *OWN_COMMANDS)))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in OWN_COMMANDS:
            module = "completion" if cmd_name == "completion" else f"commands.{cmd_name}"
            command: click.Command = getattr(import_module(f"git_kyb.cli.{module}"), cmd_name)
            return command
        if family := [row for row in OPERATIONS.values() if row.name.startswith(f"{cmd_name} ")]:
            return build_family(cmd_name, family)
        return build_command(OPERATIONS[cmd_name]) if cmd_name in OPERATIONS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        known = self.list_commands(ctx)
        if args[0] not in known and not ctx.resilient_parsing:
            typed = args[0].lower()
            similar = (
                [_SYNONYMS[typed]]
                if typed in _SYNONYMS
                else (closest(typed, known, 0.8) or closest(typed, known))[:2]
            )
            hint = (
                f"did you mean {' or '.join(similar)}?"
                if similar
                else "`git kyb help --all` lists the commands"
            )
            raise InvalidInput(f"{quoted(args[0])} is not a git kyb command", hint, code="usage")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_list(formatter, EVERYDAY)


@click.group(
    "git kyb",
    cls=Commands,
    help=_HELP,
    epilog=_EPILOG,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGUMENTS]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, "--version", message="git kyb %(version)s")
@click.pass_context
def cli(ctx: click.Context) -> None:
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())


def run(arguments: list[str], terminal: Terminal, host: "Host | None" = None) -> Answer:
    """Run a command line and return what it has to say. Only help texts and prompts are printed here."""
    own = OwnProcess()
    session = Session(terminal, host or own)
    session.as_json = asks_for_json(arguments)
    try:
        cli.main(arguments, "git kyb", "_GIT_KYB_COMPLETE", standalone_mode=False, obj=session)
    except KybError as error:
        session.fail(error)
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f"`{context.command_path if context else 'git kyb'} -h` shows how to use it"
        if isinstance(error, click.NoSuchOption):
            # Among so many options, click's own bar would let nearly any name find a likeness.
            similar = closest(error.option_name, error.possibilities or (), 0.75)
            error = click.NoSuchOption(error.option_name, possibilities=similar)
            hint += "" if similar else "; put -- before a text that starts with a dash"
        session.fail(InvalidInput(error.format_message(), hint, code="usage"))
    except click.Abort:
        raise KeyboardInterrupt from None
    except SystemExit as ending:
        return Answer(status=ending.code if isinstance(ending.code, int) else 1)
    finally:
        own.end_bar()
    return session.answer
