"""What the hooks of a coding agent do: brief it, and keep what it proposes."""

from typing import Any

from git_kyb.agents import sessions
from git_kyb.agents.hook_input import HookCall
from git_kyb.entry.text import counted
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import with_sound_index


def answer_with_brief(memory: Memory, call: HookCall, hook: str) -> dict[str, Any]:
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
    if (result.entries or (result.left_out and not is_turn)) and sessions.is_due(
        memory.repository, session, hook, recurs=recurs
    ):
        return call.with_context(result.text)
    return {}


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
