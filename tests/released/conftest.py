import pytest

from tests.released.program import RELEASES, Program, extract_release


@pytest.fixture(scope="session", params=RELEASES)
def released_tree(request, tmp_path_factory):
    return extract_release(request.param, tmp_path_factory.mktemp("release"))


@pytest.fixture
def released(released_tree, tmp_path):
    """The released program. A test that takes it runs once for each release."""
    return Program(tmp_path / "released", released_tree)


@pytest.fixture
def today(tmp_path):
    return Program(tmp_path / "today")
