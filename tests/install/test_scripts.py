"""install/quickstart and install/test, short of the downloads."""

import shutil
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
# Answers as a Python of the right version would, but fails the check that mentions the given word.
PYTHON_WITHOUT = 'case "$*" in *{}*) exit 1 ;; esac'


@pytest.mark.parametrize("script", ["quickstart", "test"])
@pytest.mark.parametrize(
    ("changed", "cause", "fix"),
    [
        ({"git": None}, "git is not on the PATH", "install git"),
        ({"git": "echo git version 2.30.9"}, "git 2.30.9 is too old", "2.31"),
        ({"python3": None}, "Python 3.11 or later", "install python3"),
        ({"python3": PYTHON_WITHOUT.format("version_info")}, "Python 3.11 or later", "PYTHON"),
        ({"python3": PYTHON_WITHOUT.format("ensurepip")}, "virtual environment", "python3-venv"),
        ({"python3": PYTHON_WITHOUT.format("Python.h")}, "headers", "python3-dev"),
        ({"c++": None}, "C++ compiler", "g++"),
    ],
)
def test_a_missing_prerequisite_is_named_with_its_fix(repo, tmp_path, script, changed, cause, fix):
    shutil.copytree(CHECKOUT / "install", tmp_path / "a checkout" / "install")
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "dirname").symlink_to(shutil.which("dirname"))
    present = {"git": "echo git version 2.31.0", "python3": ":", "c++": ":"}
    for name, body in (present | changed).items():
        if body:
            (programs / name).write_text(f"#!/bin/sh\n{body}\n")
            (programs / name).chmod(0o755)
    environment = {"PATH": str(programs), "PYTHON": "", "CXX": ""}
    done = repo.run(tmp_path / "a checkout" / "install" / script, env=environment, status=1)
    error, hint = done.stderr.splitlines()
    assert cause in error
    assert fix in hint


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="shellcheck is not installed")
def test_the_scripts_pass_shellcheck(repo):
    names = ("quickstart", "test", "common.sh", "completion/git-kyb.bash")
    scripts = [".ci/run", *(f"install/{name}" for name in names)]
    assert repo.run("shellcheck", "-x", *scripts, cwd=CHECKOUT, status=None).stdout == ""
