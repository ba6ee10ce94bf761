"""Random everyday use of two clones: what a person wrote stays readable, and what is private stays here.

KYB_WALKS=0:260 runs the walks with those seeds, and prints a line for each if pytest is given -s.
"""

# ruff: noqa: T201

import os
import shutil
import time
from collections import Counter

import pytest

from tests.faults.everyday import Everyday
from tests.support import cases

MOVES = 75
CHOSEN = os.environ.get("KYB_WALKS")
SEEDS = range(*map(int, CHOSEN.split(":"))) if CHOSEN else range(cases(3))


@pytest.fixture(scope="module")
def tally():
    tally = Counter()
    yield tally
    print(f"\n{dict(tally)}")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_nothing_is_lost_and_nothing_leaks(tmp_path, at, tally, seed):
    walk, started = Everyday(tmp_path / "team", at, seed), time.monotonic()
    try:
        walk.run(MOVES)
    except Exception as error:
        tally["failed walks"] += 1
        print(f"\nseed {seed} FAILED: {error!r}", *walk.steps, sep="\n    ")
        raise
    finally:
        tally.update(walk.done, operations=len(walk.steps))
    assert walk.ledger.owed and walk.done.total() > MOVES / 2, "nearly every move was refused"
    print(
        f"\nseed {seed}: {len(walk.steps)} operations in {time.monotonic() - started:.1f} s;"
        f" {tally['operations']} so far, {tally['failed walks']} failed walks",
        flush=True,
    )
    shutil.rmtree(walk.team.folder)
