"""What every reader yields: an entry, or why there is none, and where it stood."""

from collections.abc import Mapping
from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.entry.record import from_record, has_key
from git_kyb.errors import InvalidInput, KybError


class Incoming(NamedTuple):
    place: str
    entry: Entry | KybError
    # False where the key was made from the title, so that it may give way to another entry's.
    has_own_key: bool = True


def incoming(place: str, record: object) -> Incoming:
    if not isinstance(record, Mapping):
        return Incoming(place, InvalidInput("not an object with fields", "give it a title, at least"))
    try:
        return Incoming(place, from_record(record), has_key(record))
    except KybError as error:
        return Incoming(place, error)
