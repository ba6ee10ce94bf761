"""`cat-entry`: the file of an entry, as it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from git_kyb.errors import InvalidInput
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.as_of import find_moment
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.filters import AsOf
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import ExactText, Result


@dataclass
class EntryFile:
    key: str
    # The scope, version and content are all None if there is no such entry.
    scope: str | None
    version: str | None
    # Bytes that are not UTF-8 stand in it as surrogate escapes.
    content: str | None


@dataclass
class EntryFiles(Result):
    entries: list[EntryFile]


@operation
def cat_entry(
    memory: Memory,
    key: Annotated[str | None, Arg("The entry's key.", metavar="KEY")] = None,
    *,
    as_of: AsOf = None,
    batch: Sequence[str] | None = None,
) -> EntryFiles:
    """Print an entry's file as it is stored in git.

    With --batch, read keys from standard input and answer each with `KEY VERSION SIZE`, a line break, the
    file and a line break; or with `KEY missing`.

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
                (scope, doc): ExactText(blob.decode(errors="surrogateescape"))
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
