"""Files that someone committed by hand at the wrong path."""

import os
from collections import defaultdict
from collections.abc import Mapping

from git_kyb.git.repository import Repository
from git_kyb.index.database import Database
from git_kyb.store.history import Commit, files_in
from git_kyb.store.layout import entry_path, key_at

SCHEMA = "CREATE TABLE strays (key TEXT, path BLOB, PRIMARY KEY (key, path)) WITHOUT ROWID;"


class MisplacedFiles:
    """Every wrong path at which each key has ever been seen."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.paths: dict[str, set[str]] = defaultdict(set)
        for key, path in database.execute("SELECT key, path FROM strays"):
            self.paths[key].add(os.fsdecode(path))

    def paths_of(self, key: str) -> list[str]:
        """The paths at which a key's file may lie. The first that exists counts."""
        return [entry_path(key), *sorted(self.paths.get(key, ()))]

    def blobs_in(self, repository: Repository, commit: Commit) -> dict[str, str | None]:
        """The blob of each key that a commit touches."""
        blobs: dict[str, str | None] = {}
        for path, blob in commit.changes.items():
            if key := key_at(path):
                blobs[key] = commit.changes.get(right := entry_path(key), blob)
                if path != right and path not in self.paths[key]:
                    self.paths[key].add(path)
                    self._database.execute("INSERT INTO strays VALUES (?, ?)", key, os.fsencode(path))
        doubtful = [key for key in blobs if key in self.paths and not commit.changes.get(entry_path(key))]
        if doubtful:
            paths = [path for key in doubtful for path in self.paths_of(key)]
            files = files_in(repository, commit.id, *(paths if len(paths) < 500 else ()))
            blobs.update({key: self._first(key, files) for key in doubtful})
        return blobs

    def _first(self, key: str, files: Mapping[str, str]) -> str | None:
        return next((files[path] for path in self.paths_of(key) if path in files), None)
