"""Adding new commits to the index, at a cost that depends on those commits alone."""

import json
from collections.abc import Iterator, Sequence

from git_kyb.index.columns import Column
from git_kyb.index.database import Database
from git_kyb.index.documents import DocumentWriter
from git_kyb.index.lineage import Lineage
from git_kyb.index.misplaced_files import MisplacedFiles
from git_kyb.index.progress import Progress
from git_kyb.index.timeline import Timeline
from git_kyb.store.history import Commit
from git_kyb.store.store import Store

# Each batch costs something for every distinct term, so a large build takes larger ones.
_FEWEST_FILES, _MOST_FILES = 2000, 8000
_BATCHES = 16


def take_in(
    database: Database,
    store: Store,
    commits: Sequence[Commit],
    old_tip: str | None,
    size: int,
    progress: Progress,
) -> int:
    """Add commits to an index of `size` documents, and return how many it has then."""
    strays = MisplacedFiles(database)
    touched = [strays.blobs_in(store.repository, commit) for commit in commits]
    timeline = Timeline(database, {key for blobs in touched for key in blobs}, size)
    lineage = Lineage(database, old_tip)
    rows = []
    for commit, blobs in zip(commits, touched, strict=True):
        place = lineage.add(commit.id, commit.parents)
        times = [timeline.record(key, blob, commit, place) for key, blob in blobs.items()]
        time = max([commit.time, *filter(None, times)])
        position = (place.seq, commit.id, place.depth, place.chain, json.dumps(place.clock))
        rows.append((*position, time, len(commit.parents) > 1, commit.author, *commit.audit))
    database.execute_many("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    timeline.save()

    live = Column(database, "live")
    for doc, is_live in timeline.head_changes():
        live.set(doc, is_live)
    live.save()

    if new := timeline.new_docs:
        _add_documents(database, store, new, progress)
    return size + len(new)


def _add_documents(
    database: Database, store: Store, new: Sequence[tuple[int, str, str]], progress: Progress
) -> None:
    from git_kyb.index.workers import extract_all

    def batches() -> Iterator[list[tuple[int, str, str, bytes]]]:
        step = min(max(-(-len(new) // _BATCHES), _FEWEST_FILES), _MOST_FILES)
        if len(new) * 2 > step:
            # An even number of like batches, so that two processes end together.
            step = -(-len(new) // (-(-len(new) // (2 * step)) * 2))
        for start in range(0, len(new), step):
            progress("Indexing words", start, len(new))
            batch = new[start : start + step]
            contents = store.reader_for(len(batch)).read_blobs([blob for _, _, blob in batch])
            yield [(*document, content) for document, content in zip(batch, contents, strict=True)]

    writer = DocumentWriter(database)
    for extracted in extract_all(batches(), len(new)):
        writer.add(extracted)
    writer.save()
    progress("Indexing words", len(new), len(new))
