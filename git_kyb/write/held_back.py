"""Keeping in the private scope the unsent writes that would have undone a purge."""

from collections.abc import Mapping, Sequence

from git_kyb.entry.keys import digest
from git_kyb.entry.model import Entry
from git_kyb.errors import KybError
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE
from git_kyb.write.entry_change import Overrides
from git_kyb.write.transaction import Draft, write

# An entry from an earlier purge keeps all that was written on it, but must be found again.
_IN_VIEW = {"standing": "active", "superseded_by": None, "reason": None}


def held_key(scope: str, key: str) -> str:
    """The private entry for the writes to a key. It does not repeat the key, which may be the secret."""
    return f"held-back-{digest(f'{scope}/{key}', 8)}"


def keep_privately(memory: Memory, scope: str, op: str, held: Mapping[str, Sequence[str]]) -> None:
    def plan(draft: Draft) -> None:
        for key, texts in held.items():
            title = f"Writes held back after a purge of {scope}"
            entry = draft.get(held_key(scope, key)) or Entry.of(held_key(scope, key), {"title": title})
            draft.put(entry.changed(_IN_VIEW, "\n\n".join([entry.body, *texts])))

    if not held:
        return
    try:
        write(memory, memory.scope(PRIVATE), op, plan, overrides=Overrides(secrets=True, revive=True))
        places = {key: f"`git kyb show {PRIVATE}/{held_key(scope, key)}` has what you wrote" for key in held}
    except KybError as error:
        places = dict.fromkeys(held, f"only a backup under refs/kyb/backup has them, since {error.message}")
    for key, place in places.items():
        memory.notice(
            f"your unsent writes to {key} involve text that was erased from the remote,"
            f" and were held back; {place}"
        )
