"""JSON Lines: one entry a line, with the field names of `show`."""

import json
from collections.abc import Iterable, Iterator, Mapping

from git_kyb.entry.model import Entry
from git_kyb.entry.record import to_record
from git_kyb.entry.text import decode, encoding_of
from git_kyb.errors import InvalidInput, KybError
from git_kyb.exchange.incoming import Incoming, incoming


def read(data: bytes) -> Iterator[Incoming]:
    if encoding_of(data) != "utf-8-sig":
        data = decode(data, "the file").encode()
    for number, line in enumerate(data.splitlines(), 1):
        place = f"line {number}"
        try:
            if text := decode(line, "the line").strip():
                yield incoming(place, _record(text))
        except KybError as error:
            yield Incoming(place, error)


def write(entries: Iterable[Entry]) -> str:
    return "".join(json.dumps(to_record(entry), ensure_ascii=False) + "\n" for entry in entries)


def _record(line: str) -> Mapping[str, object]:
    hint = 'write one JSON object a line, such as {"title": "...", "body": "..."}'
    try:
        # Numbers stay as typed: 1.10 is a version more often than a fraction.
        record = json.loads(line, parse_int=str, parse_float=str, parse_constant=str, strict=False)
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}", hint
        ) from None
    except RecursionError:
        raise InvalidInput("the JSON is nested too deeply", hint) from None
    if not isinstance(record, dict):
        raise InvalidInput("not a JSON object", hint)
    return record
