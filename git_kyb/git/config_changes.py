"""Changes to the repository's git config, recorded so that each can be taken back."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from git_kyb.git.files import rewrite_file
from git_kyb.git.repository import Repository

_RECORD = "settings.json"


class _Change(NamedTuple):
    ours: str
    replaced: str | None
    # What git put at the file's end ahead of our line: a missing line break, a section's heading.
    preamble: str = ""
    # The line that held the replaced value, as its author had spelled it.
    line: str = ""


class OwnSettings:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._file = Path(os.path.realpath(os.path.join(repository.common_dir, "config")))
        try:
            self._record = {
                name: _Change(*row) for name, row in json.loads(repository.read_state(_RECORD)).items()
            }
        except (ValueError, TypeError, AttributeError):
            self._record = {}

    def __contains__(self, name: str) -> bool:
        return name in self._record

    def set(self, name: str, value: str) -> None:
        if self._repository.config.get(name) != value:
            change = self._record.get(name) or _Change(value, self._config("--get", name))
            self._apply("--replace-all", name, change._replace(ours=value))

    def add(self, name: str, value: str) -> None:
        """Add a value to a setting that may have several."""
        if value not in self._repository.config.all(name):
            self.take_back(name)
            self._apply("--add", name, _Change(value, None))

    def take_back(self, start: str = "") -> None:
        """Undo the changes to settings that begin with `start`. What the user has changed since stays."""
        for name in [name for name in reversed(self._record) if name.startswith(start)]:
            ours, replaced, preamble, line = self._record.pop(name)
            if ours in self._repository.config.all(name):
                change = ["--unset-all", name] if replaced is None else ["--replace-all", name, replaced]
                before = self._file.read_bytes()
                self._config("--fixed-value", *change, ours)
                self._restore_spelling(before, os.fsencode(preamble), os.fsencode(line))
            self._save()

    def _apply(self, action: str, name: str, change: _Change) -> None:
        # Recorded first, so that a crash leaves nothing that cannot be taken back.
        self._record[name] = change
        self._save()
        before = self._file.read_bytes()
        self._config(action, name, change.ours, check=True)
        after = self._file.read_bytes()
        if added := re.match(re.escape(before) + rb"(\n?(?:\[.*\]\n)?)\t", after):
            self._record[name] = change._replace(preamble=change.preamble or os.fsdecode(added[1]))
        elif change.replaced is not None and (place := _changed_line(before, after)) is not None:
            self._record[name] = change._replace(
                line=change.line or os.fsdecode(before.splitlines(True)[place])
            )
        self._save()

    def _restore_spelling(self, before: bytes, preamble: bytes, line: bytes) -> None:
        """Restore the file's layout: git reformats a line, and leaves an emptied section after a comment."""
        text = tidy = self._file.read_bytes()
        if line and (place := _changed_line(before, text)) is not None:
            rows = text.splitlines(True)
            rows[place] = line if line.endswith(b"\n") or place == len(rows) - 1 else line + b"\n"
            tidy = b"".join(rows)
        if heading := preamble.lstrip(b"\n"):
            tidy = re.sub(rb"(?m)^" + re.escape(heading) + rb"(?=\[|\Z)", b"", tidy)
        if preamble.startswith(b"\n"):
            tidy = tidy.removesuffix(b"\n")
        if tidy != text:
            rewrite_file(str(self._file), tidy)

    def _save(self) -> None:
        self._repository.write_state(_RECORD, json.dumps(self._record, indent=1) if self._record else None)

    def _config(self, *arguments: str, check: bool = False) -> str | None:
        done = self._repository.git("config", "--local", *arguments, check=check)
        self._repository.reload_config()
        return done.text if done.ok else None


def _changed_line(before: bytes, after: bytes) -> int | None:
    """The number of the one line in which two texts differ."""
    old, new = before.splitlines(), after.splitlines()
    places = [place for place, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]]
    return places[0] if len(places) == 1 and len(old) == len(new) else None
