"""Making missing vectors and loading all of them on a thread, for a long-running server."""

import threading
from contextlib import suppress

from git_kyb.errors import KybError
from git_kyb.memory.memory import Memory
from git_kyb.ops.find.search import SearchResult
from git_kyb.registry.results import Result


class VectorMaker:
    """Runs at most one such thread.

    The thread goes on using the Memory that it is given, so the caller must not use that Memory again.
    """

    def __init__(self) -> None:
        self._at_work = threading.Lock()
        self._has_loaded = False

    def follow(self, memory: Memory, result: Result) -> None:
        """Start the thread after a search that lacked vectors, or after the first search by meaning."""
        mode = result.mode if isinstance(result, SearchResult) else None
        if mode == "partial" or (mode == "hybrid" and not self._has_loaded):
            self.start(memory)

    def start(self, memory: Memory) -> None:
        if self._at_work.acquire(blocking=False):
            threading.Thread(target=self._work, args=[memory], daemon=True).start()

    def _work(self, memory: Memory) -> None:
        from git_kyb.ops.setup.index import work_in_background

        try:
            # The next search meets the same trouble, and reports it.
            with suppress(KybError):
                work_in_background(memory, lambda: True)
        finally:
            self._has_loaded = True
            self._at_work.release()
