"""Writing many entries that came from elsewhere: what may be overwritten, and how it is counted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from git_kyb.entry import file
from git_kyb.entry.keys import digest, with_suffix
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import validated
from git_kyb.errors import Conflict, KybError
from git_kyb.exchange.incoming import Incoming, entries_of
from git_kyb.index.snapshot import Version
from git_kyb.memory.memory import Memory
from git_kyb.registry.results import Result, error_json
from git_kyb.text.plain import folded
from git_kyb.text.secrets import redact
from git_kyb.write.transaction import Draft, Receipt

IMPORT = "import"
_MANY_FOR_THE_MODEL = 100
# Decides about an entry that is not yet there as it is: write it, pass over it, or raise.
Overwrite: TypeAlias = Callable[[Draft, Entry], bool]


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
    format: str = "jsonl"
    # The new commit; None if nothing was written.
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

    def count(self, *, was_there: bool, is_written: bool) -> None:
        self.unchanged += not is_written
        self.updated += is_written and was_there
        self.created += is_written and not was_there

    def skip(self, item: Incoming, error: KybError) -> None:
        # A key made from the title would spell out a secret in it.
        key = item.entry.key if isinstance(item.entry, Entry) and item.has_own_key else None
        told = error_json(error)
        self.skipped.append(
            Skipped(redact(item.place), key and redact(key), error.code, told["message"], told["hint"])
        )


def put_all(draft: Draft, items: Sequence[Incoming], overwrite: Overwrite, result: Imported) -> Imported:
    draft.expect(entry.key for _, entry in entries_of(items))
    for number, item in enumerate(_without_repeats(items)):
        if number % 500 == 0:
            draft.memory.progress("Checking entries", number, len(items))
        try:
            _put(draft, item, overwrite, result)
        except KybError as error:
            result.skip(item, error)
    draft.memory.progress("Checking entries", len(items), len(items))
    return result


def finish_import(memory: Memory, receipt: Receipt[Imported]) -> Imported:
    """Add the new version to a bulk write's result, and say so if many entries now lack vectors."""
    result, version = receipt
    result.version, result.changed = version, version is not None
    if version and result.created + result.updated > _MANY_FOR_THE_MODEL:
        memory.notice("these can be found by words now; `git kyb index` makes them searchable by meaning")
    return result


def always(draft: Draft, entry: Entry) -> bool:
    return True


def never(draft: Draft, entry: Entry) -> bool:
    before = draft.get(entry.key)
    if before and draft.checked(entry) != before:
        raise Conflict("the key is taken by another text", "overwrite it with --replace", code="exists")
    return before is None


def unless_changed_here(draft: Draft, entry: Entry) -> bool:
    versions = versions_of(draft, entry.key)
    imported = next((version for version in versions if version.op == IMPORT), None)
    if imported is None:
        return never(draft, entry)
    # Compared by content, since an edit that was taken back does not count.
    if imported.doc == versions[0].doc:
        return True
    if is_as_imported(draft, imported, entry) or draft.checked(entry) == draft.get(entry.key):
        return False
    if versions[0].doc is None:
        raise Conflict(
            f"{entry.key} has changed in the source, but was deleted or moved here",
            "bring it back with --replace",
            code="deleted",
        )
    raise Conflict(
        f"{entry.key} was changed both here and in the source", "take the source's text with --replace"
    )


def versions_of(draft: Draft, key: str) -> list[Version]:
    """Return a key's versions, newest first, back to an undo that deleted it and so left the key free."""
    versions = draft.snapshot.history(key)
    ends = (number for number, version in enumerate(versions) if version.op == "undo" and version.doc is None)
    return versions[: next(ends, None)]


def is_as_imported(draft: Draft, version: Version, entry: Entry) -> bool:
    """Whether the record is unchanged since that import, apart from what writing it changed."""
    imported = draft.snapshot.entry(version)
    if imported is None:
        return False
    if entry.is_retracted:
        return imported.is_retracted
    amended = ("not_secrets", "standing") if version.agent else ("not_secrets",)
    return imported == validated(entry.changed({name: imported.fields.get(name) for name in amended}))


def _put(draft: Draft, item: Incoming, overwrite: Overwrite, result: Imported) -> None:
    if isinstance(entry := item.entry, KybError):
        raise entry
    before = draft.get(entry.key, broken_as_none=overwrite is always)
    is_written = entry != before and overwrite(draft, entry) and draft.put(entry)
    result.count(was_there=before is not None, is_written=is_written)


def _key_has_other_title(draft: Draft, entry: Entry) -> bool:
    held = [draft.get(entry.key, broken_as_none=True)]
    if held[0] is None or held[0].title != entry.title:
        held += map(draft.snapshot.entry, versions_of(draft, entry.key))
    titles = {folded(old.title) for old in held if old}
    return bool(titles) and folded(entry.title) not in titles


def with_keys_by_title(draft: Draft, items: Sequence[Incoming]) -> Iterator[Incoming]:
    """For records that have no source: yield each under its title's key, unless another text has that too."""
    stated = {entry.key for item, entry in entries_of(items) if item.has_own_key}
    draft.load(entry.key for _, entry in entries_of(items))
    first: dict[str, Entry] = {}
    for item in items:
        if isinstance(entry := item.entry, Entry) and not item.has_own_key:
            if entry.key in stated or first.setdefault(entry.key, entry) != entry:
                entry = entry._replace(key=with_suffix(entry.key, digest(file.render(entry), 6)))
            # "C++ tips" and "C# tips" make the same key, and are not the same entry.
            elif _key_has_other_title(draft, entry):
                entry = entry._replace(key=with_suffix(entry.key, digest(entry.title, 6)))
            item = item._replace(entry=entry)
        yield item


def _without_repeats(items: Sequence[Incoming]) -> Iterator[Incoming]:
    """Two texts under one stated key or id are a mistake in the source, so the second becomes an error."""
    first: dict[str, Incoming] = {}
    for item in items:
        if isinstance(entry := item.entry, Entry):
            earlier = first.setdefault(entry.key, item)
            if earlier.entry != entry:
                what, name = (
                    ("key", entry.key) if item.has_own_key or not item.foreign else ("id", item.foreign.id)
                )
                error = Conflict(
                    f"the {what} {name} is on {earlier.place} too", f"give each entry its own {what}"
                )
                item = item._replace(entry=error)
        yield item
