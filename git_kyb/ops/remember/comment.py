"""`comment`: adding a timed line to an entry."""

from typing import Annotated

from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, change_one
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Key
from git_kyb.text.plain import one_line
from git_kyb.write.checks import existing
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret
from git_kyb.write.status_rules import author_and_time
from git_kyb.write.transaction import Draft


@operation
def comment(
    memory: Memory,
    key: Key,
    text: Annotated[str, Arg("What to say.", metavar="TEXT...")],
    *,
    allow_secret: AllowSecret = False,
) -> Written:
    """Add a dated comment to an entry. Two people can comment at once, and both comments are kept.

    Example:
        git kyb comment checkout-502 "Pool size halved; watching the error rate."
    """
    if not text.strip():
        raise InvalidInput("the comment is empty", "give some text")
    name, now = author_and_time(memory)

    def commented(draft: Draft, key: str) -> Entry:
        return with_comment(existing(draft, key), name, now, text)

    return change_one(memory, key, "comment", commented, overrides=Overrides(allow_secret))


def with_comment(entry: Entry, name: str, now: str, text: str) -> Entry:
    return entry.changed({"comments": [*entry.items("comments"), f"{now} {name}: {one_line(text)}"]})
