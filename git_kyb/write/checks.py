"""Checks that an entry is there, and in the state that a write expects."""

import re

from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, InvalidInput, NotFound
from git_kyb.read.as_of import find_version
from git_kyb.read.doubt_mark import doubt_mark, doubted_code
from git_kyb.read.moves import written_since
from git_kyb.text.plain import quoted
from git_kyb.text.times import iso
from git_kyb.write.rules import retracted_error
from git_kyb.write.transaction import Draft


def existing(draft: Draft, key: str) -> Entry:
    entry = draft.get(key)
    if entry is None:
        raise NotFound(
            f"there is no entry {key} in the scope {draft.scope}", "`git kyb list` shows the entries"
        )
    return entry


def standing_entry(draft: Draft, key: str) -> Entry:
    """Return the entry under this key; raise if there is none, or if it is retracted."""
    entry = existing(draft, key)
    if entry.is_retracted:
        raise retracted_error(entry)
    return entry


def current_version(draft: Draft, key: str) -> str:
    version = draft.snapshot.version(key)
    return version.id if version else ""


def check_expected(draft: Draft, key: str, expect: str, *, after_key: bool = False) -> None:
    """Refuse unless the entry had, in the version `expect`, the content that it has now.

    After a `+` stands the mark of the second look that was shown, which must still be true as well.
    `after_key` is for a command that takes the version as KEY@VERSION and not with --expect.
    """
    version, has_mark, mark = expect.partition("+")
    _check_version(draft, key, version, after_key)
    if has_mark and (now := draft.snapshot.version(key)):
        about = (draft.scope, existing(draft, key))
        branch = draft.corpus.pending.abandoned_branch(*about, now.time)
        if doubt_mark(doubted_code(draft.corpus, *about, now), branch) != mark.strip().lower():
            raise Conflict(
                f"the code or branch of {key} has changed since it was shown",
                "`git kyb review` shows it as it is now",
                details={"version": now.id},
            )


def _check_version(draft: Draft, key: str, expect: str, after_key: bool) -> None:
    if not re.fullmatch(r"[0-9a-fA-F]{4,64}", expect.strip()):
        raise InvalidInput(
            f"{quoted(expect)} is not a version", f"`git kyb show {key}` prints the current one"
        )
    now = draft.snapshot.version(key)
    if now and now.id == expect:
        return
    moment = find_version(draft.memory, expect)
    is_known = moment and moment.scope == draft.scope
    seen = moment.snapshot(draft.memory, draft.scope).history(key) if moment and is_known else []
    if now and not (seen and seen[0].doc == now.doc):
        writes = written_since(draft.snapshot.history(key), seen) if seen else [now]
        authors = " and ".join(dict.fromkeys(one.author for one in writes or [now]))
        again = f"{draft.op} {key}@{now.id[:12]}" if after_key else f"write again with --expect {now.id[:12]}"
        raise Conflict(
            f"{key} has changed since {expect.strip()[:8]}: its current version is {now.id},"
            f" by {authors} at {iso(now.time)}",
            f"read it with `git kyb show {key}`, then {again}",
            details={"version": now.id},
        )
