"""CSV: read as a spreadsheet saves it, and written so that a spreadsheet takes every cell for text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from git_kyb.entry.fields import Value, choice_spelling
from git_kyb.entry.keys import key_from_title, parse_key
from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.entry.model import Entry, texts_in
from git_kyb.entry.record import as_value
from git_kyb.errors import InvalidInput, KybError
from git_kyb.exchange.dates import evident_order
from git_kyb.exchange.foreign import TIME_FIELDS, Fields, fitted, take_text
from git_kyb.exchange.formats import jsonl
from git_kyb.exchange.incoming import Foreign, Incoming
from git_kyb.exchange.source import MAX_FILE_BYTES, Source
from git_kyb.text.plain import folded, paragraphs, quoted

ENDINGS = (".csv", ".tsv")
_SEPARATORS = ",;\t|"
_FIELDS = {name: field for kind in KINDS for name, field in fields_of(kind).items()}
_LEADING = ("key", "title", "kind", "standing", "tags", "body")
# Other names for a column, which count only if no column has the usual name.
_SYNONYMS = {
    "title": ("summary", "name", "subject"),
    "body": ("description", "text", "content", "details", "notes", "note"),
    "tags": ("labels", "tag", "label"),
    "due": ("due_date", "deadline"),
}
_KNOWN = {*_FIELDS, *_LEADING, "id", *(name for names in _SYNONYMS.values() for name in names)}
# What a sheet lists, which names the title's column if nothing above does.
_LISTED = ("task", "task_name", "card_name", "issue", "item", "todo", "topic", "question", "decision")
_TITLES = {"title", *_SYNONYMS["title"], *_LISTED}
# What Jira and other trackers call our statuses and priorities.
_TRACKER_WORDS = {
    "status": {
        **dict.fromkeys(("to_do", "todo", "backlog", "new", "not_started", "reopened"), "open"),
        **dict.fromkeys(("doing", "started", "in_review"), "in_progress"),
        **dict.fromkeys(("closed", "resolved", "complete", "completed", "finished", "fixed"), "done"),
        **dict.fromkeys(("cancelled", "canceled", "won't_do", "won't_fix", "rejected"), "dropped"),
    },
    "priority": {
        **dict.fromkeys(("highest", "blocker", "urgent"), "critical"),
        **dict.fromkeys(("lowest", "minor", "trivial"), "low"),
        "major": "high",
    },
}
_HEADER_WITHIN = 50
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r]|(?:[($€£.]?\d[\d\s.,:/%)+tze-]*(?:[ap]m)?|true|false"
    rf"|(?:\d{{1,4}}[ /-]?)?{_MONTH}(?:[ /,-]{{0,3}}\d{{1,4}}){{1,2}}"
    rf"|\d\d?[ /-]{_MONTH})\Z)",
    re.IGNORECASE,
)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?")
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
_SERIAL_DAY = re.compile(r"[3-6]\d{4}")
_DAY_ZERO = date(1899, 12, 30)


class _Header(NamedTuple):
    known_columns: int
    separator: str
    # The number of lines up to the end of the header.
    end: int
    names: list[str]
    # The rows above the header, blank ones included, each with its first line.
    above: list[tuple[int, list[str]]]

    @property
    def width(self) -> int:
        return _width(self.names)

    @property
    def follows_a_gap(self) -> bool:
        return bool(self.above) and not any(self.above[-1][1])


def has_header(text: str) -> bool:
    return _find_header(_lines(text)) is not None


def read(source: Source) -> Iterator[Incoming]:
    data = source.take_data()
    try:
        lines = _lines(source.decode(data, source.label))
    except InvalidInput as error:
        raise InvalidInput(f"{source.label}: {error.message}", error.hint) from None
    del data
    if not any(line.strip() for line in lines):
        return
    if (header := _find_header(lines)) is None:
        raise InvalidInput(
            f"{source.label} has no column called title",
            f"name the columns in a header row; {', '.join(_SYNONYMS['title'])} will do for title",
        )
    if passed := [str(line) for line, names in header.above if any(names)]:
        place = f"line {passed[0]}" if len(passed) == 1 else f"lines {', '.join(passed)}"
        source.notices.append(f"{source.label}: the header is line {header.end}; left out {place} above it")
    names = _column_names(header.names, source.label)
    rows = list(_rows(lines, header.separator, header.end))
    times = [position for position, name in enumerate(names) if name in TIME_FIELDS]
    dates = (row[at] for _, _, row in rows if isinstance(row, list) for at in times if at < len(row))
    order = source.date_order or evident_order(dates)
    for first, _, row in rows:
        place = f"line {first}"
        try:
            if isinstance(row, KybError):
                raise row
            if any(cell.strip() for cell in row) and [*map(_column_name, row)] != header.names:
                yield _item(place, _fields(names, row, header.separator), order)
        except KybError as error:
            yield Incoming(place, error)


def write(entries: Iterable[Entry]) -> str:
    rows = [_cells(entry) for entry in entries]
    used = {name for row in rows for name in row}
    names = [*dict.fromkeys([*_LEADING, *(name for name in _FIELDS if name in used), *sorted(used)])]
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    for cells in [names, *([row.get(name, "") for name in names] for row in rows)]:
        writer.writerow([f"'{cell}" if _NOT_TEXT.match(cell) else cell for cell in cells])
    # Without the byte order mark, Excel reads UTF-8 as another encoding.
    return ("" if output.getvalue().isascii() else "\ufeff") + output.getvalue()


def _cells(entry: Entry) -> dict[str, str]:
    """An entry's cells. A field that a cell cannot hold as it is goes into the column `extra` as JSON."""
    cells, extra, known = {"key": entry.key, "body": entry.body}, {}, fields_of(entry.kind)
    for name, value in entry.fields.items():
        field = known.get(name)
        if field and field.shape == "set":
            cells[name] = (", " if field.commas else "\n").join(entry.items(name))
        elif isinstance(value, str) and (field or _survives_in_a_column(name, value)):
            cells[name] = value
        else:
            extra[name] = value
    return cells | ({"extra": json.dumps(extra, ensure_ascii=False)} if extra else {})


def _survives_in_a_column(name: str, text: str) -> bool:
    """Whether a field would be read back unchanged from a column.

    Reading respells names and times, trims cells, and gives some names a meaning.
    """
    is_plain_name = name == _column_name(name) and name not in {*_KNOWN, "extra", "type", ""}
    is_plain_text = (
        _ISO_TIME.fullmatch(text) if name in TIME_FIELDS else text and text == paragraphs(text).strip()
    )
    return is_plain_name and bool(is_plain_text)


def _lines(text: str) -> list[str]:
    lines = list(io.StringIO(text.replace("\r\r\n", "\n"), newline=None))
    # A sheet that was copied from a chat or a page may still have its code fence around it.
    if lines and lines[0].startswith("```"):
        last = max(number for number, line in enumerate(lines) if line.strip())
        if lines[last].strip() == "```":
            lines[0] = lines[last] = "\n"
    return lines


def _rows(
    lines: Sequence[str], separator: str, start: int
) -> Iterator[tuple[int, int, list[str] | KybError]]:
    """The first and last line of each row, and its cells. After a broken row, reading goes on below it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    while start < len(lines):
        rest = (lines[number] for number in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            row: list[str] | KybError = next(reader)
            end = start + reader.line_num
        except csv.Error:
            row, end = _padded_row(lines[start], separator), start + 1
        yield start + 1, end, row
        start = end


def _padded_row(line: str, separator: str) -> list[str] | KybError:
    """A row with spaces between a closing quote and the separator, as people type it."""
    tight = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line)
    try:
        return next(csv.reader([tight], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return InvalidInput("a quote is not closed where its cell ends", 'write a quote inside a cell as ""')


def _find_header(lines: Sequence[str]) -> _Header | None:
    """The first row, under any separator, that has a title column and no table above it."""
    found = []
    for separator in _SEPARATORS:
        above: list[tuple[int, list[str]]] = []
        for first, end, row in islice(_rows(lines[: 4 * _HEADER_WITHIN], separator, 0), _HEADER_WITHIN):
            names = [*map(_column_name, row if isinstance(row, list) else [lines[first - 1]])]
            if _TITLES & set(names):
                found.append(_Header(_known_in(names), separator, end, names, [*above]))
            above.append((first, names))
    found.sort(key=lambda one: (one.end, -one.known_columns, -one.width))
    if not found:
        return None
    header = next((later for later in found if _is_caption_of(found[0], later)), found[0])
    return None if _has_table_above(header, lines) else header


def _is_caption_of(early: _Header, later: _Header) -> bool:
    """Whether a row such as `Summary` or `Name,Q3 plan` only introduces the header below it."""
    is_fuller = early.known_columns == 1 and later.known_columns > 1 and later.width > early.width
    return is_fuller and (later.follows_a_gap or later.end == early.end + 1)


def _has_table_above(header: _Header, lines: Sequence[str]) -> bool:
    """Whether the row is one of the data, and just happens to hold a word such as `Summary`."""
    rows = [names for _, names in header.above if any(names)]
    wide = [names for names in rows if _width(names) >= header.width]
    if header.known_columns > 1:
        return len(wide) > 1 or any(_known_in(names) and not header.follows_a_gap for names in wide)
    if header.follows_a_gap and header.width > 1:
        return bool(wide)
    # One known name is weak evidence, so nothing but a caption may stand above.
    cells = (re.split(f"[{_SEPARATORS}](?! )", lines[line - 1].strip()) for line, _ in header.above)
    return len(wide) > 1 or any(_width(names) > 1 for names in (*rows, *cells))


def _known_in(names: Iterable[str]) -> int:
    return len((_KNOWN | _TITLES).intersection(names))


def _width(names: Iterable[str]) -> int:
    return sum(map(bool, names))


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", folded(cell).strip("\ufeff#*: "))


def _column_names(written: list[str], label: str) -> list[str]:
    names = [name or f"column_{position}" for position, name in enumerate(written, 1)]
    for ours, others in (_SYNONYMS | {"title": (*_SYNONYMS["title"], *_LISTED)}).items():
        if ours not in names and (other := next((name for name in others if name in names), None)):
            names = [ours if name == other else name for name in names]
    for name in ("key", "title", "body"):
        if names.count(name) > 1:
            raise InvalidInput(f"{label} has two columns for the {name}", "remove or rename one of them")
    # Unnamed columns at the end are dropped, so that a cell beyond the last name is noticed.
    return names[: max(position for position, name in enumerate(written, 1) if name)]


def _fields(names: list[str], row: list[str], separator: str) -> Fields:
    if any(cell.strip() for cell in row[len(names) :]):
        raise InvalidInput(
            f"the row has more cells than the header's {len(names)}",
            f"name every column, and put quotes around a cell that contains {quoted(separator)}",
        )
    fields: Fields = {}
    for name, written in zip(names, row, strict=False):
        cell = written.rstrip() if name == "body" else written.strip()
        cell = cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell[1:]) else cell
        if cell:
            value = _value(name, cell)
            fields[name] = [*texts_in(fields[name]), *texts_in(value)] if name in fields else value
    return fields


def _value(name: str, cell: str) -> Value:
    if name in ("id", "remind_days") and (whole := _WHOLE_NUMBER.fullmatch(cell)):
        return whole[1]
    if name in TIME_FIELDS and _SERIAL_DAY.fullmatch(cell):
        return (_DAY_ZERO + timedelta(days=int(cell))).isoformat()
    if name in _FIELDS and _FIELDS[name].shape == "set":
        return [*re.split(r"[;\n]" if _FIELDS[name].commas else r"\n", cell)]
    return cell


def _in_our_words(task: Fields) -> Fields:
    said = {name: choice_spelling(str(task.get(name))) for name in _TRACKER_WORDS}
    return {name: words[said[name]] for name, words in _TRACKER_WORDS.items() if said[name] in words}


def _item(place: str, fields: Fields, date_order: str | None) -> Incoming:
    key, body = take_text(fields, "key"), take_text(fields, "body")
    extra = jsonl.parse_object(take_text(fields, "extra")) if str(fields.get("extra"))[0] == "{" else {}
    if "kind" not in fields and str(fields.get("type")).lower() in KINDS:
        fields["kind"] = take_text(fields, "type")
    if "kind" not in fields and fields.keys() & {"due", "issue_key"}:
        fields |= {"kind": "task", **_in_our_words(fields)}
    row_id = "" if key else str(fields.get("id", ""))
    entry = fitted("", fields, {}, body, date_order)
    entry = entry.changed({name: as_value(value) for name, value in extra.items()})
    entry = entry._replace(key=parse_key(key) if key else key_from_title(entry.title))
    return Incoming(place, entry, bool(key), Foreign(row_id, [row_id]) if row_id else None)
