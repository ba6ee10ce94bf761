"""Which project's threads belong to this clone, and which client serves its site."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from git_kyb.errors import InvalidInput, KybError
from git_kyb.git.config import BOOLEANS
from git_kyb.git.remote_url import identity_of, rewritten_url
from git_kyb.git.repository import Repository
from git_kyb.sources.threads.client import GH, GLAB, run_client
from git_kyb.sources.threads.local_copy import SETTING
from git_kyb.store.remote import remote_names
from git_kyb.text.plain import quoted

_GITHUB = "github.com"
_PUBLIC_SITES = {_GITHUB: GH, "gitlab.com": GLAB}
_NAME = re.compile(r"\w[\w.-]*(?:/(?!\.\.?(?:/|$))[\w.-]+)+", re.ASCII)
# The keys under which each client's login records a site, and the variables that name one.
_RECORDS = {GH: ("user",), GLAB: ("api_host", "user")}
_VARIABLES = {GH: ("GH_HOST",), GLAB: ("GITLAB_HOST", "GITLAB_URI", "GL_HOST")}
_HOW_TO_NAME_IT = f"git config {SETTING} [HOST/]OWNER/NAME"


class Project(NamedTuple):
    client: str
    host: str
    # OWNER/NAME; on GitLab there may be subgroups between them.
    path: str

    def __str__(self) -> str:
        return f"{self.host}/{self.path}"


def named_in_setting(repository: Repository) -> str:
    """What `kyb.threads` says beyond true or false."""
    value = (repository.config.get(SETTING) or "").strip()
    return "" if value.lower() in BOOLEANS else value


def find_project(repository: Repository) -> Project:
    """Asks nothing of the network, so a site that no client is set up for is never contacted."""
    remotes = [*_remote_projects(repository)]
    served = (Project(client, *one) for one in remotes if (client := _client_for(repository, one[0])))
    if not (typed := named_in_setting(repository)):
        if project := next(served, None):
            return project
        raise _no_site([host for host, _ in remotes])
    if not _NAME.fullmatch(name := identity_of(typed).strip("/")):
        raise InvalidInput(
            f"the setting {SETTING} is {quoted(typed)}, which is neither true, false nor a project's name",
            f"run: {_HOW_TO_NAME_IT}",
        )
    host, _, path = name.partition("/")
    if "/" in path and (client := _client_for(repository, host)):
        return Project(client, host, path)
    site = next(served, Project(GH, _GITHUB, ""))
    # Only GitLab has names of more than two parts.
    if "/" in path and ("." in host or site.client == GH):
        raise _no_site([host])
    return site._replace(path=name)


def _remote_projects(repository: Repository) -> Iterator[tuple[str, str]]:
    """Hosts and paths, in the order that the clients use: in a fork, pull requests go to `upstream`."""
    config = repository.config

    def chosen(remote: str) -> str:
        return next(filter(None, (config.get(f"remote.{remote}.{one}-resolved") for one in (GH, GLAB))), "")

    def order(remote: str) -> tuple[bool, ...]:
        return not chosen(remote).startswith("base") and "/" not in chosen(remote), *(
            remote != name for name in ("upstream", "origin")
        )

    for remote in sorted(remote_names(repository), key=order):
        url = config.all(f"remote.{remote}.url")[0]
        for spelling in dict.fromkeys((url, rewritten_url(config, url))):
            host, _, path = identity_of(spelling).partition("/")
            path = chosen(remote).removeprefix("base:").lower() if "/" in chosen(remote) else path
            if ":" in spelling and "/" in path and _NAME.fullmatch(f"{host}/{path}"):
                yield host, path


def _client_for(repository: Repository, host: str) -> str | None:
    if host in _PUBLIC_SITES:
        return _PUBLIC_SITES[host]
    for client, variables in _VARIABLES.items():
        named = (re.sub(r"^\w+://|[:/].*", "", os.environ.get(name, "").lower()) for name in variables)
        if host in named:
            return client
    for client, keys in _RECORDS.items():
        with suppress(OSError, subprocess.TimeoutExpired):
            if any(_recorded(repository, client, key, host) for key in keys):
                return client
    return None


def _recorded(repository: Repository, client: str, key: str, host: str) -> bool:
    """Whether the client has that key for this host. glab falls back on a value for all hosts."""

    def value(name: str) -> bytes:
        return run_client(repository, client, "config", "get", key, "--host", name).stdout.strip()

    return bool(own := value(host)) and own != value("none.invalid")


def _no_site(hosts: list[str]) -> KybError:
    if not hosts:
        message = "no remote of this repository is on GitHub or GitLab"
        return KybError(message, f"add one, or name the project: {_HOW_TO_NAME_IT}", code="no_site")
    return KybError(
        f"neither gh nor glab is logged in to {hosts[0]}",
        f"run `gh auth login --hostname {hosts[0]}` for GitHub, or the same with glab for GitLab;"
        f" if the threads are on another site, run: {_HOW_TO_NAME_IT}",
        code="no_site",
    )
