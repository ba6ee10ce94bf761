"""The hnswlib file, which proposes candidates in a large store.

The file may lag behind: whatever it does not hold is scanned, so a lag only costs speed. hnswlib is
optional, since it needs a compiler. Without it there is no file, and everything is scanned.
"""

import glob
import os
import threading
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from git_kyb.index.docset import DocSet
from git_kyb.index.meaning.matrix import matrix_of, members
from git_kyb.index.meaning.model import MAX_CHUNKS
from git_kyb.index.meaning.model_files import checksum
from git_kyb.index.meaning.vectors import Vectors
from git_kyb.index.progress import KeepGoing, Progress

MIN_ENTRIES = 5000
# Scanning this many documents beside the graph is quicker than rewriting its file.
GRAPH_SLACK = 1000
_LINKS = 16
_BUILD_BREADTH = 200
_DOCS_AT_ONCE = 500
# One search may use the graphs of several scopes, and that of the sources.
_GRAPHS_KEPT = 4
_opened: dict[str, "Graph"] = {}
_lock = threading.Lock()


class Graph:
    """A loaded hnswlib index, in which a chunk's label is `document * MAX_CHUNKS + its number`."""

    def __init__(self, hnsw: Any, name: str) -> None:
        self.hnsw = hnsw
        self.name = name
        docs = np.array(hnsw.get_ids_list(), np.intp) // MAX_CHUNKS
        self._held = np.zeros(docs.max(initial=0) + 1, bool)
        self._held[docs] = True

    def holds(self, size: int) -> NDArray[np.bool_]:
        held = np.zeros(size, bool)
        held[: len(self._held)] = self._held[:size]
        return held

    def nearest(self, query: NDArray[np.int8], count: int) -> Any:
        """The documents of the nearest chunks, or None if the graph cannot name that many."""
        try:
            labels, _ = self.hnsw.knn_query(query.astype(np.float32), k=count, num_threads=1)
        except RuntimeError:
            return None
        return labels[0].astype(np.intp) // MAX_CHUNKS


def open_graph(vectors: Vectors, dimensions: int) -> Graph | None:
    name = _file_name(vectors)
    with _lock:
        graph = _opened.pop(vectors.stem, None)
        if graph is None or graph.name != name:
            # An old graph goes before the new one comes, since each may take hundreds of megabytes.
            graph = None
            while name and len(_opened) >= _GRAPHS_KEPT:
                del _opened[next(iter(_opened))]
            if not name or (hnsw := _load(name, dimensions)) is None:
                return None
            graph = Graph(hnsw, name)
        _opened[vectors.stem] = graph
        return graph


def update_graph(
    vectors: Vectors, dimensions: int, docs: DocSet, progress: Progress, keep_going: KeepGoing, slack: int
) -> bool:
    """Make the file hold these documents, if it lacks more than `slack`. False if it was stopped."""
    if len(docs) < MIN_ENTRIES or not vectors.database.is_saved or not (hnswlib := _library()):
        return True
    wanted = members(docs)
    graph = open_graph(vectors, dimensions)
    held = graph.holds(vectors.index.size) if graph else np.zeros(vectors.index.size, bool)
    # Past versions only get in a search's way; once they are a third of the graph, start afresh.
    if held[wanted].sum() * 1.5 < held.sum():
        graph = None
    if graph and (~held[wanted]).sum() <= slack:
        return True
    # Other threads may be searching the open graph, so it is let go and a separate copy is loaded.
    name, graph = graph.name if graph else None, None
    with _lock:
        _opened.pop(vectors.stem, None)
    hnsw = _load(name, dimensions) if name else None
    new = wanted[~held[wanted]] if hnsw else wanted
    if hnsw is None:
        hnsw = hnswlib.Index("cosine", dimensions)
        hnsw.init_index(len(wanted), M=_LINKS, ef_construction=_BUILD_BREADTH)
    for start in range(0, len(new), _DOCS_AT_ONCE):
        progress("Linking vectors", start, len(new))
        batch = new[start : start + _DOCS_AT_ONCE]
        rows, counts = matrix_of(vectors, dimensions).chunks_of(vectors, batch)
        labels = np.repeat(batch * MAX_CHUNKS - (np.cumsum(counts) - counts), counts) + np.arange(len(rows))
        if hnsw.element_count + len(rows) > hnsw.max_elements:
            hnsw.resize_index(hnsw.element_count + len(rows) + len(new) - start)
        hnsw.add_items(rows.astype(np.float32), labels)
        if not keep_going():
            _save(vectors, hnsw)
            return False
    progress("Linking vectors", len(new), len(new))
    _save(vectors, hnsw)
    return True


def lacks_library(entries: int) -> bool:
    """Whether a store of this size would have a graph, if only hnswlib were installed."""
    return entries >= MIN_ENTRIES and not _library()


def _file_name(vectors: Vectors) -> str | None:
    folder, start = os.path.split(f"{vectors.stem}-{vectors.index.generation}-")
    try:
        names = [name for name in os.listdir(folder) if name.startswith(start) and name.endswith(".hnsw")]
    except OSError:
        return None
    return os.path.join(folder, max(names)) if names else None


def _library() -> Any:
    try:
        import hnswlib
    except ImportError:
        return None
    return hnswlib


def _load(path: str, dimensions: int) -> Any:
    if not (hnswlib := _library()):
        return None
    # hnswlib trusts its file, and a garbled one would crash the process.
    with suppress(OSError, RuntimeError):
        if path.endswith(f"-{checksum(path)}.hnsw"):
            hnsw = hnswlib.Index("cosine", dimensions)
            hnsw.load_index(path)
            return hnsw
        os.unlink(path)
    return None


def _save(vectors: Vectors, hnsw: Any) -> None:
    scratch = f"{vectors.stem}-{os.getpid()}.partial"
    with suppress(OSError):
        hnsw.save_index(scratch)
        name = f"{vectors.stem}-{vectors.index.generation}-{checksum(scratch)}.hnsw"
        os.replace(scratch, name)
        for older in glob.glob(f"{glob.escape(vectors.stem)}-*"):
            if older != name:
                os.unlink(older)
