"""`import`: bringing in the files of other tools."""

import os
from typing import Annotated

from git_kyb.errors import InvalidInput
from git_kyb.exchange.dates import check_order
from git_kyb.exchange.detection import detect
from git_kyb.exchange.encodings import check_encoding
from git_kyb.exchange.foreign import aside_notices
from git_kyb.exchange.format_table import FORMATS, Format
from git_kyb.exchange.incoming import Incoming, entries_of
from git_kyb.exchange.source import Source
from git_kyb.index.workers import head_start
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PERSONAL, PRIVATE
from git_kyb.ops.decorator import operation
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Scope
from git_kyb.text.plain import counted
from git_kyb.text.secrets import redact
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret
from git_kyb.write.importing.bulk import IMPORT, Imported, always, finish_import, put_all
from git_kyb.write.importing.history import latest_of, replay
from git_kyb.write.importing.origins import Origins
from git_kyb.write.importing.places import Places, reason_for
from git_kyb.write.importing.secret_lines import explain_secrets, masked
from git_kyb.write.own_scope import scoped
from git_kyb.write.transaction import Draft, write

_MOST_NOTICES = 10


@operation
def import_entries(
    memory: Memory,
    path: Annotated[str, Arg("The file or folder to read, or - for standard input.", metavar="PATH")],
    *,
    format: Annotated[
        str | None, Arg(f"One of {', '.join(FORMATS)}; by default it is detected.", metavar="FORMAT")
    ] = None,
    dry_run: Annotated[bool, Arg("Say what would happen, and write nothing.")] = False,
    replace: Annotated[bool, Arg("Use the imported text even where an entry was changed here.")] = False,
    encoding: Annotated[
        str | None, Arg("The encoding of files that are not Unicode, such as cp1251.", metavar="NAME")
    ] = None,
    date_order: Annotated[str | None, Arg("How to read 01/02/2026: dmy or mdy.", metavar="ORDER")] = None,
    scope: Scope = None,
    allow_secret: AllowSecret = False,
    mask_secrets: Annotated[bool, Arg("Write [secret] in place of what looks like one.")] = False,
) -> Imported:
    """Import the notes of another tool, a folder of Markdown, JSON lines or a spreadsheet.

    It reads ADRs, Obsidian, Claude Code's memory, beads, basic-memory, strauss-kb, and KYB with its
    history. It is safe to repeat: changed notes update the entries that were made from them, but no edit
    made here is overwritten, and nothing retracted or deleted comes back. What cannot be imported is
    reported with its place and cause, the rest is imported, and the exit code is 1.

    Example:
        git kyb import docs/adr --dry-run
        bd export | git kyb import -
    """
    is_personal = memory.scope(scope) in PERSONAL
    path = os.fspath(path)
    if not path or "\0" in path:
        raise InvalidInput("the path is empty or contains a NUL byte", "name a file or a folder")
    found, source = detect(
        Source(
            path,
            encoding and check_encoding(encoding),
            date_order and check_order(date_order),
            is_personal=is_personal,
        ),
        format,
    )
    history = found.history(source)
    items = history.items if history else _read(memory, found, source)
    if mask_secrets:
        items = masked(items, source.notices)
    # A file from elsewhere may keep its entries private, but never choose other readers for them.
    scope, items = scoped(memory, scope, items, memory.scopes.keys() & {PRIVATE})
    history = history and history.with_items(items)
    places = Places(memory, scope, found, source, history)

    def plan(draft: Draft) -> Imported:
        result = Imported(draft.scope, found.name, dry_run=dry_run)
        origins = Origins(draft, found, places, latest_of(history) if history else items)
        overwrite = always if replace else origins.may_overwrite
        if history:
            return replay(draft, history, origins, overwrite, result)
        return put_all(draft, origins.items, overwrite, result)

    overrides = Overrides(allow_secret)
    with head_start([] if dry_run or history else [entry for _, entry in entries_of(items)]):
        receipt = write(
            memory, scope, IMPORT, plan, reason=reason_for(places.name), overrides=overrides, dry_run=dry_run
        )
    if receipt.version:
        places.remember()
    explain_secrets(receipt.planned.skipped, path)
    if receipt.planned.created or receipt.planned.updated:
        source.notices.extend(aside_notices(entry for _, entry in entries_of(items)))
    for notice in _shortened(source.notices):
        memory.notice(redact(notice))
    if not items:
        memory.notice(f"{source.label} has no entries in the format {found.name}")
    return finish_import(memory, receipt)


def _read(memory: Memory, format: Format, source: Source) -> list[Incoming]:
    # A line number alone would not say which file it is in.
    lead = "" if format.is_folder or source.is_stream else f"{os.path.basename(source.path)}, "
    items: list[Incoming] = []
    for item in format.read(source):
        if len(items) % 100 == 0:
            memory.progress("Reading the files", len(items), source.size)
        items.append(item._replace(place=lead + item.place))
    memory.progress("Reading the files", source.size, source.size)
    return items


def _shortened(notices: list[str]) -> list[str]:
    more = len(notices) - _MOST_NOTICES
    return notices if more < 2 else [*notices[:_MOST_NOTICES], f"and {counted(more, 'more note')} like these"]
