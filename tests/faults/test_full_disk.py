"""A disk that fills up during a command: a small tmpfs, and a limit on file size, which needs no rights."""

import re
import shutil
import subprocess
from random import Random

import pytest

from tests.faults import scenes
from tests.faults.scenes import Scene, contents
from tests.support import cases

pytestmark = pytest.mark.faults

PAGE = 4096


@pytest.fixture
def disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path]).returncode:
        pytest.skip("mounting is not allowed here")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill_up(disk, pages_left):
    ballast = disk / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(disk).free - pages_left * PAGE))
    return ballast


def is_acknowledged(done):
    """Or else it is refused in words that name the cause."""
    if done.returncode:
        assert done.returncode == 1, done.stderr
        assert re.search("No space left|the disk has room", done.stderr), done.stderr
        assert "cannot reach" not in done.stderr
    return done.returncode == 0


@pytest.mark.parametrize(
    ("prepare", "most_pages"),
    [
        (scenes.first_write, 12),
        (scenes.write, 40),
        (scenes.move, 60),
        (scenes.sync, 40),
        (scenes.bulk_import, 120),
        (scenes.index_build, 40),
    ],
)
def test_a_command_that_runs_out_of_room(disk, prepare, most_pages):
    scene = Scene(disk, prepare)
    for pages in Random(1).sample(range(most_pages), min(cases(1), most_pages)):
        with scene.trial(f"with {pages} pages free") as clone:
            ballast = fill_up(disk, pages)
            done = clone.run(*scene.command, status=None)
            assert contents(clone) in (scene.before, scene.after)
            ballast.unlink()
            scene.check(is_acknowledged=is_acknowledged(done))


@pytest.mark.parametrize("prepare", [scenes.write, scenes.sync])
def test_a_command_that_meets_a_limit_on_file_size(tmp_path, prepare):
    scene = Scene(tmp_path, prepare)
    for blocks in [0, 1, 8, 64, 100][: cases(2)]:
        with scene.trial(f"with files of {blocks} blocks at most") as clone:
            done = clone.run(
                "sh", "-c", f'ulimit -f {blocks} && exec "$@"', "sh", *scene.command, status=None
            )
            scene.check(is_acknowledged=is_acknowledged(done))
