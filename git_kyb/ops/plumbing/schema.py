"""Reads for scripts: `ls-entries`, `cat-entry` and `schema`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Unpack

from git_kyb.entry import frontmatter, keys, validation
from git_kyb.entry.fields import COMMON_FIELDS, STANDINGS, Field
from git_kyb.entry.kinds import KINDS
from git_kyb.errors import InvalidInput
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.search import MAX_QUERY
from git_kyb.read.as_of import find_moment
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.filters import AsOf, Filters, Selection
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.store.layout import FORMAT


@dataclass
class Keys(Result):
    keys: list[str]
    tips: dict[str, str | None]


@dataclass
class EntryFile:
    key: str
    # All None where there is no such entry.
    scope: str | None
    version: str | None
    # Bytes that are not UTF-8 stand in it as surrogate escapes.
    content: str | None


@dataclass
class EntryFiles(Result):
    entries: list[EntryFile]


@dataclass
class FieldSchema:
    name: str
    shape: str
    choices: list[str]
    help: str


@dataclass
class KindSchema:
    name: str
    help: str
    statuses: list[str]
    # For each status that must say why, the field that does.
    needs: dict[str, str]
    fields: list[FieldSchema]
    template: str


@dataclass
class Schema(Result):
    format: int
    fields: list[FieldSchema]
    standings: list[str]
    kinds: list[KindSchema]
    limits: dict[str, int]


@operation
def ls_entries(memory: Memory, **filters: Unpack[Filters]) -> Keys:
    """Print the key of each entry that passes the filters, one a line, sorted.

    Example:
        git kyb ls-entries --tag deploy | git kyb cat-entry --batch
    """
    selection = Selection(memory, filters)
    found = (
        key for part in selection.parts.values() for key in part.snapshot.keys(list(part.candidates)).values()
    )
    return Keys(sorted(found), selection.corpus.tips)


@operation
def cat_entry(
    memory: Memory,
    key: Annotated[str | None, Arg("The entry's key.", metavar="KEY")] = None,
    *,
    as_of: AsOf = None,
    batch: Sequence[str] | None = None,
) -> EntryFiles:
    """Print an entry's file as git holds it.

    With --batch, read keys from standard input and answer each with `KEY VERSION SIZE`, a line
    break, the file and a line break; or with `KEY missing`.

    Example:
        git kyb cat-entry retry-limit
    """
    if (key is None) == (batch is None):
        raise InvalidInput("give one key, or --batch", "for example: git kyb cat-entry retry-limit")
    corpus = Corpus(memory, find_moment(memory, as_of))
    wanted = (
        [(key, corpus.locate(key))] if key is not None else [(one, _find(corpus, one)) for one in batch or ()]
    )
    contents: dict[tuple[str, int | None], str] = {}
    for scope, snapshot in corpus.snapshots.items():
        docs = [located.version.doc or 0 for _, located in wanted if located and located.scope == scope]
        blobs = PlumbingObjects(snapshot.index.store.repository).read_blobs(
            [snapshot.file(doc)[0] for doc in docs]
        )
        contents.update(
            {
                (scope, doc): blob.decode(errors="surrogateescape")
                for doc, blob in zip(docs, blobs, strict=True)
            }
        )
    return EntryFiles(
        [
            EntryFile(
                found.version.key, found.scope, found.version.id, contents[found.scope, found.version.doc]
            )
            if found
            else EntryFile(asked, None, None, None)
            for asked, found in wanted
        ]
    )


def _find(corpus: Corpus, address: str) -> Located | None:
    try:
        return corpus.find(address)
    except InvalidInput:
        return None


@operation
def schema(memory: Memory) -> Schema:
    """Print the fields of an entry, the kinds with their own fields and statuses, and the limits.

    Example:
        git kyb schema --json
    """
    kinds = [
        KindSchema(
            kind.name,
            kind.help,
            list(kind.statuses),
            {one.name: one.needs for one in kind.states if one.needs},
            list(map(_described, kind.fields)),
            kind.template,
        )
        for kind in KINDS.values()
    ]
    limits = {
        "key_characters": keys.MAX_KEY,
        "title_characters": validation.MAX_TITLE,
        "entry_bytes": validation.MAX_ENTRY_BYTES,
        "nesting_levels": frontmatter.MAX_DEPTH,
        "query_characters": MAX_QUERY,
    }
    return Schema(FORMAT, list(map(_described, COMMON_FIELDS.values())), list(STANDINGS), kinds, limits)


def _described(field: Field) -> FieldSchema:
    return FieldSchema(field.name, field.shape, list(field.choices), field.help)
