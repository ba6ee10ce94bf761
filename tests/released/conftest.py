from functools import cache

import pytest

from tests.released.program import RELEASES, Program, extract_release


@pytest.fixture(scope="session")
def released_tree(tmp_path_factory):
    """Gives the folder with a release's source."""
    return cache(lambda commit: extract_release(commit, tmp_path_factory.mktemp("release")))


@pytest.fixture(params=RELEASES)
def release(request):
    """A test that takes it runs once for each release."""
    return request.param


@pytest.fixture
def released(release, released_tree, tmp_path):
    return Program(tmp_path / "released", released_tree(release))
