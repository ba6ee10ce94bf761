"""Choosing between pygit2 and git's plumbing for the objects of a repository."""

from git_kyb.git.objects import Objects
from git_kyb.git.repository import Repository


def open_objects(repository: Repository) -> Objects:
    """Open the objects with pygit2 if libgit2 understands the repository, else with git's plumbing."""
    from git_kyb.git.objects_plumbing import PlumbingObjects

    config = repository.config
    beyond_libgit2 = (
        config.get("extensions.objectFormat") not in (None, "sha1")
        or config.get("extensions.refStorage") not in (None, "files")
        or config.get("core.sharedRepository")
        or repository.promisor
    )
    if not beyond_libgit2:
        from git_kyb.git.objects_libgit2 import open_with_libgit2

        if objects := open_with_libgit2(repository):
            return objects
    return PlumbingObjects(repository)
