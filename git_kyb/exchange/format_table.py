"""The formats table. A new format is a module and a row."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput
from git_kyb.exchange.foreign import ORIGIN
from git_kyb.exchange.formats import (
    adr_records,
    beads,
    claude,
    jsonl,
    kyb,
    kyb_export,
    madr,
    markdown,
    spreadsheet,
    strauss,
)
from git_kyb.exchange.incoming import History, Incoming
from git_kyb.exchange.outgoing import Outgoing
from git_kyb.exchange.source import Source
from git_kyb.text.plain import quoted


class Format(NamedTuple):
    name: str
    read: Callable[[Source], Iterable[Incoming]]
    # Whether the format's records are files in a folder, rather than parts of one file.
    is_folder: bool = True
    # The fields that together name a record in whichever file it comes. Other ids hold in one source only.
    global_id: tuple[str, ...] = ()
    # Finds the part of a source that is in this format, if there is one.
    locate: Callable[[Source], Source | None] = lambda source: None
    history: Callable[[Source], History | None] = lambda source: None
    write_text: Callable[[Iterable[Entry]], str] | None = None
    # Returns the text of each file by its path, and adds to the notices.
    write_files: Callable[[Sequence[Outgoing], list[str]], dict[str, str]] | None = None
    # Completes a folder that the export has made.
    finish: Callable[[str], None] | None = None
    # The only kind of entry that the format is made for. Such entries are exported even when superseded.
    kind: str | None = None
    synonyms: tuple[str, ...] = ()


FORMATS = {
    row.name: row
    for row in (
        Format(
            "jsonl",
            jsonl.read_source,
            is_folder=False,
            write_text=jsonl.write,
            synonyms=("json", "ndjson"),
        ),
        Format(
            "csv",
            spreadsheet.read,
            is_folder=False,
            write_text=spreadsheet.write,
            global_id=("issue_key",),
            synonyms=("tsv",),
        ),
        Format(
            "markdown",
            markdown.read,
            write_files=markdown.write,
            synonyms=("md", "obsidian", "basic-memory"),
        ),
        Format(
            "kyb",
            kyb.read,
            locate=kyb.locate,
            history=kyb.history,
            write_files=kyb_export.write,
            finish=kyb_export.commit_canon,
        ),
        Format("strauss-kb", strauss.read, locate=strauss.locate, synonyms=("strauss",)),
        Format("beads", beads.read, is_folder=False, global_id=(ORIGIN, "created_at"), locate=beads.locate),
        Format("claude", claude.read, locate=claude.locate, synonyms=("claude-code", "claude-memory")),
        Format(
            "adr",
            adr_records.read,
            locate=adr_records.locate,
            write_files=madr.write,
            kind="decision",
            synonyms=("madr", "nygard", "adr-tools"),
        ),
    )
}


def find_format(name: str) -> Format:
    wanted = name.strip().lower()
    for row in FORMATS.values():
        if wanted in (row.name, *row.synonyms):
            return row
    raise InvalidInput(f"{quoted(name)} is not a format", f"use one of: {', '.join(FORMATS)}")
