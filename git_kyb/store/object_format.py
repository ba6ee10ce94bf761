"""Giving a group's or the global store the hash function of its remote.

Git exchanges nothing between SHA-1 and SHA-256, and a store may be written to before its remote is known.
"""

import os
import re
import shutil
from contextlib import suppress

from git_kyb.git.locks import locked
from git_kyb.git.refs import read_ref, read_refs, set_ref
from git_kyb.store.bare_store import REMOTE, BareStore
from git_kyb.store.store import Store
from git_kyb.store.sync.merge_trees import SCRATCH

_OF_LENGTH = {40: "sha1", 64: "sha256"}
_OTHER = {"sha1": "sha256", "sha256": "sha1"}
_IDENTITY = [f"GIT_{role}_{part}" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL", "DATE")]


def match_remote(store: Store, repository: BareStore) -> str | None:
    """Convert a store that has nothing from its remote yet, if they differ. Returns the new format."""
    if not store.remote or read_ref(repository, store.remote.tracking_ref):
        return None
    with locked(repository, "sync"):
        own = repository.git("rev-parse", "--show-object-format").text
        if (wanted := _remote_format(store, own)) == own:
            return None
        with store.writing():
            _convert(store, repository, wanted)
    return wanted


def _remote_format(store: Store, own: str) -> str:
    """The remote's format, or our own if it does not tell. The exchange that follows reports a failure."""
    git = store.repository.git
    # An empty repository lists no id, and only the trace shows what it says of itself.
    listed = git(
        "ls-remote", "--", REMOTE, "refs/heads/*", check=False, environment={"GIT_TRACE_PACKET": "1"}
    )
    if listed.output:
        return _OF_LENGTH.get(len(listed.output.split()[0]), own)
    if said := re.search(rb"object-format=(sha1|sha256)\b", listed.errors):
        return said[1].decode()
    # Over the older protocol, git before 2.41 says it only to someone who pushes.
    if listed.ok and (tip := store.local_tip()):
        tried = git("push", "--dry-run", "--no-verify", "--", REMOTE, f"{tip}:{store.ref}", check=False)
        return _OTHER[own] if b"hash algorithm" in tried.errors else own
    return own


def _convert(store: Store, repository: BareStore, object_format: str) -> None:
    """Copy every ref with its history into a new repository, which then takes the place of this one."""
    copy = repository.at(repository.state_path(f"{SCRATCH}converted"))
    try:
        shutil.rmtree(copy.git_dir, ignore_errors=True)
        copy.create(object_format)
        history = repository.git("fast-export", "--all", "--reencode=yes", "--signed-tags=strip").output
        copy.git("-c", "core.fsync=committed,pack-metadata", "fast-import", "--quiet", stdin=history)
        if repository.config.flag("commit.gpgSign"):
            _sign_again(Store(copy))
        # As links, so that the locks which we hold, and which others wait for, stay the same locks.
        unwanted = shutil.ignore_patterns("index", f"{SCRATCH}*")
        shutil.copytree(repository.state_path(), copy.state_path(), ignore=unwanted, copy_function=os.link)
        repository.replace_with(copy.git_dir, f"{SCRATCH}former")
    finally:
        shutil.rmtree(copy.git_dir, ignore_errors=True)
    with suppress(AttributeError):
        del store.objects


def _sign_again(store: Store) -> None:
    """A signature covers the ids in its commit, so it cannot be copied."""
    repository, signed = store.repository, dict[str, str]()
    fields = "--format=%x00%T%x00%P%x00%B%x00%an%x00%ae%x00@%ad%x00%cn%x00%ce%x00@%cd%x00"
    for commit in repository.git("rev-list", "--all", "--topo-order", "--reverse").text.split():
        shown = repository.git("rev-list", "-1", "--date=raw", fields, commit, "--").text
        tree, parents, message, *people = shown.split("\0")[1:-1]
        identity = dict(zip(_IDENTITY, people, strict=True))
        signed[commit] = store.commit(tree, [signed[one] for one in parents.split()], message, identity)
    for name, commit in read_refs(repository, "refs").items():
        set_ref(repository, name, signed.get(commit, commit))
