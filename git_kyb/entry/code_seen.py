"""What an entry records of the code as it was when someone last wrote or acked the entry.

Each record is a field of its own, named after its content. Two clones that record different states thus add
two fields and never clash, even when a release that knows nothing of these fields merges them.
"""

from collections.abc import Iterable
from typing import NamedTuple

from git_kyb.entry.fields import CODE_SEEN, Value
from git_kyb.entry.keys import digest
from git_kyb.entry.model import Entry

# In place of a fingerprint: the code was not there.
ABSENT = "absent"


class Seen(NamedTuple):
    anchor: str
    # The commit that was checked out, and a rough fingerprint of the code in the work tree. Either may be
    # empty.
    commit: str = ""
    text: str = ""
    # The anchor at that commit, if `consolidate` has rewritten it since.
    was: str = ""
    # The fingerprints of the very text and of its tokens, which release 911442e neither writes nor keeps.
    exact: str = ""
    form: str = ""


def seen_in(entry: Entry | None) -> list[Seen]:
    """The entry's records, without any that is malformed."""
    values = (value for name, value in entry.fields.items() if name.startswith(CODE_SEEN)) if entry else ()
    rows = ([value.get(name, "") for name in Seen._fields] for value in values if isinstance(value, dict))
    records = (Seen(*map(str, row)) for row in rows if all(isinstance(part, str) for part in row))
    return sorted(one for one in records if one.anchor and not one.commit.strip("0123456789abcdef"))


def with_seen(entry: Entry, records: Iterable[Seen]) -> Entry:
    """A copy with these records in place of its own."""
    fields: dict[str, Value | None] = {name: None for name in entry.fields if name.startswith(CODE_SEEN)}
    for record in records:
        value: Value = {name: part for name, part in record._asdict().items() if part}
        fields[CODE_SEEN + digest("\n".join(record if record.exact else record[:4]), 8)] = value
    return entry.changed(fields) if fields else entry
