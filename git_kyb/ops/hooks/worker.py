"""The work that the git hooks leave to the background."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from git_kyb.capture import hook_install, pushes, queue
from git_kyb.capture.untracked_tip import ask_for_untracked_tip
from git_kyb.errors import KybError, Refused
from git_kyb.git.locks import locked
from git_kyb.git.refs import set_ref
from git_kyb.git.run import without_credentials
from git_kyb.memory import mailbox
from git_kyb.memory.memory import REPO, Memory
from git_kyb.memory.recovery import with_sound_index
from git_kyb.memory.scope_remotes import is_approved, other_shared_stores
from git_kyb.memory.scopes import PRIVATE
from git_kyb.memory.sync_notices import merge_notices
from git_kyb.store import binding
from git_kyb.store.remote import SENT_REFS, Remote
from git_kyb.store.sync.merge_fetched import note_had, take_in_fetched
from git_kyb.write.sync_round import binding_check, error_text, sync_unattended

_SECONDS_FOR_VECTORS = 60
_SECONDS_FOR_A_PUSH = 3600


def drain(memory: Memory) -> None:
    """Deal with the events that the hooks have queued."""
    _upgrade_hooks(memory)
    with locked(memory.repository, "queue"):
        while True:
            events = queue.take_events(memory.repository)
            if events:
                with _reporting(memory, "merging the fetched memory"):
                    with_sound_index(memory, lambda: _catch_up(memory))
                _capture(memory, [line for event in events for line in event.lines])
            if not queue.finish_events(memory.repository):
                break
    with _reporting(memory, "indexing"):
        binding_check(memory)()
        with_sound_index(memory, lambda: _index_sources(memory))
        _make_vectors(memory)


def after_push(memory: Memory, url: str, updates: list[pushes.Update], push: int | None = None) -> None:
    """Share the memory once a push of code shows on the bound remote."""
    _upgrade_hooks(memory)
    patience = memory.repository.config.number("kyb.pushWait", _SECONDS_FOR_A_PUSH)
    with suppress(KybError, OSError):
        _note_pushed_memory(memory, url, updates, push, patience)
    with _reporting(memory, "the sync after your last push"):
        store = memory.stores[REPO]
        bound = binding.verify(store)
        if not (bound.code_remote and store.tip() and without_credentials(url) in bound.code_urls):
            return
        # Without a sign of a memory on the remote there is nothing to do, and no reason to ask it.
        is_shared = store.position.is_published or any(update.remote_ref == store.ref for update in updates)
        code_remote = Remote(memory.repository, bound.code_remote, "")
        wider = [scope for scope, one in other_shared_stores(memory).items() if is_approved(one)]
        has_work = is_shared or wider or _has_drafts(memory)
        if has_work and pushes.wait_until_shown(code_remote, updates, push, patience):
            ask_for_untracked_tip(memory.repository, bound.code_remote)
            # Whoever pushed, it is the commit's author who asked for its trailer to be shared.
            _capture(Memory(memory.repository), [])
            for scope in [REPO, *wider] if is_shared else wider:
                work = "the sync" if scope == REPO else f"the sync of {scope}"
                with _reporting(memory, f"{work} after your last push", scope):
                    with_sound_index(memory, partial(_sync_after_push, memory, scope))


def _note_pushed_memory(
    memory: Memory, url: str, updates: list[pushes.Update], push: int | None, patience: float
) -> None:
    """Record a push of the memory itself, wherever it went, so that a later purge there is not undone."""
    store = memory.stores[REPO]
    remote = Remote(store.repository, url, store.branch)
    for update in updates:
        if update.new and store.ref in (update.local_ref, update.remote_ref):
            if not pushes.wait_until_shown(remote, [update], push, patience):
                continue
            with locked(store.repository, "sync"):
                if update.remote_ref == store.ref:
                    note_had(store, remote, [update.new])
                else:
                    set_ref(store.repository, f"{SENT_REFS}/{remote.id}/{update.remote_ref}", update.new)


def _upgrade_hooks(memory: Memory) -> None:
    """Bring the scripts that an earlier version installed up to date, so that nobody has to run `init`."""
    with _reporting(memory, "upgrading the hooks"):
        if hook_install.outdated_files(memory.repository):
            with locked(memory.repository, "setup", patience=0):
                binding_check(memory)()
                hook_install.upgrade(memory.repository)


def _sync_after_push(memory: Memory, scope: str) -> None:
    try:
        sync_unattended(memory, scope, binding_check(memory, scope))
    except Refused as error:
        # A wider store that nobody has published yet is only asked whether somebody has.
        if scope == REPO or error.code != "unpublished":
            raise


def _catch_up(memory: Memory) -> None:
    store, proof = memory.stores[REPO], binding_check(memory)
    proof()
    if store.checked_out_at():
        return
    with store.writing():
        merged_in = take_in_fetched(store, proof)
    for notice in merge_notices(*merged_in):
        memory.notice(notice)
    memory.index(REPO)


def _capture(memory: Memory, rewritten: list[str]) -> None:
    from git_kyb.ops.remember.capture import capture_new_commits

    with _reporting(memory, "capturing from commits"):
        with_sound_index(memory, lambda: capture_new_commits(memory, rewritten, binding_check(memory)))


def _has_drafts(memory: Memory) -> bool:
    """Whether there are private entries or queued events, which a push may make ready to share."""
    return PRIVATE in memory.stores or queue.is_waiting(memory.repository)


def _index_sources(memory: Memory) -> None:
    """Take in the words of new commits and documents, so that the next search finds them ready."""
    from git_kyb.ops.setup.source_state import head_with_sources
    from git_kyb.sources.views import view_of

    if tip := head_with_sources(memory):
        memory.reverts.at(tip)
        view_of(memory.sources, tip)


def _make_vectors(memory: Memory) -> None:
    from git_kyb.ops.setup.index import index_state, work_in_background

    state = with_sound_index(memory, lambda: index_state(memory))
    if state.model and not state.model_problem and state.vectors < state.entries:
        deadline = time.monotonic() + _SECONDS_FOR_VECTORS
        with locked(memory.repository, "vectors", patience=0):
            work_in_background(memory, lambda: time.monotonic() < deadline)


@contextmanager
def _reporting(memory: Memory, work: str, scope: str = REPO) -> Iterator[None]:
    """Keep the notices and failures of background work for the next command, since nobody is watching."""
    memory.notices = []
    repository = memory.repository if scope == REPO else memory.scopes[scope].repository
    try:
        yield
    except (KybError, OSError) as error:
        if getattr(error, "code", None) not in ("binding", "busy"):
            memory.notice(f"{work} failed: {error_text(error)}")
            mailbox.note_failure(repository, memory.notices[-1])
    mailbox.post(memory.repository, *memory.notices)
