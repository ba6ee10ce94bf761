"""Changes to the repository's git config, recorded so that each can be taken back."""

import json

from git_kyb.store.repository import Repository

_RECORD = "settings.json"


class OwnSettings:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        # For each name: our value, and the one that it replaced.
        self._record: dict[str, list[str | None]] = {}
        try:
            self._record = {
                name: [ours, old] for name, (ours, old) in json.loads(repository.read_state(_RECORD)).items()
            }
        except (ValueError, TypeError, AttributeError):
            return

    def set(self, name: str, value: str) -> None:
        if self._repository.config.get(name) != value:
            found = self._config("--get", name)
            self._note(name, value, self._record[name][1] if name in self._record else found)
            self._config("--replace-all", name, value, check=True)

    def add(self, name: str, value: str) -> None:
        """One more value of a setting that may have several."""
        if value not in self._repository.config.all(name):
            self.take_back(name)
            self._note(name, value, None)
            self._config("--add", name, value, check=True)

    def take_back(self, start: str = "") -> None:
        """Undo the changes whose names start like this. What the user has changed since stays."""
        for name in [name for name in reversed(self._record) if name.startswith(start)]:
            ours, old = self._record.pop(name)
            if ours in self._repository.config.all(name):
                change = ["--unset-all", name] if old is None else ["--replace-all", name, old]
                self._config("--fixed-value", *change, ours or "")
            self._save()

    def _note(self, name: str, value: str, old: str | None) -> None:
        self._record[name] = [value, old]
        self._save()

    def _save(self) -> None:
        self._repository.write_state(_RECORD, json.dumps(self._record, indent=1) if self._record else None)

    def _config(self, *arguments: str, check: bool = False) -> str | None:
        done = self._repository.git("config", "--local", *arguments, check=check)
        self._repository.reload_config()
        return done.text if done.ok else None
