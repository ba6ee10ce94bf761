"""These tests are seeded. KYB_SEEDS=30 makes them try ten times as many cases."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.tripwire import Tripwire


@pytest.fixture(scope="session")
def tripwire(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("the tripwire needs Linux and a C compiler")
    folder = tmp_path_factory.mktemp("tripwire")
    source = Path(__file__).with_name("tripwire.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "tripwire.so", source, "-ldl"], check=True)
    return Tripwire(folder / "tripwire.so", folder / "tally")
