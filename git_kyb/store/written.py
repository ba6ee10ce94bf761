"""The last tip written here, by which writes are found again after plain git took them off the branch."""

from collections.abc import Mapping
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.git.refs import read_refs
from git_kyb.git.repository import Repository
from git_kyb.store.backups import BACKUP_REFS, backups
from git_kyb.store.remote import remote_names

_WRITTEN_REFS = f"{BACKUP_REFS}/written"


class Loss(NamedTuple):
    """The writes that were made here and that the branch no longer has."""

    writes: int = 0
    # The refs that hold them, with their commits.
    tips: Mapping[str, str] = {}
    # The commits whose history is not lost: it is on the branch, published, or was set aside on purpose.
    known: tuple[str, ...] = ()


def written_folder(branch: str) -> str:
    """The folder of the ref `last`, and of one ref for each earlier tip that the branch lost."""
    return f"{_WRITTEN_REFS}/{digest(branch, 8)}"


def last_written_ref(branch: str) -> str:
    return f"{written_folder(branch)}/last"


def written_tips(repository: Repository) -> dict[str, str]:
    """The refs of this kind, for every branch."""
    return read_refs(repository, _WRITTEN_REFS)


def find_loss(repository: Repository, branch: str, written: Mapping[str, str], *known: str | None) -> Loss:
    """What the `written` refs have beyond the `known` commits. Runs git only if they name other commits."""
    tips = {name: commit for name, commit in written.items() if commit not in known}
    kept = [commit for commit in known if commit]
    if not tips or not _count(repository, tips, kept):
        return Loss()
    # The branch is read again, since a write may have landed between the reading of two refs.
    kept += [*read_refs(repository, f"refs/heads/{branch}").values(), *backups(repository).values()]
    writes = _count(repository, tips, kept)
    return Loss(writes, tips, tuple(kept)) if writes else Loss()


def _count(repository: Repository, tips: Mapping[str, str], kept: list[str]) -> int:
    revisions = (*tips.values(), *(f"^{commit}" for commit in kept))
    return int(
        repository.git("rev-list", "--count", "--no-merges", "--ignore-missing", *revisions, "--").text
    )


def shield_from_mirroring(repository: Repository, branch: str) -> None:
    """Keep a mirror's fetch, which overwrites and prunes every ref, away from those that record our state."""
    for name in remote_names(repository):
        setting = f"remote.{name}.fetch"
        refspecs = repository.config.all(setting)
        if any(refspec.endswith(":refs/*") for refspec in refspecs) and "^refs/kyb/*" not in refspecs:
            for refspec in (f"^refs/remotes/{name}/{branch}", "^refs/kyb/*"):
                repository.git(
                    "config", "--local", "--replace-all", "--fixed-value", setting, refspec, refspec
                )
            repository.reload_config()
