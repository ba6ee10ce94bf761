"""Repositories on one machine that share a group, for the tests of scopes."""

import pytest

import git_kyb
from tests.team import Clone, Team

GROUP = "group:team"
FORGE = "forge.example"


class Machine(Team):
    """`shared` is the empty repository of the group `team`. Only local remotes can be reached."""

    def __init__(self, folder):
        super().__init__(folder)
        self.shared = self.bare("shared")

    def project(self, name, *, member=True):
        """A repository with no remote."""
        project = Clone.create(self.folder / name)
        return self.join(project) if member else project

    def join(self, project):
        git_kyb.group_add(project.memory, "team", str(self.shared.path))
        return project

    def serve(self, *starts):
        """Let URLs that start like this stand for the repositories in this folder."""
        for start in starts:
            self.hub.git("config", "--global", "--add", f"url.{self.folder}/.insteadOf", start)


@pytest.fixture
def machine(tmp_path, home, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    machine = Machine(tmp_path)
    yield machine
    machine.settle()


@pytest.fixture
def switch_machine(tmp_path_factory, monkeypatch):
    """`switch_machine("second")` gives the stores outside a repository another place."""
    folder = tmp_path_factory.mktemp("machines")
    return lambda name: monkeypatch.setenv("XDG_DATA_HOME", str(folder / name))


def addresses(project, **filters):
    return sorted(f"{row.scope}/{row.key}" for row in git_kyb.list_entries(project.memory, **filters).entries)
