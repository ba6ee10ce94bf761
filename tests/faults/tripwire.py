"""Killing or pausing a real command at an exact one of its changes to files. See tripwire.c."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from itertools import groupby
from random import Random


class Tripwire:
    def __init__(self, library, tally):
        self._library = library
        self._tally = tally

    def steps(self, repo, command):
        """Run a command to its end. Returns a letter for each change that it made."""
        with self._started(repo, command, 0, 0) as process:
            assert process.wait() == 0, process.stderr.read()
        return self._tally.read_text()

    def kill(self, repo, command, step):
        """Whether it was killed; a run may take a few steps fewer than another."""
        with self._started(repo, command, step, signal.SIGKILL) as process:
            errors = process.communicate()[1]
        assert process.returncode in (0, -signal.SIGKILL), errors
        return process.returncode != 0

    @contextmanager
    def paused(self, repo, command, step):
        """The command stands still during the block and has ended after it. Yields its process."""
        with self._started(repo, command, step, signal.SIGSTOP) as process:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            try:
                yield process
            finally:
                resume(process)
            process.errors = process.communicate()[1]

    def _started(self, repo, command, step, number):
        self._tally.write_text("")
        variables = {"TALLY": self._tally, "AT": step, "SIGNAL": int(number)}
        return subprocess.Popen(
            [os.fspath(part) for part in command],
            cwd=repo.path,
            env={
                **os.environ,
                **{f"TRIPWIRE_{name}": str(value) for name, value in variables.items()},
                "LD_PRELOAD": str(self._library),
                "PYTHONDONTWRITEBYTECODE": "1",
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )


def resume(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGCONT)


def some_steps(letters, count):
    """Up to `count` step numbers, spread over the run.

    SQLite writes page after page, so a row of like steps is drawn no more often than a lone one.
    """
    chance = Random(count)
    rows = [[step for step, _ in row] for _, row in groupby(enumerate(letters, 1), key=lambda pair: pair[1])]
    if len(rows) < count:
        rows = [[step] for row in rows for step in row]
    count = min(count, len(rows))
    parts = (rows[len(rows) * part // count : len(rows) * (part + 1) // count] for part in range(count))
    return [chance.choice(chance.choice(part)) for part in parts]
