"""What a remote is, however its URL is spelled."""

import os
import re

_URL = re.compile(r"[a-z+]+://(?:[^/]*@)?(?P<host>[^/:]*)(?::\d*)?/+(?P<path>.*)", re.IGNORECASE)
_SCP = re.compile(r"(?:[^/@]*@)?(?P<host>[^/:]+):/*(?P<path>.*)")


def identity_of(url: str) -> str:
    """`host/org/name` for the ssh and https spellings alike; for a folder, its path."""
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if found and found["host"]:
        name = f"{found['host']}/{found['path']}".lower()
    else:
        name = os.path.normpath(f"/{found['path']}" if found else url)
    return name.rstrip("/").removesuffix(".git").rstrip("/")


def is_in_org(url: str, org: str) -> bool:
    """`org` is `acme`, `example.com/acme`, or the start of a URL."""
    name, wanted = identity_of(url), identity_of(org).lower()
    return any(path.lower().startswith(f"{wanted}/") for path in (name, name.partition("/")[2]))
