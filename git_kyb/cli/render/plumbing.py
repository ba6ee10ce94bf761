"""The output of the commands for scripts."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from git_kyb.cli.editing import Call
from git_kyb.cli.inputs import read_input
from git_kyb.cli.output import write
from git_kyb.cli.presenter import Presenter, flag
from git_kyb.cli.render.writes import imported
from git_kyb.cli.session import Session
from git_kyb.text.plain import disarmed

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.plumbing.schema import FieldSchema, Schema


def schema(result: Schema, style: Style) -> Iterator[str]:
    yield style(f"Fields (format {result.format})", "title")
    yield from (_field(field, "  ") for field in result.fields)
    yield ""
    yield style("Kinds", "title")
    for kind in result.kinds:
        yield f"  {kind.name:<18}{kind.help}"
        if kind.statuses:
            yield f"    {'status':<16}{', '.join(kind.statuses)}"
        yield from (_field(field, "    ") for field in kind.fields)
        if kind.template:
            yield style(f"    {'template':<16}{'  '.join(filter(None, kind.template.splitlines()))}", "faint")
    yield ""
    yield style("Limits", "title")
    yield from (f"  {name:<18}{limit:,}" for name, limit in result.limits.items())


def _field(field: FieldSchema, indent: str) -> str:
    detail = f": {', '.join(field.choices)}" if field.choices else " (a list)" if field.shape == "set" else ""
    return f"{indent + field.name:<20}{field.help}{detail}"


def _ls_entries(session: Session, call: Call, arguments: dict[str, Any], nul: bool) -> Any:
    result = call(session.memory, **arguments)
    if session.as_json:
        return result
    session.leave(result, "".join(key + ("\0" if nul else "\n") for key in result.keys))
    return None


def _cat_entry(session: Session, call: Call, arguments: dict[str, Any], batch: bool) -> Any:
    if not batch:
        return call(session.memory, **arguments)
    if session.as_json:
        return call(session.memory, batch=_keys(read_input("-")), **arguments)
    # Whatever has arrived is answered at once, so that a program can hold a conversation with it.
    unfinished = b""
    while True:
        arrived = os.read(0, 1 << 16)
        lines, _, unfinished = (unfinished + (arrived or b"\n")).replace(b"\0", b"\n").rpartition(b"\n")
        if keys := _keys(lines):
            text = "".join(map(_batch_record, call(session.memory, batch=keys, **arguments).entries))
            write(1, disarmed(text) if session.terminal.is_tty else text)
        if not arrived:
            return None


def _keys(data: bytes) -> list[str]:
    lines = data.decode("utf-8-sig", errors="replace").replace("\0", "\n").split("\n")
    return [line.strip() for line in lines if line.strip()]


def _batch_record(file: Any) -> str:
    if file.content is None:
        return f"{file.key} missing\n"
    return f"{file.key} {file.version} {len(file.content.encode(errors='surrogateescape'))}\n{file.content}\n"


PRESENTERS = {
    "ls-entries": Presenter(drive=_ls_entries, options=[flag("-z", "nul", help="End each key with NUL.")]),
    "cat-entry": Presenter(
        raw=lambda result: result.entries[0].content,
        drive=_cat_entry,
        options=[flag("--batch", help="Read the keys from standard input.")],
    ),
    "write-entries": Presenter(imported),
    "schema": Presenter(schema, paged=True),
}
