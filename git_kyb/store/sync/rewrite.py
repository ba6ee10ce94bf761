"""Making unpublished commits anew: on another base, or without the versions of some entries."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from git_kyb.git.trees import TreeView
from git_kyb.store.commit_message import HAND_MADE, Audit, compose
from git_kyb.store.history import Commit, changed_files, walk
from git_kyb.store.layout import key_at
from git_kyb.store.store import Store
from git_kyb.store.sync.merge_fetched import MergeOutcome
from git_kyb.store.sync.merge_trees import merge_commits, merge_trees
from git_kyb.store.sync.purged import Purge


class Replayed(NamedTuple):
    tip: str | None
    merged_in: MergeOutcome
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
    return Replayed(onto, MergeOutcome(tuple(sorted(clashes)), tuple(sorted(overruled))), purge.held)


class Cleaned(NamedTuple):
    tip: str
    # How many versions were left out, and the commit that stands for each that changed; None if it is gone.
    versions: int
    replaced: dict[str, str | None]


def without_versions(
    store: Store, tip: str, published: Sequence[str], keys: Collection[str], since: str | None = None
) -> Cleaned:
    """Rewrite the history of `tip` without the unpublished versions of `keys`, or those from `since` on."""
    commits = walk(store.repository, tip, *published)
    paths = {path for commit in commits for path in commit.changes if key_at(path) in keys}
    anew: dict[str, str] = {}
    gone, versions = set[str](), 0
    for commit in commits if paths else ():
        own = paths & commit.changes.keys()
        if not (anew.keys() & {*commit.parents} or (own and since in (None, commit.id))):
            continue
        parents = list(dict.fromkeys(anew.get(parent, parent) for parent in commit.parents))
        source = merge_commits(store, *parents[:2]).tree if len(parents) > 1 else next(iter(parents), None)
        kept = TreeView(store.objects, source)
        tree = TreeView(store.objects, commit.id).write({path: kept.file(path) for path in paths})
        if tree == _tree_of(store, commit.id) and parents == commit.parents:
            continue
        versions += bool(own) and len(commit.parents) < 2
        if len(parents) == 1 and tree == _tree_of(store, parents[0]):
            anew[commit.id] = parents[0]
            gone.add(commit.id)
        else:
            message = _message_without(commit, *keys) if own else None
            anew[commit.id] = _recommit(store, commit, tree, parents, message)
    # All that is left of a first commit may be the files that every memory has.
    gone.update(one.id for one in commits if {*filter(None, map(key_at, one.changes))} <= {*keys})
    replaced = {old: None if old in gone else new for old, new in anew.items()}
    return Cleaned(anew.get(tip, tip), versions, replaced)


def taking_back(
    store: Store, write: str, published: Sequence[str], since: str | None
) -> tuple[Cleaned, set[str]]:
    """Make a write anew, on a history without the unpublished versions of the keys that it changes."""
    [commit] = walk(store.repository, write, f"{write}^")
    keys = {key for path in commit.changes if (key := key_at(path))}
    tip, versions, replaced = without_versions(store, commit.parents[0], published, keys, since)
    if not versions:
        return Cleaned(write, 0, {}), keys
    tree = _tree_of(store, write) or ""
    left = {key_at(path) for path in changed_files(store.repository, tip, write)}
    message = compose(commit.audit, sorted(keys & left))
    new = _recommit(store, commit, tree, [tip], message) if left else None
    return Cleaned(new or tip, versions, {**replaced, write: new}), keys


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
