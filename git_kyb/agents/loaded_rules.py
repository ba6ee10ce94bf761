"""The rule files that an agent loads by itself, which recall therefore need not give it."""

import json
import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress

from git_kyb.agents.adapters import adapter_named, agent_names, expanded
from git_kyb.code.checkout import Checkout
from git_kyb.git.files import read_text
from git_kyb.git.repository import Repository

# An agent follows no import that stands in code.
_IMPORT = r"```(?s:.*?)```|`[^`\n]*`|(?<!\S)@([\w./-]*\w)"
_MOST_FILES = 100


class LoadedRules:
    """As the work tree has them, since that is what the agent reads."""

    def __init__(self, agent: str | None, repository: Repository, checkout: Checkout) -> None:
        self._adapter = adapter_named(agent if agent and agent in agent_names() else "generic")
        self._repository, self._checkout = repository, checkout

    def texts(self, folders: Iterable[str]) -> dict[str, str]:
        """What it has once it has touched a file in these folders: the text of each file, by its real path.

        A folder of rules is listed too, without a text.
        """
        rules, checkout, here = self._adapter.rules, self._checkout, self._repository.prefix
        at_start = ["", *(here[: at.end()] for at in re.finditer("/", here))]
        on_touch = self._renamed() or rules.on_touch
        named = [folder + name for folder in at_start for name in (*rules.at_start, *on_touch)]
        waiting = [path for path in named if checkout.has_path(path)]
        if not any(path.endswith(tuple(self._adapter.project.instructions)) for path in waiting):
            waiting += [folder + name for folder in at_start for name in rules.otherwise]
        waiting += [folder + name for folder in folders for name in on_touch]
        found: dict[str, str] = {}
        # The list grows by the imports as it is read.
        for path in waiting:
            if checkout.has_path(path) and checkout.real(path) not in found and len(found) < _MOST_FILES:
                text = found[checkout.real(path)] = checkout.text(path) or ""
                imports = filter(None, re.findall(_IMPORT, text)) if rules.follows_imports else ()
                waiting += [posixpath.normpath(posixpath.join(path, "..", name)) for name in imports]
        return found

    def _renamed(self) -> list[str]:
        """The names that the agent's settings give its instruction file."""
        adapter = self._adapter
        files = (adapter.project.hooks, expanded(adapter.user.hooks)) if adapter.instructions_setting else ()
        for file in files:
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                path = os.path.join(self._repository.work_tree or "", file)
                stated = json.loads(read_text(path).removeprefix("\ufeff") if os.path.isfile(path) else "")
                for key in adapter.instructions_setting:
                    stated = stated[key]
                return [str(one) for one in ([stated] if isinstance(stated, str) else stated)]
        return []
