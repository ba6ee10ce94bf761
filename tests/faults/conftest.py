"""These tests are seeded. KYB_SEEDS=30 makes them try ten times as many cases."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.tripwire import Tripwire
from tests.team import use as use


@pytest.fixture(scope="session")
def tripwire(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("the tripwire needs Linux and a C compiler")
    folder = tmp_path_factory.mktemp("tripwire")
    source = Path(__file__).with_name("tripwire.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "tripwire.so", source, "-ldl"], check=True)
    return Tripwire(folder / "tripwire.so", folder / "tally")


@pytest.fixture
def newest_formats(use, home):
    """A recent git, with SHA-256 and reftable. There libgit2 does not serve, and git does all the work."""
    use("git")
    with open(home / ".gitconfig", "a") as file:
        file.write("[init]\ndefaultObjectFormat = sha256\ndefaultRefFormat = reftable\n")
