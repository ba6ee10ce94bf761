"""What a remote is, however its URL is spelled."""

import os
import re

from git_kyb.errors import InvalidInput
from git_kyb.git.config import Config
from git_kyb.git.run import without_credentials
from git_kyb.text.plain import quoted

_HOST = r"(?P<host>\[[^/\]]*\]|[^/:@]*)"
_URL = re.compile(rf"[a-z][a-z0-9+.-]*://(?:[^/]*@)?{_HOST}(?::\d*)?(?:/+(?P<path>[^?]*))?(?:\?.*)?", re.I)
_SCP = re.compile(rf"(?:[^/@:]*@)?{_HOST}:(?!//)/*(?P<path>[^@]*)")
# Where a host's ssh and https spellings differ by more than the scheme.
_RESPELLINGS = (
    (r"^ssh\.dev\.azure\.com/v3/", "dev.azure.com/"),
    (r"^(dev\.azure\.com/.*)/_git/", r"\1/"),
    (r"^(?:ssh|altssh|www)\.(github\.com|gitlab\.com|bitbucket\.org)/", r"\1/"),
    (r"^([^/]+)/scm/(?=[^/]+/[^/]+$)", r"\1/"),
)


def identity_of(url: str) -> str:
    """A remote's identity: `host/org/name` for ssh and https URLs alike, or the path of a folder."""
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if found and found["host"]:
        name = f"{found['host']}/{found['path'] or ''}".lower().rstrip("/")
        for pattern, spelling in _RESPELLINGS:
            name = re.sub(pattern, spelling, name)
    else:
        name = os.path.normpath(f"/{found['path'] or ''}" if found else without_credentials(url))
    return name.removesuffix(".git").rstrip("/")


def spellings_of(config: Config, url: str) -> set[str]:
    """The identity of a URL as it is written, and as git's `insteadOf` settings rewrite it."""
    return {identity_of(url), identity_of(rewritten_url(config, url))}


def rewritten_url(config: Config, url: str) -> str:
    rewrites = [
        (len(start), name.removeprefix("url.").removesuffix(".insteadof") + url.removeprefix(start))
        for name, starts in config.values.items()
        if name.startswith("url.") and name.endswith(".insteadof")
        for start in starts
        if url.startswith(start)
    ]
    return max(rewrites, default=(0, url))[1]


def is_in_org(identity: str, org: str) -> bool:
    """Whether a remote belongs to `org`, which is `acme`, `example.com/acme`, or the start of a URL."""
    name, wanted = identity.lower(), identity_of(org).lower()
    return any(path.startswith(f"{wanted}/") for path in (name, name.partition("/")[2]))


def storable_url(typed: str) -> str:
    """A remote as it may be kept in a setting: a URL less its credential, or a folder's full path."""
    from git_kyb.text.secrets import find_secrets

    text = typed.strip()
    if text and os.path.exists(folder := os.path.expanduser(text)):
        return os.path.abspath(folder)
    url = without_credentials(text)
    is_url = bool(_URL.fullmatch(url) or _SCP.fullmatch(url)) and "::" not in url.partition("[")[0]
    if not is_url or url.startswith("-") or not url.isprintable() or any(find_secrets(url)):
        # What cannot be parsed may hold a password anywhere.
        shown = "that" if "@" in url else quoted(url)
        raise InvalidInput(
            f"{shown} is neither a folder nor the URL of a git repository",
            "give one as for `git clone`, with no password in it, such as git@example.com:team/memory.git",
        )
    return url
