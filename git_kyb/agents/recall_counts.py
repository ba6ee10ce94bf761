"""How often recall was asked and spoke, and how often it gave each entry. Local, and without any text."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository
from git_kyb.git.state_files import held

_FILE = "recall-counts.json"
_MOST_ENTRIES = 500


@dataclass
class Counts:
    asked: int = 0
    spoke: int = 0
    # By `name_of` an entry.
    given: dict[str, int] = field(default_factory=dict)


def name_of(scope: str, key: str) -> str:
    """A hash, so that the key of an entry that is scrubbed does not live on here."""
    return digest(f"{scope}/{key}", 16)


def read_counts(repository: Repository) -> Counts:
    return _parsed(repository.read_state(_FILE))


def count(repository: Repository, spoke: bool, names: Iterable[str]) -> None:
    with held(repository, repository.state_path(_FILE)) as file:
        counts = _parsed(file.text)
        counts.asked += 1
        counts.spoke += spoke
        for name in names:
            counts.given[name] = counts.given.pop(name, 0) + 1
        # Those that have not been given for the longest make room.
        counts.given = dict(list(counts.given.items())[-_MOST_ENTRIES:])
        file.replace(json.dumps(asdict(counts)))


def _parsed(text: str) -> Counts:
    try:
        data = json.loads(text)
        given = {name: int(times) for name, times in data["given"].items()}
        return Counts(int(data["asked"]), int(data["spoke"]), given)
    except (ValueError, TypeError, LookupError, AttributeError):
        return Counts()
