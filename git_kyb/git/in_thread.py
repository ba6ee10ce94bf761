"""Letting one run of git go on beside other work."""

import threading
from collections.abc import Callable
from typing import TypeVar

Outcome = TypeVar("Outcome")


def meanwhile(work: Callable[[], Outcome]) -> Callable[[], Outcome]:
    """Start `work` in a thread; the returned function waits for its result. A pool is too slow to import."""
    outcomes: list[Outcome] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            outcomes.append(work())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()

    def outcome() -> Outcome:
        thread.join()
        if errors:
            raise errors[0]
        return outcomes[0]

    return outcome
