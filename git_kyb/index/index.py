"""The index of one store: stamped with a tip, caught up on demand, read one generation at a time."""

import json
import os
from collections.abc import Callable, Sequence
from functools import cached_property

from git_kyb.entry.keys import digest
from git_kyb.git.objects_partial import download, newest_whole, not_downloaded
from git_kyb.git.repository import Repository
from git_kyb.index import columns, documents, lineage, misplaced_files, timeline
from git_kyb.index.columns import Column
from git_kyb.index.database import Database, IndexDamaged, remove_database
from git_kyb.index.disputes import Dispute, find_disputes
from git_kyb.index.progress import Progress
from git_kyb.index.searched_text import meaning_text
from git_kyb.index.words import postings
from git_kyb.store.history import paths_here, walk
from git_kyb.store.layout import DEFAULT_BRANCH, key_at
from git_kyb.store.store import Store

# Raise this number with any change to the tables, the terms or the kinds table.
INDEX_FORMAT = "12"
_SCHEMA = "".join(part.SCHEMA for part in (columns, documents, lineage, misplaced_files, postings, timeline))


def index_folder(store: Store) -> str:
    folder = store.repository.state_path("index")
    return folder if store.branch == DEFAULT_BRANCH else os.path.join(folder, digest(store.branch, 12))


def _words_path(store: Store) -> str:
    return os.path.join(index_folder(store), "words.sqlite")


def discard_words(store: Store) -> None:
    remove_database(_words_path(store))


class IndexBehind(Exception):
    """Catching up would take longer than the caller will wait."""


def _is_far(repository: Repository, known: str | None, tip: str, most: int) -> bool:
    """Whether more than `most` commits or files lie between two tips."""
    # An index whose tip is no ancestor is built anew.
    known = known if known and repository.is_ancestor(known, tip) else None
    commits = ("rev-list", f"--max-count={most + 1}", f"{known}..{tip}" if known else tip, "--")
    files = ("diff-tree", "-r", "--name-only", known, tip) if known else ("ls-tree", "-r", "--name-only", tip)
    return any(repository.git(*one, check=False).text.count("\n") >= most for one in (commits, files))


class Index:
    """A store's index, caught up on opening. `tip`, `size` and `generation` hold until it is closed."""

    shares_vectors = False

    def __init__(
        self,
        store: Store,
        current_tip: Callable[[], str | None],
        progress: Progress,
        *,
        on_disk: bool = True,
        read_only: bool = False,
        offline: bool = False,
        most_behind: int | None = None,
    ) -> None:
        """With `offline`, a partial clone fetches nothing, unless it has no version at all to answer from.

        Raises IndexBehind if more than `most_behind` commits or files would have to be taken in.
        """
        self.store = store
        # The store's tip, where a partial clone lacks its objects. `tip` is then the last whole commit.
        self.missing_tip: str | None = None
        self.repository = store.repository
        self.folder = index_folder(store)
        self.read_only = read_only or not on_disk
        wanted = current_tip()
        # A repository without a memory is left exactly as it was found.
        path = _words_path(store) if wanted and on_disk else None
        self.database = Database(store.repository, path, _SCHEMA, read_only=read_only)
        try:
            self.database.begin_reading()
            meta = self._usable_meta()
            whole = self._last_whole(wanted)
            known = meta.get("tip") or None
            if (
                most_behind
                and wanted
                and (not whole or (whole != known and _is_far(store.repository, known, whole, most_behind)))
            ):
                raise IndexBehind
            if wanted and whole != wanted and not (offline and whole):
                download(store.repository, wanted, whole)
                whole = self._last_whole(wanted)
            if self.missing_tip and not on_disk:
                raise not_downloaded(f"the version {self.missing_tip[:8]}")
            if not meta or meta["tip"] != whole:
                with self.database.writing():
                    # Asked again under the lock, so that a slow reader cannot turn the index back.
                    self._catch_up(self._last_whole(current_tip()) if path else whole, progress)
                self.database.begin_reading()
                meta = self.database.meta()
            self.tip = meta["tip"] or None
            self.size = int(meta["size"])
            self.generation = meta["generation"]
            self.is_shallow = bool(meta["shallow"])
            # By document, the disputes at the tip that no file records.
            self.disputes = {doc: Dispute(*row) for doc, row in json.loads(meta["disputes"])}
        except BaseException as error:
            self.database.close()
            if isinstance(error, KeyError):
                raise IndexDamaged("its stamp is incomplete") from error
            raise

    def close(self) -> None:
        self.database.close()

    def meaning_texts(self, docs: Sequence[int]) -> dict[int, str]:
        return {doc: meaning_text(entry) for doc, entry in documents.read_entries(self.database, docs)}

    @cached_property
    def standings(self) -> bytes:
        return Column(self.database, "standing").read(self.size).tobytes()

    @cached_property
    def missing_keys(self) -> list[str] | None:
        """The keys whose latest version a partial clone lacks; None if it cannot even tell which."""
        paths = paths_here(self.store.repository, self.tip, self.missing_tip) if self.missing_tip else []
        return None if paths is None else sorted({key for path in paths if (key := key_at(path))})

    def may_lack(self, key: str) -> bool:
        return self.missing_keys is None or key in self.missing_keys

    def _last_whole(self, tip: str | None) -> str | None:
        whole, repository = tip, self.store.repository
        if tip and repository.promisor and (known := self._usable_meta().get("tip") or None) != tip:
            whole = newest_whole(repository, tip, known)
        self.missing_tip = None if whole == tip else tip
        return whole

    def _usable_meta(self) -> dict[str, str]:
        meta = self.database.meta()
        if meta.get("format") != INDEX_FORMAT:
            return {}
        cut = set(meta["shallow"].split())
        return {} if cut and not cut <= self.store.repository.shallow_commits() else meta

    def _catch_up(self, tip: str | None, progress: Progress) -> None:
        from git_kyb.index.catch_up import take_in

        repository = self.store.repository
        meta = self._usable_meta()
        if meta and meta["tip"] == (tip or ""):
            return
        old_tip = meta.get("tip") or None
        commits = []
        if tip:
            self.store.check_format(tip)
            commits = walk(repository, tip, old_tip)
        if old_tip:
            # Where clocks were wrong, git may name commits that the old tip already had.
            commits = [commit for commit in commits if not lineage.find_place(self.database, commit.id)]
        if not any(old_tip in commit.parents for commit in commits):
            if tip and old_tip:
                commits = walk(repository, tip)
            self.database.clear()
            old_tip, meta = None, {"size": "0", "shallow": "", "generation": os.urandom(8).hex()}
        size = take_in(self.database, self.store, commits, old_tip, int(meta["size"]), progress)
        cut = repository.shallow_commits() & {commit.id for commit in commits if not commit.parents}
        keys = {key for commit in commits for path in commit.changes if (key := key_at(path))}
        keys.update(key for _, (key, *_) in json.loads(meta.get("disputes", "[]")))
        self.database.set_meta(
            disputes=json.dumps(list(find_disputes(self.database, around=keys if old_tip else None).items())),
            format=INDEX_FORMAT,
            generation=meta["generation"],
            tip=tip or "",
            size=str(size),
            shallow=" ".join([*meta["shallow"].split(), *cut]),
        )
