"""`serve`: serving the operations over HTTP. This command has no row in the operation table."""

import json
import signal
from contextlib import nullcontext, suppress

import click

from git_kyb.cli.build import build_family
from git_kyb.cli.command_lists import OWN_COMMANDS
from git_kyb.cli.output import write
from git_kyb.cli.session import Session
from git_kyb.registry.table import OPERATIONS


@click.group(
    "serve",
    invoke_without_command=True,
    short_help=OWN_COMMANDS["serve"],
    subcommand_metavar="[token ...]",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The port to listen on (default 8592); 0 takes any free port.",
)
@click.option(
    "--host",
    metavar="ADDRESS",
    help="Listen on this address for a team; each user needs a token from `serve token add`.",
)
@click.option(
    "--allow-host", "allowed_hosts", multiple=True, metavar="NAME", help="Also answer to this host name."
)
@click.option(
    "--sources", is_flag=True, help="With --host: let the team search commit messages and documents."
)
@click.option("--read-only", is_flag=True, help="Refuse every write.")
@click.option("--no-open", "--no-browser", is_flag=True, help="Do not open the browser.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and open no browser.")
@click.pass_context
def serve(
    context: click.Context,
    port: int | None,
    host: str | None,
    allowed_hosts: tuple[str, ...],
    sources: bool,
    read_only: bool,
    no_open: bool,
    as_json: bool,
) -> None:
    """Open the memory in a browser, and serve it as an HTTP API and as MCP, until Ctrl-C.

    By default it listens on this machine alone, for you, under a random token. With --host it serves
    those who hold a token from `git kyb serve token add`, and never private or global entries.

    \b
    Example:
        git kyb serve
        git kyb serve --port 0 --json
        git kyb serve --host 0.0.0.0
    """
    if context.invoked_subcommand:
        return
    from git_kyb.web.opening import in_a_browser
    from git_kyb.web.server import Server

    session: Session = context.obj
    server = Server(
        session.memory,
        host=host,
        port=port,
        read_only=read_only,
        allowed_hosts=allowed_hosts,
        shares_sources=sources,
    )
    link = f"{server.url}/#token={server.token}" if server.token else server.url

    def announce() -> None:
        if as_json:
            write(1, json.dumps({"url": server.url, "token": server.token, "notices": []}) + "\n")
            return
        whom = "The console is at" if server.token else "Anyone with a token can connect at"
        write(1, f"{whom} {link}\n{'It is read-only. ' if read_only else ''}Ctrl-C stops it.\n")

    # uvicorn raises the signal again once it has stopped, which would cut the log short.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        announce()
        opens = server.token and not (no_open or as_json)
        with in_a_browser(session.memory.repository, link) if opens else nullcontext():
            server.run()


serve.add_command(
    build_family("serve token", [row for row in OPERATIONS.values() if row.name.startswith("serve token ")])
)
