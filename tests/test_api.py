import subprocess
import sys

import pytest

import git_kyb
from git_kyb.registry.table import OPERATIONS
from install import public_api
from tests.support import keys


def test_the_main_job_from_python(model, memory):
    git_kyb.add(memory, "Postgres pool is capped at 20", body="More would exhaust pgbouncer.", key="pool")
    git_kyb.add(memory, "Lunch is at noon", key="lunch")
    found = git_kyb.search(memory, "how many database connections")
    assert (found.mode, keys(found.hits)) == ("hybrid", ["pool", "lunch"])
    assert git_kyb.to_json(git_kyb.show(memory, "pool"))["body"] == "More would exhaust pgbouncer."


@pytest.mark.slow
def test_every_operation_is_public():
    public = {getattr(git_kyb, name) for name in git_kyb.__all__}
    assert [row.name for row in OPERATIONS.values() if row.load() not in public] == []
    assert git_kyb.add in public


def test_importing_the_package_loads_nothing_else():
    script = "import sys, git_kyb; print([name for name in sys.modules if name.startswith('git_kyb')])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "['git_kyb']\n"


def test_the_generated_module_is_current():
    assert public_api.API.read_text() == public_api.source(), "run: .venv/bin/python install/public_api.py"
