"""Who made the commits that this clone's hooks have seen: a person or an agent.

The hooks append a line `WHO COMMIT` for each, or `WHO OLD NEW` for an amend or a rebase.
"""

import re
from functools import cached_property

from git_kyb.capture.drafts import trailers_of
from git_kyb.capture.merges import is_program
from git_kyb.code.commits import CodeCommit, full_ids, read_commits
from git_kyb.entry.model import Entry
from git_kyb.git.repository import Repository

MAKERS = "makers"
_LINE = re.compile(r"^(person|agent) (?:([0-9a-f]{40,64}) )?([0-9a-f]{40,64})\b", re.M)
_MOST_READ = 20_000
_HELPER = re.compile(r"^(?:co-authored|assisted)-by: *(.*)", re.I | re.M)


class Makers:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        # Oldest first. The first line about a commit counts, since a later one only says who pushed it.
        self._is_agents: dict[str, bool] = {}
        self._earlier: dict[str, list[str]] = {}
        for who, old, new in _LINE.findall(repository.read_state(MAKERS))[-_MOST_READ:]:
            self._is_agents.setdefault(new, who == "agent")
            if old and old != new:
                self._earlier.setdefault(new, []).append(old)

    def is_agents(self, commit: str) -> bool:
        """Whether an agent made the commit, or one that it replaces. A rebase is no review."""
        waiting, seen = [commit], set()
        while waiting:
            if (one := waiting.pop()) not in seen:
                seen.add(one)
                waiting += self._earlier.get(one, ())
        return any(map(self._is_agents.get, seen))

    def is_persons(self, entry: Entry) -> bool:
        """Whether a person first put these very words into a commit."""
        return self._statements.get(statement_of(entry), False)

    @cached_property
    def _statements(self) -> dict[tuple[str, str, str], bool]:
        olds = {old for own in self._earlier.values() for old in own}
        marked = read_commits(self._repository, [*self._is_agents, *olds], "--no-walk", "-i", "--grep=^ *kyb")
        commits = {one.id: one for one in marked}
        said = {one.id: {*map(statement_of, trailers_of(one))} for one in marked}
        lost = olds - full_ids(self._repository, olds).keys()
        found: dict[tuple[str, str, str], bool] = {}
        for commit in filter(commits.__contains__, self._is_agents):
            earlier = self._earlier.get(commit, [])
            is_persons = not (self._is_agents[commit] or _names_a_program(commits[commit]))
            for statement in said[commit]:
                is_new = not any(old in lost or statement in said.get(old, ()) for old in earlier)
                found.setdefault(statement, is_persons and is_new)
        return found


def statement_of(entry: Entry) -> tuple[str, str, str]:
    return entry.kind, entry.title, entry.body


def _names_a_program(commit: CodeCommit) -> bool:
    """Some agents set no variable by which a hook could know them, but sign their commits."""
    return any(map(is_program, [commit.author, commit.committer, *_HELPER.findall(commit.message)]))
