"""The last commits that capture had to pass over, for `doctor`."""

from collections.abc import Sequence
from contextlib import suppress

from git_kyb.git.repository import Repository

SKIP_LOG = "capture.log"
_MOST_KEPT = 50


def note_skips(repository: Repository, skips: Sequence[tuple[str, str]]) -> None:
    if skips:
        kept = list({**dict(read_skips(repository)), **dict(skips)}.items())[-_MOST_KEPT:]
        with suppress(OSError):
            repository.write_state(SKIP_LOG, "".join(f"{commit} {cause[:200]}\n" for commit, cause in kept))


def read_skips(repository: Repository) -> list[tuple[str, str]]:
    rows = (line.partition(" ") for line in repository.read_state(SKIP_LOG).splitlines())
    return [(commit, cause) for commit, _, cause in rows if cause]
