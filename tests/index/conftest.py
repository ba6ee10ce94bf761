import pytest

from tests.index.sample import fill


@pytest.fixture
def filled(memory):
    return fill(memory)
