"""JSON Lines: one entry a line, with the field names of `show`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping

from git_kyb.entry.model import Entry
from git_kyb.entry.record import to_record
from git_kyb.entry.text import decode, encoding_of
from git_kyb.errors import InvalidInput, KybError
from git_kyb.exchange.incoming import Incoming, incoming

_HINT = 'write one JSON object a line, such as {"title": "...", "body": "..."}'
_DOCUMENT_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[|\{[ \t]*[\r\n])")


def read(data: bytes) -> Iterator[Incoming]:
    if encoding_of(data) != "utf-8-sig":
        data = decode(data, "the file").encode()
    if (records := _one_document(data)) is not None:
        yield from (incoming(f"entry {number}", record) for number, record in enumerate(records, 1))
        return
    for number, line in enumerate(data.splitlines(), 1):
        place = f"line {number}"
        try:
            if text := decode(line, "the line").strip():
                yield incoming(place, _record(text))
        except KybError as error:
            yield Incoming(place, error)


def write(entries: Iterable[Entry]) -> str:
    return "".join(json.dumps(to_record(entry), ensure_ascii=False) + "\n" for entry in entries)


def _one_document(data: bytes) -> list[object] | None:
    """The records of a JSON array or of one indented object, of which only stray lines would pass."""
    if not _DOCUMENT_START.match(data):
        return None
    try:
        document = _json(decode(data, "the file"))
    except InvalidInput:
        return None
    return document if isinstance(document, list) else [document]


def _record(line: str) -> Mapping[str, object]:
    record = _json(line)
    if not isinstance(record, dict):
        raise InvalidInput("not a JSON object", _HINT)
    return record


def _json(text: str) -> object:
    try:
        # Numbers stay as typed: 1.10 is a version more often than a fraction.
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=str, strict=False)
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}", _HINT
        ) from None
    except RecursionError:
        raise InvalidInput("the JSON is nested too deeply", _HINT) from None
