"""`review` on a real terminal."""

import os
import sys

import pexpect
import pytest

import git_kyb as kyb
from tests.ops.trust import agent, entry, exchange, listed, waiting
from tests.team import team as team

PROMPT = "[q] quit > "


class Reviewer:
    def __init__(self, repo, *options, **env):
        env = {**os.environ, "NO_COLOR": "1", "PAGER": "cat", **env}
        arguments = ["kyb", "review", *options]
        self.child = pexpect.spawn("git", arguments, cwd=repo.path, env=env, encoding="utf-8", timeout=120)

    def press(self, typed):
        """Wait for the prompt and answer it. Returns what was shown before."""
        self.child.expect_exact(PROMPT)
        self.child.send(typed)
        return self.child.before.replace("\r\n", "\n")

    def end(self):
        rest = self.child.read().replace("\r\n", "\n")
        self.child.close()
        assert "Traceback" not in rest
        return rest


@pytest.fixture
def queue(repo):
    kyb.write_entries(agent(repo), [{"title": key, "body": f"All of {key}."} for key in "abcd"])


@pytest.mark.slow
def test_one_key_press_settles_each_entry(repo, memory, queue):
    reviewer = Reviewer(repo)
    first = reviewer.press("a")
    assert "[1/4]" in first and "through bot" in first and "All of a." in first
    assert "Approved a" in reviewer.press("V")
    reviewer.press("d")
    reviewer.press("s")
    assert "1 approved, 1 verified, 1 dismissed; 1 still waiting." in reviewer.end()
    assert reviewer.child.exitstatus == 0
    assert [entry(memory, key).standing for key in "abcd"] == [
        "active",
        "verified",
        "retracted",
        "unreviewed",
    ]


def test_the_next_entry_is_found_without_checking_all_the_code(repo, memory, monkeypatch):
    monkeypatch.setattr(sys.modules[kyb.review.__module__], "_SECONDS_FOR_THE_NEXT", 0)
    repo.commit(files={f"{key}.py": "SIZE = 1\n" for key in "abcd"})
    for key in "abcd":
        kyb.decide(memory, key, anchors=[f"{key}.py"])
    repo.commit(files={"a.py": "SIZE = 2\n", "c.py": "SIZE = 2\n"})
    found = []
    for key, is_unfinished in (("c", True), ("a", False)):
        queue = kyb.review(memory, limit=1, besides=found)
        assert ([one.key for one in queue.entries], bool(queue.notices)) == ([key], is_unfinished)
        found.append(f"repo/{key}")
    assert kyb.review(memory, limit=1, besides=found).total == 0


def test_a_limit_ends_the_review(repo, queue):
    reviewer = Reviewer(repo, "-n", "1")
    assert "[1/1]" in reviewer.press("s")
    assert "Nothing changed; 4 still waiting." in reviewer.end()


def test_an_edit_is_shown_as_a_diff_and_dismissing_it_keeps_the_entry(repo, memory):
    kyb.add(memory, "Limit", body="Two tries.")
    kyb.edit(agent(repo), "limit", body="Five tries.")
    reviewer = Reviewer(repo)
    shown = reviewer.press("d")
    assert "    -Two tries.\n    +Five tries." in shown and "[d] dismiss the edit" in shown
    reviewer.end()
    assert (entry(memory, "limit").body, waiting(memory)) == ("Two tries.", [])


def test_a_slip_is_undone_and_stray_keys_do_nothing(repo, memory, queue):
    reviewer = Reviewer(repo)
    reviewer.press("d\r")
    assert "[2/4]" in reviewer.press("\x1b[A")
    # An escape sequence ends with a pause.
    assert reviewer.child.expect([pexpect.TIMEOUT, "Approved"], timeout=1) == 0
    reviewer.child.send("?u")
    assert "Undid the dismiss of a" in reviewer.press("q")
    assert "Nothing changed; 4 still waiting." in reviewer.end()
    assert waiting(memory) == list("abcd")


def test_a_verdict_covers_only_the_text_on_the_screen(repo, memory, queue):
    reviewer = Reviewer(repo, "-n1")
    reviewer.press("")
    kyb.edit(agent(repo), "a", body="Changed meanwhile.")
    reviewer.child.send("a")
    again = reviewer.press("\x04")
    assert "error: a has changed since" in again and "Changed meanwhile." in again
    reviewer.end()
    assert waiting(memory) == list("abcd")


def test_an_entry_is_mended_in_the_editor_and_an_interrupt_loses_no_verdict(repo, memory, queue):
    reviewer = Reviewer(repo, GIT_EDITOR="echo Mended. >>")
    reviewer.press("e")
    assert "Mended." in reviewer.press("a")
    reviewer.press("\x03")
    reviewer.end()
    assert listed(memory, trusted=True) == ["a"]
    assert entry(memory, "a").body == "All of a.\nMended."


@pytest.mark.slow
def test_a_clash_is_settled_by_the_number_of_a_side(team):
    ann, bob = team.pair()
    ann.edit("first", body="From Ann.")
    bob.edit("first", body="From Bob.")
    exchange(ann, bob)
    listing = Reviewer(ann, "--list").end()
    assert "`git kyb resolve KEY`" in listing and "git kyb ack" not in listing
    reviewer = Reviewer(ann)
    shown = reviewer.press("2")
    assert "[a]" not in shown and "[2] keep side 2" in shown
    assert "1 resolved; 0 still waiting" in reviewer.end()
    assert ann.entry("first").body in shown.partition("Side 2")[2]


@pytest.mark.slow
def test_for_an_agent_a_pipe_or_on_request_it_is_a_list(repo, queue):
    for shown in (
        Reviewer(repo, "--list").end(),
        Reviewer(repo, KYB_AGENT="bot").end(),
        repo.kyb("review", stdin="aaaa").stdout,
    ):
        assert "4 entries; `git kyb ack KEY`" in shown and PROMPT not in shown


@pytest.mark.slow
def test_one_key_keeps_retracts_or_edits_an_entry_whose_code_changed(repo, memory):
    repo.commit("Add the cap", {"limits.py": "def cap():\n    return 128\n"})
    for key in "cba":
        kyb.add(memory, key, body=f"{key} is 128.", anchors=["limits.py:cap"])
    repo.commit("Raise the cap", {"limits.py": "def cap():\n    return 1024\n"})
    reviewer = Reviewer(repo, GIT_EDITOR="sed -i 's/is 128/is 1024/'")
    shown = reviewer.press("a")
    assert "a is 128." in shown and "-    return 128\n+    return 1024" in shown
    assert "[a] keep" in shown and "[d] retract" in shown
    reviewer.press("d")
    reviewer.press("e")
    assert "1 approved, 1 retracted, 1 edited; 0 still waiting." in reviewer.end()
    assert [entry(memory, key).standing for key in "abc"] == ["active", "retracted", "active"]
    assert entry(memory, "b").text("reason") == "limits.py:cap has changed"
    assert entry(memory, "c").body == "c is 1024."


def test_keep_covers_only_the_code_on_the_screen(repo, memory):
    repo.commit("Start", {"cap.py": "CAP = 1\n"})
    kyb.add(memory, "The cap is low", anchors=["cap.py"])
    repo.commit("Raise it", {"cap.py": "CAP = 2\n"})
    reviewer = Reviewer(repo)
    reviewer.child.expect_exact(PROMPT)
    repo.commit("Lift it", {"cap.py": "CAP = None\n"})
    reviewer.child.send("a")
    again = reviewer.press("q")
    assert "has changed since it was shown" in again and "+CAP = None" in again
    assert "1 still waiting" in reviewer.end()
