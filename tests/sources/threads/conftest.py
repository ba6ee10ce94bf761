import os
import tempfile
from pathlib import Path

import pytest

from tests.sources.threads.sites import GitHub, GitLab, serving

TOOLS = Path(__file__).parents[3] / ".tools"


@pytest.fixture
def project(repo, at):
    at("2024-01-01T10:00:00Z")
    repo.commit("Start the shop with a pool", {"pool.py": "SIZE = 20\n"})
    return repo


@pytest.fixture
def clients(home, monkeypatch):
    """The real gh and glab, with none of the user's logins."""
    folders = [TOOLS / name / "bin" for name in ("gh", "glab")]
    if not all(folder.is_dir() for folder in folders):
        pytest.skip("gh or glab is missing; install/test fetches them")
    for name in [
        name for name in os.environ if name.startswith(("GH_", "GITHUB_", "GL", "GITLAB_", "OAUTH_"))
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


@pytest.fixture
def github(project, clients, home):
    """gh sends every request to this site's socket, whatever the host."""
    site, folder = GitHub("github.com"), home / ".config/gh"
    project.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    project.git("config", "kyb.model", "none")
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory(prefix="kyb", dir="/tmp") as short, serving(site, f"{short}/socket"):
        folder.mkdir(parents=True)
        (folder / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {short}/socket\n')
        hosts = (f"{host}:\n  user: reader\n  oauth_token: none\n" for host in ("github.com", "code.invalid"))
        (folder / "hosts.yml").write_text("".join(hosts))
        yield site


@pytest.fixture
def gitlab(project, clients, home):
    """A self-hosted site, with its projects in subgroups."""
    site, file = GitLab("lab.invalid", "acme/web/shop"), home / ".config/glab-cli/config.yml"
    project.git("remote", "add", "origin", "ssh://git@lab.invalid:2222/acme/web/shop.git")
    project.git("config", "kyb.model", "none")
    with serving(site) as port:
        file.parent.mkdir(parents=True)
        login = f"    api_protocol: http\n    api_host: 127.0.0.1:{port}\n    token: none\n"
        file.write_text(f"host: lab.invalid\nhosts:\n  lab.invalid:\n{login}")
        file.chmod(0o600)
        yield site
