"""The proof that this is the folder, and these are the remotes, that a person ran `init` for."""

import json
import os
import re
import stat
from typing import NamedTuple

from git_kyb.errors import Refused
from git_kyb.store.remote import Remote
from git_kyb.store.store import Store

MARKER = "binding"
SETTING = "kyb.binding"
_LARGEST_MARKER = 16 * 1024


class Binding(NamedTuple):
    id: str
    folder: str
    branch: str
    # Where the memory goes, and where a push of code sets that off. Mostly the two are one.
    remote: str | None
    urls: list[str]
    code_remote: str | None
    code_urls: list[str]


class Unbound(Refused):
    code = "binding"

    def __init__(
        self,
        cause: str,
        hint: str = "if this clone and its remote are the right ones for the memory, run `git kyb init`",
    ) -> None:
        super().__init__(cause, hint)


def describe(store: Store, marker_id: str, code_remote: str | None) -> Binding:
    """The binding that fits the repository as it is now."""
    repository, name = store.repository, store.remote.name if store.remote else None
    urls = {
        remote: sorted(
            {url for push in (True, False) for url in Remote(repository, remote, "").urls(push=push)}
        )
        for remote in {name, code_remote}
        if remote
    }
    folder = os.path.realpath(repository.common_dir)
    return Binding(
        marker_id,
        folder,
        store.branch,
        name,
        urls.get(name or "", []),
        code_remote,
        urls.get(code_remote or "", []),
    )


def save(store: Store, binding: Binding) -> None:
    store.repository.write_state(MARKER, json.dumps(binding._asdict(), indent=1) + "\n")


def was_never_bound(store: Store) -> bool:
    return not os.path.lexists(store.repository.state_path(MARKER)) and not store.repository.config.get(
        SETTING
    )


def read_own(store: Store) -> Binding:
    """The marker, if it is sound and was made for this very folder."""
    if was_never_bound(store):
        raise Unbound("`git kyb init` has not been run in this clone", "run `git kyb init`")
    binding = _read(store.repository.state_path(MARKER))
    if binding.id != store.repository.config.get(SETTING):
        raise Unbound(f"the hooks' set-up record does not match the setting {SETTING}")
    if binding.folder != os.path.realpath(store.repository.common_dir):
        raise Unbound(f"this repository was copied or moved from {binding.folder}")
    return binding


def verify(store: Store) -> Binding:
    """The binding, read afresh. Raises Unbound unless folder, branch and remotes are as `init` found them."""
    repository = store.repository
    repository.reload_config()
    store = Store.of(repository)
    binding = read_own(store)
    now = describe(store, binding.id, binding.code_remote)
    if now.branch != binding.branch:
        raise Unbound(f"the memory branch has changed from {binding.branch} to {now.branch}")
    if now.remote != binding.remote:
        raise Unbound(f"the remote has changed from {binding.remote or 'none'} to {now.remote or 'none'}")
    for name, then, urls in (
        (now.remote, binding.urls, now.urls),
        (now.code_remote, binding.code_urls, now.code_urls),
    ):
        if urls != then:
            raise Unbound(
                f"the remote {name} has changed from {', '.join(then) or 'nothing'}"
                f" to {', '.join(urls) or 'nothing'}"
            )
    return binding


def _read(path: str) -> Binding:
    try:
        found = os.lstat(path)
        if os.path.islink(folder := os.path.dirname(path)):
            raise Unbound(
                "the folder of the hooks' set-up record is a symlink",
                f"remove the link {folder}, then run `git kyb init`",
            )
        if stat.S_ISLNK(found.st_mode):
            raise Unbound("the hooks' set-up record is a symlink")
        if found.st_size > _LARGEST_MARKER:
            raise Unbound("the hooks' set-up record is too large")
        if not stat.S_ISREG(found.st_mode):
            raise Unbound("the hooks' set-up record is not a file", f"remove {path}, then run `git kyb init`")
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW), "rb") as file:
            fields = json.loads(file.read(_LARGEST_MARKER))
        binding = Binding(*(fields[name] for name in Binding._fields))
        if not re.fullmatch(r"[0-9a-f]{32}", binding.id) or "\0" in "".join(
            [*binding.urls, *binding.code_urls, binding.folder, binding.code_remote or ""]
        ):
            raise ValueError
    except FileNotFoundError:
        raise Unbound("the hooks' set-up record is missing") from None
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        raise Unbound("the hooks' set-up record is malformed") from None
    return binding
