"""SIGKILL, for a command and every git that it runs, between or amid any of their changes to files."""

import pytest

from tests.faults import scenes
from tests.faults.scenes import Scene
from tests.faults.tripwire import some_steps
from tests.support import cases

pytestmark = pytest.mark.faults


@pytest.mark.parametrize(
    ("prepare", "kills"),
    [
        (scenes.first_write, 2),
        (scenes.write, 4),
        (scenes.move, 2),
        (scenes.sync, 4),
        (scenes.bulk_import, 2),
        (scenes.index_build, 2),
    ],
)
def test_a_killed_command_leaves_nothing_to_mend(tmp_path, tripwire, prepare, kills):
    kill_again_and_again(Scene(tmp_path, prepare), tripwire, kills)


def test_a_killed_write_in_the_newest_formats(tmp_path, tripwire, newest_formats):
    kill_again_and_again(Scene(tmp_path, scenes.write), tripwire, 1)


def kill_again_and_again(scene, tripwire, kills):
    steps, killed = some_steps(scene.steps(tripwire), cases(kills)), 0
    for step in steps:
        with scene.trial(f"with a kill at step {step}") as clone:
            was_killed = tripwire.kill(clone, scene.command, step)
            scene.check(is_acknowledged=not was_killed)
        killed += was_killed
    assert killed >= len(steps) / 2


def test_an_import_that_is_killed_while_git_puts_its_pack_in_place(tmp_path, tripwire):
    """The repeat makes the same pack, and so meets what is left of the first under the same name."""
    scene = Scene(tmp_path, scenes.bulk_import)
    first_link = scene.steps(tripwire).index("l") + 1
    for step in range(first_link - 1, first_link + 1):
        with scene.trial(f"with a kill at step {step}") as clone:
            assert tripwire.kill(clone, scene.command, step)
            assert list(clone.path.glob(".git/objects/pack/*.keep"))
            scene.check(is_acknowledged=False)
