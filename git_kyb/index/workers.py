"""Sharing a large extraction among the processor's cores. Run as a module, this is one worker.

This avoids `multiprocessing`, whose workers either fork a threaded server or run the caller's script again.
"""

import gc
import marshal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from typing import IO, Any

from git_kyb.entry.model import Entry
from git_kyb.import_path import module_command
from git_kyb.index.cores import cores
from git_kyb.index.extraction import Extract, File, extract
from git_kyb.text.tokenizer import remember, terms_by_word

# For fewer files, a worker would take longer to start than it saves.
FILES_A_WORKER = 2000
# More workers would only wait for the one process that writes the database.
_MOST_WORKERS = 4
_WORTH_A_HEAD_START = 500
# A head start goes no further than this, so that it ends about when the checks do.
_ENTRIES_AHEAD, _CHARACTERS_AHEAD = 5000, 5000
_started: ContextVar[list["Worker"]] = ContextVar("started")


@contextmanager
def head_start(entries: Sequence[Entry]) -> Iterator[None]:
    """Let a worker split the words of entries that are about to be written, while this process checks them.

    That is half of the work of indexing them. The worker then shares in an extraction within the block.
    """
    if len(entries) < _WORTH_A_HEAD_START or cores() < 2:
        yield
        return
    with closing(Worker()) as worker:
        texts = (f"{entry.title} {entry.body[:_CHARACTERS_AHEAD]}" for entry in entries[:_ENTRIES_AHEAD])
        worker.begin_words(" ".join(texts))
        token = _started.set([worker])
        try:
            yield
        finally:
            _started.reset(token)


def extract_all(batches: Iterable[Sequence[File]], total: int) -> Iterator[Extract]:
    """Extract each batch, in order, in worker processes if `total`, the number of files, is large."""
    count = min(cores(), _MOST_WORKERS, total // FILES_A_WORKER)
    started = _started.get([]) if total >= _WORTH_A_HEAD_START else []
    if count < 2 and not started:
        yield from map(extract, batches)
        return
    with ExitStack() as stack:
        workers = deque([started.pop()] if started else [])
        for worker in workers:
            stack.callback(worker.close)
            remember(worker.finish_words())
        # Beside a single worker, this process takes every other batch itself.
        while len(workers) < max(count, 2):
            workers.appendleft(stack.enter_context(closing(Worker(in_this_process=count < 2))))
        for batch in batches:
            workers.append(worker := workers.popleft())
            finished = worker.finish()
            worker.begin(batch)
            yield from finished
        for worker in workers:
            yield from worker.finish()


class Worker:
    """A child process that extracts batches. If it fails for any reason, this process does the batch."""

    def __init__(self, *, in_this_process: bool = False) -> None:
        self._batch: Sequence[File] | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._sending: threading.Thread | None = None
        if in_this_process:
            return
        with suppress(OSError):
            self._process = subprocess.Popen(
                module_command(__name__),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )

    def begin_words(self, text: str) -> None:
        # From a thread, since the child reads nothing until it has started.
        self._sending = threading.Thread(target=self._ask, args=[text], daemon=True)
        self._sending.start()

    def finish_words(self) -> dict[str, tuple[str, ...]]:
        if self._sending:
            self._sending.join()
        return self._answer() or {}

    def begin(self, batch: Sequence[File]) -> None:
        self._batch = batch
        self._ask(batch)

    def finish(self) -> list[Extract]:
        """Wait for the batch that was begun, and return its extract; an empty list if none was begun."""
        batch, self._batch = self._batch, None
        if batch is None:
            return []
        answer = self._answer()
        return [Extract(*answer) if answer else extract(batch)]

    def _ask(self, request: str | Sequence[File]) -> None:
        if (process := self._process) and process.stdin:
            with suppress(OSError, ValueError):
                _send(process.stdin, request)

    def _answer(self) -> Any:
        if self._process and self._process.stdout:
            with suppress(OSError, EOFError, ValueError, TypeError):
                return _receive(self._process.stdout)
            self.close()
        return None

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
        asked = _receive(sys.stdin.buffer)
        _send(sys.stdout.buffer, terms_by_word(asked) if isinstance(asked, str) else tuple(extract(asked)))
