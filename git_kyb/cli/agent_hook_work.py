"""Answering a coding agent's hook, in the warm process or in a child of the hook's own."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from git_kyb.agents.adapters import RECALL_EVENTS, adapter_named
from git_kyb.agents.hook_input import HookCall
from git_kyb.cli import warm_client
from git_kyb.cli.output import write
from git_kyb.cli.pipes import read_within
from git_kyb.errors import KybError

if TYPE_CHECKING:
    from git_kyb.cli.session import Host
    from git_kyb.memory.memory import Memory

_LATE = "The team's memory is still being indexed. Call kyb_brief, or run `git kyb brief`, before you start."


def answer_here(arguments: list[str], given: bytes, deadline: float) -> str:
    call = _call(arguments, given)
    if not call.needs_memory:
        return "{}"

    def work() -> dict[str, Any]:
        from git_kyb.cli.session import OwnProcess

        return _work(call, OwnProcess(), deadline)

    return _in_time(work, deadline) or json.dumps(call.with_context(_LATE) if call.event == "start" else {})


def answer_warm(arguments: list[str], given: bytes, deadline: float, host: "Host") -> str:
    call = _call(arguments, given)
    return json.dumps(_work(call, host, deadline) if call.needs_memory else {})


def _call(arguments: list[str], given: bytes) -> HookCall:
    return HookCall(adapter_named(arguments[0]), arguments[1], given, is_users="--user" in arguments)


def _work(call: HookCall, host: "Host", deadline: float) -> dict[str, Any]:
    from git_kyb.code.commits import OFFLINE
    from git_kyb.git.repository import Repository
    from git_kyb.memory.memory import Memory
    from git_kyb.ops.hooks import agent_hook
    from git_kyb.registry.results import error_json

    os.environ.update(OFFLINE)
    for folder in call.folders:
        try:
            memory = Memory(Repository.discover(folder), call.adapter.name)
            if call.event == "stop":
                return agent_hook.answer_to_reply(memory, call, call.reply)
            if call.event == "compact":
                return agent_hook.answer_to_compaction(memory, call)
            if call.event in RECALL_EVENTS:
                if not agent_hook.has_memory(memory):
                    continue
                _keep_warm(memory, host, call)
                return agent_hook.answer_with_recall(memory, call, deadline)
            answer = agent_hook.answer_with_brief(memory, call, deadline)
            # The model is then loaded by the time of the first prompt.
            if call.event == "start" and agent_hook.will_recall(memory, call):
                _keep_warm(memory, host, call)
            return answer
        except KybError as error:
            # The start hook reports a broken memory, and once is enough.
            if error.code != "not_a_repository" and call.event not in RECALL_EVENTS:
                told = error_json(error)
                lost = "no proposal was kept" if call.event == "stop" else "there is no brief"
                return call.with_message(f"{lost}: {told['message']}; {told['hint']}")
    return {}


def _keep_warm(memory: "Memory", host: "Host", call: HookCall) -> None:
    repository = memory.repository
    memory.has_helper = warm_client.is_allowed() and repository.config.flag("kyb.warm", True)
    host.admit(memory.has_helper)
    if memory.has_helper:
        # The warm process works on the repository of the current folder.
        os.chdir(repository.work_tree or repository.git_dir)
        host.keep_warm(repository.common_dir, by_meaning=call.event in ("start", "prompt"))


def _in_time(work: Callable[[], dict[str, Any]], deadline: float) -> str:
    """Run `work` in a child process and return its JSON, or nothing if that takes too long.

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
    return read_within(reading, deadline - time.time()).decode()
