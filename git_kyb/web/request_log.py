"""The log of requests, on standard error. It holds no token, query or text of an entry."""

import os
import queue
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from git_kyb.text.times import iso

_LINES_WAITING = 10_000
_SECONDS_TO_FINISH = 1.0


@dataclass
class Visit:
    """What is known of a request. Only what the server has recognised goes in, never the caller's text."""

    method: str
    route: str = "-"
    who: str = "-"
    status: int = 0
    written: list[str] = field(default_factory=list)
    began: float = field(default_factory=time.monotonic)

    def note_write(self, scope: str, keys: list[str]) -> None:
        self.written += (f"{scope}/{key}" for key in keys)

    def __str__(self) -> str:
        taken = f"{(time.monotonic() - self.began) * 1000:.0f}ms"
        line = f"{iso(int(time.time()))} {self.who} {self.method} {self.route} {self.status} {taken}"
        return f"{line} wrote {' '.join(self.written)}" if self.written else line


class RequestLog:
    """Writes the log from a thread, so that a pipe which nobody empties cannot stop the server."""

    def __init__(self) -> None:
        self._lines: queue.Queue[str | None] = queue.Queue(_LINES_WAITING)
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def add(self, line: str | None) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(line)

    def close(self) -> None:
        self.add(None)
        self._writer.join(_SECONDS_TO_FINISH)

    def _write(self) -> None:
        while (line := self._lines.get()) is not None:
            data = f"{line}\n".encode(errors="replace")
            with suppress(OSError):
                while data:
                    data = data[os.write(2, data) :]
