"""What makes the tests quick must not change what they see."""

import os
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
def test_a_command_is_forked_only_if_it_would_start_alike(
    repo, tmp_path, variables, may_fork
):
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
