"""What the hooks of a coding agent do: brief it, recall for it, and keep what it proposes."""

import os
import time
from contextlib import suppress
from typing import Any

from git_kyb.agents import conversations, sessions
from git_kyb.agents.adapters import expanded
from git_kyb.agents.hook_input import HookCall
from git_kyb.entry.text import counted
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import with_sound_index


def answer_with_brief(memory: Memory, call: HookCall, deadline: float) -> dict[str, Any]:
    from git_kyb.ops.agents.brief import brief, budget_of

    profile = "turn" if call.event == "turn" else "compact" if call.source == "compact" else "session-start"
    tokens = budget_of(memory, profile)
    result = brief(
        memory,
        profile=profile,
        budget=min(tokens, call.adapter.hooks.most_tokens or tokens),
        with_notices=True,
    )
    is_turn = call.event == "turn"
    session = call.session and call.session + " turn" * is_turn
    recurs = is_turn or call.source in ("compact", "clear")
    has_text = result.entries or (result.left_out and not is_turn)
    if not (has_text or os.path.isdir(memory.repository.state_path())):
        return {}
    if not sessions.is_due(memory.repository, session, call.hook, recurs=recurs):
        return {}
    if call.conversation:
        if call.source in ("compact", "clear"):
            conversations.forget(memory.repository, call.conversation)
        if (whole := [(one.scope, one.key) for one in result.entries if one.whole]) and _is_awaited(deadline):
            from git_kyb.ops.agents.recall import note_briefed

            note_briefed(memory, call.conversation, whole)
    return call.with_context(result.text) if has_text else {}


def answer_with_recall(memory: Memory, call: HookCall, deadline: float) -> dict[str, Any]:
    from git_kyb.ops.agents.recall import recall

    repository, cue = memory.repository, call.cue
    if cue is None:
        return {}
    files = [
        f"{path}:{lines[0]}-{lines[1]}" if lines else path
        for path, lines in cue.files
        if repository.path_from_top(path) and not os.path.isdir(path)
    ]
    # A second hook for the same cue would give the next best items, and Copilot would drop one text.
    session = call.session and f"{call.session} {cue.kind}"
    if not ((files or cue.text) and sessions.is_due(repository, session, call.hook, recurs=True)):
        return {}
    text = recall(
        memory,
        cue.text,
        files=files,
        failed=cue.kind == "failure",
        conversation=call.conversation or None,
        quick=True,
    ).text
    if text and call.conversation and not _is_awaited(deadline):
        # To say something twice is better than to count as given what never arrived.
        conversations.forget(repository, call.conversation)
    return call.with_context(text) if text else {}


def answer_to_compaction(memory: Memory, call: HookCall) -> dict[str, Any]:
    if call.conversation and has_memory(memory):
        conversations.forget(memory.repository, call.conversation)
    return {}


def has_memory(memory: Memory) -> bool:
    """False in a repository that has never used git kyb, which a user's own hooks must leave alone."""
    return os.path.isdir(memory.repository.state_path()) or any(one.tip() for one in memory.stores.values())


def will_recall(memory: Memory, call: HookCall) -> bool:
    """Whether the set-up that holds this hook also holds those of recall."""
    from git_kyb.agents.settings import hook_command

    adapter = call.registered
    path = expanded(adapter.user.hooks) if call.is_users else adapter.project.hooks
    with suppress(OSError), open(os.path.join(memory.repository.work_tree or "", path), "rb") as file:
        return hook_command(adapter, "tool").encode() in file.read() and has_memory(memory)
    return False


def _is_awaited(deadline: float) -> bool:
    return time.time() < deadline


def answer_to_reply(memory: Memory, call: HookCall, reply: str) -> dict[str, Any]:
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
    from git_kyb.store import binding
    from git_kyb.store.store import Store

    store = Store.of(memory.repository)
    if not (binding.was_never_bound(store) and was_set_up_here(memory.repository)):
        binding.verify(store)
