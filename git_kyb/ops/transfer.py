"""Many entries at once: `write-entries`, `import` and `export`."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, TypeAlias, Unpack

from git_kyb.entry import file
from git_kyb.entry.keys import digest, with_suffix
from git_kyb.entry.model import Entry
from git_kyb.entry.secrets import redact
from git_kyb.entry.text import folded
from git_kyb.entry.validation import validated
from git_kyb.errors import Conflict, InvalidInput, KybError, NotFound
from git_kyb.exchange import jsonl
from git_kyb.exchange.formats import find_format
from git_kyb.exchange.incoming import Incoming, incoming
from git_kyb.ops.change import Scope
from git_kyb.ops.field_options import AllowSecret
from git_kyb.ops.filters import Filters, Selection
from git_kyb.ops.listing import newest_first
from git_kyb.ops.memory import Memory
from git_kyb.ops.operation import operation
from git_kyb.ops.parameters import Arg
from git_kyb.ops.results import Result, error_json
from git_kyb.ops.rules import Leave
from git_kyb.ops.write_path import Draft, write

FormatName: TypeAlias = Annotated[str | None, Arg("The file's format: jsonl.", metavar="FORMAT")]
Replace: TypeAlias = Annotated[bool, Arg("Overwrite the entries whose keys are taken.")]
# Decides about an entry that differs from the one under its key: write it, pass over it, or raise.
Overwrite: TypeAlias = Callable[[Draft, Entry], bool]
_MANY_FOR_THE_MODEL = 100


@dataclass
class Skipped:
    place: str
    key: str | None
    code: str
    cause: str
    hint: str


@dataclass
class Imported(Result):
    scope: str
    # None where nothing was written.
    version: str | None = None
    changed: bool = False
    dry_run: bool = False
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def has_problems(self) -> bool:
        return bool(self.skipped)


@dataclass
class Exported(Result):
    count: int
    # One of the two: the file that was written, or else the text.
    path: str | None
    content: str | None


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
    return _write_all(memory, scope, "write-entries", items, None if replace else _never, allow_secret, False)


@operation
def import_entries(
    memory: Memory,
    path: Annotated[str, Arg("The file to read, or - for standard input.", metavar="PATH")],
    *,
    format: FormatName = None,
    dry_run: Annotated[bool, Arg("Say what would happen, and write nothing.")] = False,
    replace: Replace = False,
    scope: Scope = None,
    allow_secret: AllowSecret = False,
) -> Imported:
    """Bring in the entries of a file, in one commit.

    It is safe to repeat: a changed source updates the entries that it brought, but overwrites no
    edit made here and revives nothing that was retracted. What cannot be written is reported with
    its place and cause, the rest goes in, and the exit code is 1.

    Example:
        git kyb import notes.jsonl --dry-run
    """
    items = list(find_format(format).read(_read_source(path)))
    return _write_all(
        memory, scope, "import", items, None if replace else _unless_edited_here, allow_secret, dry_run
    )


@operation
def export_entries(
    memory: Memory,
    *,
    format: FormatName = None,
    output: Annotated[str | None, Arg("Write this file, not standard output.", "-o --output", "PATH")] = None,
    force: Annotated[bool, Arg("Overwrite the file if it exists.")] = False,
    **filters: Unpack[Filters],
) -> Exported:
    """Write out the entries that pass the filters, in the order of their keys.

    With --all, importing the result elsewhere gives the same entries, tombstones included.

    Example:
        git kyb export --all -o memory.jsonl
    """
    writer = find_format(format).write
    entries = sorted(
        (found.entry for found in newest_first(Selection(memory, filters))), key=lambda entry: entry.key
    )
    if output is None or output == "-":
        return Exported(len(entries), None, writer(entries))
    _write_file(output, writer(entries), force)
    return Exported(len(entries), output, None)


def _write_all(
    memory: Memory,
    scope_name: str | None,
    op: str,
    items: Sequence[Incoming],
    overwrite: Overwrite | None,
    allow_secret: bool,
    dry_run: bool,
) -> Imported:
    scope = memory.scope(scope_name)
    items = list(_with_distinct_keys(items))

    def plan(draft: Draft) -> Imported:
        result = Imported(scope, dry_run=dry_run)
        draft.load(item.entry.key for item in items if isinstance(item.entry, Entry))
        for number, item in enumerate(items):
            if number % 500 == 0:
                memory.progress("Checking entries", number, len(items))
            try:
                _write_item(draft, item, overwrite, result)
            except KybError as error:
                result.skipped.append(_skipped(item, error))
        memory.progress("Checking entries", len(items), len(items))
        return result

    result, version = write(memory, scope, op, plan, leave=Leave(allow_secret), dry_run=dry_run)
    result.version, result.changed = version, version is not None
    if version and result.created + result.updated > _MANY_FOR_THE_MODEL:
        memory.notice("these can be found by words now; `git kyb index` makes their vectors")
    return result


def _skipped(item: Incoming, error: KybError) -> Skipped:
    # A key made from the title would spell out a secret in it.
    key = item.entry.key if isinstance(item.entry, Entry) and item.has_own_key else None
    told = error_json(error)
    return Skipped(item.place, key and redact(key), error.code, told["message"], told["hint"])


def _write_item(draft: Draft, item: Incoming, overwrite: Overwrite | None, result: Imported) -> None:
    if isinstance(item.entry, KybError):
        raise item.entry
    entry = item.entry
    before = draft.get(entry.key, broken_as_none=overwrite is None)
    # "C++ tips" and "C# tips" make the same key, and are not the same entry.
    if before and not item.has_own_key and not _ever_had_title(draft, before, entry.title):
        entry = entry._replace(key=with_suffix(entry.key, digest(entry.title, 6)))
        before = draft.get(entry.key, broken_as_none=overwrite is None)
    is_wanted = before is None or overwrite is None or (entry != before and overwrite(draft, entry))
    if not (is_wanted and draft.put(entry)):
        result.unchanged += 1
    elif before:
        result.updated += 1
    else:
        result.created += 1


def _ever_had_title(draft: Draft, entry: Entry, title: str) -> bool:
    if folded(entry.title) == folded(title):
        return True
    return any(
        old and old.title == title for old in map(draft.snapshot.entry, draft.snapshot.history(entry.key))
    )


def _never(draft: Draft, entry: Entry) -> bool:
    if draft.checked(entry) == draft.get(entry.key):
        return False
    raise Conflict("the key is taken by another text", "overwrite it with --replace", code="exists")


def _unless_edited_here(draft: Draft, entry: Entry) -> bool:
    versions = draft.snapshot.history(entry.key)
    imported = [version for version in versions if version.op == "import"]
    if imported[:1] == versions[:1]:
        return True
    if not imported:
        return _never(draft, entry)
    brought = draft.snapshot.entry(imported[0])
    if brought and brought == validated(entry.changed({"not_secrets": brought.fields.get("not_secrets")})):
        return False
    draft.checked(entry)
    raise Conflict("it was changed both here and in the source", "take the source's text with --replace")


def _with_distinct_keys(items: Iterable[Incoming]) -> Iterable[Incoming]:
    """Two texts under one title both go in; two under one stated key are a mistake in the source."""
    items = list(items)
    stated = {item.entry.key for item in items if isinstance(item.entry, Entry) and item.has_own_key}
    first: dict[str, Incoming] = {}
    for item in items:
        if isinstance(entry := item.entry, Entry):
            earlier = first.get(entry.key)
            if not item.has_own_key and (entry.key in stated or (earlier and earlier.entry != entry)):
                entry = entry._replace(key=with_suffix(entry.key, digest(file.render(entry), 6)))
                item = item._replace(entry=entry)
            earlier = first.setdefault(entry.key, item)
            if earlier.entry != entry:
                error = Conflict(
                    f"the key {entry.key} is on {earlier.place} too", "give each entry its own key"
                )
                item = item._replace(entry=error)
        yield item


def _read_source(path: str) -> bytes:
    if path == "-":
        return sys.stdin.buffer.read()
    try:
        with open(path, "rb") as source:
            return source.read()
    except FileNotFoundError:
        raise NotFound(f"there is no file {path}", "check the path") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InvalidInput(f"cannot read {path}: {cause}", "name a JSONL file") from None


def _write_file(path: str, content: str, force: bool) -> None:
    """A file appears whole or not at all. A device or a pipe is simply written to."""
    target = os.path.realpath(path)
    if os.path.isfile(target) and not force:
        raise Conflict(f"{path} exists", "overwrite it with --force, or name another file", code="exists")
    is_special = os.path.exists(path) and not os.path.isfile(path)
    scratch = path if is_special else f"{target}.{os.getpid()}.partial"
    try:
        with open(scratch, "w", encoding="utf-8", newline="") as output:
            output.write(content)
        if not is_special:
            os.replace(scratch, target)
    except OSError as error:
        if not is_special and os.path.exists(scratch):
            os.unlink(scratch)
        raise KybError(
            f"cannot write {path}: {error.strerror}", "name a file in a folder that you may write to"
        ) from None
