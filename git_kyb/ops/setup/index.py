"""`index`: bringing the index up to date, at once or bit by bit in the background."""

from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from git_kyb.entry.fields import STANDINGS
from git_kyb.errors import KybError
from git_kyb.git.locks import locked
from git_kyb.index.cores import cores
from git_kyb.index.index import discard_words, index_folder
from git_kyb.index.meaning.model_files import (
    ModelChoice,
    ModelUnavailable,
    chosen_model,
    last_load_failure,
    load_libraries,
)
from git_kyb.index.meaning.vectors import Vectors, discard_vectors
from git_kyb.index.progress import KeepGoing
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import with_sound_index
from git_kyb.ops.decorator import operation
from git_kyb.ops.setup.source_state import SourcesState, head_with_sources, sources_state
from git_kyb.ops.share.thread_download import download_new_threads, download_threads
from git_kyb.read.corpus import Corpus
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.sources.background import FOREGROUND_LOCK, make_vectors
from git_kyb.sources.reverts.revert_index import discard_reverts
from git_kyb.sources.source_index import discard_sources, sources_folder
from git_kyb.sources.table import SOURCES
from git_kyb.sources.threads.merges import way_in
from git_kyb.sources.views import view_of
from git_kyb.write.notes import refresh_notes

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

_STATING = [standing for standing in STANDINGS if standing != "retracted"]


@dataclass
class IndexState(Result):
    tips: dict[str, str | None]
    entries: int
    # How many of the entries can be found by meaning.
    vectors: int
    model: str | None
    # Why the model cannot be used, if it cannot.
    model_problem: str | None
    # None where there are no commits, or kyb.sources is off.
    sources: SourcesState | None = field(default=None, kw_only=True)


@operation
def update_index(
    memory: Memory,
    *,
    rebuild: Annotated[bool, Arg("Delete the index first, and build all of it again.")] = False,
    threads: Annotated[
        bool, Arg("Download the pull requests and issues with your gh or glab, and set kyb.threads.")
    ] = False,
) -> IndexState:
    """Bring the search index and the git notes up to date, downloading the model if need be.

    Searches catch up by themselves. This saves them the wait after an import, a first fetch or a change
    of kyb.model. It returns when the commits and documents are indexed too, which takes a minute or two for
    a long history. If it is interrupted, the next run goes on from there.

    After a first --threads, `index` and `sync` download what is new in the threads. They never do so for a
    coding agent, and nothing else does.

    Example:
        git kyb index
        git kyb index --threads
    """
    if threads:
        download_threads(memory)
    else:
        download_new_threads(memory)
    if rebuild:
        for store in memory.stores.values():
            discard_words(store)
            discard_vectors(index_folder(store))
        discard_sources(memory.repository)
        discard_reverts(memory.repository)
        discard_vectors(sources_folder(memory.repository))
    state, tip = index_entries(memory), head_with_sources(memory)
    view = view_of(memory.sources, tip, progress=memory.progress) if tip else None
    if tip:
        memory.reverts.at(tip)
    if tip and memory.sources.threads:
        way_in(memory.repository, tip)
    choice = chosen_model(memory.repository)
    if view and choice and not state.model_problem:
        docs = memory.sources.part(view, list(SOURCES)).candidates
        with ExitStack() as stack:
            with suppress(KybError):
                stack.enter_context(locked(memory.repository, FOREGROUND_LOCK))
            model = _obtain(memory, choice)
            make_vectors(memory.sources, docs, model, memory.progress, lambda: True, threads=cores())
    state.sources = sources_state(memory)
    return state


def index_entries(memory: Memory) -> IndexState:
    """Bring the entries' words, vectors and notes up to date, downloading the model if need be."""
    Corpus(memory)
    refresh_notes(memory)
    choice = chosen_model(memory.repository)
    try:
        if choice:
            _make_vectors(memory, _obtain(memory, choice), lambda: True, slack=0, threads=cores())
    except ModelUnavailable as error:
        memory.notice(f"search will work by words alone: {error}")
        return index_state(memory, str(error))
    return index_state(memory)


def index_state(memory: Memory, problem: str | None = None) -> IndexState:
    snapshots = [Snapshot(memory.index(scope)) for scope in memory.stores]
    entries = [snapshot.docs & snapshot.with_standing(_STATING) for snapshot in snapshots]
    choice = chosen_model(memory.repository)
    embedded = 0
    try:
        if choice:
            identity, problem = choice.files().identity, problem or last_load_failure()
            for snapshot, docs in zip(snapshots, entries, strict=True):
                with closing(Vectors(snapshot.index, identity)) as vectors:
                    embedded += len(docs & vectors.embedded())
    except ModelUnavailable as error:
        problem = problem or str(error)
    tips = {scope: memory.index(scope).tip for scope in memory.stores}
    return IndexState(tips, sum(map(len, entries)), embedded, choice.name if choice else None, problem)


def work_in_background(memory: Memory, keep_going: KeepGoing) -> bool:
    """Make missing vectors, without the network, and load all. False if it was stopped with some left."""
    from git_kyb.index.meaning.hnsw import GRAPH_SLACK
    from git_kyb.index.meaning.model import load_model

    choice = chosen_model(memory.repository)
    try:
        model = load_model(choice) if choice else None
    except ModelUnavailable:
        return True
    return not model or with_sound_index(
        memory,
        lambda: (
            _make_vectors(memory, model, keep_going, GRAPH_SLACK) and _load_vectors(memory, model, keep_going)
        ),
    )


def _load_vectors(memory: Memory, model: "Model", keep_going: KeepGoing) -> bool:
    """Load all current vectors into this process, or each search would read the few hundred new to it."""
    from git_kyb.index.meaning.matrix import matrix_of, members

    for scope in memory.stores:
        snapshot = Snapshot(memory.index(scope))
        with closing(Vectors(snapshot.index, model.identity)) as vectors:
            docs = members(snapshot.current_docs & vectors.embedded())
            if len(docs) and not matrix_of(vectors, model.dimensions).load(vectors, docs, keep_going):
                return False
    return True


def _obtain(memory: Memory, choice: ModelChoice) -> "Model":
    from git_kyb.index.meaning.model import load_model
    from git_kyb.index.meaning.model_download import download

    load_libraries()
    try:
        return load_model(choice)
    except ModelUnavailable:
        if choice.is_local:
            raise
    memory.progress(f"Downloading the model {choice.name}…", 0, 0)
    download(choice)
    return load_model(choice)


def _make_vectors(
    memory: Memory, model: "Model", keep_going: KeepGoing, slack: int, threads: int = 1
) -> bool:
    from git_kyb.index.meaning.hnsw import update_graph

    for scope, store in memory.stores.items():
        snapshot = Snapshot(memory.index(scope))
        readable = snapshot.with_standing(STANDINGS)
        with closing(Vectors(snapshot.index, model.identity)) as vectors:
            discard_vectors(index_folder(store), keep=vectors.stem)
            # Today's entries first, since most searches are about today.
            current = snapshot.docs & snapshot.with_standing(_STATING)
            is_done = not vectors.database.is_saved or (
                vectors.embed(model, current, memory.progress, keep_going, threads)
                and update_graph(vectors, model.dimensions, current, memory.progress, keep_going, slack)
                and vectors.embed(model, readable, memory.progress, keep_going, threads)
            )
        if not is_done:
            return False
    return True
