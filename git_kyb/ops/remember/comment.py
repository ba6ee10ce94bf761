"""`comment`: adding a timed line to an entry."""

from typing import Annotated

from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, change_one
from git_kyb.read.as_of import find_version
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Key
from git_kyb.text.plain import one_line
from git_kyb.text.times import iso, iso_seconds
from git_kyb.write.checks import existing
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret
from git_kyb.write.status_rules import author_and_time
from git_kyb.write.transaction import Draft

_SECONDS_OF_A_RETRY = 300


@operation
def comment(
    memory: Memory,
    key: Key,
    text: Annotated[str, Arg("What to say.", metavar="TEXT...")],
    *,
    since: Annotated[
        str | None,
        Arg("For a retry: add nothing if you have said this since that version.", metavar="VERSION"),
    ] = None,
    allow_secret: AllowSecret = False,
) -> Written:
    """Add a dated comment to an entry. Two people can comment at once, and both comments are kept.

    A comment that repeats the entry's last one, by you and within five minutes, is not added again.

    Example:
        git kyb comment checkout-502 "Pool size halved; watching the error rate."
    """
    if not text.strip():
        raise InvalidInput("the comment is empty", "give some text")
    name, now = author_and_time(memory)

    def commented(draft: Draft, key: str) -> Entry:
        entry = existing(draft, key)
        said = [one.partition(" ")[2] for one in _recent_comments(draft, entry, since, now)]
        return entry if f"{name}: {one_line(text)}" in said else with_comment(entry, name, now, text)

    return change_one(memory, key, "comment", commented, overrides=Overrides(allow_secret))


def _recent_comments(draft: Draft, entry: Entry, since: str | None, now: str) -> list[str]:
    """Those that may be an earlier try whose answer was lost."""
    comments = entry.items("comments")
    moment = find_version(draft.memory, since) if since else None
    if moment is None:
        return [one for one in comments[-1:] if one >= iso(iso_seconds(now) - _SECONDS_OF_A_RETRY)]
    then = moment.snapshot(draft.memory, draft.scope)
    seen = then.entry(then.version(entry.key))
    return [one for one in comments if not (seen and one in seen.items("comments"))]


def with_comment(entry: Entry, name: str, now: str, text: str) -> Entry:
    return entry.changed({"comments": [*entry.items("comments"), f"{now} {name}: {one_line(text)}"]})
