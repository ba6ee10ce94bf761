"""Which scope a write goes to where more than one thing speaks of it. In doubt, nothing is shared."""

from git_kyb.entry.model import Entry
from git_kyb.errors import Refused
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE
from git_kyb.read.corpus import RELOCATING, Corpus
from git_kyb.write.entry_change import EntryChange
from git_kyb.write.own_scope import scope_named


def one_scope(memory: Memory, *names: str | None) -> str | None:
    """The scope that all of these name; None if none is given."""
    scopes = list(dict.fromkeys(memory.scope(name) for name in names if name))
    if len(scopes) > 1:
        raise Refused(
            f"two scopes are named, {scopes[0]} and {scopes[1]}, so nothing was written",
            "name one: in the key, with --scope or in the entry's fields",
            code="scope",
        )
    return next(iter(scopes), None)


def scope_to_replace_in(memory: Memory, key: str) -> str:
    """The scope of the entry that a bare key refers to, unless new entries are private."""
    default = memory.scope(None)
    found = Corpus(memory).find(key) if default != PRIVATE else None
    return found.scope if found else default


def no_field_names_another_scope(change: EntryChange) -> Entry:
    """A field cannot choose the scope, and whoever sets one must not believe that it has."""
    after, draft = change.after, change.draft
    if draft.op in RELOCATING or draft.operation.copies:
        return after
    for name in after.extra:
        if name.strip().lower().removeprefix("kyb_") == "scope" and change.changes(name):
            for scope in {*filter(None, map(scope_named, after.items(name)))} - {draft.scope}:
                way = f"run `git kyb move {after.key} --scope {scope}` first" if change.before else ""
                raise Refused(
                    f"the field {name} says {scope}, but the entry would be written to {draft.scope}",
                    f"{way or f'give --scope {scope}'}, or call the field something else",
                    code="scope",
                )
    return after
