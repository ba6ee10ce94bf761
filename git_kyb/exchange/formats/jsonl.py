"""JSON Lines: one entry a line, with the field names of `show`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO

from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry
from git_kyb.entry.record import to_record
from git_kyb.entry.validation import MAX_ENTRY_BYTES, check_size
from git_kyb.errors import InvalidInput, KybError
from git_kyb.exchange.dates import evident_order, iso_date
from git_kyb.exchange.encodings import decoded, is_wide
from git_kyb.exchange.foreign import TIME_FIELDS
from git_kyb.exchange.incoming import SCOPE_MARK, Incoming, incoming
from git_kyb.exchange.source import Source
from git_kyb.text.decoding import decode

_HINT = 'write one JSON object a line, such as {"title": "...", "body": "..."}'
# Room for an entry of the largest size with every character escaped.
_LONGEST_LINE = 6 * MAX_ENTRY_BYTES
_WHOLE_LINE = re.compile(rb"^\{.*\}\s*?$", re.MULTILINE)
_DOCUMENT_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[|\{[ \t]*[\r\n])")
_NUMERIC_DATE = re.compile(
    rb'"(?:%b)"\s*:\s*"(\d\d?[-/.]\d\d?[-/.]\d+)' % "|".join(sorted(TIME_FIELDS)).encode(), re.IGNORECASE
)


def read(data: bytes, encoding: str | None = None) -> Iterator[Incoming]:
    for place, record in records(data, encoding):
        yield Incoming(place, record) if isinstance(record, KybError) else incoming(place, record)


def read_source(source: Source) -> Iterator[Incoming]:
    data = _as_utf8(source.take_data(), source.encoding)
    order = source.date_order or evident_order(date.decode() for date in _NUMERIC_DATE.findall(data))
    return (_with_iso_dates(item, order) for item in read(data))


def records(data: bytes, encoding: str | None = None) -> Iterator[tuple[str, object]]:
    """The place of each JSON value, and the value or the error that reading it gave."""
    data = _as_utf8(data, encoding)
    try:
        listed = _one_document(data)
    except InvalidInput as error:
        yield "the file", error
        return
    if listed is not None:
        yield from ((f"entry {number}", record) for number, record in enumerate(listed, 1))
        return
    # One line at a time, since a list of them would hold the file a second time.
    for number, line in enumerate((line for chunk in BytesIO(data) for line in chunk.splitlines()), 1):
        try:
            if len(line) > _LONGEST_LINE:
                check_size(len(line))
            if text := decode(line, "the line").strip():
                yield f"line {number}", parse_object(text)
        except KybError as error:
            yield f"line {number}", error


def write(entries: Iterable[Entry]) -> str:
    return "".join(json.dumps(_record(entry), ensure_ascii=False) + "\n" for entry in entries)


def _record(entry: Entry) -> dict[str, object]:
    scope = entry.text(SCOPE_MARK)
    return to_record(entry.changed({SCOPE_MARK: None})) | {"scope": scope} if scope else to_record(entry)


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    return decoded(data, encoding).encode(errors="surrogatepass") if encoding or is_wide(data) else data


def _with_iso_dates(item: Incoming, order: str | None) -> Incoming:
    """The item with ISO dates in its known time fields. Others stay, so that an export imports unchanged."""
    if not isinstance(entry := item.entry, Entry):
        return item
    names = TIME_FIELDS & entry.fields.keys() & fields_of(entry.kind).keys()
    try:
        dates = {name: iso_date(text, order) for name in names if (text := entry.text(name))}
    except InvalidInput as error:
        return item._replace(entry=error)
    return item._replace(entry=entry.changed(dates)) if dates else item


def _one_document(data: bytes) -> list[object] | None:
    """The records of a file that is one JSON array or one indented object; None for JSON lines."""
    if not _DOCUMENT_START.match(data):
        return None
    try:
        document = _json(decode(data, "the file"))
    except InvalidInput:
        # Read by lines, a broken indented document would be one error for each of them.
        if _WHOLE_LINE.search(data):
            return None
        raise
    return document if isinstance(document, list) else [document]


def parse_object(line: str) -> Mapping[str, object]:
    record = _json(line)
    if not isinstance(record, dict):
        raise InvalidInput("not a JSON object", _HINT)
    return record


def _json(text: str) -> object:
    try:
        # Numbers stay as typed: 1.10 is a version more often than a fraction.
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=str, strict=False)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise InvalidInput(
            f"not valid JSON: {error.msg.removesuffix(' at')} at {line}column {error.colno}", _HINT
        ) from None
    except RecursionError:
        raise InvalidInput("the JSON is nested too deeply", _HINT) from None
