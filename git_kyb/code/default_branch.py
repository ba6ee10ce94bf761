"""Which branch of the code is the default one.

`kyb.defaultBranch` names it. Without that setting it is the remote's `HEAD`, or else a branch with a usual
name. The remote's branches are tried before this clone's.
"""

from collections.abc import Mapping

from git_kyb.git.refs import read_refs
from git_kyb.git.repository import Repository

USUAL_NAMES = ("main", "master", "trunk", "develop")
_LOCAL = "refs/heads/"


class DefaultBranch:
    def __init__(
        self, repository: Repository, remote: str | None, refs: Mapping[str, str] | None = None
    ) -> None:
        """A caller that has already read the local and remote branches passes them as `refs`."""
        self._repository = repository
        self._folder = f"refs/remotes/{remote}/"
        chosen = repository.config.get("kyb.defaultBranch")
        remote_names = [chosen] if chosen else ["HEAD", *USUAL_NAMES]
        local_names = [chosen] if chosen else [repository.config.get("init.defaultBranch"), *USUAL_NAMES]
        candidates = [self._folder + name for name in remote_names if remote]
        candidates += [_LOCAL + name for name in local_names if name]
        self._refs = read_refs(repository, *candidates) if refs is None else refs
        self._ref = next((ref for ref in candidates if ref in self._refs), "")

    @property
    def ref(self) -> str:
        """The ref that was chosen, which may be the remote's `HEAD`; empty if there is none."""
        return self._ref

    def remote_tip(self) -> str | None:
        """The last commit of the default branch on the remote, as of the last fetch."""
        return self._refs[self._ref] if self._ref.startswith(self._folder) else None

    def local_tip(self) -> str | None:
        """The last commit of this clone's own copy of the default branch."""
        if self.remote_tip() is None:
            return self._refs.get(self._ref)
        target = self._repository.git("symbolic-ref", "-q", self._ref, check=False).text or self._ref
        return self._repository.commit_id(_LOCAL + target.removeprefix(self._folder))
