import pytest

from tests.relevance.shop import Shop


@pytest.fixture
def shop(repo):
    return Shop(repo)
