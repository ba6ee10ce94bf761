"""Starting the warm process."""

import fcntl
import os
import socket
from contextlib import suppress

from git_kyb.git.detach import detach
from git_kyb.import_path import module_command
from git_kyb.warm.client import is_private, socket_path


def start(module: str, warm_up: bool) -> bool:
    """Start a warm process unless one is listening. Return False if that fails.

    The process runs `module`, which must call `server.serve`. With `warm_up`, it loads the model and makes
    missing vectors. The socket is bound here and handed over, so that the very next command finds it.
    """
    path = socket_path()
    folder = os.path.dirname(path)
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        if not is_private(folder):
            return False
        with open(f"{path}.lock", "w") as lock, socket.socket(socket.AF_UNIX) as listener:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if _is_listening(path):
                return True
            with suppress(FileNotFoundError):
                os.unlink(path)
            listener.bind(path)
            os.chmod(path, 0o600)
            listener.listen(128)
            arguments = [str(listener.fileno()), path, *([os.getcwd()] if warm_up else [])]
            detach(module_command(module, *arguments), keep=[listener.fileno()])
    except OSError:
        return False
    return True


def _is_listening(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(path) == 0
