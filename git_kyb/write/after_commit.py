"""Bringing the index and the notes up to date after a commit has landed."""

from contextlib import suppress

from git_kyb.errors import KybError
from git_kyb.memory.dispute_notices import tell_new_disputes
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import INDEX_ERRORS


def refresh_index(memory: Memory, scope: str, *, links_changed: bool = True) -> list[str]:
    """Update the index and notes, to spare the next read, and return the keys that are newly disputed.

    The write has landed, so errors are ignored.
    """
    memory.close_indexes()
    disputed = []
    with suppress(KybError, OSError, *INDEX_ERRORS):
        disputed = tell_new_disputes(memory, scope)
    if links_changed:
        from git_kyb.write.notes import refresh_notes

        refresh_notes(memory)
    return disputed
