"""Settings that a person asks for by name, in the repository's config file or in their own."""

from git_kyb.errors import KybError
from git_kyb.git.repository import Repository


class ConfigFile:
    def __init__(self, repository: Repository, *, users_own: bool) -> None:
        self._repository = repository
        self._option = "--global" if users_own else "--local"

    def all(self, name: str) -> list[str]:
        found = self._repository.git("config", self._option, "--null", "--get-all", name, check=False)
        return found.text.split("\0")[:-1]

    def set(self, name: str, value: str) -> None:
        if self.all(name) != [value]:
            self._change("--replace-all", "--", name, value)

    def add(self, name: str, value: str) -> None:
        if value not in self.all(name):
            self._change("--add", "--", name, value)

    def remove(self, name: str, value: str | None = None) -> None:
        """Remove one value of a setting, or all of them."""
        for held in dict.fromkeys(self.all(name)):
            if value in (None, held):
                self._change("--fixed-value", "--unset-all", "--", name, held)

    def _change(self, *arguments: str) -> None:
        done = self._repository.git("config", self._option, *arguments, check=False)
        self._repository.reload_config()
        if not done.ok:
            raise KybError(
                f"the setting {arguments[-2]} could not be changed: {done.complaint}",
                f"make the file of `git config {self._option}` writable, then try again",
                code="config",
            )
