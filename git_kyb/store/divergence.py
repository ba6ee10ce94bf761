"""Where a store stands towards its remote, judged from local refs alone."""

from typing import Literal, NamedTuple, Protocol, TypeAlias

from git_kyb.errors import KybError
from git_kyb.git.objects_partial import missing_objects
from git_kyb.git.refs import logged_values, read_refs
from git_kyb.git.remembered import Remembered
from git_kyb.git.repository import Repository
from git_kyb.store.remote import SENT_REFS, Remote
from git_kyb.store.synced import SYNCED_REFS, Synced, read_synced
from git_kyb.store.written import Loss, find_loss

# Why what was fetched cannot be taken in.
Obstacle: TypeAlias = Literal["rewritten", "deleted", "shallow", "format"]

_MOST_LOGGED = 1000
_CHOICE = "`{restore}` restores it from this clone, `{adopt}` accepts the remote as it is now"
_OBSTACLES: dict[Obstacle, tuple[str, str]] = {
    "rewritten": ("{branch} on {remote} was rewound or rewritten", f"ask who did it and why; {_CHOICE}"),
    "deleted": ("{branch} is gone from {remote}", f"ask who deleted it and why; {_CHOICE}"),
    "shallow": ("this clone has only part of the memory's history", "`git kyb sync` fetches all of it"),
    "format": ("{branch} on {remote} is not in a format that this release reads", "upgrade git kyb"),
}


def explain(obstacle: Obstacle, remote: Remote) -> tuple[str, str]:
    """An obstacle's cause, and what to do about it."""
    cause, cure = _OBSTACLES[obstacle]
    commands = {option: remote.repository.sync_command(option) for option in ("restore", "adopt")}
    return cause.format(branch=remote.branch, remote=remote.label), cure.format(**commands)


class Gap(NamedTuple):
    """The commits that one tip has and another lacks."""

    commits: int = 0
    writes: int = 0  # those that are no merges


_gaps: Remembered[tuple[Gap, Gap]] = Remembered()


class Position(NamedTuple):
    local: str | None = None
    fetched: str | None = None
    synced: str | None = None
    unsent: Gap = Gap()
    unmerged: Gap = Gap()
    obstacle: Obstacle | None = None
    loss: Loss = Loss()
    # Whether the remote's name stood for another URL, which `fetched` may have come from.
    is_repointed: bool = False

    @property
    def tip(self) -> str | None:
        """The fetched tip where it is simply ahead, else the local one."""
        if self.local is None:
            return self.fetched
        return (
            self.fetched
            if self.unmerged.commits and not (self.unsent.commits or self.obstacle)
            else self.local
        )

    @property
    def is_published(self) -> bool:
        return bool(self.fetched or self.synced)


class Branch(Protocol):
    """The part of a `Store` that its position is judged from."""

    repository: Repository
    branch: str
    ref: str
    position: Position
    written: dict[str, str]

    @property
    def remote(self) -> Remote | None: ...

    def read_refs(self, *patterns: str) -> dict[str, str]: ...

    def check_format(self, commit: str) -> None: ...


def find_position(store: Branch) -> Position:
    remote = store.remote
    refs = store.read_refs(*((SYNCED_REFS, remote.tracking_ref) if remote else ()))
    position = Position(local := refs.get(store.ref))
    if remote:
        fetched, known = refs.get(remote.tracking_ref), read_synced(remote, refs)
        synced = known.tip or inherited(store.repository, known, fetched)
        position = judge(store, local, fetched, synced)._replace(is_repointed=known.is_repointed)
        if fetched is None and not known.is_noted:
            # Nothing was fetched under this name yet, which does not show that the branch is gone.
            position = position._replace(obstacle=None)
    loss = find_loss(store.repository, store.branch, store.written, local, position.fetched, position.synced)
    return position._replace(loss=loss)


def inherited(repository: Repository, known: Synced, fetched: str | None) -> str | None:
    """For a new remote with a memory, the tip of a former remote that it seems to be, at a new address.

    Without this, moving a repository would make a clone forget a purge.
    """
    if fetched is None or known.namesake:
        return fetched and known.namesake
    tips = sorted({*known.former.values()})
    related = [tip for tip in tips if repository.git("merge-base", tip, fetched, check=False).ok]
    lacking = [tip for tip in related if not repository.is_ancestor(tip, fetched)]
    return max(lacking, key=lambda tip: count_writes(repository, tip), default=None)


def judge(store: Branch, local: str | None, fetched: str | None, synced: str | None) -> Position:
    if fetched is None:
        return Position(local, None, synced, obstacle="deleted" if synced else None)
    if local in (None, fetched):
        return Position(local, fetched, synced)
    repository = store.repository
    unsent, unmerged = gaps(repository, local or "", fetched)
    obstacle: Obstacle | None = None
    if synced is None and unsent.commits and store.remote:
        synced = once_published(store.remote, local or "")
    is_rewritten = synced is not None and not repository.is_ancestor(synced, fetched)
    if (is_rewritten or (unsent.commits and unmerged.commits)) and is_cut(repository, fetched, local or ""):
        obstacle = "shallow"
    elif is_rewritten:
        obstacle = "rewritten"
    elif unmerged.commits and not (
        missing_objects(repository, fetched, local) or _is_readable(store, fetched)
    ):
        obstacle = "format"
    return Position(local, fetched, synced, unsent, unmerged, obstacle)


def once_published(remote: Remote, local: str) -> str | None:
    """The last commit of `local` that the remote is known to have had.

    It stands in for the synced ref where plain git made or pushed the branch.
    """
    repository, ref = remote.repository, remote.tracking_ref
    tips = [*read_refs(repository, ref).values(), *logged_values(repository, ref)[:_MOST_LOGGED]]
    return (repository.git("merge-base", local, *tips, check=False).text or None) if tips else None


def pushed_by_hand(remote: Remote, local: str | None, synced: str | None) -> str | None:
    """The last commit of `local` that plain git has pushed beyond `synced`, which no sync has recorded."""
    if not (local and synced) or local == synced:
        return None
    pushed = once_published(remote, local)
    if not pushed or pushed == synced or remote.repository.is_ancestor(pushed, synced):
        return None
    # Git also moves the tracking ref for a push that goes elsewhere than fetches do.
    return pushed if remote.urls(push=True) == remote.urls(push=False) else None


def gaps(repository: Repository, left: str, right: str) -> tuple[Gap, Gap]:
    """What each of two commits, given by their ids, has that the other lacks."""
    cuts = [f"{repository.common_dir}/shallow", f"{repository.common_dir}/info/grafts"]

    def ask() -> tuple[tuple[Gap, Gap], list[str]]:
        listing = repository.git("rev-list", "--left-right", "--parents", f"{left}...{right}", "--")
        rows = listing.text.splitlines()
        sides = ([row.count(" ") for row in rows if row[0] == mark] for mark in "<>")
        ours, theirs = (Gap(len(parents), sum(count < 2 for count in parents)) for parents in sides)
        return (ours, theirs), cuts

    return _gaps.get((repository.common_dir, left, right), ask, cuts)


def count_writes(repository: Repository, tip: str, *known: str | None) -> int:
    excluded = (f"^{commit}" for commit in known if commit)
    return int(repository.git("rev-list", "--count", "--no-merges", tip, *excluded, "--").text)


def unsent_writes(store: Branch) -> int:
    """The number of unsent writes, as of the last `Store.tip`. What `sync --to` pushed counts as sent."""
    position = store.position
    if position.local is None or (position.fetched and not position.unsent.writes):
        return 0
    handed_over = read_refs(store.repository, SENT_REFS).values()
    if position.fetched and not handed_over:
        return position.unsent.writes
    return count_writes(store.repository, position.local, position.fetched or position.synced, *handed_over)


def unsent_commits(store: Branch) -> set[str]:
    """The writes that `unsent_writes` counts. A store without a remote has none."""
    position = store.position
    if not (store.remote and position.local):
        return set()
    known = (position.fetched or position.synced, *read_refs(store.repository, SENT_REFS).values())
    excluded = (f"^{commit}" for commit in known if commit)
    return set(store.repository.git("rev-list", "--no-merges", position.local, *excluded, "--").text.split())


def is_cut(repository: Repository, *tips: str) -> bool:
    """Whether a shallow clone lacks the beginning of these histories."""
    shallow = repository.shallow_commits()
    return bool(
        shallow and shallow & {*repository.git("rev-list", "--max-parents=0", *tips, "--").text.split()}
    )


def _is_readable(store: Branch, commit: str) -> bool:
    try:
        store.check_format(commit)
    except KybError:
        return False
    return True
