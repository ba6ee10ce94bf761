"""Starting a process that outlives the command."""

import os
import signal
import subprocess
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

_outlive_us = True


def detach(command: Sequence[str], *, keep: Sequence[int] = ()) -> None:
    """Start a command that shares no stream with us, or a caller that captures output would wait for it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ResourceWarning)
        quiet = subprocess.DEVNULL
        subprocess.Popen(
            command,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            pass_fds=keep,
            cwd="/",
            start_new_session=_outlive_us,
        )


@contextmanager
def leaving_nothing_running() -> Iterator[None]:
    """For a server's whole life: the processes that it starts, detached or not, end with it."""
    global _outlive_us
    # A shell's pipeline shares its group, and only the terminal's own group may read from it.
    has_own_group = os.getsid(0) == os.getpid() or not (os.getpgrp() == os.getpid() or os.isatty(0))
    if has_own_group and os.getpgrp() != os.getpid():
        os.setpgid(0, 0)
    _outlive_us = False
    try:
        yield
    finally:
        if has_own_group:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.killpg(os.getpid(), signal.SIGTERM)
