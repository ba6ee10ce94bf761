"""The two lists of commands in the help: the everyday ones, and all of them."""

from collections.abc import Mapping, Sequence

import click

from git_kyb.registry.table import OPERATIONS

# The commands that have no row in the operation table, with their summaries.
OWN_COMMANDS = {
    "serve": "Open the memory in a web browser, or host it for a team",
    "mcp": "Run the MCP server that coding agents connect to",
    "lsp": "Run the language server that editors connect to",
    "completion": "Print the completion script for a shell",
    "help": "Explain a command, or open a page of the manual",
}
OWN_HEADING = "Use it from a browser, an editor, an agent or a shell"
EVERYDAY = {
    "Get started": ("init", "status"),
    "Find out what is known": ("search", "why", "show", "list"),
    "Write something down": ("add", "decide", "edit"),
    "Correct what is wrong": ("retract", "supersede", "undo", "review"),
    "Share it with people and agents": ("sync", "agent install", "serve"),
}


def every_command() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for row in OPERATIONS.values():
        groups.setdefault(row.heading, []).append(row.name)
    return {**groups, OWN_HEADING: list(OWN_COMMANDS)}


def write_list(formatter: click.HelpFormatter, groups: Mapping[str, Sequence[str]]) -> None:
    summaries = {name: row.summary for name, row in OPERATIONS.items()} | OWN_COMMANDS
    width = max(len(name) for names in groups.values() for name in names)
    for heading, names in groups.items():
        with formatter.section(heading):
            formatter.write_dl([(name.ljust(width), summaries[name]) for name in names])
