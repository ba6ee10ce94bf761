"""Writes that take text out of a scope. What had not been sent by then is never sent."""

from collections.abc import Callable, Sequence

from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE
from git_kyb.store.sync.erase import purge_steps
from git_kyb.store.sync.take_back import TakeBack
from git_kyb.write.entry_change import Overrides
from git_kyb.write.held_back import keep_privately
from git_kyb.write.transaction import Draft, Planned, Receipt, write

_MOST_WITH_STEPS = 3


def write_taking_back(
    memory: Memory,
    scope: str,
    op: str,
    plan: Callable[[Draft], Planned],
    *,
    since: str | None = None,
    reason: str | None = None,
) -> tuple[Receipt[Planned], bool]:
    """Write, and erase the unsent versions of what changes, from `since` on. True if there were any."""
    take_back = None if scope == PRIVATE else TakeBack(since)
    overrides = Overrides(resolve=True)
    receipt = write(memory, scope, op, plan, reason=reason, overrides=overrides, take_back=take_back)
    if take_back:
        keep_privately(memory, scope, "sync", take_back.held)
    return receipt, bool(take_back and take_back.has_erased)


def tell_what_was_sent(memory: Memory, scope: str, keys: Sequence[str], *, are_gone: bool) -> None:
    """The steps erase whole entries, so they are only given for those that have left the scope."""
    if scope == PRIVATE or not keys:
        return
    told = f"the text was sent already, so it stays in the history of {scope}"
    if are_gone and len(keys) <= _MOST_WITH_STEPS:
        memory.notice("\n".join([f"{told}; to erase it there:", *purge_steps(memory.scopes[scope], keys)]))
    else:
        memory.notice(f"{told}; `git kyb scrub {scope}/{keys[0]}` has the steps that erase an entry there")
