"""Which commits have left this clone, also by a push that git kyb did not make."""

from collections.abc import Sequence

from git_kyb.git.objects_plumbing import lines
from git_kyb.git.refs import read_refs
from git_kyb.git.repository import Repository
from git_kyb.store.commit_message import Audit, compose
from git_kyb.store.remote import SENT_REFS
from git_kyb.store.store import Store
from git_kyb.store.sync.transport import Transport
from git_kyb.store.synced import SYNCED_REFS

# Commits that a remote may hold without ever having had them on the memory's branch.
_OFFERED = "offered"
_MOST_OFFERED = 20


def published_tips(store: Store) -> list[str]:
    """The commits that some remote is known to have, or to have had."""
    patterns = (f"refs/remotes/**/{store.branch}", SYNCED_REFS, SENT_REFS)
    return sorted({*read_refs(store.repository, *patterns).values()})


def note_offered(repository: Repository, commit: str | None) -> None:
    """Record a commit that is about to be pushed, since a refused push may leave it there. None clears."""
    earlier = repository.read_state(_OFFERED).split()[-_MOST_OFFERED:]
    repository.write_state(_OFFERED, commit and "\n".join([*earlier, commit]))


def dropped_by_remote(store: Store, transport: Transport, tip: str, fetched: str) -> list[str]:
    """The commits of `tip` that seem unsent, but that the remote holds and no longer has on any ref.

    Plain git leaves no trace here of a push to a URL, so only the remote can tell that it had them.
    """
    repository, known = store.repository, [fetched, *_known(store)]
    if not _beyond(repository, [tip], known):
        return []
    held = _beyond(repository, transport.common_commits(tip), known)
    return held and _beyond(repository, held, [*known, *transport.list_refs().values()])


def note_rejected_upload(store: Store, transport: Transport, tip: str) -> None:
    """Call before a plain push that may reject the branch. Git uploads its commits all the same.

    They would then look purged. If the remote has some of them already, they may really have been.
    """
    repository, known = store.repository, _known(store)
    if _beyond(repository, [tip], known) and not _beyond(repository, transport.common_commits(tip), known):
        note_offered(repository, tip)


def _known(store: Store) -> list[str]:
    return [*published_tips(store), *store.repository.read_state(_OFFERED).split()]


def as_one_commit(store: Store, commits: Sequence[str]) -> str:
    """A commit that reaches all of these and no other write, for a ref that records them."""
    first, *others = store.repository.git("merge-base", "--independent", *commits).text.split()
    return store.commit(f"{first}^{{tree}}", [first, *others], compose(Audit("merge"))) if others else first


def _beyond(repository: Repository, commits: Sequence[str], known: Sequence[str]) -> list[str]:
    """Those of the commits that none of the known ones reaches."""
    revisions = lines([*commits, *(f"^{commit}" for commit in known)])
    listed = repository.git("rev-list", "--ignore-missing", "--stdin", stdin=revisions).text.split()
    return sorted({*commits} & {*listed})
