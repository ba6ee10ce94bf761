"""Writing an entry in git's editor or from a file, for `add`, `edit` and `resolve`."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from git_kyb.cli.inputs import read_input
from git_kyb.cli.session import Session
from git_kyb.errors import InvalidInput, KybError
from git_kyb.text.decoding import decode

Call = Callable[..., Any]
# The arguments that change no field; with only these, `edit` and `resolve` open the editor.
_NOT_CHANGES = {"key", "expect", "reason", "allow_secret"}


def add(
    session: Session,
    call: Call,
    arguments: dict[str, Any],
    in_editor: bool,
    source: str | None,
    kind: str = "",
) -> Any:
    if not in_editor and source is None:
        return call(session.memory, **arguments)
    if source is not None and (in_editor or "body" in arguments):
        raise InvalidInput("--from gives the whole entry", "leave out -e, -m and -F", code="usage")
    from git_kyb.cli.editor import edited
    from git_kyb.entry.form import blank_form, filled_in, refuse_new_comments
    from git_kyb.entry.kinds import DEFAULT_KIND, KINDS, fields_of, known_kind
    from git_kyb.entry.record import as_value

    row = KINDS[known_kind(kind or arguments.get("kind", DEFAULT_KIND))]
    in_form = {"title", "tags", "status", *(field.name for field in row.fields)}

    def submit(content: bytes) -> Any:
        if not (text := decode(content, "the file")).strip():
            raise InvalidInput("the file is empty, so nothing was written", "save some text in it")
        fields, body = filled_in(row, text)
        title = fields.pop("title", None) or arguments.get("title")
        rest = {name: value for name, value in arguments.items() if name not in in_form & fields.keys()}
        rest.update(body=body, fields={**arguments.get("fields", {}), **fields})
        rest["title"] = title and fields_of(row.name)["title"].shaped(title)
        return call(session.memory, **rest)

    if source is not None:
        return submit(read_input(source, is_entry=True))
    options = {**arguments.get("fields", {}), **arguments}
    given = {name: as_value(value) or "" for name, value in options.items() if name in in_form}
    start = blank_form(row, given, arguments.get("body"))
    retry = "fix it, then run the command again with --from and that path in place of -e"
    with edited(session, row.name, start, retry) as content:
        refuse_new_comments(decode(content, "the file"), start)
        return submit(content)


def edit(session: Session, call: Call, arguments: dict[str, Any], source: str | None) -> Any:
    memory = session.memory
    if source is None and arguments.keys() - _NOT_CHANGES:
        return call(memory, **arguments)
    from git_kyb.cli.editor import edited
    from git_kyb.entry.form import as_typed, refuse_new_comments
    from git_kyb.ops.plumbing.cat_entry import cat_entry as read_file

    if source is not None:
        return call(
            memory, content=as_typed(decode(read_input(source, is_entry=True), "the file")), **arguments
        )
    now = read_file(memory, arguments["key"]).entries[0]
    retry = f"fix it, then run `git kyb edit {now.key} --from` with that path"
    start = _without_records(now.key, now.content or "")
    with edited(session, now.key, start, retry) as content:
        refuse_new_comments(typed := decode(content, "the file"), start)
        text = as_typed(typed, start)
        shown = f"{now.scope}/{now.key}"
        return call(memory, content=text, **{"expect": now.version, **arguments, "key": shown})


def _without_records(key: str, content: str) -> str:
    """A file that has none, or cannot be read, opens as it is."""
    from git_kyb.entry import file
    from git_kyb.read.for_readers import records_in, without_records

    with suppress(KybError):
        if records_in(entry := file.parse(key, content)):
            return file.render(without_records(entry))
    return content


def resolve(session: Session, call: Call, arguments: dict[str, Any], source: str | None) -> Any:
    memory = session.memory
    if source is not None:
        return call(memory, content=read_input(source, is_entry=True), **arguments)
    from git_kyb.ops.find.show import Shown, show

    now = None if arguments.keys() - _NOT_CHANGES else show(memory, arguments["key"])
    if not (isinstance(now, Shown) and now.sides):
        return call(memory, **arguments)
    from git_kyb.cli.editor import edited
    from git_kyb.ops.share.resolve import with_markers

    retry = f"fix it, then run `git kyb resolve {now.entry.key} --from` with that path"
    with edited(session, now.entry.key, with_markers(now.entry, now.sides), retry) as content:
        shown = f"{now.scope}/{now.entry.key}"
        return call(memory, content=content, **{"expect": now.version, **arguments, "key": shown})
