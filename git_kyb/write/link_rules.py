"""The rules of the write path about the keys that an entry names."""

from git_kyb.entry.fields import Value
from git_kyb.entry.keys import LINK, PERSONAL_ADDRESS, is_key, links_in
from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput, Refused
from git_kyb.memory.scopes import GLOBAL, PERSONAL, PRIVATE
from git_kyb.read.key_prefixes import ambiguity, completion, is_deliberate, keys_meant
from git_kyb.write.draft_view import DraftView
from git_kyb.write.entry_change import EntryChange

# The fields that lead from an entry to one other, and must never lead back.
CHAINS = {"superseded_by": "superseded entries", "parent": "parent tasks"}
_TYPING = ("add", "edit", "resolve")


def keys_are_whole(change: EntryChange) -> Entry:
    """Write out each new prefix in a link or a field, since a later key may start in the same way."""
    after, draft = change.after, change.draft
    # An import or a capture repeats what was written elsewhere, where the key may have been whole.
    if draft.op not in _TYPING:
        return after
    fields = [
        name for name, field in fields_of(after.kind).items() if field.holds_keys and change.added(name)
    ]
    in_fields = {key for name in fields for key in change.added(name)}
    linked = {*links_in(after.body)} - {*links_in(change.before.body if change.before else "")}
    whole = {}
    for typed in sorted(filter(is_deliberate, in_fields | linked)):
        if typed == after.key or draft.corpus.find(typed, deleted=True):
            continue
        hidden = hidden_from(draft.scope)
        keys = keys_meant([own for name, own in draft.corpus.snapshots.items() if name not in hidden], typed)
        if len(keys) > 1 and typed in in_fields:
            raise ambiguity(typed, keys)
        if len(keys) > 1:
            change.memory.notice(f"{ambiguity(typed, keys).message}; the link stays as it is")
        elif keys and keys != [after.key]:
            whole[typed] = keys[0]
            change.memory.notice(completion(typed, keys[0]))
    if not whole:
        return after
    body = LINK.sub(lambda link: link[0].replace(link[1], whole.get(link[1].lower(), link[1]), 1), after.body)
    values: dict[str, Value] = {}
    for name in fields:
        items = [whole.get(key, key) for key in after.items(name)]
        values[name] = items[0] if after.text(name) else [*items]
    return after.changed(values, body)


def no_cycles(change: EntryChange) -> Entry:
    after, draft = change.after, change.draft
    for name, what in CHAINS.items():
        path, key = (
            [after.key],
            after.text(name) if change.changes(name) and name not in after.extra else "",
        )
        while key and key not in path:
            path.append(key)
            following = draft.get(key, broken_as_none=True)
            if following is None and (located := draft.corpus.find(key)):
                following = located.snapshot.entry(located.version)
            key = following.text(name) if following else ""
        if key == after.key:
            raise InvalidInput(
                f"that would make a cycle of {what}: {' -> '.join([*path, key])}",
                f"`git kyb related {key}` shows how they are linked",
                code="cycle",
            )
    return after


def hidden_from(scope: str) -> tuple[str, ...]:
    """The scopes that a reader of this one may lack."""
    hidden: dict[str, tuple[str, ...]] = {PRIVATE: (), GLOBAL: (PRIVATE,)}
    return hidden.get(scope, PERSONAL)


def keys_named_in(text: str) -> set[str]:
    """Return the keys that a text names as `[[key]]`, or with a personal scope before them."""
    return {*links_in(text), *(key.lower() for key in PERSONAL_ADDRESS.findall(text))}


def keys_named_by(entry: Entry) -> set[str]:
    """Return the other keys that an entry links to, or names in any of its texts."""
    texts = [entry.body, *(text for name in entry.fields for text in entry.items(name))]
    return {*entry.links, *filter(is_key, entry.items("refs")), *keys_named_in("\n".join(texts))} - {
        entry.key
    }


def nothing_personal_is_named(change: EntryChange) -> Entry:
    after, before, draft = change.after, change.before, change.draft
    if any(scope in draft.corpus.snapshots for scope in hidden_from(draft.scope)):
        refuse_personal_keys(
            draft, after.key, keys_named_by(after) - (keys_named_by(before) if before else set())
        )
    return after


def refuse_personal_keys(draft: DraftView, subject: str, keys: set[str]) -> None:
    hidden = hidden_from(draft.scope)
    for key in sorted(keys - draft.expected):
        holders = draft.corpus.scopes_holding(key)
        if holders and all(scope in hidden for scope in holders) and not draft.get(key, broken_as_none=True):
            raise Refused(
                f"{subject} would name {key}, which is {holders[0]}, in the scope {draft.scope}",
                f"share that first with `git kyb move {key} --scope {draft.scope}`, or leave the link out",
                code="private",
            )
