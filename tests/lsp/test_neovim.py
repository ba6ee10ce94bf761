"""A real Neovim, set up as the manual says."""

import json
import re
from pathlib import Path

import pytest

import git_kyb
from tests.relevance.shop import CRASH, POOL, RETRYING, TWICE
from tests.support import eventually

CHECKOUT = Path(__file__).parents[2]
NEOVIM = CHECKOUT / ".tools/nvim/bin/nvim"


@pytest.mark.slow
@pytest.mark.skipif(not NEOVIM.exists(), reason="Neovim is not in .tools; install/test gets it")
def test_hover_both_diagnostics_and_recording_on_unsaved_text(shop, repo, tmp_path):
    git_kyb.decide(repo.memory, "Size the pool by site", key="by-site", anchors=["pool.py:open_pool"])
    settings, temporary = tmp_path / "init.lua", tmp_path / "temporary"
    settings.write_text(
        re.search(r"```lua\n(.*?)```", (CHECKOUT / "man/editors.md").read_text(), re.DOTALL)[1]
    )
    temporary.mkdir()
    session = ("--headless", "-n", "-i", "NONE", "-u", settings, "-l", Path(__file__).with_name("neovim.lua"))
    seen = json.loads(repo.run(NEOVIM, *session, env={"RETRYING": RETRYING, "TMPDIR": str(temporary)}).stdout)

    [(level, code, message)] = seen["redo"]
    assert (level, code) == ("WARN", "for attempt in range(3):") and TWICE in message
    assert "Skip empty batches" in seen["hover"][0] and CRASH in seen["hover"][1]
    assert CRASH in seen["commit"] and "+    if not batch.rows:" in seen["commit"]
    [(level, code, message)] = seen["decision"]
    assert (level, code) == ("INFO", 'return Driver(settings.url, name="é😀", size=100)')
    assert "Size the pool by site" in message
    assert "confirmed by-site" in seen["messages"][0] and "recorded skip-empty-batches" in seen["messages"][1]
    assert seen["servers"] == 1

    # The buffer, with its two more lines, was never saved.
    assert (repo.path / "pool.py").read_text() == POOL
    shown = git_kyb.show(repo.memory, "skip-empty-batches")
    assert (shown.entry.standing, shown.moved) == ("active", {"pool.py:8-9": "pool.py:6-7"})
    eventually(lambda: not [*temporary.glob("kyb-*"), *repo.path.glob(".git/kyb/drafts/*/*")])
