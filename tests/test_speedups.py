"""What makes the tests quick must not change what they see."""

import os
import re
import shutil
import sys

import pytest

from tests.forking import launch
from tests.prebuilt import prebuilt
from tests.support import Repo


def test_a_prebuilt_repository_is_built_once_and_each_copy_names_its_own_folder(tmp_path, at):
    builds = []

    def clone_in(name):
        folder = tmp_path / name

        def build():
            builds.append(name)
            Repo.create(folder / "hub").clone(folder / "clone")

        prebuilt(folder, build, tmp_path)
        return Repo(folder / "clone")

    for name in ("first", "second"):
        assert clone_in(name).git("remote", "get-url", "origin") == (tmp_path / name / "hub").as_uri()
    at(1_700_000_000)
    clone_in("dated")
    assert builds == ["first", "dated"]


@pytest.mark.parametrize(("variables", "may_fork"), [({}, True), ({"PYTHONHASHSEED": "4021"}, False)])
def test_a_command_is_forked_only_if_it_would_start_alike(repo, tmp_path, variables, may_fork):
    if sys.platform != "linux":
        pytest.skip("commands are forked only on Linux")
    # A git that notes which process has started it.
    git = tmp_path / "git"
    git.write_text(
        f'#!/bin/sh\ncat /proc/$PPID/cmdline >{tmp_path}/parent\nexec {shutil.which("git")} "$@"\n'
    )
    git.chmod(0o755)
    variables = {**variables, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    assert "absent" in repo.run("git-kyb", "show", "absent", env=variables, status=3).stderr
    parent = (tmp_path / "parent").read_text()
    assert ("tests.forking.server" if may_fork and launch.is_forking else "git-kyb") in parent


@pytest.mark.slow
def test_a_quick_run_leaves_out_slow_tests_unless_their_file_is_named(tmp_path):
    (tmp_path / "test_some.py").write_text(
        "import pytest\ndef test_plain(): pass\n"
        "@pytest.mark.slow\ndef test_long(): pass\n"
        "@pytest.fixture\ndef team(): pass\n"
        "@pytest.mark.parametrize('case', 'ab')\ndef test_shared(team, case): pass\n"
    )

    def chosen(*arguments):
        command = [sys.executable, "-m", "pytest", "-p", "tests.quick", "--collect-only", "-q", *arguments]
        env = {"PYTHONPATH": str(launch.HERE.parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return re.findall(r"(?m)^test_some.py::test_(\S+)$", Repo(tmp_path).run(*command, env=env).stdout)

    assert chosen("--quick") == ["plain", "shared[a]"]
    assert chosen("--quick", "test_some.py") == chosen() == ["plain", "long", "shared[a]", "shared[b]"]
