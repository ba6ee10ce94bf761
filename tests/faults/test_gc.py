"""`git gc --prune=now` deletes whatever no ref reached when it looked, however new it is."""

import subprocess
import threading
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import git_kyb
from tests.faults import scenes
from tests.faults.scenes import Scene, check_git, succeed
from tests.faults.tripwire import resume, some_steps
from tests.support import cases
from tests.team import team as team

pytestmark = pytest.mark.faults

GC = ["git", "gc", "--quiet", "--prune=now"]
# Its id starts with 00, so that it is the first thing pruned.
GARBAGE = "garbage 9"


def holds_a_ref(clone):
    return any(
        any(clone.path.glob(f".git/{name}.lock")) for name in ("refs/**/*", "reftable/*", "packed-refs")
    )


@pytest.mark.parametrize(("prepare", "count"), [(scenes.write, 5), (scenes.sync, 3), (scenes.bulk_import, 1)])
def test_a_whole_gc_in_the_middle_of_a_command(tmp_path, tripwire, prepare, count):
    interrupt_with_a_gc(Scene(tmp_path, prepare), tripwire, count)


def test_a_whole_gc_in_the_middle_of_a_write_in_the_newest_formats(tmp_path, tripwire, newest_formats):
    interrupt_with_a_gc(Scene(tmp_path, scenes.write), tripwire, 1)


def interrupt_with_a_gc(scene, tripwire, count):
    for step in some_steps(scene.steps(tripwire), cases(count)):
        with scene.trial(f"with a gc at step {step}") as clone:
            with tripwire.paused(clone, scene.command, step) as process:
                # Git's gc gives up on a ref that any other git is just moving.
                clone.run(*GC, status=None if holds_a_ref(clone) else 0)
            assert process.returncode == 0, process.errors
            scene.check(is_acknowledged=True)


@pytest.mark.parametrize("prepare", [scenes.write, scenes.sync, scenes.bulk_import])
def test_a_whole_command_in_the_middle_of_a_gc(tmp_path, tripwire, prepare):
    def with_garbage(team):
        clone, arguments = prepare(team)
        clone.git("hash-object", "-w", "--stdin", stdin=GARBAGE)
        return clone, arguments

    def has_begun_pruning(step):
        with scene.trial("without a command") as clone, tripwire.paused(clone, GC, step):
            return not any((clone.path / ".git/objects").glob("00/*"))

    scene = Scene(tmp_path, with_garbage)
    steps = scene.steps(tripwire, GC)
    # The worst moment: it has settled what is reachable, and deleted nothing yet.
    worst = bisect_left(range(len(steps) + 1), True, lo=1, key=has_begun_pruning) - 1
    assert 1 < worst < len(steps)
    for step in [worst, *some_steps(steps, cases(1) - 1)]:
        with scene.trial(f"at step {step} of the gc") as clone:
            with tripwire.paused(clone, GC, step) as process, unless_it_holds_a_ref(clone, process):
                succeed(clone, *scene.arguments)
            assert process.returncode == 0, process.errors
            assert list(clone.path.glob(".git/objects/pack/*.keep")) == []
            scene.check(is_acknowledged=True)


@contextmanager
def unless_it_holds_a_ref(clone, process):
    """The command may wait for that lock, so the gc must go on."""
    timer = threading.Timer(0.5, resume, [process])
    if holds_a_ref(clone):
        timer.start()
    yield
    timer.cancel()


def test_writes_while_one_gc_follows_another(team):
    ann = team.founder()
    wanted, collections = [f"entry-{number:03}" for number in range(cases(10))], 0
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(lambda: [ann.add(key, commits=["HEAD"]) for key in wanted])
        while not writing.done():
            collections += subprocess.run(GC, cwd=ann.path, capture_output=True).returncode == 0
    assert [written.key for written in writing.result()] == wanted
    assert collections
    ann.run(*GC)
    check_git(ann)
    assert ann.keys() == ann.stored_keys() == [*wanted, "first"]
    assert git_kyb.doctor(ann.memory).problems == []
