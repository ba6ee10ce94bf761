"""Every test runs with a home of its own, no model and no warm process, unless it asks for them."""

import gc
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from git_kyb.agents.detection import KNOWN_AGENTS
from git_kyb.index.meaning import libraries
from git_kyb.index.meaning.model_files import cache_folder
from tests.support import Repo

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# Otherwise every command that a test starts would compile its modules again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# The user's own cache, so that the model is downloaded once and not in every run.
MODEL_CACHE = cache_folder()
OFFLINE = os.environ.get("HF_HUB_OFFLINE", "0")
IN_MEMORY = "/dev/shm"
GIT_CONFIG = """\
[user]
    name = Tester
    email = tester@example.com
[init]
    defaultBranch = main
[core]
    fsync = none
[protocol "file"]
    allow = always
"""

# A run that was started in the background ignores Ctrl-C, and so would every command that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    """Temporary files go to memory, if there is room there and programs may run from it."""
    if "TMPDIR" in os.environ or not os.access(IN_MEMORY, os.W_OK):
        return
    if shutil.disk_usage(IN_MEMORY).free > 4 << 30 and not os.statvfs(IN_MEMORY).f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = IN_MEMORY


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Spares every search for cycles the objects of all that is imported."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text(GIT_CONFIG)
    personal = ("NO_COLOR", "PAGER", "EDITOR", "VISUAL", "EMAIL", *KNOWN_AGENTS)
    for name in list(os.environ):
        if name in personal or (name.startswith(("GIT_", "KYB_", "XDG_")) and not name.startswith("GIT_SSL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("KYB_WARM", "0")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return folder


@pytest.fixture
def repo(home, git_repo):
    """A repository with no commits yet, from pytest-git."""
    return Repo(git_repo.workspace)


@pytest.fixture
def memory(repo):
    return repo.memory


@pytest.fixture(scope="session")
def model_cache(tmp_path_factory):
    """The folder that holds the real default model."""
    if not libraries.are_installed():
        pytest.skip("fastembed is not installed")
    scratch = Repo.create(tmp_path_factory.mktemp("download"))
    # A test that asks for the model as it runs has switched the hub off already.
    env = {"KYB_MODEL_CACHE": MODEL_CACHE, "GIT_CONFIG_GLOBAL": os.devnull, "HF_HUB_OFFLINE": OFFLINE}
    state = scratch.json("index", env=env)
    assert state["model_problem"] is None
    return Path(MODEL_CACHE)


@pytest.fixture
def model(model_cache, home, monkeypatch):
    """Makes searches hybrid. Tests that damage the model must work on a copy."""
    monkeypatch.setenv("KYB_MODEL_CACHE", str(model_cache))
    return model_cache


@pytest.fixture
def at(monkeypatch):
    """`at("2026-01-05T10:00:00Z")` dates the commits that follow."""

    def set_clock(moment):
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_DATE", moment if isinstance(moment, str) else f"@{moment} +0000")

    return set_clock
