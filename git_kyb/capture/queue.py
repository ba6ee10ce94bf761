"""The events that the hooks have noted for the worker."""

import os
from contextlib import suppress
from typing import NamedTuple

from git_kyb.capture.hook_places import HOOKS
from git_kyb.git.repository import Repository

_QUEUE, _TAKEN, _WORKER = "queue", "queue.taken", "worker"


class Event(NamedTuple):
    hook: str
    folder: str
    # What git gave the hook on standard input.
    lines: list[str]


def take_events(repository: Repository) -> list[Event]:
    """Take the queued events. The caller holds the queue's lock, and calls `finish_events` afterwards."""
    # Events that a killed worker had taken come first.
    if not os.path.exists(repository.state_path(_TAKEN)):
        with suppress(FileNotFoundError):
            os.rename(repository.state_path(_QUEUE), repository.state_path(_TAKEN))
    events: list[Event] = []
    for line in repository.read_state(_TAKEN).splitlines():
        hook, _, folder = line.partition(" ")
        if hook in HOOKS:
            events.append(Event(hook, folder, []))
        elif events:
            events[-1].lines.append(line)
    return events


def finish_events(repository: Repository) -> bool:
    """Drop the taken events, and say whether more have come. From now on a hook starts a new worker."""
    for name in (_TAKEN, _WORKER):
        with suppress(FileNotFoundError):
            os.unlink(repository.state_path(name))
    return os.path.exists(repository.state_path(_QUEUE))


def is_waiting(repository: Repository) -> bool:
    return any(os.path.exists(repository.state_path(name)) for name in (_QUEUE, _TAKEN))
