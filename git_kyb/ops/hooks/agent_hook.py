"""What the hooks of a coding agent do: brief it, recall for it, and keep what it proposes."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from git_kyb.agents import conversations, sessions
from git_kyb.agents.adapters import expanded
from git_kyb.agents.hook_input import HookCall
from git_kyb.agents.workplaces import repositories_of, top_of
from git_kyb.errors import KybError
from git_kyb.memory.memory import REPO, Memory
from git_kyb.memory.recovery import with_sound_index
from git_kyb.memory.worktrees import NamedWorktree
from git_kyb.store import binding
from git_kyb.text.plain import counted, disarmed, one_line

# Beside the brief of each memory, there must be room for the line that names its repository.
_TOKENS_OF_A_HEADING = 100
_MOST_BRIEFS = 5


def memories_of(call: HookCall, deadline: float) -> list[Memory]:
    """The memories that concern the agent, the nearest first. The last one keeps the conversation's state."""
    every = [Memory(repository, call.adapter.name) for repository in repositories_of(call)]
    memories = every if len(every) == 1 else [*filter(_is_in_use, every)] or every[-1:]
    if memories and call.conversation:
        delivery = conversations.Delivery(memories[-1].repository, call.conversation, deadline)
        for memory in memories:
            memory.delivery = delivery
    return memories


def answer_with_brief(memories: Sequence[Memory], call: HookCall) -> dict[str, Any]:
    from git_kyb.ops.agents.brief import brief, budget_of

    is_turn, starts_anew = call.event == "turn", call.source in ("compact", "clear")
    profile = "turn" if is_turn else "compact" if call.source == "compact" else "session-start"
    briefed, most = memories[-_MOST_BRIEFS:], call.adapter.hooks.most_tokens
    if most and any(_heading(one, call) for one in briefed):
        most = most // len(briefed) - _TOKENS_OF_A_HEADING
    briefs, failure = [], None
    for memory in briefed:
        try:
            tokens = budget_of(memory, profile)
            result = brief(memory, profile=profile, budget=min(tokens, most or tokens), with_notices=True)
            briefs += [(memory, result)] if result.entries or (result.left_out and not is_turn) else []
        except KybError as error:
            failure = error
    if failure and not briefs:
        raise failure
    repository, session = memories[-1].repository, call.session and call.session + " turn" * is_turn
    if not (briefs or os.path.isdir(repository.state_path())):
        return {}
    if not sessions.is_due(repository, session, call.hook, recurs=is_turn or starts_anew):
        return {}
    if starts_anew:
        answer_to_compaction(memories, call)
    for memory, result in briefs:
        if call.conversation and (whole := [(one.scope, one.key) for one in result.entries if one.whole]):
            from git_kyb.ops.agents.recall import note_briefed

            note_briefed(memory, call.conversation, whole)
    text = "\n".join(_heading(memory, call) + result.text for memory, result in briefs)
    return call.with_context(text) if text else {}


def answer_with_recall(
    memories: Sequence[Memory], call: HookCall, deadline: float, before_long_work: Callable[[], None]
) -> dict[str, Any]:
    # A second hook for the same cue would give the next best items, and Copilot would drop one text.
    session = call.session and call.cue and f"{call.session} {call.cue.kind}"
    session = session if memories and has_memory(memories[-1]) else ""
    if not (memories and sessions.is_due(memories[-1].repository, session or "", call.hook, recurs=True)):
        return {}
    texts = []
    for memory in memories:
        # The start hook reports a broken memory, and once is enough.
        with suppress(KybError):
            if text := _recalled(memory, call, deadline, before_long_work):
                texts.append(_heading(memory, call) + text)
    return call.with_context("\n".join(texts)) if texts else {}


def _recalled(memory: Memory, call: HookCall, deadline: float, before_long_work: Callable[[], None]) -> str:
    from git_kyb.memory.catch_up import catch_up, is_index_far_behind
    from git_kyb.ops.agents.recall import recall

    cue = call.cue
    files = [
        f"{path}:{lines[0]}-{lines[1]}" if lines else path
        for path, lines in (cue.files if cue else ())
        if memory.repository.path_from_top(path) and not os.path.isdir(path)
    ]
    if not (cue and (files or cue.text)):
        return ""

    def work() -> str:
        if is_index_far_behind(memory):
            before_long_work()
            catch_up(memory, deadline - time.time())
        is_failure, conversation = cue.kind == "failure", call.conversation or None
        return recall(
            memory, cue.text, files=files, failed=is_failure, conversation=conversation, quick=True
        ).text

    memory.is_reading, worktree = True, NamedWorktree(memory.repository)
    worktree.follow(files)
    with worktree.entered(memory):
        return with_sound_index(memory, work)


def _heading(memory: Memory, call: HookCall) -> str:
    """Names a repository other than the one in which the agent's commands run."""
    top = memory.repository.work_tree
    if not top or top == top_of(call.folders[0]):
        return ""
    return f"In the repository of `git -C {disarmed(one_line(shlex.quote(top)))} kyb`:\n"


def answer_to_compaction(memories: Sequence[Memory], call: HookCall) -> dict[str, Any]:
    for memory in memories:
        conversations.forget(memory.repository, call.conversation)
    return {}


def has_memory(memory: Memory) -> bool:
    """False in a repository that has never used git kyb, which a user's own hooks must leave alone."""
    return _is_in_use(memory) or any(one.tip() for one in memory.stores.values())


def _is_in_use(memory: Memory) -> bool:
    return os.path.isdir(memory.repository.state_path()) or bool(memory.scopes[REPO].tip())


def will_recall(memory: Memory, call: HookCall) -> bool:
    """Whether the set-up that holds this hook also holds those of recall."""
    from git_kyb.agents.settings import hook_command

    adapter = call.registered
    path = expanded(adapter.user.hooks) if call.is_users else adapter.project.hooks
    with suppress(OSError), open(os.path.join(memory.repository.work_tree or "", path), "rb") as file:
        return hook_command(adapter, "tool").encode() in file.read() and has_memory(memory)
    return False


def answer_to_reply(memories: Sequence[Memory], call: HookCall, reply: str) -> dict[str, Any]:
    """Keep the proposals in the nearest memory that may be written to."""
    for memory in memories[:-1]:
        with suppress(binding.Unbound):
            return _keep_proposals(memory, call, reply)
    return _keep_proposals(memories[-1], call, reply)


def _keep_proposals(memory: Memory, call: HookCall, reply: str) -> dict[str, Any]:
    from git_kyb.agents.proposals import read_proposals
    from git_kyb.memory import mailbox
    from git_kyb.write.agent_proposals import keep_proposals

    if not (proposals := read_proposals(reply, is_reply=True)):
        return {}
    _require_consent(memory)
    kept, skipped, _ = with_sound_index(
        memory, lambda: keep_proposals(memory, proposals, may_write=lambda: _require_consent(memory))
    )
    told = [f"{counted(len(kept), 'proposal')} kept for `git kyb review`"] if kept else []
    # A second hook for the same reply finds nothing but duplicates.
    if kept or any(one.code != "duplicate" for one in skipped):
        told += [f"proposed {one.place} skipped: {one.cause}" for one in skipped[:10]]
    # These name the entries that a proposal may repeat or go against.
    told += [notice for notice in memory.notices if notice.startswith(tuple(f"{one.key}: " for one in kept))]
    answer = call.with_message("; ".join(told)) if told else {}
    if told and not answer:
        mailbox.post(memory.repository, f"{memory.agent}: {'; '.join(told)}")
    return answer


def _require_consent(memory: Memory) -> None:
    """Raise unless this clone is bound, or was never bound but had `agent install` run in it.

    That command shows consent as plainly as `init` does, and proposals go to no remote.
    """
    from git_kyb.ops.agents.agent_install import was_set_up_here
    from git_kyb.store.store import Store

    store = Store.of(memory.repository)
    if not (binding.was_never_bound(store) and was_set_up_here(memory.repository)):
        binding.verify(store)
