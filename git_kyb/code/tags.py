"""The tags of the code, each with the time that --as-of gives it."""

import re
from typing import NamedTuple

from git_kyb.git.repository import Repository

_PRERELEASE = r"(?i)(?<![a-z])(?:rc|alpha|beta|pre|preview|dev|snapshot|nightly)(?![a-z])|\d[ab]\d+$"


class Tag(NamedTuple):
    # The time of its commit.
    time: int
    name: str


def tags_of(repository: Repository) -> list[Tag]:
    """The tags, oldest first. On one commit, a release comes after its candidates."""
    form = "--format=%(committerdate:unix)%(*committerdate:unix) %(refname:lstrip=2)"
    lines = repository.git("for-each-ref", "--sort=version:refname", form, "refs/tags").text.split("\n")
    pairs = (line.partition(" ") for line in lines)
    tags = [Tag(int(made), name) for made, _, name in pairs if made.isdecimal()]
    return sorted(tags, key=lambda tag: (tag.time, not re.search(_PRERELEASE, tag.name)))
