import pytest

from tests.lsp.client import Client
from tests.relevance.shop import Shop


@pytest.fixture
def shop(repo):
    return Shop(repo)


@pytest.fixture
def connect(repo, tmp_path, monkeypatch):
    """Starts servers, which must end without a word on standard error."""
    clients = []
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))

    def start(*arguments, **options):
        clients.append(Client(repo.path, *arguments, **options))
        return clients[-1]

    yield start
    assert "".join(one.leave() for one in clients if not one.process.stderr.closed) == ""
