"""install/quickstart and install/test, short of the downloads."""

import shutil
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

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
        ({"python3": PYTHON_WITHOUT.format("win32")}, "Windows", "use WSL"),
    ],
)
def test_a_missing_prerequisite_is_named_with_its_fix(repo, tmp_path, script, changed, cause, fix):
    shutil.copytree(CHECKOUT / "install", tmp_path / "a checkout" / "install")
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "dirname").symlink_to(shutil.which("dirname"))
    present = {"git": "echo git version 2.31.0", "python3": ":"}
    for name, body in (present | changed).items():
        if body:
            (programs / name).write_text(f"#!/bin/sh\n{body}\n")
            (programs / name).chmod(0o755)
    environment = {"PATH": str(programs), "PYTHON": ""}
    done = repo.run(tmp_path / "a checkout" / "install" / script, env=environment, status=1)
    error, hint = done.stderr.splitlines()
    assert cause in error
    assert fix in hint


@pytest.mark.parametrize(
    ("compiler", "failing", "cause"),
    [
        ("true", "nothing", None),
        ("no-such-compiler", "nothing", "there is no C++ compiler"),
        ("true", "Python.h", "header files are missing"),
        ("true", "pip?wheel", "its build failed"),
    ],
)
def test_hnswlib_is_installed_where_it_builds_and_otherwise_noted(repo, tmp_path, compiler, failing, cause):
    python = tmp_path / "venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f"""#!/bin/sh
        case "$*" in
        *import?hnswlib* | *{failing}*) exit 1 ;;
        *-m?venv*) mkdir -p "$4/bin" && cp "$0" "$4/bin" ;;
        *pip?install*) touch {tmp_path}/installed ;;
        esac
    """)
    python.chmod(0o755)
    script = ". install/common.sh; start_hnswlib_build hnswlib; finish_hnswlib_build"
    environment = {"checkout": str(CHECKOUT), "venv": str(tmp_path / "venv"), "CXX": compiler}
    notes = repo.run("sh", "-euc", script, cwd=CHECKOUT, env=environment).stderr.splitlines()
    assert [cause in note for note in notes] == ([True] if cause else [])
    assert (tmp_path / "installed").exists() == (cause is None)


def requirements(repo, *options):
    lines = repo.run(sys.executable, CHECKOUT / "install/requirements.py", *options).stdout.splitlines()
    return {one.name: one for one in map(Requirement, lines)}


def test_the_version_check_pins_every_dependency(repo):
    unpinned = [
        name for name, one in requirements(repo, "--lowest").items() if "==" not in str(one.specifier)
    ]
    # git kyb does not import it.
    assert unpinned == ["cryptography"]


def test_quickstart_can_leave_out_the_model(repo):
    assert requirements(repo).keys() - requirements(repo, "--except-extra", "model").keys() == {"fastembed"}


@pytest.mark.parametrize(
    ("system", "machine", "python", "has_model"),
    [
        ("linux", "x86_64", "3.11", True),
        ("linux", "aarch64", "3.14", True),
        ("darwin", "arm64", "3.14", True),
        ("darwin", "x86_64", "3.13", True),
        ("darwin", "x86_64", "3.14", False),
        ("linux", "x86_64", "3.15", False),
        ("linux", "armv7l", "3.12", False),
        ("freebsd14", "amd64", "3.12", False),
    ],
)
@pytest.mark.slow
def test_a_platform_is_asked_only_for_what_has_wheels_there(repo, system, machine, python, has_model):
    platform = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    asked = {
        name for name, one in requirements(repo).items() if not one.marker or one.marker.evaluate(platform)
    }
    assert ("fastembed" in asked, "hnswlib" in asked) == (has_model, False)


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="shellcheck is not installed")
@pytest.mark.slow
def test_the_scripts_pass_shellcheck(repo):
    names = ("quickstart", "test", "test-versions", "common.sh", "vscode/build", "completion/git-kyb.bash")
    scripts = [".ci/run", *(f"install/{name}" for name in names)]
    assert repo.run("shellcheck", "-x", *scripts, cwd=CHECKOUT, status=None).stdout == ""
