"""Leaving no trace in the index of what has been erased from the store."""

import glob
import os
from contextlib import closing

from git_kyb.index.database import Database
from git_kyb.index.index import Index, index_folder


def purge_vectors(index: Index) -> None:
    """Drop the vectors of texts that the rebuilt index no longer has, and keep the costly rest."""
    wanted = set(index.database.column("SELECT text_hash FROM docs"))
    folder = glob.escape(index_folder(index.store))
    for path in glob.glob(os.path.join(folder, "*.hnsw")):
        os.unlink(path)
    for path in glob.glob(os.path.join(folder, "vectors-*.sqlite")):
        with closing(Database(index.store.repository, path, "")) as database:
            if database.meta():
                gone = [
                    (found,)
                    for found in database.column("SELECT text_hash FROM vectors")
                    if found not in wanted
                ]
                with database.writing():
                    database.execute_many("DELETE FROM vectors WHERE text_hash = ?", gone)
                database.execute("VACUUM")
                # While another process has the file open, closing it here would leave the old pages in place.
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
