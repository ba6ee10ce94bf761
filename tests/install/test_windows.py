"""Native Windows, simulated: Python says that it runs there, and lacks the POSIX modules."""

import sys

import pytest

WINDOWS = "import runpy, sys; sys.platform = 'win32'; sys.modules.update(fcntl=None, termios=None)\n"


@pytest.mark.parametrize(
    "way_in",
    [
        "from git_kyb.cli.start import main; main()",
        "runpy.run_module('git_kyb', run_name='__main__')",
        "import git_kyb; git_kyb.Memory.open()",
        "import git_kyb.memory_tool",
    ],
)
def test_every_way_in_says_to_use_wsl(repo, way_in):
    [sentence] = repo.run(sys.executable, "-c", WINDOWS + way_in, status=1).stderr.splitlines()
    assert "Use WSL" in sentence


def test_a_program_can_catch_it(repo):
    program = "try:\n import git_kyb\nexcept Exception as error:\n print(error)"
    assert "Use WSL" in repo.run(sys.executable, "-c", WINDOWS + program).stdout
