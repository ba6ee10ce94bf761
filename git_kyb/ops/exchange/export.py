"""`export`: writing entries out, for another memory, another tool or a reader."""

import os
from dataclasses import dataclass
from typing import Annotated, Unpack

from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput, Refused
from git_kyb.exchange.detection import format_for_output
from git_kyb.exchange.format_table import FORMATS, Format, find_format
from git_kyb.exchange.incoming import SCOPE_MARK
from git_kyb.exchange.outgoing import Outgoing
from git_kyb.exchange.target import write_file, write_folder
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PERSONAL
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import Found, newest_first
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.text.plain import counted

_WRITTEN = ", ".join(row.name for row in FORMATS.values() if row.write_text or row.write_files)


@dataclass
class Exported(Result):
    count: int
    format: str
    # Only one is set: the file or folder that was written, or else the exported text.
    path: str | None
    content: str | None


@operation
def export_entries(
    memory: Memory,
    *,
    format: Annotated[
        str | None, Arg(f"One of {_WRITTEN}; by default as the path suggests, or jsonl.", metavar="FORMAT")
    ] = None,
    output: Annotated[
        str | None, Arg("Write this file or folder, not standard output.", "-o --output", "PATH")
    ] = None,
    force: Annotated[bool, Arg("Overwrite files that exist.")] = False,
    personal: Annotated[bool, Arg("Include your private and global entries.")] = False,
    **filters: Unpack[Filters],
) -> Exported:
    """Export the entries that match the filters, in the order of their keys.

    Private and global entries are left out, unless --scope or --personal asks for them. With --all,
    importing the JSON lines elsewhere gives the same entries, retracted ones included.

    Example:
        git kyb export --all -o memory.jsonl
        git kyb export --format markdown -o vault
        git kyb export --format adr -o docs/decisions
    """
    output = None if output is None or output == "-" else os.fspath(output)
    chosen = find_format(format) if format else format_for_output(output)
    if not (chosen.write_text or chosen.write_files):
        raise InvalidInput(f"{chosen.name} can only be imported", f"export as one of: {_WRITTEN}")
    if output == "" or (chosen.write_files and not output):
        raise InvalidInput(f"name the {'folder' if chosen.is_folder else 'file'} to write", "add -o PATH")
    memory.include_fetched()
    found = _selected(memory, chosen, filters, personal)
    if output and any(one.scope in PERSONAL for one in found):
        _refuse_tracked(memory, output)
    if chosen.write_text:
        text = chosen.write_text(map(_marked, found))
        if output:
            write_file(output, text, force)
        return Exported(len(found), chosen.name, output, None if output else text)
    assert chosen.write_files and output
    notices: list[str] = []
    files = chosen.write_files([_outgoing(one) for one in found], notices)
    if write_folder(output, files, force) and chosen.finish:
        chosen.finish(output)
    elif chosen.finish:
        notices.append(f"{output} was not empty, so the files are not committed")
    for notice in notices:
        memory.notice(notice)
    return Exported(len(files), chosen.name, output, None)


def _selected(memory: Memory, format: Format, filters: Filters, personal: bool) -> list[Found]:
    """Return the entries to export, in the order of their keys.

    Each scope is read alone, or a private entry would hide the shared one under its key.
    """
    named = memory.scope(filters["scope"]) if filters.get("scope") else None
    # A log of decisions keeps those that no longer hold.
    widened: Filters = {**filters, "all": True} if format.kind else filters
    by_key: dict[str, Found] = {}
    not_current = 0
    for scope in [named] if named else memory.stores:
        selection = Selection(memory, {**widened, "scope": scope})
        if not (widened.get("all") or selection.names("standing")):
            # An export does not depend on the branch that is checked out.
            selection.keep(lambda snapshot: snapshot.all_docs - snapshot.with_standing(NOT_CURRENT))
        if format.kind:
            selection.keep(lambda snapshot: snapshot.with_facet("kind", [format.kind or ""]))
        if scope in PERSONAL and not (named or personal):
            if count := len(selection.parts[scope].candidates):
                left_out = counted(count, f"{scope} entry", f"{scope} entries")
                memory.notice(f"left out {left_out}; add --personal to include such entries")
            continue
        if not (widened.get("all") or selection.names("standing")):
            every = Selection(memory, {**filters, "scope": scope, "all": True})
            not_current += len(every.parts[scope].candidates - selection.parts[scope].candidates)
        for one in newest_first(selection):
            if format.kind and one.entry.is_retracted and not filters.get("all"):
                continue
            nearer = by_key.setdefault(one.entry.key, one)
            if nearer.entry.standing in NOT_CURRENT and one.entry.standing not in NOT_CURRENT:
                by_key[one.entry.key] = one
    if not_current:
        left_out = counted(not_current, "entry that is", "entries that are")
        memory.notice(f"left out {left_out} retracted, superseded or not valid; add --all for a full copy")
    return [by_key[key] for key in sorted(by_key)]


def _marked(found: Found) -> Entry:
    """The entry, with its scope if that is personal, so that an import can keep it so."""
    return found.entry.changed({SCOPE_MARK: found.scope}) if found.scope in PERSONAL else found.entry


def _outgoing(found: Found) -> Outgoing:
    return Outgoing(_marked(found), found.snapshot.history(found.entry.key)[-1].time, found.version.time)


def _refuse_tracked(memory: Memory, output: str) -> None:
    """In a tracked file or folder, personal entries would go out with the next commit."""
    project = memory.repository
    path = project.path_in_work_tree(os.path.realpath(output)) if project.work_tree else None
    if (
        path is not None
        and project.git("--literal-pathspecs", "ls-files", "--", path or ".", check=False).text
    ):
        raise Refused(
            f"git tracks {output}, and the export has private or global entries, so nothing was written",
            "name an untracked place, or share an entry first with `git kyb move KEY --scope repo`",
            code="private",
        )
