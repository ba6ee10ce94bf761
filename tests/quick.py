"""Which tests `pytest --quick` leaves out, and which tests have their commands forked.

Mark a test `slow` if it takes over a third of a second of CPU time and quicker tests run the same code.
A quick run of named files or folders keeps the slow tests and those with the model.
"""

import sys
from pathlib import Path

import pytest

from tests.forking import launch

_ALWAYS_LEFT_OUT = ("browser", "installation", "faults")
LEFT_OUT = (*_ALWAYS_LEFT_OUT, "model", "slow")
_NEED_MORE = (*_ALWAYS_LEFT_OUT, "model")
# A test that takes one of these fixtures has its marker without saying so.
_MARKER_OF_FIXTURE = {
    "browser": "browser",
    "released_tree": "installation",
    "tripwire": "faults",
    "model_cache": "model",
}
# A fork has everything imported already. So a full run starts commands afresh in these folders, which test
# the ways in, and in the tests that need more than a repository.
_STARTED_AFRESH = tuple(Path(__file__).parent / name for name in ("cli", "install", "mcp", "warm", "web"))


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=f"leave out the tests marked {', '.join(LEFT_OUT)}")
    parser.addoption("--no-fork", action="store_true", help="start every command afresh")


def _has_marker(item, names):
    return any(map(item.get_closest_marker, names))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    seen = set()
    for item in items:
        for fixture in _MARKER_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(_MARKER_OF_FIXTURE[fixture])
        # Each case of a test with a remote and clones starts hundreds of gits, so only the first is quick.
        if "team" in item.fixturenames and item.function in seen:
            item.add_marker("slow")
        seen.add(item.function)
    if config.getoption("quick"):
        markers = _ALWAYS_LEFT_OUT if config.getoption("file_or_dir") else LEFT_OUT
        left_out = {item for item in items if _has_marker(item, markers)}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="session")
def _forking_program():
    with launch.serving() as program:
        yield program


@pytest.fixture(autouse=True)
def _commands(request):
    option, item = request.config.getoption, request.node
    is_about_starting = _has_marker(item, _NEED_MORE) or any(map(item.path.is_relative_to, _STARTED_AFRESH))
    # A script's first line cannot name a Python whose path has a space.
    can_fork = sys.platform == "linux" and " " not in sys.executable and not option("no_fork")
    if can_fork and (option("quick") or not is_about_starting):
        with launch.forked_commands(request.getfixturevalue("_forking_program")):
            yield
    else:
        yield
