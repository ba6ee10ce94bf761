"""Telling a source's format from what it holds."""

import os
import re

from git_kyb.errors import InvalidInput
from git_kyb.exchange.encodings import HEAD
from git_kyb.exchange.format_table import FORMATS, Format, find_format
from git_kyb.exchange.formats import adr_records, markdown, spreadsheet
from git_kyb.exchange.source import MARKDOWN, Source
from git_kyb.text.decoding import as_text
from git_kyb.text.plain import counted

_JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
_NOT_WRITTEN = (*MARKDOWN, ".tsv", ".xlsx", ".xls", ".ods")
_JSON_START = re.compile(r"\A\s*\[|^\s*\{", re.MULTILINE)
# Unless the user asks for plain Markdown, a rejected decision among notes must not become a trusted note.
_NOTES_AND_RECORDS = FORMATS["markdown"]._replace(
    read=lambda source: adr_records.among_notes(source, markdown.read(source))
)


def detect(source: Source, format_name: str | None) -> tuple[Format, Source]:
    """The format, and the part of the source that is in it, such as a repository's folder of ADRs."""
    if source.is_stream:
        # Raises for a path that leads nowhere.
        source.data  # noqa: B018
    if format_name:
        format = find_format(format_name)
        if format.is_folder and source.is_stream:
            raise InvalidInput(f"{format.name} cannot be read from a pipe", "name a file or a folder")
        return format, (format.locate(source) if source.is_folder else None) or source
    if not (source.is_folder or source.path.lower().endswith(MARKDOWN)):
        return _of_file(source), source
    rows = (row for row in FORMATS.values() if row.is_folder or source.is_folder)
    found = [(row, part) for row in rows if (part := row.locate(source))]
    if len({part.path for _, part in found}) > 1:
        parts = " and ".join(f"{row.name} in {part.path}" for row, part in found)
        raise InvalidInput(
            f"{source.path} contains {parts}", "import one at a time, by its path or with --format"
        )
    if not (found or source.pages):
        hint = (
            "run: bd export | git kyb import -" if source.has(".beads") else "name a JSONL or CSV file itself"
        )
        raise InvalidInput(f"{source.path} has no Markdown files, nor any other tool's notes", hint)
    format, part = found[0] if found else (_NOTES_AND_RECORDS, source)
    inner = os.path.relpath(part.path, source.path)
    if others := sum(inner != "." and not name.startswith(f"{inner}/") for name in source.pages):
        source.notices.append(
            f"read {inner} alone, and not the {counted(others, 'Markdown file')} outside it;"
            " --format markdown reads those"
        )
    return format, part


def format_for_output(path: str | None) -> Format:
    if path and (path.endswith(os.sep) or os.path.isdir(path)):
        return FORMATS["markdown"]
    if path and path.lower().endswith(_NOT_WRITTEN):
        raise InvalidInput(
            f"no format is written as a {os.path.splitext(path)[1]} file",
            "name a .jsonl or .csv file, or a folder for Markdown, as in -o vault/",
        )
    return FORMATS["csv" if path and path.lower().endswith(".csv") else "jsonl"]


def _of_file(source: Source) -> Format:
    name = source.path.lower()
    if name.endswith(spreadsheet.ENDINGS):
        return FORMATS["csv"]
    head = as_text(source.data[:HEAD])
    if name.endswith(_JSON_ENDINGS) or not head.strip() or _JSON_START.match(head):
        return FORMATS["beads" if FORMATS["beads"].locate(source) else "jsonl"]
    if spreadsheet.has_header(head):
        return FORMATS["csv"]
    if _JSON_START.search(head):
        return FORMATS["jsonl"]
    raise InvalidInput(
        f"cannot tell the format of {source.label}", f"name it with --format: {', '.join(FORMATS)}"
    )
