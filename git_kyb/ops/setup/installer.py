"""The command that adds a package to this installation, whichever installer made it."""

import json
import os
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from urllib.parse import unquote, urlsplit


def command_to_add(package: str) -> str:
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        words = ["pipx", "inject", os.path.basename(sys.prefix), package]
    elif os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")) and (source := _source()):
        words = ["uv", "tool", "install", "--with", package, source]
    elif find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", package]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable, package]
    return shlex.join(words)


def _source() -> str | None:
    """The folder, wheel or URL that git kyb was installed from. None if it is unknown or gone."""
    try:
        origin = json.loads(metadata.distribution("git-kyb").read_text("direct_url.json") or "")
        url: str = origin["url"]
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return None
    if vcs := origin.get("vcs_info"):
        return f"git+{url}" + (f"@{vcs['requested_revision']}" if "requested_revision" in vcs else "")
    if not url.startswith("file:"):
        return url
    path = unquote(urlsplit(url).path)
    return path if os.path.exists(path) else None
