"""The rule files of coding agents, with the paths that each governs."""

import re
from collections.abc import Sequence
from functools import cached_property

from git_kyb.git.repository import Repository
from git_kyb.sources.docs import documents_of, text_of
from git_kyb.sources.document import Document
from git_kyb.sources.rule_places import EVERYTHING, FOLDERS, closeness, patterns_in, place_of
from git_kyb.sources.tracked_files import DOCS_SETTING, absent_blobs, changed_documents, read_documents
from git_kyb.text.outline import field_of

_OTHER_RULE_FILE = re.compile(r"\b(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md|\.cursor/?rules")
_LONGEST_POINTER, _MOST_KEPT = 160, 200
# An agent reads many files of one folder, so the warm process keeps what it found there.
_FOUND: dict[tuple[str, ...], list["Rule"]] = {}


class Rule:
    def __init__(self, path: str, folder: str, place: str, content: bytes) -> None:
        self.path, self.folder, self._place, self._content = path, folder, place, content

    @cached_property
    def _patterns(self) -> list[str]:
        if self._place not in FOLDERS:
            return [EVERYTHING]
        text = text_of(self._content)
        if field_of(text, "alwaysApply").strip("\"'").lower().startswith("true"):
            return [EVERYTHING]
        # Without any, Claude's rule holds everywhere, while Cursor's and Copilot's wait to be asked for.
        stated = patterns_in(field_of(text, FOLDERS[self._place][1]))
        return stated or [EVERYTHING] * (self._place == ".claude/rules")

    def reach(self, path: str) -> tuple[float, str] | None:
        """How narrowly it governs a path, and by which pattern; None if it does not."""
        if not path.startswith(self.folder):
            return None
        found = []
        for pattern in self._patterns:
            # In a deeper folder, people write patterns both from there and from the top.
            own = pattern.removeprefix("!").removeprefix(self.folder)
            if (worth := closeness(own, path.removeprefix(self.folder))) is not None:
                if pattern.startswith("!"):
                    return None
                found.append((self.folder.count("/") + worth, self.folder + (own if worth else EVERYTHING)))
        return max(found, default=None)

    @cached_property
    def sections(self) -> list[tuple[int, Document]]:
        """Less those that only send the reader to another rule file."""
        return [
            (line, one)
            for line, one in documents_of(self.path, self._content)
            if len(one.text) > _LONGEST_POINTER or not _OTHER_RULE_FILE.search(one.text)
        ]


def rules_in(repository: Repository, commit: str, places: Sequence[str]) -> list[Rule]:
    """The rules that a commit has at these places. They are documents, and are left out as others are."""
    key = (repository.common_dir, commit, *places, "\0", *repository.config.all(DOCS_SETTING))
    if (rules := _FOUND.get(key)) is None:
        files = [one for one in changed_documents(repository, None, commit, places) or () if one.blob]
        absent = absent_blobs(repository, commit) if files else set()
        blobs = {one.blob for one in files if one.blob} - absent
        contents = read_documents(repository, blobs) if blobs else {}
        rules = [
            Rule(one.path, *where, contents[one.blob])
            for one in files
            if one.blob in contents and (where := place_of(one.path))
        ]
        if len(_FOUND) > _MOST_KEPT:
            _FOUND.clear()
        if not absent:
            _FOUND[key] = rules
    return rules
