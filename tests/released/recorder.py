"""Prints the interface of the `git_kyb` that this process imports. `interface.describe` starts it."""

import sys
from pathlib import Path

import git_kyb
from tests.released import declarations, runs, servers
from tests.released.program import Program


def main(folder, tree):
    assert Path(git_kyb.__file__).resolve().is_relative_to(Path(tree).resolve()), git_kyb.__file__
    program = Program(folder, tree)
    served = program.create("served")
    # The servers start up while the rest is recorded.
    with servers.started(served) as running:
        lines = {
            *declarations.command_lines(),
            *runs.lines(program),
            *declarations.python_lines(git_kyb.Memory.open(served.path)),
            *servers.lines(*running),
        }
    sys.stdout.writelines(f"{line}\n" for line in sorted(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
