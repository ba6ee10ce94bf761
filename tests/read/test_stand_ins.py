"""An entry that takes another's place says so: a successor, or one of a nearer scope with the same key."""

import pytest

import git_kyb
from tests.support import keys
from tests.team import refusal


@pytest.fixture(autouse=True)
def pool(repo, memory):
    repo.commit("Start", {"pool.py": "SIZE = 4\n", "other.py": "N = 1\n"})
    git_kyb.add(memory, "The pool has four sockets", key="pool", kind="decision", anchors=["pool.py"])


def test_a_successor_without_an_anchor_is_shown_at_the_code_of_the_old_entry(memory):
    for old, new in (("pool", "eight"), ("eight", "nine")):
        git_kyb.add(memory, f"Use {new}", key=new, kind="decision")
        notices = git_kyb.supersede(memory, old, new).notices
        assert any("--anchor pool.py" in one for one in notices) == (old == "pool")
        [row] = git_kyb.why(memory, "pool.py:1").entries
        assert (row.key, row.bears) == (new, "replaces pool, which was about pool.py")
    git_kyb.edit(memory, "nine", anchors=["other.py"])
    assert [keys(git_kyb.why(memory, path).entries) for path in ("pool.py", "other.py")] == [[], ["nine"]]


def test_a_private_entry_never_hides_the_teams_in_silence(memory):
    git_kyb.add(memory, "Book the swimming lane", key="pool", scope="private")
    [row] = git_kyb.list_entries(memory).entries
    assert [one.text for one in row.warning_labels] == ["hides the active entry in repo"]
    assert [one.text for one in git_kyb.show(memory, "repo/pool").warning_labels] == [
        "hidden by private/pool"
    ]
    for answer in (
        git_kyb.why(memory, "pool.py"),
        git_kyb.search(memory, "four sockets"),
        git_kyb.list_entries(memory, kinds=["decision"]),
    ):
        assert "repo/pool is left out, since private/pool has its key" in answer.notices
    for_the_team = git_kyb.why(memory, "pool.py", markdown=True)
    assert keys(for_the_team.entries) == ["pool"] and "private" not in f"{for_the_team.notices}"


def test_the_old_address_of_a_moved_entry_names_the_new_one(memory):
    git_kyb.move(memory, "pool", scope="private")
    error = refusal("not_found", git_kyb.edit, memory, "repo/pool", body="Late.")
    assert error.details["moved_to"] == "private/pool"
