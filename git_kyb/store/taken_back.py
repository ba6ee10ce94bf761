"""A record of the unsent commits that were made anew without some entries' text.

It keeps their ids usable, and shows when one of them arrives from a remote: it had been sent after all.
"""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository

_STATE = "taken-back"
_MOST_KEPT = 500


class TakenBack(NamedTuple):
    # The write that took the text back, on top of the old history. A backup has it, but for a scrub.
    commit: str
    # Digests, since a key may be the very secret.
    keys: list[str]
    # The commit that now stands for each old one; None where nothing is left of it.
    replaced: dict[str, str | None]

    def covers(self, key: str) -> bool:
        return digest(key, 8) in self.keys


def taken_back(repository: Repository) -> list[TakenBack]:
    """The records, oldest first."""
    with suppress(ValueError, TypeError):
        return [TakenBack(*row) for row in json.loads(repository.read_state(_STATE))]
    return []


def note_taken_back(
    repository: Repository, commit: str, keys: Collection[str], replaced: Mapping[str, str | None]
) -> None:
    records = [
        one._replace(replaced={old: new and replaced.get(new, new) for old, new in one.replaced.items()})
        for one in taken_back(repository)[-_MOST_KEPT:]
    ]
    records.append(TakenBack(commit, sorted(digest(key, 8) for key in keys), dict(replaced)))
    repository.write_state(_STATE, json.dumps(records))
