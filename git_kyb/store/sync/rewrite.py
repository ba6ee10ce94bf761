"""Making unpublished commits anew: on another base, or without one entry."""

from collections.abc import Sequence
from typing import NamedTuple

from git_kyb.git.refs import read_refs
from git_kyb.git.trees import TreeView
from git_kyb.store.commit_message import HAND_MADE, Audit, compose
from git_kyb.store.history import Commit, walk
from git_kyb.store.layout import key_at
from git_kyb.store.remote import SENT_REFS
from git_kyb.store.store import Store
from git_kyb.store.sync.merge_fetched import Intake
from git_kyb.store.sync.merge_trees import merge_commits, merge_trees
from git_kyb.store.sync.purged import Purge
from git_kyb.store.synced import SYNCED_REFS


def published_tips(store: Store) -> list[str]:
    """The commits that some remote is known to have, or to have had."""
    patterns = (f"refs/remotes/**/{store.branch}", SYNCED_REFS, SENT_REFS)
    return sorted({*read_refs(store.repository, *patterns).values()})


class Replayed(NamedTuple):
    tip: str | None
    intake: Intake
    # For each key whose writes were held back, the text that they added.
    held: dict[str, list[str]]


def replay(store: Store, tip: str, published: Sequence[str], onto: str | None) -> Replayed:
    """Redo the unpublished writes of `tip` on top of `onto`, keeping their authors and times.

    Those that would bring back what was published and is not in the history of `onto` are held back.
    """
    clashes, overruled = set(), set()
    purge = Purge(store, published, onto)
    for commit in walk(store.repository, tip, *published):
        if len(commit.parents) < 2:
            parent, theirs, message = next(iter(commit.parents), None), commit.id, None
            if held := purge.hold_back(commit):
                before = TreeView(store.objects, parent)
                theirs = TreeView(store.objects, commit.id).write({path: before.file(path) for path in held})
                message = _message_without(commit, *purge.held)
            merged = merge_trees(store, parent, onto, theirs)
            if merged.tree != _tree_of(store, onto) and len(held) < len(commit.changes):
                tree = merged.tree if onto else store.write_files(TreeView(store.objects, merged.tree), {})
                onto = _recommit(store, commit, tree, [onto] if onto else [], message)
                clashes.update(merged.clashes)
                overruled.update(merged.overruled)
    return Replayed(onto, Intake(tuple(sorted(clashes)), tuple(sorted(overruled))), purge.held)


class Scrubbed(NamedTuple):
    tip: str
    versions: int


def without_key(store: Store, tip: str, published: Sequence[str], key: str) -> Scrubbed:
    """Rewrite the history of `tip` without the unpublished versions of `key`."""
    commits = walk(store.repository, tip, *published)
    paths = {path for commit in commits for path in commit.changes if key_at(path) == key}
    anew: dict[str, str] = {}
    versions = 0
    for commit in commits if paths else ():
        if not (paths & commit.changes.keys() or anew.keys() & {*commit.parents}):
            continue
        parents = list(dict.fromkeys(anew.get(parent, parent) for parent in commit.parents))
        source = merge_commits(store, *parents[:2]).tree if len(parents) > 1 else next(iter(parents), None)
        kept = TreeView(store.objects, source)
        tree = TreeView(store.objects, commit.id).write({path: kept.file(path) for path in paths})
        if tree == _tree_of(store, commit.id) and parents == commit.parents:
            continue
        touches_key = bool(paths & commit.changes.keys())
        versions += touches_key and len(commit.parents) < 2
        if len(parents) == 1 and tree == _tree_of(store, parents[0]):
            anew[commit.id] = parents[0]
        else:
            anew[commit.id] = _recommit(
                store, commit, tree, parents, _message_without(commit, key) if touches_key else None
            )
    return Scrubbed(anew.get(tip, tip), versions)


def _message_without(commit: Commit, *keys: str) -> str:
    """A commit's message without these keys, and without the reason, which may speak of them."""
    others = sorted({found for path in commit.changes if (found := key_at(path))} - {*keys})
    op = commit.audit.op if others or commit.parents else "init"
    return compose(
        Audit("edit" if op == HAND_MADE else op, commit.audit.agent),
        others if len(commit.parents) < 2 else [],
    )


def _tree_of(store: Store, commit: str | None) -> str | None:
    return store.repository.git("rev-parse", f"{commit}^{{tree}}").text if commit else None


def _recommit(
    store: Store, old: Commit, tree: str, parents: Sequence[str], message: str | None = None
) -> str:
    shown = store.repository.git(
        "rev-list",
        "-1",
        "--date=raw",
        "--encoding=UTF-8",
        "--format=%x00%an%x00%ae%x00%ad%x00%B",
        old.id,
        "--",
    )
    _, name, email, date, old_message = shown.text.split("\0", 4)
    author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": f"@{date}"}
    return store.commit(tree, parents, message or old_message, author)
