"""Answering a coding agent's hook, in the warm process or in a child of the hook's own."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from git_kyb.agents.adapters import RECALL_EVENTS, adapter_named
from git_kyb.agents.hook_input import HookCall
from git_kyb.cli.output import write
from git_kyb.cli.pipes import read_within
from git_kyb.errors import KybError

if TYPE_CHECKING:
    from git_kyb.memory.memory import Memory
    from git_kyb.warm.host import Host

_LATE = "The team's memory is still being indexed. Call kyb_brief, or run `git kyb brief`, before you start."


def answer_here(arguments: list[str], given: bytes, deadline: float) -> str:
    call = _call(arguments, given)
    if not call.needs_memory:
        return "{}"

    def work() -> str:
        from git_kyb.cli.session import OwnProcess

        return _work(call, OwnProcess(), deadline)

    return _in_time(work, deadline) or json.dumps(call.with_context(_LATE) if call.event == "start" else {})


def answer_warm(arguments: list[str], given: bytes, deadline: float, host: "Host") -> str:
    call = _call(arguments, given)
    return _work(call, host, deadline) if call.needs_memory else "{}"


def _call(arguments: list[str], given: bytes) -> HookCall:
    return HookCall(adapter_named(arguments[0]), arguments[1], given, is_users="--user" in arguments)


def _work(call: HookCall, host: "Host", deadline: float) -> str:
    """The JSON to print. A file and the receipt to append to it afterwards may follow, each after a NUL."""
    from git_kyb.code.commits import OFFLINE
    from git_kyb.ops.hooks.agent_hook import memories_of
    from git_kyb.registry.results import error_json

    os.environ.update(OFFLINE)
    try:
        memories = memories_of(call, deadline)
        answer = _answer(memories, call, host, deadline) if memories else {}
    except KybError as error:
        told = error_json(error)
        lost = "no proposal was kept" if call.event == "stop" else "there is no brief"
        message = call.with_message(f"{lost}: {told['message']}; {told['hint']}")
        # The start hook reports a broken memory, and once is enough.
        return json.dumps({} if call.event in RECALL_EVENTS else message)
    delivery = memories[0].delivery if answer else None
    return "\0".join([json.dumps(answer), *([delivery.path, delivery.receipt] if delivery else [])])


def _answer(memories: list["Memory"], call: HookCall, host: "Host", deadline: float) -> dict[str, Any]:
    from git_kyb.ops.hooks import agent_hook

    if call.event == "stop":
        return agent_hook.answer_to_reply(memories, call, call.reply)
    if call.event == "compact":
        return agent_hook.answer_to_compaction(memories, call)
    if call.event in RECALL_EVENTS:
        _keep_warm(memories, host, call)
        # The warm process would keep others waiting. A hook's child goes on after the hook has returned.
        return agent_hook.answer_with_recall(memories, call, deadline, host.require_own_process)
    answer = agent_hook.answer_with_brief(memories, call)
    # The model is then loaded by the time of the first prompt.
    if call.event == "start":
        _keep_warm([one for one in memories if agent_hook.will_recall(one, call)], host, call)
    return answer


def _keep_warm(memories: list["Memory"], host: "Host", call: HookCall) -> None:
    from git_kyb.cli.session import use_warm_setting

    for memory in memories:
        repository = memory.repository
        use_warm_setting(memory, host)
        if memory.has_helper:
            # The warm process works on the repository of the current folder.
            os.chdir(repository.work_tree or repository.git_dir)
            host.keep_warm(repository.common_dir, by_meaning=call.event in ("start", "prompt"))


def _in_time(work: Callable[[], str], deadline: float) -> str:
    """Run `work` in a child process and return its answer, or nothing if that takes too long.

    The child finishes a first index or a write even after we stop waiting.
    """
    reading, writing = os.pipe()
    if not os.fork():
        try:
            os.setsid()
            for stream in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            os.close(reading)
            answer = "{}"
            with suppress(Exception):
                answer = work()
            write(writing, answer)
            os.close(writing)
        finally:
            os._exit(0)
    os.close(writing)
    return read_within(reading, deadline - time.time()).decode(errors="surrogateescape")
