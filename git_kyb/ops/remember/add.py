"""`add`: recording a new entry."""

from itertools import chain, count
from typing import Annotated, Unpack

from git_kyb.entry.fields import BOOKKEEPING, WRITTEN_ON
from git_kyb.entry.keys import key_from_title, with_suffix
from git_kyb.entry.model import Entry
from git_kyb.entry.work import is_closed
from git_kyb.errors import Conflict
from git_kyb.exchange.incoming import SCOPE_MARK
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PERSONAL
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, write_one
from git_kyb.read.corpus import Corpus
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import NewKey, Overwrite, Revive, Scope
from git_kyb.text.plain import quoted
from git_kyb.write.checks import current_version
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret, FieldOptions, with_options
from git_kyb.write.own_scope import scope_in
from git_kyb.write.scope_rules import one_scope, scope_to_replace_in
from git_kyb.write.transaction import Draft

# Work that may happen again under the same title.
_RECURRING = ("incident", "task")


@operation
def add(
    memory: Memory,
    title: Annotated[str, Arg("The statement, in one line.", metavar="TITLE")],
    *,
    key: NewKey = None,
    scope: Scope = None,
    replace: Overwrite = False,
    revive: Revive = False,
    allow_secret: AllowSecret = False,
    **options: Unpack[FieldOptions],
) -> Written:
    """Record something worth remembering as a new entry.

    Give --anchor to name the code that it is about: `git kyb why` and coding agents then find it from
    that code.

    Writing the same entry again changes nothing. If its key is taken by a different entry, the command
    fails unless --replace is given. An incident or task with the title of a closed one gets a numbered
    key.

    Example:
        git kyb add "Retries stop after two tries" -m "A third doubles the load." --anchor src/http.py:retry
        git kyb add "How to rotate the keys" --key key-rotation --kind flow --tag ops -F steps.md
    """
    if key is None:
        key = key_from_title(title) if replace else _key_for(memory, title, options)
    named, key = memory.address(key)
    fresh = Entry.of(key, {"title": title})
    # A file given with --from may say that it is personal.
    if (own := scope_in(fields := options.get("fields") or {})) in PERSONAL:
        options["fields"] = {name: value for name, value in fields.items() if name != SCOPE_MARK}
    else:
        own = None
    scope = one_scope(memory, named, scope, own)
    scope = scope or (scope_to_replace_in(memory, key) if replace or revive else memory.scope(None))

    def entry_for(draft: Draft) -> Entry:
        before = draft.get(fresh.key, broken_as_none=replace)
        if before is None or before.is_retracted:
            inherited = {**before.extra, "supersedes": before.fields.get("supersedes")} if before else {}
            return with_options(fresh.changed(inherited), options)
        # What others have said and done about an entry outlives a new wording of it.
        kept = {name: before.fields.get(name) for name in BOOKKEEPING}
        if replace and before.standing == "unreviewed" and not memory.agent:
            kept["standing"] = "active"
        entry = with_options(fresh.changed({**before.extra, **kept}), options)
        # Saying the same again with --any-branch is no other content.
        compared = entry.changed({WRITTEN_ON: before.fields.get(WRITTEN_ON)})
        if not replace and draft.checked(compared) != before:
            raise Conflict(
                f"the key {fresh.key} is taken by {quoted(before.title)}",
                f"change it with `git kyb edit {fresh.key}`,"
                " overwrite it with --replace, or choose another --key",
                code="exists",
                details={"version": current_version(draft, fresh.key)},
            )
        return entry

    return write_one(memory, scope, "add", entry_for, overrides=Overrides(allow_secret, revive))


def _key_for(memory: Memory, title: str, options: FieldOptions) -> str:
    """The key made from a title; numbered if closed work has it, since that may happen again."""
    plain, fields = key_from_title(title), options.get("fields") or {}
    kind = str(fields.get("kind") or options.get("kind") or "").strip().lower()
    # Work that is recorded as closed is the same work, said again.
    if kind not in _RECURRING or fields.get("resolution"):
        return plain
    corpus = Corpus(memory)

    def is_past_work(key: str) -> bool:
        found = corpus.find(key)
        return bool(found and found.standing and found.entry().kind == kind and is_closed(found.entry()))

    keys = chain([plain], (with_suffix(plain, str(number)) for number in count(2)))
    return next(key for key in keys if not is_past_work(key))
