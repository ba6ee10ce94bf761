"""Starting a process that outlives the command."""

import subprocess
import warnings
from collections.abc import Sequence


def detach(command: Sequence[str], *, keep: Sequence[int] = ()) -> None:
    """Start a command that shares no stream with us, or a caller that captures output would wait for it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ResourceWarning)
        quiet = subprocess.DEVNULL
        subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, pass_fds=keep, cwd="/", start_new_session=True
        )
