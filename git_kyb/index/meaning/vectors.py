"""The vectors of one store, kept by the hash of their text, so that no text is embedded twice."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from git_kyb.index import columns
from git_kyb.index.columns import Column
from git_kyb.index.database import Database, remove_database, sealed, unsealed
from git_kyb.index.docset import DocSet
from git_kyb.index.progress import KeepGoing, Progress
from git_kyb.index.searchable import Searchable

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

# Raise this number with any change to chunks or to how a vector is packed.
_VECTOR_FORMAT = 2
_SCHEMA = f"CREATE TABLE vectors (text_hash TEXT PRIMARY KEY, data BLOB); {columns.SCHEMA}"
_PREFIX = "vectors-"
# Vectors are saved in batches of this size, so a killed process loses no more.
_SAVED_AT_ONCE = 50
# The documents that had vectors when this process last looked, by the stamp of their file.
_seen: dict[tuple[object, ...], DocSet] = {}
_STAMPS_KEPT = 16


def discard_vectors(folder: str, keep: str | None = None) -> None:
    """Remove the vectors and graphs of every model, or of all but the one whose files start `keep`."""
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(_PREFIX) and not (keep and os.path.join(folder, name).startswith(keep)):
                remove_database(os.path.join(folder, name))


class Vectors:
    def __init__(self, index: Searchable, model_identity: str) -> None:
        self.index = index
        self.stem = os.path.join(index.folder, f"{_PREFIX}{_VECTOR_FORMAT}-{model_identity}")
        self._path = f"{self.stem}.sqlite" if index.tip else None
        # Named by generation, because a rebuilt index numbers its documents anew.
        self._column_name, self._left_out_name = (
            f"{name}-{index.generation}" for name in ("embedded", "left")
        )

    @cached_property
    def database(self) -> Database:
        """Opened on first use: a process that holds the vectors in memory mostly has no need of it."""
        return Database(self.index.repository, self._path, _SCHEMA, read_only=self.index.read_only)

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()

    def embedded(self) -> DocSet:
        return self._marked(self._column_name)

    def left_out(self) -> DocSet:
        """The documents that are not meant to get a vector of their own."""
        return self._marked(self._left_out_name)

    def leave_out(self, docs: DocSet) -> None:
        with self.database.writing():
            self._adopt_generation()
        self._save(list(docs - self.left_out()), {}, self._left_out_name)

    def _marked(self, column: str) -> DocSet:
        if not self.database.meta():
            return DocSet(bytes(self.index.size))
        return DocSet(Column(self.database, column).read(self.index.size).tobytes())

    def missing(self, docs: DocSet) -> DocSet:
        """Those of `docs` that lack a vector, once each new document has been given any that its text has."""
        stamp = self._stamp()
        if stamp and (seen := _seen.get(stamp)) and not (missing := docs - seen):
            return missing
        embedded = self.embedded()
        if stamp and self.database.is_saved:
            if len(_seen) >= _STAMPS_KEPT:
                _seen.clear()
            _seen[stamp] = embedded
        missing = docs - embedded
        if not missing or not (meta := self.database.meta()):
            return missing
        generation, _, size = meta.get("matched", "").partition(" ")
        matched = int(size) if generation == self.index.generation and size.isdigit() else 0
        if matched >= self.index.size:
            return missing
        self._reuse(range(matched, self.index.size))
        with self.database.writing():
            self.database.set_meta(matched=f"{self.index.generation} {self.index.size}")
        return docs - self.embedded()

    def embed(
        self, model: "Model", docs: DocSet, progress: Progress, keep_going: KeepGoing, threads: int = 1
    ) -> bool:
        """Give documents their vectors, newest first. False if it was stopped before the last."""
        missing = sorted(docs - self.embedded(), reverse=True)
        return self.embed_in_order(model, missing, progress, keep_going, threads)

    def embed_in_order(
        self,
        model: "Model",
        missing: Sequence[int],
        progress: Progress,
        keep_going: KeepGoing,
        threads: int = 1,
    ) -> bool:
        """Give these documents their vectors, one after another. False if it was stopped before the last."""
        if not missing:
            return True
        hashes, known = self._reuse(missing)
        missing = [doc for doc in missing if hashes[doc] not in known]
        for start in range(0, len(missing), _SAVED_AT_ONCE):
            progress("Indexing by meaning", start, len(missing))
            batch = missing[start : start + _SAVED_AT_ONCE]
            read = self.index.meaning_texts(batch)
            batch = [doc for doc in batch if doc in read]
            texts = {hashes[doc]: read[doc] for doc in batch if hashes[doc] not in known}
            made = self._made(model, texts, keep_going, threads)
            known.update(made)
            self._save([doc for doc in batch if hashes[doc] in known], made)
            if len(made) < len(texts):
                return False
        progress("Indexing by meaning", len(missing), len(missing))
        return True

    def in_passing(self, model: "Model", texts: Mapping[int, str], threads: int) -> dict[int, bytes]:
        """The packed vectors of documents that were left out. Keeping them would change later answers."""
        hashes = self._hashes(list(texts))
        made = self._made(model, {hashes[doc]: text for doc, text in texts.items()}, lambda: True, threads)
        return {doc: unsealed(made[hashes[doc]], "a vector") for doc in texts}

    def _made(
        self, model: "Model", texts: Mapping[str, str], keep_going: KeepGoing, threads: int
    ) -> dict[str, bytes]:
        """By the hashes of these texts. Some are lacking if it was stopped."""
        from concurrent.futures import ThreadPoolExecutor

        from git_kyb.index.meaning.shared_vectors import share_vectors, shared_vectors

        def vector(name: str) -> bytes | None:
            return sealed(model.embed_text(texts[name]).tobytes()) if keep_going() else None

        kind, shares = f"{_VECTOR_FORMAT}-{model.identity}", self.index.shares_vectors
        found = shared_vectors(kind, texts) if shares and texts else {}
        new = [name for name in texts if name not in found]
        with ThreadPoolExecutor(threads) as pool:
            made = {name: data for name, data in zip(new, pool.map(vector, new), strict=True) if data}
        if shares:
            share_vectors(kind, made)
        return found | made

    def read(self, docs: Sequence[int]) -> list[bytes]:
        """The packed chunk vectors of embedded documents."""
        hashes = self._hashes(docs)
        query = "SELECT text_hash, data FROM vectors WHERE text_hash IN (?)"
        found = dict(self.database.rows_for(query, list(hashes.values())))
        return [unsealed(found.get(hashes[doc]), "a vector") for doc in docs]

    def _stamp(self) -> tuple[object, ...] | None:
        """What stays the same only while no document can have lost its vector."""
        if not (self._path and self.index.database.is_saved):
            return None
        try:
            file = os.stat(self._path)
        except OSError:
            return None
        return self._path, self.index.generation, self.index.size, file.st_ino, file.st_size, file.st_mtime_ns

    def _reuse(self, docs: Sequence[int]) -> tuple[dict[int, str], set[str]]:
        """Mark the documents whose text has a vector. Gives each one's hash, and those with vectors."""
        with self.database.writing():
            self._adopt_generation()
        hashes = self._hashes(docs)
        query = "SELECT text_hash FROM vectors WHERE text_hash IN (?)"
        known = {row[0] for row in self.database.rows_for(query, list(hashes.values()))}
        self._save([doc for doc, text_hash in hashes.items() if text_hash in known], {})
        return hashes, known

    def _hashes(self, docs: Sequence[int]) -> dict[int, str]:
        return dict(self.index.database.rows_for("SELECT doc, text_hash FROM docs WHERE doc IN (?)", docs))

    def _adopt_generation(self) -> None:
        meta = self.database.meta()
        if not meta:
            self.database.clear()
        if meta.get("generation") != self.index.generation:
            self.database.execute("DELETE FROM columns")
            self.database.set_meta(generation=self.index.generation)

    def _save(self, docs: Sequence[int], made: dict[str, bytes], column: str = "") -> None:
        if docs:
            with self.database.writing():
                self.database.execute_many("INSERT OR REPLACE INTO vectors VALUES (?, ?)", made.items())
                embedded = Column(self.database, column or self._column_name)
                for doc in docs:
                    embedded.set(doc, 1)
                embedded.save()
