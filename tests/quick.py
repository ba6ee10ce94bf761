"""`pytest --quick`: which tests it leaves out, and how it starts commands."""

import sys

import pytest

from tests.forking.launch import forked_commands

LEFT_OUT = ("browser", "installation", "faults")
# A test that takes one of these fixtures has its marker without saying so.
_MARKER_OF_FIXTURE = {"browser": "browser", "released_tree": "installation", "tripwire": "faults"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=f"leave out the tests marked {', '.join(LEFT_OUT)}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        for fixture in _MARKER_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(_MARKER_OF_FIXTURE[fixture])
    if config.getoption("quick"):
        left_out = {item for item in items if any(map(item.get_closest_marker, LEFT_OUT))}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="session", autouse=True)
def _commands(request):
    # A script's first line cannot name a Python whose path has a space.
    if request.config.getoption("quick") and sys.platform == "linux" and " " not in sys.executable:
        with forked_commands():
            yield
    else:
        yield
