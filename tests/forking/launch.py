"""Putting a `git-kyb` that is forked, not started afresh, first on the PATH."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
is_forking = False


@contextmanager
def serving():
    """Runs the server, and gives the path of the `git-kyb` that asks it."""
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory(prefix="kyb", dir="/tmp") as folder:
        address = f"{folder}/socket"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address)
            listener.listen(128)
            server = subprocess.Popen(
                [sys.executable, "-m", "tests.forking.server", str(listener.fileno())],
                cwd=HERE.parents[1],
                # libgit2 notes the home when it is loaded, and must not find the user's settings.
                env=os.environ | {"HOME": folder, "XDG_CONFIG_HOME": folder},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
            )
        program = Path(folder, "git-kyb")
        program.write_text(
            f"#!{sys.executable} -IS\nimport sys\nsys.path.append({str(HERE)!r})\n"
            f"import client\nclient.main({address!r})\n"
        )
        program.chmod(0o755)
        with server:
            yield program
        assert server.returncode == 0, "the server that forks commands failed"


@contextmanager
def forked_commands(program):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(program.parent), prepend=os.pathsep)
        # The hooks that this process installs name the program that it was started as.
        patch.setattr(sys, "argv", [str(program)])
        patch.setitem(globals(), "is_forking", True)
        yield
