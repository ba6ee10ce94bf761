"""Pending entries, and entries whose code has changed, has moved or is gone."""

import pytest
from playwright.sync_api import expect

import git_kyb
from tests.web.console.test_writing import press

MARKUP = "<img src=/probe>"
POOL = "def acquire(pool):\n    socket = pool.pop()\n    socket.reset()\n    return socket\n"


@pytest.fixture
def left_behind(repo, memory):
    code = {
        "cap.py": "def cap():\n    return 128\n",
        "old.py": "def retry():\n    return 2\n",
        "pool.py": POOL,
    }
    repo.commit("Start", code)
    for key, anchor in {"cap": "cap.py:cap", "retry": "old.py:retry", "pool": "pool.py:acquire"}.items():
        git_kyb.add(memory, f"About the {key}", key=key, anchors=[anchor])
    repo.git("mv", "pool.py", "sockets.py")
    repo.git("rm", "-q", "old.py")
    repo.commit("Rework", {"cap.py": f'def cap():\n    return "{MARKUP}"\n'})


def test_rows_and_entries_are_labelled(left_behind, repo, memory, api, console):
    repo.git("switch", "-qc", "wide")
    repo.commit("Widen", {"wide.py": "FILES = 8\n"})
    git_kyb.decide(memory, "About the partitions", key="partitions", rationale="Fewer start faster.")
    repo.git("switch", "-q", "main")
    page = console.open(api)
    labels = {
        "cap": "Code changed in cap.py:cap",
        "retry": "old.py:retry is gone",
        "pool": "Code moved",
        "partitions": "Pending on wide",
    }
    for key, label in labels.items():
        row = page.locator(".row").filter(has_text=f"About the {key}")
        expect(row.locator(".badge").last).to_have_text(label)
    for key, label in labels.items():
        console.go(f"entry/{key}")
        expect(page.locator(".entry-head .badge").last).to_have_text(label)
        expect(page.locator(".actions").get_by_text("Review")).to_have_count(int(key in ("cap", "retry")))
    expect(page.locator(".facts")).to_have_text("RationaleFewer start faster.")
    console.go("history/partitions")
    expect(page.locator(".diff")).to_contain_text("Fewer start faster.")
    expect(page.locator(".diff")).not_to_contain_text("written_on")
    console.go("entry/pool")
    expect(page.locator("aside.context")).to_contain_text("pool.py:acquire moved to sockets.py:acquire")


def test_review_shows_the_code_and_one_key_keeps_or_retracts(left_behind, repo, memory, api, console):
    page = console.open(api, "review/repo/cap")
    expect(page.locator(".callout")).to_contain_text("cap.py:cap has changed")
    expect(page.locator(".code-diff del")).to_have_text("    return 128")
    expect(page.locator(".code-diff ins")).to_contain_text(MARKUP)
    repo.commit("Lift the cap", {"cap.py": "def cap():\n    return None\n"})
    press(page, "a", said="changed while you were reading")
    console.was_refused(409)
    expect(page.locator(".code-diff ins")).to_have_text("    return None")
    assert git_kyb.show(memory, "cap").code_changed
    page.keyboard.press("a")
    expect(page.locator(".callout")).to_contain_text("old.py:retry is gone")
    page.keyboard.press("d")
    expect(page.locator(".empty")).to_contain_text("Nothing is waiting")
    assert git_kyb.show(memory, "cap").code_changed == []
    assert git_kyb.show(memory, "retry").entry.is_retracted


def test_a_new_wording_confirms_only_the_code_that_the_editor_showed(left_behind, repo, api, console):
    page = console.open(api, "edit/pool")
    page.get_by_label("Title").fill("Sockets are reset")
    repo.commit("Skip the reset", {"sockets.py": POOL.replace("reset", "keep")})
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("Its code has changed")
    console.was_refused(409)
    expect(page.locator(".code-diff ins")).to_have_text("    socket.keep()")
    press(page, "Control+Enter", said="Saved pool")


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_team_sees_the_code_only_where_sources_are_shared(left_behind, memory, serve, console, is_shared):
    token = git_kyb.add_token(memory, "reader", role="read").token
    client = serve(host="127.0.0.1", shares_sources=is_shared).holding(token)
    page = console.open(client, "review/repo/cap")
    expect(page.locator("article .callout")).to_contain_text("cap.py:cap has changed")
    expect(page.locator(".code-diff")).to_have_count(int(is_shared))
    expect(page.get_by_text("started without --sources")).to_have_count(int(not is_shared))
