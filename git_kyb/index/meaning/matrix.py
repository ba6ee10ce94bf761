"""Vectors in memory, and the exact scan. A long-lived process reads each vector only once."""

import threading
from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from git_kyb.index.docset import DocSet
from git_kyb.index.meaning.vectors import Vectors
from git_kyb.index.progress import KeepGoing

_STORES_KEPT = 8
_ROWS_AT_ONCE, _LOADED_AT_ONCE = 2048, 500
# So few rows fit the processor's cache, and BLAS starts no threads for them to fight with the model's.
_ROWS_A_PRODUCT = 256
_matrices: OrderedDict[tuple[str, str, str | None], "Matrix"] = OrderedDict()
_lock = threading.RLock()


def mask_of(docs: DocSet) -> NDArray[np.bool_]:
    return np.frombuffer(docs.mask, np.bool_)


def members(docs: DocSet) -> NDArray[np.intp]:
    return np.flatnonzero(mask_of(docs))


def matrix_of(vectors: Vectors, dimensions: int) -> "Matrix":
    index = vectors.index
    # An index that was caught up in memory alone may number the same documents otherwise next time.
    name = (vectors.stem, index.generation, None if index.database.is_saved else index.tip)
    with _lock:
        matrix = _matrices.pop(name, None) or Matrix(dimensions)
        _matrices[name] = matrix
        if len(_matrices) > _STORES_KEPT:
            _matrices.popitem(last=False)
        return matrix


class Matrix:
    """The vectors read so far, a row for each chunk. The chunks of one document lie in neighbouring rows."""

    def __init__(self, dimensions: int) -> None:
        self._rows = np.zeros((0, dimensions), np.int8)
        self._norms = np.zeros(0)
        self._used = 0
        self._first_rows = np.zeros(0, np.intp)
        self._row_counts = np.zeros(0, np.intp)

    def chunks_of(self, vectors: Vectors, docs: NDArray[np.intp]) -> tuple[Any, Any]:
        """The vectors of these documents in order, and how many each has."""
        with _lock:
            rows, counts = self._locate(vectors, docs)
            return self._rows[rows], counts

    def load(self, vectors: Vectors, docs: NDArray[np.intp], keep_going: KeepGoing) -> bool:
        """Read the vectors of these documents ahead of need. False if it was stopped before the last."""
        with _lock:
            absent = self._absent(vectors, docs)
        # In steps, since searches wait while the matrix is being added to.
        for start in range(0, len(absent), _LOADED_AT_ONCE):
            if not keep_going():
                return False
            with _lock:
                self._locate(vectors, absent[start : start + _LOADED_AT_ONCE])
        return True

    def cosines(self, vectors: Vectors, docs: NDArray[np.intp], query: NDArray[np.int8]) -> Any:
        """For each document, the cosine between the query and its nearest chunk."""
        if not len(docs):
            return np.zeros(0)
        with _lock:
            rows, counts = self._locate(vectors, docs)
            # Rows are only ever added, so the sums need not keep other searches waiting.
            stored, norms = self._rows[: self._used], self._norms[rows]
        direction = query.astype(np.float32)
        # Where most rows are wanted, going through all of them is quicker than picking those out.
        dots = (
            _dots(stored, direction)[rows] if len(rows) * 2 > len(stored) else _dots(stored[rows], direction)
        )
        cosines = dots / (norms * _norms(query[None])[0])
        return np.maximum.reduceat(cosines, np.cumsum(counts) - counts)

    def _absent(self, vectors: Vectors, docs: NDArray[np.intp]) -> Any:
        self._first_rows = _grown(self._first_rows, vectors.index.size)
        self._row_counts = _grown(self._row_counts, vectors.index.size)
        return docs[self._row_counts[docs] == 0]

    def _locate(self, vectors: Vectors, docs: NDArray[np.intp]) -> tuple[Any, Any]:
        absent = self._absent(vectors, docs)
        for start in range(0, len(absent), _ROWS_AT_ONCE):
            self._load(vectors, absent[start : start + _ROWS_AT_ONCE])
        counts = self._row_counts[docs]
        starts = np.cumsum(counts) - counts
        return np.repeat(self._first_rows[docs] - starts, counts) + np.arange(counts.sum()), counts

    def _load(self, vectors: Vectors, docs: NDArray[np.intp]) -> None:
        dimensions = self._rows.shape[1]
        packed = vectors.read(docs.tolist())
        counts = np.array([len(data) // dimensions for data in packed])
        new = np.frombuffer(b"".join(packed), np.int8).reshape(-1, dimensions)
        end = self._used + len(new)
        self._rows, self._norms = _grown(self._rows, end), _grown(self._norms, end)
        self._rows[self._used : end], self._norms[self._used : end] = new, _norms(new)
        self._first_rows[docs] = self._used + np.cumsum(counts) - counts
        self._row_counts[docs] = counts
        self._used = end


def _dots(rows: Any, direction: Any) -> Any:
    dots = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _ROWS_A_PRODUCT):
        block = slice(start, start + _ROWS_A_PRODUCT)
        np.dot(rows[block].astype(np.float32), direction, out=dots[block])
    return dots


def _norms(rows: Any) -> Any:
    wide = rows.astype(np.int32)
    return np.sqrt(np.maximum(np.einsum("ij,ij->i", wide, wide), 1))


def _grown(values: Any, length: int) -> Any:
    if len(values) >= length:
        return values
    larger = np.zeros((length + length // 2, *values.shape[1:]), values.dtype)
    larger[: len(values)] = values
    return larger
