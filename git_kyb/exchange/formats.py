"""The formats table. A new format is a module and a row."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.entry.text import quoted
from git_kyb.errors import InvalidInput
from git_kyb.exchange import jsonl
from git_kyb.exchange.incoming import Incoming


class Format(NamedTuple):
    read: Callable[[bytes], Iterable[Incoming]]
    write: Callable[[Iterable[Entry]], str]


FORMATS = {"jsonl": Format(jsonl.read, jsonl.write)}
DEFAULT_FORMAT = "jsonl"


def find_format(name: str | None) -> Format:
    try:
        return FORMATS[(name or DEFAULT_FORMAT).strip().lower()]
    except KeyError:
        raise InvalidInput(
            f"{quoted(name or '')} is not a format", f"use one of: {', '.join(FORMATS)}"
        ) from None
