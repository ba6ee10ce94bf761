"""Many entries at once: `write-entries` and `import`."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, TypeAlias

from git_kyb.entry.text import counted
from git_kyb.errors import InvalidInput
from git_kyb.exchange.dates import check_order
from git_kyb.exchange.decoding import check_encoding
from git_kyb.exchange.detection import detect
from git_kyb.exchange.foreign import aside_notices
from git_kyb.exchange.format_table import FORMATS, Format
from git_kyb.exchange.formats import jsonl
from git_kyb.exchange.incoming import Incoming, entries_of, incoming
from git_kyb.exchange.links import with_both_directions
from git_kyb.exchange.source import Source
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PERSONAL
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.add import Scope
from git_kyb.registry.parameters import Arg
from git_kyb.write.bulk import IMPORT, Imported, always, never, put_all, unless_changed_here
from git_kyb.write.field_options import AllowSecret
from git_kyb.write.import_history import replay
from git_kyb.write.rules import Leave
from git_kyb.write.source_ids import Origins, place_of, reason_for
from git_kyb.write.transaction import Draft, Receipt, write

Replace: TypeAlias = Annotated[bool, Arg("Overwrite the entries whose keys are taken.")]
_MANY_FOR_THE_MODEL = 100
_MOST_NOTICES = 10


@operation
def write_entries(
    memory: Memory,
    entries: Annotated[bytes | Sequence[Mapping[str, object]], Arg("JSON lines.")],
    *,
    replace: Replace = False,
    scope: Scope = None,
    allow_secret: AllowSecret = False,
) -> Imported:
    """Write the entries on standard input, one JSON object a line, in one commit.

    The field names are those of `show --json`. A line that cannot be written is reported with its
    cause, the others go in, and the exit code is 1.

    Example:
        echo '{"title": "Deploys stop on Fridays", "tags": ["deploy"]}' | git kyb write-entries
    """
    if isinstance(entries, bytes):
        items = list(jsonl.read(entries))
    else:
        items = [incoming(f"entry {number}", record) for number, record in enumerate(entries, 1)]
    scope = memory.scope(scope)

    def plan(draft: Draft) -> Imported:
        return put_all(draft, items, always if replace else never, Imported(draft.scope))

    return _finished(memory, write(memory, scope, "write-entries", plan, leave=Leave(allow_secret)))


@operation
def import_entries(
    memory: Memory,
    path: Annotated[str, Arg("The file or folder to read, or - for standard input.", metavar="PATH")],
    *,
    format: Annotated[
        str | None, Arg(f"One of {', '.join(FORMATS)}; by default it is detected.", metavar="FORMAT")
    ] = None,
    dry_run: Annotated[bool, Arg("Say what would happen, and write nothing.")] = False,
    replace: Annotated[bool, Arg("Take the source's text even where an entry was changed here.")] = False,
    encoding: Annotated[
        str | None, Arg("Of files that are not Unicode, such as cp1251.", metavar="NAME")
    ] = None,
    date_order: Annotated[str | None, Arg("How to read 01/02/2026: dmy or mdy.", metavar="ORDER")] = None,
    scope: Scope = None,
    allow_secret: AllowSecret = False,
) -> Imported:
    """Bring in the notes of another tool, a folder of Markdown, JSON lines or a spreadsheet.

    It reads KYB with its history, ADRs, strauss-kb, Claude Code's memory, beads, basic-memory and
    Obsidian. It is safe to repeat: a changed source updates the entries that it brought, but
    overwrites no edit made here and revives nothing that was retracted or deleted. What cannot be
    written is reported with its place and cause, the rest goes in, and the exit code is 1.

    Example:
        git kyb import docs/adr --dry-run
        bd export | git kyb import -
    """
    scope = memory.scope(scope)
    path = os.fspath(path)
    if not path or "\0" in path:
        raise InvalidInput("the path is empty or holds a NUL byte", "name a file or a folder")
    found, source = detect(
        Source(
            path,
            encoding and check_encoding(encoding),
            date_order and check_order(date_order),
            is_personal=scope in PERSONAL,
        ),
        format,
    )
    history = found.history(source)
    items = [] if history else _read(memory, found, source)
    place = place_of(memory, scope, found, source)
    overwrite = always if replace else unless_changed_here

    def plan(draft: Draft) -> Imported:
        result = Imported(draft.scope, found.name, dry_run=dry_run)
        if history:
            return replay(draft, found, history, overwrite, result)
        origins = Origins(draft, found, place, items)
        return put_all(draft, with_both_directions([*map(origins.settled, items)]), overwrite, result)

    leave = Leave(allow_secret)
    receipt = write(memory, scope, IMPORT, plan, reason=reason_for(place), leave=leave, dry_run=dry_run)
    if receipt.planned.created or receipt.planned.updated:
        source.notices.extend(aside_notices(entry for _, entry in entries_of(items)))
    for notice in _shortened(source.notices):
        memory.notice(notice)
    if not (items or (history and history.steps)):
        memory.notice(f"{source.label} holds no entries in the format {found.name}")
    return _finished(memory, receipt)


def _read(memory: Memory, format: Format, source: Source) -> list[Incoming]:
    # A line alone would not say which file it is in.
    lead = "" if format.is_folder or source.is_stream else f"{os.path.basename(source.path)}, "
    items: list[Incoming] = []
    for item in format.read(source):
        if len(items) % 100 == 0:
            memory.progress("Reading the source", len(items), source.size)
        items.append(item._replace(place=lead + item.place))
    memory.progress("Reading the source", source.size, source.size)
    return items


def _shortened(notices: list[str]) -> list[str]:
    more = len(notices) - _MOST_NOTICES
    return notices if more < 2 else [*notices[:_MOST_NOTICES], f"and {counted(more, 'more note')} like these"]


def _finished(memory: Memory, receipt: Receipt[Imported]) -> Imported:
    result, version = receipt
    result.version, result.changed = version, version is not None
    if version and result.created + result.updated > _MANY_FOR_THE_MODEL:
        memory.notice("these can be found by words now; `git kyb index` makes their vectors")
    return result
