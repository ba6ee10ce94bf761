"""What a clone lacks of the team's memory, so that an answer with nothing in it is no all-clear."""

import os
from collections.abc import Iterator

from git_kyb.entry.fields import STANDINGS
from git_kyb.errors import KybError
from git_kyb.memory.memory import REPO, Memory
from git_kyb.memory.sync_notices import leaves_out_fetched
from git_kyb.read.corpus import Corpus
from git_kyb.store.divergence import explain
from git_kyb.store.remote import FETCH_STAMP, Remote, remote_names
from git_kyb.text.plain import counted


def memory_blind_spots(corpus: Corpus) -> Iterator[str]:
    """Each cause with its cure. They are shown in public, so they quote neither git nor an entry."""
    memory = corpus.memory
    repository, store, snapshot = memory.repository, memory.scopes[REPO], corpus.snapshots[REPO]
    position, remote = store.position, store.remote
    if remote is None:
        if not position.tip and remote_names(repository):
            yield (
                "git kyb does not know which remote has the memory; set it with `git config kyb.remote NAME`"
            )
        elif not position.tip and repository.shallow_commits():
            yield "this shallow clone has no memory, and no remote to ask; add one and run `git kyb sync`"
    elif position.obstacle:
        yield "; ".join(explain(position.obstacle, remote))
    elif not position.is_published:
        yield from _never_fetched(memory, remote)
    elif leaves_out_fetched(snapshot.index):
        yield "some fetched writes to the memory are not merged yet; `git kyb sync` merges them"
    if snapshot.index.missing_tip:
        yield "this partial clone has not downloaded all of the memory; run `git kyb sync`"
    if broken := len(snapshot.docs - snapshot.with_standing(STANDINGS)):
        yield f"{counted(broken, 'file')} of the memory cannot be read; see `git kyb doctor`"


def _never_fetched(memory: Memory, remote: Remote) -> Iterator[str]:
    """Ask the remote whether it has a memory.

    The clone cannot tell: a CI checkout is set up to fetch every branch, and then fetches one commit.
    """
    from git_kyb.store.sync.transport import Transport

    try:
        # A guest must not make the server use its owner's credentials.
        found = None if memory.guest else Transport(remote, attended=False).list_refs(remote.ref)
    except KybError:
        found = None
    if found:
        yield "this clone has never fetched the memory; run `git kyb sync`"
    elif found is None and not os.path.exists(memory.repository.state_path(FETCH_STAMP)):
        yield "the memory was never fetched, and the remote did not say if it has one; run `git kyb sync`"
