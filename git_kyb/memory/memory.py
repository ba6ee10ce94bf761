"""The memory that operations work on: the stores in scope, and who is asking."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING, Final

from git_kyb.agents.detection import agent_from_environment, agent_variables, way_for_a_person
from git_kyb.entry.keys import parse_key
from git_kyb.errors import InvalidInput, KybError, NotFound, Refused
from git_kyb.git.repository import Repository
from git_kyb.index.index import Index
from git_kyb.index.progress import Progress, no_progress
from git_kyb.memory.scopes import DEFAULT_SCOPE, GROUP, PERSONAL, is_frozen, stores_of
from git_kyb.memory.scopes import REPO as REPO
from git_kyb.memory.sync_notices import can_add_fetched, download_caveats, merge_notices
from git_kyb.store.project_registry import note_project
from git_kyb.store.store import Store
from git_kyb.text.plain import quoted

if TYPE_CHECKING:
    from git_kyb.agents.conversations import Delivery
    from git_kyb.sources.reverts.revert_index import RevertIndex
    from git_kyb.sources.source_index import SourceIndex


class Memory:
    """The memory of one repository. Each operation sees what others have written before it began.

    Opening one is cheap and holds nothing open, so give each thread its own.
    """

    def __init__(
        self,
        repository: Repository,
        agent: str | None = None,
        progress: Progress = no_progress,
        *,
        guest: str | None = None,
        sees_sources: bool = True,
    ) -> None:
        self.repository = repository
        # Who is calling decides what they may do and see, so it never changes.
        self.agent: Final = agent
        # The variables by which the caller was taken for an agent, if that is how.
        self.agent_variables: list[str] = []
        # On a team's server, the token's holder: commits carry this name, and personal scopes are hidden.
        self.guest: Final = guest
        # Whether answers may quote the code's commits and documents. A team's server must be told so.
        self.sees_sources: Final = sees_sources
        self.progress = progress
        # Whether a background process will make the vectors that a search finds missing.
        self.has_helper = False
        # Whether kyb.syncOnWrite may use the network. If not, a write waits for the next sync.
        self.may_sync = True
        # Called with a store's lock file just before its branch moves. It may stop the write by raising.
        self.before_write: Callable[[str], None] = lambda lock_file: None
        # Called with the scope and the keys of each write, once it is committed.
        self.on_write: Callable[[str, list[str]], None] = lambda scope, keys: None
        # Set by an agent's hook: what recall gives then counts only once the hook has printed it.
        self.delivery: Delivery | None = None
        self.notices: list[str] = []
        self.is_busy = False
        # Whether the operation under way only reads, so that its answer may be incomplete.
        self.is_reading = False
        # Whether a person reads its notices, so that what is said only once may be said now.
        self.tells_a_person = False
        # Set where an editor asks by itself, so that no notice that is given only once is used up.
        self.is_unasked = False
        self._read_only = False
        self._stores: dict[str, Store] = {}
        self._indexes: dict[str, Index] = {}
        self._sources: SourceIndex | None = None
        self._reverts: RevertIndex | None = None
        self._opened = ExitStack()

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        agent: str | None = None,
        progress: Progress = no_progress,
        unsaved: Mapping[str, str] | None = None,
    ) -> "Memory":
        """The memory of the repository around `path`, by default the current folder.

        `unsaved` has an editor's text for some files, by their paths from there. Every operation reads it in
        place of the file.
        """
        repository = Repository.discover(None if path is None else os.fspath(path))
        if unsaved:
            from git_kyb.code.checkout import by_real_path

            repository.unsaved = by_real_path(repository, unsaved)
        memory = cls(repository, agent or agent_from_environment(), progress)
        memory.agent_variables = [] if agent else agent_variables()
        return memory

    @contextmanager
    def in_use(self, *, read_only_index: bool = False) -> Iterator[None]:
        """Wrap one operation. Afterwards the indexes are closed, and stores and settings are read afresh."""
        self.is_busy, self._read_only = True, read_only_index
        try:
            yield
        finally:
            self.is_busy = False
            self.close_indexes()
            self.reload()

    def reload(self) -> None:
        self._stores = {}
        self.repository.reload_config()

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    @property
    def scopes(self) -> dict[str, Store]:
        """Every store that may be written to, nearest first."""
        if not self._stores:
            hidden = PERSONAL if self.guest else ()
            self._stores = {
                name: store for name, store in stores_of(self.repository).items() if name not in hidden
            }
        return self._stores

    @property
    def stores(self) -> dict[str, Store]:
        """The stores in scope that exist on disk, nearest first."""
        return {scope: store for scope, store in self.scopes.items() if store.repository.exists}

    def scope(self, name: str | None) -> str:
        """Check and normalize a scope's name. With no name, return the scope that new entries go to."""
        default = None if self.guest else self.repository.config.get(DEFAULT_SCOPE)
        scope = (name or default or REPO).strip().lower()
        if scope not in self.scopes:
            raise InvalidInput(
                f"{quoted(scope)} is not a scope here"
                + ("" if name else f", although the setting {DEFAULT_SCOPE} names it"),
                self._scopes_hint(scope),
            )
        return scope

    def _scopes_hint(self, wanted: str) -> str:
        groups = "; `git kyb group list` says why a group does not apply" if wanted.startswith(GROUP) else ""
        return f"use one of: {', '.join(self.scopes)}{groups}"

    def address(self, text: str) -> tuple[str | None, str]:
        """Split `KEY` or `SCOPE/KEY` into the scope, if one is named, and the key."""
        scope, slash, key = text.partition("/")
        plain = scope.strip().lower()
        if slash and (plain in (REPO, *PERSONAL) or plain.startswith(GROUP)):
            if plain not in self.scopes:
                raise NotFound(f"{quoted(plain)} is not a scope here", self._scopes_hint(plain))
            return plain, parse_key(key)
        return None, parse_key(text)

    def writable(self, scope: str) -> Store:
        if is_frozen(self.repository, scope):
            raise Refused(
                f"the scope {scope} is frozen",
                f"write to another --scope, or have a person run `git kyb unfreeze {scope}`",
                code="frozen",
            )
        return self.scopes[scope]

    @property
    def identity(self) -> dict[str, str]:
        """What git needs in its environment to name the right author."""
        name = self.guest
        return {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": f"{name}@kyb.invalid"} if name else {}

    def index(self, scope: str, most_behind: int | None = None) -> Index:
        if scope not in self._indexes:
            store = self.scopes[scope]
            index = self._open_index(store, store.tip, self._read_only, most_behind)
            if self.is_reading and can_add_fetched(index):
                index = self._index_of_both_sides(index, most_behind)
            self._indexes[scope] = index
            for caveat in download_caveats(index):
                self.notice(caveat)
            if scope == REPO and index.tip and not self._read_only:
                note_project(self.repository)
        return self._indexes[scope]

    def _open_index(
        self, store: Store, tip: Callable[[], str | None], read_only: bool, most_behind: int | None
    ) -> Index:
        index = Index(
            store, tip, self.progress, read_only=read_only, offline=self.is_reading, most_behind=most_behind
        )
        return self._opened.enter_context(closing(index))

    def _index_of_both_sides(self, index: Index, most_behind: int | None) -> Index:
        from git_kyb.memory import mailbox
        from git_kyb.memory.both_sides import merge_unasked

        store = index.store
        if not is_frozen(self.repository, REPO):
            with suppress(KybError, OSError):
                # An agent may be the one reading, and a conflict must reach a person.
                mailbox.post(self.repository, *merge_notices(*merge_unasked(store, self.before_write)))
        if store.tip() != index.tip:
            index.close()
            return self._open_index(store, store.tip, self._read_only, most_behind)
        return self.with_fetched(index, most_behind)

    def include_fetched(self) -> None:
        """Answer as a read would, in an operation that writes only outside the memory."""
        self._indexes[REPO] = self.with_fetched(self.index(REPO))

    def with_fetched(self, index: Index, most_behind: int | None = None) -> Index:
        """The index as it will be once the fetched writes are merged, if that can be told. Nothing moves."""
        from git_kyb.memory.both_sides import merged_aside

        if can_add_fetched(index):
            with suppress(KybError, OSError):
                aside, commit = self._opened.enter_context(merged_aside(index.store))
                return self._open_index(aside, lambda: commit, True, most_behind)
        return index

    @property
    def sources(self) -> "SourceIndex":
        """The index of the code's commits and documents."""
        from git_kyb.sources.source_index import SourceIndex

        if self._sources is None:
            index = SourceIndex(self.repository, read_only=self._read_only)
            self._sources = self._opened.enter_context(closing(index))
        return self._sources

    @property
    def reverts(self) -> "RevertIndex":
        """The index of the code's commits that were taken back."""
        from git_kyb.sources.reverts.revert_index import RevertIndex

        if self._reverts is None:
            index = RevertIndex(self.repository, read_only=self._read_only)
            self._reverts = self._opened.enter_context(closing(index))
        return self._reverts

    def index_of_commit(self, scope: str, commit: str) -> Index:
        """A throwaway index, for a memory commit that the branch does not reach."""
        index = Index(self.stores[scope], lambda: commit, self.progress, on_disk=False)
        return self._opened.enter_context(closing(index))

    def close_indexes(self) -> None:
        self._indexes.clear()
        self._sources = self._reverts = None
        self._opened.close()


def require_person(memory: Memory, action: str) -> None:
    if memory.agent:
        raise refusal_of_agent(memory, action)


def refusal_of_agent(memory: Memory, action: str, instead: str = "") -> Refused:
    hint = "; ".join(filter(None, ["ask a person to do it", instead]))
    why = f" ({way_for_a_person(memory.agent_variables)})" if memory.agent_variables else ""
    return Refused(f"an agent ({memory.agent}) may not {action}", hint + why)
