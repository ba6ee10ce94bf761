"""The remote that a store is shared through, as git's settings describe it."""

import os
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.git.remote_url import identity_of, rewritten_url
from git_kyb.git.repository import Repository
from git_kyb.git.run import without_credentials

FETCH_STAMP = "fetched"
# These refs record what `sync --to` has sent, which no tracking ref is sure to show.
SENT_REFS = "refs/kyb/sent"


class Remote(NamedTuple):
    repository: Repository
    name: str
    branch: str

    @property
    def label(self) -> str:
        return self.repository.remote_label(self.name)

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/{self.name}/{self.branch}"

    @property
    def id(self) -> str:
        """What the remote is, whatever its name and however its URL is spelled."""
        urls = self.repository.config.all(f"remote.{self.name}.url")
        return remote_id(self.repository, urls[0] if urls else self.name)

    @property
    def id_state(self) -> str:
        """The state file with the id that this name had when a tip was last accepted."""
        return f"remote-ids/{digest(self.tracking_ref, 16)}"

    @property
    def synced_folder(self) -> str:
        return f"refs/kyb/synced-url/{digest(self.branch, 8)}"

    @property
    def synced_ref(self) -> str:
        """The ref that holds the last tip of the remote that was accepted here."""
        return f"{self.synced_folder}/{self.id}"

    @property
    def exists(self) -> bool:
        return self.name in remote_names(self.repository)

    @property
    def is_in_plain_fetch(self) -> bool:
        """Whether `git fetch` brings the branch; in a single-branch clone it does not."""
        for refspec in self.repository.config.all(f"remote.{self.name}.fetch"):
            source, _, target = refspec.removeprefix("+").partition(":")
            start, star, end = source.partition("*")
            middle = self.ref.removeprefix(start).removesuffix(end)
            if (start + middle + end if star else source) == self.ref and target.replace(
                "*", middle
            ) == self.tracking_ref:
                return True
        return False

    def all_remotes(self) -> list["Remote"]:
        """The same branch on each of the repository's remotes."""
        return [self._replace(name=name) for name in remote_names(self.repository)]

    def urls(self, *, push: bool) -> list[str]:
        """The remote's fetch or push URLs, after `insteadOf` and without credentials."""
        found = self.repository.git(
            "remote", "get-url", *(["--push", "--all"] if push else []), "--", self.name, check=False
        )
        return [without_credentials(url) for url in found.text.splitlines()]

    def last_fetched(self) -> int | None:
        """When the branch was last asked for: by a sync, by a plain fetch, or in cloning."""
        repository = self.repository
        paths = [repository.state_path(FETCH_STAMP)]
        if self.is_in_plain_fetch:
            paths += [
                os.path.join(folder, "FETCH_HEAD") for folder in (repository.git_dir, repository.common_dir)
            ]
            paths += [os.path.join(repository.common_dir, "logs", "refs", "remotes", self.name, "HEAD")]
        # A fetch that failed leaves FETCH_HEAD empty.
        times = [
            int(os.path.getmtime(path)) for path in paths if os.path.isfile(path) and os.path.getsize(path)
        ]
        return max(times, default=None)


def remote_id(repository: Repository, url: str) -> str:
    url = rewritten_url(repository.config, url)
    if ":" not in url.partition("/")[0] or url.startswith("file://"):
        folder = os.path.expanduser(url.removeprefix("file://"))
        url = os.path.realpath(os.path.join(repository.work_tree or repository.git_dir, folder))
    return digest(identity_of(url), 16)


def remote_names(repository: Repository) -> list[str]:
    settings = repository.config.values
    return [
        name[len("remote.") : -len(".url")]
        for name in settings
        if name.startswith("remote.") and name.endswith(".url")
    ]


def usual_remote(repository: Repository) -> str | None:
    names = remote_names(repository)
    return "origin" if "origin" in names else names[0] if len(names) == 1 else None


def chosen_remote(repository: Repository, branch: str) -> Remote | None:
    name = repository.config.get("kyb.remote") or usual_remote(repository)
    return Remote(repository, name, branch) if name else None
