"""An entry as people read it: without the program's own records, and with times in their zone."""

from git_kyb.entry.fields import ANY_BRANCH, CODE_SEEN, WRITTEN_ON, Value, checked_time
from git_kyb.entry.file import render
from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry
from git_kyb.text.times import in_local_time


def records_in(entry: Entry) -> dict[str, Value]:
    """The fields that hold only hashes. A person's word that the entry applies on any branch is none."""
    return {
        name: value
        for name, value in entry.fields.items()
        if name.startswith(CODE_SEEN) or (name == WRITTEN_ON and value != [ANY_BRANCH])
    }


def without_records(entry: Entry) -> Entry:
    return entry.changed(dict.fromkeys(records_in(entry)))


def with_records_of(before: Entry, edited: Entry) -> Entry:
    """A file that was edited without them keeps them."""
    return edited.changed({**records_in(before), **edited.fields})


def for_readers(entry: Entry) -> Entry:
    times = (name for name, field in fields_of(entry.kind).items() if field.check is checked_time)
    return without_records(entry).changed({name: in_local_time(entry.text(name)) for name in times})


def as_read(entry: Entry) -> str:
    """The text that a diff compares."""
    return render(for_readers(entry))
