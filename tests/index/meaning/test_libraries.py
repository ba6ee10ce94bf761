"""Where the model's libraries are absent or do not load, everything works by words and says why."""

import json
import os
import sysconfig
import tempfile
import venv
from pathlib import Path

import pytest

import git_kyb
from git_kyb.index.meaning.libraries import are_installed
from tests.index.sample import fill
from tests.mcp.client import connected, on_stdio
from tests.support import eventually, keys

CHECKOUT = Path(git_kyb.__file__).parents[1]
BROKEN = "raise {}('/opt/lib/libstdc++.so.6: version GLIBCXX_3.4.30 not found')"
WHY = {
    "fastembed": "fastembed, the library for search by meaning, is not installed",
    "onnxruntime": "onnxruntime, a library for search by meaning, does not load (libstdc++.so.6: version",
    "tokenizers": "tokenizers, a library for search by meaning, does not load (libstdc++.so.6: version",
}


@pytest.fixture
def without(repo, tmp_path, monkeypatch):
    """Puts first on the PATH a git kyb that lacks fastembed, or in which another library is broken."""

    def install(library, error="ImportError"):
        if library != "fastembed" and not are_installed():
            pytest.skip("fastembed is not installed")
        folder = tmp_path / "venv"
        venv.create(folder, symlinks=True)
        packages = next(folder.glob("lib/*/site-packages"))
        for package in Path(sysconfig.get_path("purelib")).iterdir():
            if not any(word in package.name for word in ("git_kyb", "__pycache__", library)):
                (packages / package.name).symlink_to(package)
        (packages / "git_kyb.pth").write_text(f"{CHECKOUT}\n")
        if library != "fastembed":
            (packages / f"{library}.py").write_text(BROKEN.format(error))
        (folder / "bin/git-kyb").write_text(f"#!{folder}/bin/python\nimport git_kyb.__main__\n")
        (folder / "bin/git-kyb").chmod(0o755)
        monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
        return packages

    repo.commit("Cap the pool at 20\n\nMore connections exhaust pgbouncer.", {"pool.py": "SIZE = 20\n"})
    fill(repo.memory)
    return install


@pytest.fixture
def downloaded(model, tmp_path, monkeypatch):
    """The model, in a cache where a failure may be recorded."""
    cache = tmp_path / "models"
    cache.mkdir()
    for folder in model.glob("[!.]*"):
        (cache / folder.name).symlink_to(folder)
    monkeypatch.setenv("KYB_MODEL_CACHE", str(cache))


def times_said(why, done):
    output = done.stdout + done.stderr
    assert "Traceback" not in output and "damaged" not in output and "ownload" not in output
    return output.count(why)


@pytest.mark.parametrize(("library", "doctor_status"), [("fastembed", 0), ("onnxruntime", 1)])
@pytest.mark.slow
def test_commands_work_by_words_and_say_why_once(repo, without, library, doctor_status):
    without(library)
    for command in (
        ["init", "--no-hooks"],
        ["index"],
        ["status"],
        ["search", "--in", "commits", "pgbouncer"],
    ):
        assert times_said(WHY[library], repo.kyb(*command)) == 1, command
    assert times_said(WHY[library], repo.kyb("doctor", status=doctor_status)) == 1
    assert times_said(WHY[library], repo.kyb("add", "Lunch is served at noon", "--key", "lunch")) == 0
    found = repo.json("search", "lunch")
    assert (found["mode"], keys(found["hits"])) == ("lexical", ["lunch"])
    assert "uploads" in repo.kyb("recall", "why do uploads time out behind the proxy").stdout


def test_a_library_that_breaks_later_is_not_taken_for_a_damaged_model(repo, without, downloaded):
    packages = without("tokenizers", "OSError")
    for command in (["search", "proxy"], ["search", "--in", "commits", "pgbouncer"], ["status"], ["index"]):
        assert times_said(WHY["tokenizers"], repo.kyb(*command)) == 1, command
    (packages / "tokenizers.py").unlink()
    (packages / "tokenizers").symlink_to(Path(sysconfig.get_path("purelib"), "tokenizers"))
    assert repo.json("search", "proxy")["mode"] == "hybrid"
    assert repo.json("status")["model_problem"] is None


@pytest.mark.parametrize("library", ["fastembed", "onnxruntime"])
def test_mcp_works_by_words(repo, without, downloaded, library):
    without(library)
    with connected(on_stdio(repo.path)) as agent:
        agent.call("kyb_add", title="Lunch is served at noon")
        answer = json.dumps(agent.call("kyb_search", query="lunch"))
    assert "Lunch is served" in answer and answer.count(WHY[library]) == 1


@pytest.mark.parametrize("library", ["fastembed", "onnxruntime"])
def test_the_warm_process_works_by_words(repo, without, downloaded, library, monkeypatch):
    without(library)
    ask = "from git_kyb.warm import client; "
    ask += "print(client.ask(['search', 'proxy', '--json'], {}, dict)['text'])"
    # The path of a socket must be short, and the process ends when its socket is gone.
    with tempfile.TemporaryDirectory(prefix="kyb", dir="/tmp") as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        monkeypatch.setenv("KYB_WARM", "1")
        repo.kyb("search", "proxy")
        found = json.loads(eventually(lambda: repo.run("python", "-c", ask, status=None).stdout, 30))
    assert (found["mode"], keys(found["hits"])) == ("lexical", ["uploads"])
    assert [WHY[library] in note for note in found["notices"]] == [True]
