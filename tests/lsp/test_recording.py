"""Recording from a selection: the anchor is right, and nothing that was typed is lost."""

import pytest

import git_kyb
from tests.lsp.client import AFTER_A_DELAY
from tests.relevance.shop import POOL
from tests.support import FAKE_TOKEN, eventually, keys

pytestmark = pytest.mark.slow
CLOSING = "\n\ndef close(driver):\n    driver.flush(wait=True)\n    driver.close()\n"


def start(client, file, first, last, kind="decision"):
    draft = client.run(client.actions(file, first, last)[f"Record a {kind} about these lines"])
    client.open(draft)
    return draft


def titled(draft, title):
    return draft.read_text().replace("title: ", f"title: {title}")


def test_the_anchor_is_the_selected_unsaved_code_wherever_that_goes(shop, repo, connect):
    client, pool = connect(), repo.path / "pool.py"
    client.open(pool)
    client.type(pool, POOL + CLOSING)
    draft = start(client, pool, 14, 15)
    assert draft.is_relative_to(repo.path / ".git") and draft.parent.stat().st_mode & 0o077 == 0
    cursor = client.shown[-1]["selection"]["start"]
    assert draft.read_text().split("\n")[cursor["line"]][: cursor["character"]] == "title: "
    client.save(pool, "import os\n\n\n" + POOL + CLOSING)
    text = titled(draft, "Flush: see #12").replace("rationale:", "rationale: Rows were lost.")
    client.save(draft, text[: text.index(": see")], AFTER_A_DELAY)
    client.save(draft, text)
    client.told("recorded flush-see-12")
    for _ in ("saved", "committed"):
        shown = git_kyb.show(repo.memory, "flush-see-12")
        assert (shown.moved, shown.code_changed) == ({"pool.py:14-15": "pool.py:17-18"}, [])
        repo.git("commit", "-qam", "Close the pool", "--allow-empty")
    assert (shown.entry.kind, shown.entry.standing, shown.entry.body) == ("decision", "active", "")
    assert "Rows were lost." in client.hover(pool, 17)
    client.save(draft, text.replace("Flush: see #12", "Flush before closing"))
    eventually(lambda: git_kyb.show(repo.memory, "flush-see-12").entry.title == "Flush before closing")
    assert keys(git_kyb.list_entries(repo.memory).entries) == ["flush-see-12"]
    git_kyb.edit(repo.memory, "flush-see-12", body="A teammate's words.")
    client.save(draft, text)
    client.told("has been changed since")
    client.save(draft, text.replace("Flush: see #12", "Flush before closing"))
    client.close(draft)
    eventually(lambda: not [*draft.parent.iterdir()])
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_closing_records_what_the_editor_saved_by_itself_unless_later_typing_was_discarded(
    shop, repo, connect
):
    client, pool = connect(), repo.path / "pool.py"
    client.open(pool)
    given_up, finished = start(client, pool, 1, 2), start(client, pool, 6, 7)
    client.save(given_up, titled(given_up, "Size the"), AFTER_A_DELAY)
    client.type(given_up, given_up.read_text() + "Or rather not.")
    client.close(given_up)
    client.told("is not recorded yet")
    client.save(finished, titled(finished, "Skip empty batches"), AFTER_A_DELAY)
    client.run({"command": "kyb.leave", "arguments": [finished.as_uri()]})
    client.told("recorded skip-empty-batches")
    assert keys(git_kyb.list_entries(repo.memory).entries) == ["skip-empty-batches"]
    eventually(lambda: not finished.exists())
    assert "Size the" in given_up.read_text()


def test_a_refused_text_outlasts_the_server_and_is_recorded_by_the_next(shop, repo, connect):
    client, pool = connect(), repo.path / "pool.py"
    client.open(pool)
    draft = start(client, pool, 6, 7, "lesson")
    client.save(draft, draft.read_text() + "Empty batches come from retries.\n")
    client.told("the entry has no title")
    client.save(draft, titled(draft, "Skip them, as in\n#212 and others"))
    client.told("is a comment, and would be dropped")
    text = draft.read_text().replace("\n#212 and others", "").replace("them, as in", "empty batches")
    text += f"Try it with {FAKE_TOKEN}\n"
    client.save(draft, text)
    eventually(lambda: len(client.messages) == 3)
    assert str(draft) in client.messages[2] and FAKE_TOKEN not in client.messages[2]
    assert "Not recorded" in client.marks(draft)[0]["message"]
    client.close(draft)
    client.told("is not recorded yet")
    assert client.leave() == ""
    assert draft.read_text() == text and repo.tip() is None

    client = connect()
    client.open(pool)
    assert str(draft) in client.told("is not recorded yet")
    finish = client.actions(pool, 1)["Record your draft of a lesson about pool.py:6-7"]
    assert client.run(finish) == draft
    draft.write_text(text.replace(FAKE_TOKEN, "a token"))
    client.run(finish)
    entry = git_kyb.show(repo.memory, "skip-empty-batches").entry
    assert (entry.kind, entry.items("anchors")) == ("lesson", ["pool.py:6-7"])
    assert "come from retries" in entry.body
    eventually(lambda: not draft.exists())


def test_a_save_just_before_leaving_is_recorded_and_nothing_is_sent(shop, repo, connect, tmp_path):
    remote = repo.clone(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    git_kyb.add(repo.memory, "A first entry")
    git_kyb.sync(repo.memory, publish=True)
    repo.git("config", "kyb.syncOnWrite", "true")
    client, pool, sent = connect(), repo.path / "pool.py", remote.tip()
    client.open(pool)
    blank, draft = start(client, pool, 1, 2), start(client, pool, 6, 7)
    client.save(draft, titled(draft, "Skip empty batches"))
    assert client.leave() == ""
    [notice] = git_kyb.show(repo.memory, "skip-empty-batches").notices
    assert "1 write not yet sent" in notice
    assert sent and remote.tip() == sent
    # The editor may have text for the other one, which the command line can record too.
    assert blank.exists() and not draft.exists()
    blank.write_text(titled(blank, "Size the pool by site"))
    repo.kyb("add", "Size the pool by site", "--from", blank)
    entry = git_kyb.show(repo.memory, "size-the-pool-by-site").entry
    assert (entry.kind, entry.items("anchors")) == ("decision", ["pool.py:1-2"])


def test_a_client_that_is_no_editor_has_an_agents_rights(shop, repo, connect):
    git_kyb.decide(repo.memory, "Size the pool by site", key="by-site", anchors=["pool.py:open_pool"])
    client, pool, tip = connect("some-tool"), repo.path / "pool.py", repo.tip()
    client.open(pool)
    client.type(pool, POOL.replace("settings.pool_size", "100"))
    eventually(lambda: client.marks(pool))
    offered = client.actions(pool, 2)
    assert "Open the entry by-site" in offered and not any("onfirm" in title for title in offered)
    client.run({"command": "kyb.confirm", "arguments": [pool.as_uri(), "by-site"]})
    assert "an agent (some-tool) may not" in client.messages[0] and repo.tip() == tip
    draft = start(client, pool, 6, 7)
    client.save(draft, titled(draft, "Skip empty batches"))
    client.told("by the agent some-tool")
    assert git_kyb.show(repo.memory, "skip-empty-batches").entry.standing == "unreviewed"
    assert "unreviewed" in client.hover(pool, 6)
