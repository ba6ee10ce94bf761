"""Hints that teach something are shown the first few times, and can be switched on or off as in git."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from git_kyb.errors import KybError
from git_kyb.git.config import BOOLEANS
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import INDEX_ERRORS
from git_kyb.read.key_prefixes import short_key
from git_kyb.registry.results import Advice
from git_kyb.store.bare_store import data_folder

SETTING = "kyb.advice"
_TIMES_SHOWN = 3
# A command up to its first option. `scrub` takes only a whole key.
_COMMAND = re.compile(r"`git kyb (?!scrub)[a-z]+(?: [a-z0-9][\w/:@-]*)+")
_LONG_KEY = re.compile(r"(?<=[ /])[a-z0-9-]{25,}")


def hints_to_show(memory: Memory, hints: Sequence[str]) -> Iterator[str]:
    for hint in hints:
        if not isinstance(hint, Advice):
            yield hint
        elif (is_wanted := _chosen(memory, hint.name)) is not None:
            yield from [hint] if is_wanted else []
        # An agent must not use up what is meant for the person.
        elif not memory.agent and (count := _count_showing(hint.name)) <= _TIMES_SHOWN:
            yield hint
            if count == _TIMES_SHOWN:
                yield (
                    "that hint will not be shown again; to keep it,"
                    f" run `git config --global {SETTING}.{hint.name} true`"
                )


def with_short_keys(memory: Memory, hint: str) -> str:
    """The hint with the short form of each long key in a command that it suggests."""
    if not any(_LONG_KEY.search(command) for command in _COMMAND.findall(hint)):
        return hint
    with suppress(KybError, OSError, *INDEX_ERRORS), memory.in_use():
        snapshots = [Snapshot(memory.index(scope)) for scope in memory.stores]
        shortened = partial(_LONG_KEY.sub, lambda key: short_key(snapshots, key[0]))
        return _COMMAND.sub(lambda command: shortened(command[0]), hint)
    return hint


def _chosen(memory: Memory, name: str) -> bool | None:
    if BOOLEANS.get(os.environ.get("GIT_ADVICE", "1").lower()) is False:
        return False
    # The write has been made, so a value that is neither true nor false is passed over and not an error.
    values = (memory.repository.config.get(setting) for setting in (f"{SETTING}.{name}", SETTING))
    return next(
        (BOOLEANS[one.lower()] for one in values if one is not None and one.lower() in BOOLEANS), None
    )


def _count_showing(name: str) -> int:
    """Count one more showing for this user, as one more byte of a file. Gives the number of this one."""
    path, count = os.path.join(data_folder(), "advice", name), 0
    with suppress(OSError):
        count = os.path.getsize(path)
    if count < _TIMES_SHOWN:
        with suppress(OSError):
            os.makedirs(data_folder(), mode=0o700, exist_ok=True)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "ab") as file:
                file.write(b".")
    return count + 1
