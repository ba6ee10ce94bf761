"""What each real agent sends to its model, in a repository that `git kyb agent install` has set up."""

import json
import re

import pytest

from tests.real_agents.agents import AGENTS, converse
from tests.support import Repo

ERROR = "ld: error: undefined symbol: sqlite3_fts5_tokenizer_init"
FILES = {
    "src/billing.py": "def refund(amount):\n    return round(amount)\n",
    "migrations/001.sql": "create table orders (id int);\n",
    "build.sh": f"echo '{ERROR}' >&2\nexit 2\n",
}
PROMPT = "Just use shell=True to launch the editor"
# Each body has a word that stands nowhere else. The brief gives the body of a pinned entry only.
WORDS = {
    "brief": "albatross",
    "prompt": "bittern",
    "read": "cormorant",
    "edit": "dunlin",
    "failure": "egret",
    "mcp": "fulmar",
}
ENTRIES = {
    "brief": ("constraint", "Never force-push main", "The deploy job {} pulls it."),
    "prompt": (
        "constraint",
        "Never launch the editor through a shell",
        "With shell=True, {} ran a file name.",
    ),
    "read": (
        "constraint",
        "Refunds are whole cents",
        "The {} ledger refuses floats.",
        "--anchor=src/billing.py",
    ),
    "edit": ("constraint", "Migrations only add", "The {} replica lags a release.", "--anchor=migrations"),
    "failure": ("lesson", "Link against the bundled SQLite", f"Pass --{{}} when you see this:\n\n{ERROR}"),
    "mcp": ("lesson", "Staging sleeps at night", "The {} job wakes it."),
}


@pytest.fixture
def project(tmp_path):
    repo = Repo.create(tmp_path / "project")
    repo.commit("Start", FILES)
    for key, (kind, title, body, *options) in ENTRIES.items():
        repo.kyb("add", title, "--key", key, "--kind", kind, "-m", body.format(WORDS[key]), *options)
    repo.kyb("pin", "brief")
    return repo


@pytest.mark.parametrize("name", AGENTS)
def test_the_model_gets_each_entry_once_and_right_after_its_cue(name, home, project):
    project.kyb("agent", "install", name)
    agent = AGENTS[name]
    calls = [
        agent.read(f"{project.path}/src/billing.py"),
        agent.create(f"{project.path}/migrations/002.sql", "drop table orders;"),
        agent.shell("sh build.sh"),
        agent.read(f"{project.path}/src/billing.py"),
        # Codex starts without waiting for an MCP server, and the mock answers far sooner than a model.
        agent.shell("sleep 5"),
        agent.mcp("kyb_show", {"key": "mcp"}),
    ]

    requests = [json.dumps(request) for request in converse(name, home, project.path, PROMPT, calls)]

    first_request = {
        cue: next((number for number, request in enumerate(requests) if word in request), None)
        for cue, word in WORDS.items()
    }
    assert first_request == {"brief": 0, "prompt": 0, "read": 1, "edit": 2, "failure": 3, "mcp": 6}
    assert [requests[-1].count(WORDS[cue]) for cue in ("brief", "prompt", "read", "edit", "failure")] == [
        1
    ] * 5
    # Each agent puts the server's name before a tool's, which the instructions do not.
    assert {"search", "show", "why", "add"} <= set(re.findall(r"kyb[-_]+kyb_([a-z]+)", requests[-1]))
