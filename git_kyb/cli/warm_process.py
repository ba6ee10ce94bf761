"""The entry point of the warm process, which is given the command line's way to run a command."""

import os
from importlib import import_module
from typing import Any

from git_kyb.agents.detection import as_with_a_terminal
from git_kyb.cli.output import Answer, Terminal
from git_kyb.warm.client import HOOK
from git_kyb.warm.host import Host
from git_kyb.warm.server import serve


def _run(arguments: list[str], details: Any, host: Host) -> dict[str, Any]:
    if arguments[0] == HOOK:
        from git_kyb.cli.agent_hook_work import answer_warm

        given, deadline = details
        return vars(Answer(answer_warm(arguments[1:], given, deadline, host)))
    from git_kyb.cli.main import run

    terminal = Terminal(**details)
    # This process has no terminal, by which a person could be told from an agent.
    if terminal.has_keyboard:
        for name in os.environ.keys() - as_with_a_terminal(os.environ).keys():
            del os.environ[name]
    return vars(run(arguments, terminal, host))


def _preload() -> None:
    for module in ("cli.main", "cli.agent_hook_work", "ops.agents.recall"):
        import_module(f"git_kyb.{module}")


if __name__ == "__main__":
    serve(_run, _preload)
