"""Which branch of the code is the default one."""

from collections.abc import Sequence

from git_kyb.git.repository import Repository

_USUAL_BRANCHES = ("HEAD", "main", "master", "trunk", "develop")


def default_branch_names(repository: Repository) -> Sequence[str]:
    """The first of them that exists is the default branch."""
    chosen = repository.config.get("kyb.defaultBranch")
    return [chosen] if chosen else _USUAL_BRANCHES
