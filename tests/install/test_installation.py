"""Installing outside the checkout. The dependencies are borrowed from this venv, so nothing is fetched."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from git_kyb.cli.completion import SCRIPTS
from tests.support import Repo, keys

pytestmark = pytest.mark.installation

CHECKOUT = Path(__file__).parents[2]
LEFT_OUT = shutil.ignore_patterns(".git", ".venv", ".tools", ".*_cache", "__pycache__", "dist", "tests")


@pytest.fixture(autouse=True)
def offline_pip(monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    # pip reads this one backwards: 0 builds with the packages at hand.
    monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")


@pytest.fixture
def source(tmp_path):
    """The checkout as it is now, committed or not."""
    copy = Repo.create(shutil.copytree(CHECKOUT, tmp_path / "source", ignore=LEFT_OUT))
    copy.git("add", "--all")
    copy.commit()
    return copy


@pytest.fixture(params=["wheel", "git URL"])
def requirement(request, source, tmp_path):
    if request.param == "git URL":
        return f"git+{source.path.as_uri()}"
    source.run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist")
    return next((tmp_path / "dist").glob("*.whl"))


def venv_with_dependencies(folder, without=()):
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if not any(word in package.name for word in ("git_kyb", "__pycache__", *without)):
            (packages / package.name).symlink_to(package)
    return folder


def path_with(*folders):
    """The PATH of a user who has no other git kyb."""
    others = [folder for folder in os.get_exec_path() if not shutil.which("git-kyb", path=folder)]
    programs = os.path.dirname(shutil.which("git"))
    return os.pathsep.join([*map(str, folders), *others, programs])


def console_files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.*")}


def assert_works(repo, prefix, monkeypatch):
    monkeypatch.setenv("PATH", path_with(prefix / "bin"))
    monkeypatch.delenv("MANPATH", raising=False)
    assert shutil.which("git-kyb") == str(prefix / "bin" / "git-kyb")
    repo.kyb("add", "Retries stop after two tries", "--key", "retry-limit")
    assert keys(repo.json("search", "retry")["hits"]) == ["retry-limit"]
    assert (
        repo.kyb("completion", "zsh").stdout == (CHECKOUT / "install/completion" / SCRIPTS["zsh"]).read_text()
    )
    assert repo.json("agent", "install", "claude")["changed"]
    assert (prefix / "share/man/man1/git-kyb-search.1").is_file()
    assert "pipx" in repo.kyb("help", "install").stdout
    assert list(prefix.rglob("git_kyb/manual/man1")) == []
    assert console_files(next(prefix.rglob("git_kyb/web/console"))) == console_files(
        CHECKOUT / "git_kyb/web/console"
    )
    # Slim container images put a stub in the place of man.
    if shutil.which("man") and b"man" in subprocess.run(["man", "--version"], capture_output=True).stdout[:3]:
        found = repo.run("man", "-w", "git-kyb").stdout.strip()
        assert os.path.samefile(found, prefix / "share/man/man1/git-kyb.1")


def assert_has_completion(prefix):
    assert (prefix / "share/bash-completion/completions/git-kyb").is_file()
    assert (prefix / "share/zsh/site-functions/_git-kyb").is_file()
    assert (prefix / "share/fish/vendor_completions.d/git-kyb.fish").is_file()


def test_pip_installs_it(repo, requirement, tmp_path, monkeypatch):
    prefix = venv_with_dependencies(tmp_path / "venv")
    repo.run(prefix / "bin/python", "-m", "pip", "install", "--no-compile", requirement)
    assert_works(repo, prefix, monkeypatch)
    assert_has_completion(prefix)


def test_pipx_installs_it(repo, requirement, home, tmp_path, monkeypatch):
    # Every venv of pipx sees the packages of its shared one, which counts as ready when it has a pip.
    shared = venv_with_dependencies(tmp_path / "shared")
    (shared / "bin/pip").touch()
    for name in [name for name in os.environ if name.startswith("PIPX_")]:
        monkeypatch.delenv(name)
    settings = {"PIPX_SHARED_LIBS": str(shared), "PIPX_DEFAULT_BACKEND": "pip"}
    repo.run(sys.executable, "-m", "pipx", "install", requirement, env=settings)
    assert_works(repo, home / ".local", monkeypatch)
    python = (home / ".local/bin/git-kyb").resolve().with_name("python")
    advice = "from git_kyb.ops.setup.installer import command_to_add; print(command_to_add('hnswlib'))"
    assert repo.run(python, "-c", advice).stdout == "pipx inject git-kyb hnswlib\n"


def test_quickstart_needs_no_identity_nor_model_and_can_be_repeated(repo, source, home, model, monkeypatch):
    prefix = home / ".local"
    venv_with_dependencies(prefix / "share/git-kyb/venv")
    monkeypatch.setenv("PATH", path_with())
    anonymous = {"GIT_CONFIG_GLOBAL": os.devnull}

    without_model = anonymous | {"KYB_MODEL_CACHE": str(home / "no-model")}
    first = repo.run(source.path / "install/quickstart", env=without_model).stdout
    assert "search works by words alone" in first
    assert f'export PATH="{prefix}/bin:$PATH"' in first

    second = repo.run(source.path / "install/quickstart", env=anonymous).stdout
    from_history, by_meaning, today, in_the_past = second.split("$ git kyb search")[1:]
    assert "exhaust pgbouncer" in from_history.partition("$ git kyb why")[0]
    assert by_meaning.splitlines()[1].startswith("duplicate-charges")
    assert "«" not in by_meaning, "a word of the query matched"
    assert "stop after five" in today
    assert "stop after two" in in_the_past
    assert repo.tip() is None
    assert_works(repo, prefix, monkeypatch)
    assert_has_completion(prefix)


def test_quickstart_needs_no_compiler_nor_the_libraries_of_the_model(repo, source, home, monkeypatch):
    venv_with_dependencies(
        home / ".local/share/git-kyb/venv", without=("hnswlib", "fastembed", "onnxruntime")
    )
    monkeypatch.setenv("PATH", path_with())
    done = repo.run(source.path / "install/quickstart", env={"CXX": "no-such-compiler"})
    assert done.stderr.count("hnswlib") == 1 and "there is no C++ compiler" in done.stderr
    assert "pip could not install fastembed" in done.stderr
    assert "stop after five" in done.stdout and "== Installed" in done.stdout
