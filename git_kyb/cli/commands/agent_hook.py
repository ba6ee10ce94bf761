"""`git-kyb agent-hook AGENT EVENT [--user]`: the entry point of a coding agent's hooks.

The command always prints one JSON object and exits with 0, since agents take other codes as orders.
It runs for every prompt and file, so it imports next to nothing until the warm process has declined.
"""

import os
import time

from git_kyb.cli.output import Answer, write
from git_kyb.cli.pipes import read_within
from git_kyb.warm import client as warm_client

_INPUT_SECONDS = 2
# Agents give a hook ten seconds. Recall is not worth that wait.
_WORK_SECONDS, _RECALL_SECONDS = 6, 3
_RECALLING = ("prompt", "tool", "failure")


def run_agent_hook(arguments: list[str]) -> Answer:
    try:
        text, *delivered = _answer(arguments).split("\0")
    except Exception:
        text, delivered = "{}", []
    try:
        write(1, text + "\n")
        # Only now do the items count as given to the conversation.
        if delivered and delivered[1]:
            write(os.open(delivered[0], os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW), delivered[1])
    except OSError:
        return Answer()
    return Answer()


def _answer(arguments: list[str]) -> str:
    given = b"" if os.isatty(0) else read_within(0, _INPUT_SECONDS)
    recalls = arguments[1] in _RECALLING
    deadline = time.time() + (_RECALL_SECONDS if recalls else _WORK_SECONDS)
    if recalls and (text := warm_client.ask_for_hook(arguments, given, deadline)):
        return text
    from git_kyb.cli.agent_hook_work import answer_here

    return answer_here(arguments, given, deadline)
