"""Anchors for an agent's proposal. Without them, `why` and `recall` would not find it from the code."""

import os
import re
from functools import cached_property

from git_kyb.code.branch_changes import changed_paths
from git_kyb.code.checkout import Checkout
from git_kyb.entry.model import Entry
from git_kyb.git.repository import Repository
from git_kyb.relevance.matchers.alike import words_of
from git_kyb.text.tokenizer import terms

_MOST = 3
_FILES_READ, _CHARACTERS_READ = 30, 20_000
# As the instructions' example has it.
_PLACEHOLDERS = ("path/of/the/file", "...")
# Setting an agent up changes these, and no lesson is about them unless it names them.
_SET_UP = re.compile(r"\.|(?:AGENTS(?:\.override)?|CLAUDE|GEMINI)\.md$|opencode\.json$")


class ProposalAnchors:
    def __init__(self, repository: Repository) -> None:
        self._repository, self._checkout = repository, Checkout(repository)

    def anchored(self, entry: Entry) -> Entry:
        """Keep the agent's own anchors that lie in the repository; with none, choose among changed files."""
        top = self._repository.work_tree or "/"
        given = (text for text in entry.items("anchors") if text not in _PLACEHOLDERS)
        paths = (self._repository.path_from_top(os.path.join(top, text)) for text in given)
        own = [path for path in paths if path and path != "."]
        # A preference is about a person, not about the code at hand.
        anchors = own or (self._chosen_for(entry) if entry.kind != "pref" else [])
        return entry.changed({"anchors": [*anchors]})

    @cached_property
    def _changed(self) -> list[str]:
        top = self._repository.work_tree
        return [path for path in changed_paths(self._repository) if self._is_work(f"{top}/{path}")]

    def _is_work(self, full: str) -> bool:
        return os.path.exists(full) and not os.path.exists(f"{full}/.git")

    def _chosen_for(self, entry: Entry) -> list[str]:
        """The changed files that it names; else all, if they are few; else those most like it in words."""
        text = " ".join([entry.title, entry.body, entry.text("when")])
        names = {os.path.basename(word.rstrip("./")) for word in re.findall(r"[\w./-]*\.\w[\w./-]*", text)}
        if named := [path for path in self._changed if os.path.basename(path) in names]:
            return named[:_MOST]
        paths = [path for path in self._changed if not _SET_UP.match(path)]
        if len(paths) <= _MOST:
            return paths
        words = words_of(entry)
        shared = {path: len(words & self._words.get(path, set())) for path in paths}
        best = max(shared.values())
        close = [path for path in paths if best and shared[path] * 3 >= best * 2]
        return sorted(close, key=lambda path: -shared[path])[:_MOST]

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        return {
            path: set(terms(f"{path} {(self._checkout.text(path) or '')[:_CHARACTERS_READ]}"))
            for path in self._changed[:_FILES_READ]
        }
