"""`git-kyb agent-hook AGENT start|turn|stop [--user]`: the entry point of a coding agent's hooks.

The command always prints one JSON object and exits with 0, since agents take other codes as orders.
"""

import json
import os
import select
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from git_kyb.agents.adapters import adapter_named
from git_kyb.agents.hook_input import HookCall
from git_kyb.cli.output import Answer, write
from git_kyb.errors import KybError

# Agents give a hook ten seconds.
_INPUT_SECONDS, _WORK_SECONDS = 2, 6
_LATE = "The team's memory is still being indexed. Call kyb_brief, or run `git kyb brief`, before you start."


def run_agent_hook(arguments: list[str]) -> Answer:
    answer: dict[str, Any] = {}
    with suppress(Exception):
        answer = _answer(*arguments[:2], is_users="--user" in arguments)
    with suppress(OSError):
        write(1, json.dumps(answer) + "\n")
    return Answer()


def _answer(name: str, event: str, *, is_users: bool) -> dict[str, Any]:
    call = HookCall(adapter_named(name), event, b"" if os.isatty(0) else _read(0, _INPUT_SECONDS))
    reply = call.reply() if event == "stop" else ""
    # Most replies propose nothing, so they return here, before the memory is opened.
    if event not in ("start", "turn") and "knowledge-proposals" not in reply.lower():
        return {}
    output = _in_time(lambda: _work(call, f"{name} {'user' if is_users else 'project'}", reply))
    if output is None:
        return call.with_context(_LATE) if event == "start" else {}
    return dict(json.loads(output))


def _work(call: HookCall, hook: str, reply: str) -> dict[str, Any]:
    from git_kyb.code.commits import OFFLINE
    from git_kyb.memory.memory import Memory
    from git_kyb.ops.hooks import agent_hook
    from git_kyb.registry.results import error_json

    os.environ.update(OFFLINE)
    for folder in call.folders:
        try:
            memory = Memory.open(folder, agent=call.adapter.name)
            if reply:
                return agent_hook.answer_to_reply(memory, call, reply)
            return agent_hook.answer_with_brief(memory, call, hook)
        except KybError as error:
            if error.code != "not_a_repository":
                told = error_json(error)
                lost = "no proposal was kept" if reply else "there is no brief"
                return call.with_message(f"{lost}: {told['message']}; {told['hint']}")
    return {}


def _in_time(work: Callable[[], dict[str, Any]]) -> bytes | None:
    """Run `work` in a child process and return its JSON, or None if that takes too long.

    The child finishes a first index or a write even after we stop waiting.
    """
    reading, writing = os.pipe()
    if not os.fork():
        try:
            os.setsid()
            for stream in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            os.close(reading)
            answer = {}
            with suppress(Exception):
                answer = work()
            write(writing, json.dumps(answer))
            os.close(writing)
        finally:
            os._exit(0)
    os.close(writing)
    return _read(reading, _WORK_SECONDS) or None


def _read(descriptor: int, seconds: float) -> bytes:
    """Read to the end of the input, or as much as arrives within `seconds`."""
    deadline, chunks = time.monotonic() + seconds, []
    while select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0]:
        if not (chunk := os.read(descriptor, 1 << 16)):
            break
        chunks.append(chunk)
    return b"".join(chunks)
