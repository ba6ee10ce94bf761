"""Sharing a large extraction among the processor's cores. Run as a module, this is one worker.

This avoids `multiprocessing`, whose workers either fork a threaded server or run the caller's script again.
"""

import gc
import marshal
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from typing import IO, Any

from git_kyb.import_path import module_command
from git_kyb.index.cores import cores
from git_kyb.index.extraction import Extract, File, extract

# For fewer files, a worker would take longer to start than it saves.
FILES_A_WORKER = 2000
# More workers would only wait for the one process that writes the database.
_MOST_WORKERS = 4


def extract_all(batches: Iterable[Sequence[File]], total: int) -> Iterator[Extract]:
    """Extract each batch, in order, in worker processes if `total`, the number of files, is large."""
    count = min(cores(), _MOST_WORKERS, total // FILES_A_WORKER)
    if count < 2:
        yield from map(extract, batches)
        return
    with ExitStack() as stack:
        workers = deque(stack.enter_context(closing(Worker())) for _ in range(count))
        for batch in batches:
            workers.append(worker := workers.popleft())
            finished = worker.finish()
            worker.begin(batch)
            yield from finished
        for worker in workers:
            yield from worker.finish()


class Worker:
    """A child process that extracts batches. If it fails for any reason, this process does the batch."""

    def __init__(self) -> None:
        self._batch: Sequence[File] | None = None
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            self._process = subprocess.Popen(
                module_command(__name__),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )

    def begin(self, batch: Sequence[File]) -> None:
        self._batch = batch
        if self._process and self._process.stdin:
            with suppress(OSError):
                _send(self._process.stdin, batch)

    def finish(self) -> list[Extract]:
        """Wait for the batch that was begun, and return its extract; an empty list if none was begun."""
        batch, self._batch = self._batch, None
        if batch is not None and self._process and self._process.stdout:
            with suppress(OSError, EOFError, ValueError, TypeError):
                return [Extract(*_receive(self._process.stdout))]
            self.close()
        return [] if batch is None else [extract(batch)]

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _send(stream: IO[bytes], value: Any) -> None:
    # As one string of bytes, since `marshal` reads a stream in very small steps.
    marshal.dump(marshal.dumps(value), stream)
    stream.flush()


def _receive(stream: IO[bytes]) -> Any:
    return marshal.loads(marshal.load(stream))


if __name__ == "__main__":
    # Extraction makes no cycles to speak of, and a worker lives for one build.
    gc.disable()
    while True:
        _send(sys.stdout.buffer, tuple(extract(_receive(sys.stdin.buffer))))
