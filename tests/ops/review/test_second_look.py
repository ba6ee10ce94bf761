"""`review` of entries that the code has left behind."""

import pytest

import git_kyb as kyb
from tests.ops.trust import agent, entry, waiting

LIMITS = "def cap():\n    return 128 * 1024\n\n\ndef floor():\n    return 4\n"
RAISED = LIMITS.replace("128 * 1024", "1024 * 1024")


@pytest.fixture
def capped(repo, memory):
    repo.commit("Add the limits", {"limits.py": LIMITS})
    kyb.add(memory, "Cap command lines at 128 KiB", key="cap", anchors=["limits.py:cap"])
    kyb.add(memory, "Use at least four files", key="floor", anchors=["limits.py:floor"])


def abandon(repo, writer, key):
    repo.git("switch", "-qc", "wide")
    repo.commit("Widen the partitions", {"wide.py": "FILES = 8\n"})
    kyb.decide(writer, "Partitions hold at least 8 files", key=key, rationale="Fewer start faster.")
    repo.git("switch", "-q", "main")
    assert not any(row.second_look for row in kyb.review(repo.memory, where={"key": key}).entries)
    repo.git("branch", "-qD", "wide")


@pytest.mark.slow
def test_changed_code_is_shown_beside_its_entry_until_an_ack(repo, memory, capped):
    repo.commit("Raise the cap", {"limits.py": RAISED})
    [row] = kyb.review(memory).entries
    assert (row.key, row.standing, row.second_look) == ("cap", "active", "limits.py:cap has changed")
    diff = row.code_diffs["limits.py:cap"]
    assert "-    return 128 * 1024\n+    return 1024 * 1024\n" in diff and "floor" not in diff
    assert waiting(memory, kinds=["decision"]) == []

    acked = kyb.ack(memory, ["cap"])
    assert waiting(memory) == []
    kyb.undo(memory, acked.version)
    assert waiting(memory) == ["cap"]


def test_the_listing_shows_the_code_as_text(repo, capped):
    repo.commit("Raise the cap", {"limits.py": LIMITS.replace("128 * 1024", '"\x1b[2J"')})
    listing = repo.git("kyb", "review")
    assert "check again: limits.py:cap has changed" in listing and "    -    return 128 * 1024" in listing
    assert "[2J" in listing and "\x1b" not in listing
    assert "git kyb retract KEY" in listing and "dismiss" not in listing


@pytest.mark.slow
def test_code_that_is_gone_waits_until_an_ack_and_code_that_moved_does_not(repo, memory, capped):
    repo.git("mv", "limits.py", "bounds.py")
    repo.commit("Rename the limits")
    repo.commit("Drop the cap", {"bounds.py": LIMITS.partition("\n\n\n")[2]})
    [row] = kyb.review(memory).entries
    assert row.second_look == "limits.py:cap is gone"
    assert "-def cap():" in row.code_diffs["limits.py:cap"]
    kyb.ack(memory, ["cap"])
    assert waiting(memory) == []


@pytest.mark.slow
def test_records_of_the_past_and_withdrawn_entries_do_not_wait(repo, memory, capped):
    kyb.add(memory, "Look into the cap", kind="task", anchors=["limits.py:cap"])
    guess = {"captured": "guess"}
    kyb.add(memory, "The cap was lowered", anchors=["limits.py:cap"], fields=guess, scope="private")
    kyb.add(memory, "The cap was 64 KiB", key="old", anchors=["limits.py:cap"])
    kyb.supersede(memory, "old", "cap")
    repo.commit("Raise the cap", {"limits.py": RAISED})
    assert waiting(memory) == ["cap"]


def test_a_long_diff_is_cut_and_says_so(repo, memory):
    repo.commit("Add a table", {"table.py": "".join(f"OLD_{n} = {n}\n" for n in range(100))})
    kyb.add(memory, "The table is sorted", anchors=["table.py"])
    repo.commit("Rewrite it", {"table.py": "".join(f"NEW_{n} = {-n}\n" for n in range(100))})
    lines = kyb.review(memory).entries[0].code_diffs["table.py"].splitlines()
    assert (len(lines), lines[-1]) == (121, "@@ 83 more lines @@")
    assert kyb.review(memory, patch=True).entries[0].code_diffs["table.py"].endswith("+NEW_99 = -99\n")


def test_the_entry_of_an_abandoned_branch_waits_until_an_ack(repo, memory, capped):
    abandon(repo, memory, "partitions")
    [row] = kyb.review(memory).entries
    assert (row.key, row.second_look, row.code_diffs) == ("partitions", "the branch wide was abandoned", {})
    kyb.ack(memory, ["partitions"])
    assert waiting(memory) == []


@pytest.mark.parametrize(
    ("verdict", "left"), [(kyb.ack, ["cap", "partitions"]), (kyb.dismiss, ["cap"])], ids=["ack", "dismiss"]
)
@pytest.mark.slow
def test_all_leaves_what_needs_a_look_of_its_own(repo, memory, capped, verdict, left):
    abandon(repo, agent(repo), "partitions")
    kyb.add(agent(repo), "Builds are slow", key="slow")
    repo.commit("Raise the cap", {"limits.py": RAISED})
    result = verdict(memory, all=True)
    assert "slow" in [one.key for one in result.entries]
    assert waiting(memory) == left and entry(memory, "cap").standing == "active"
    assert any(f"--all left out {len(left)} entr" in notice for notice in result.notices)


def test_dismiss_does_not_retract_a_reviewed_entry(repo, memory, capped):
    repo.commit("Raise the cap", {"limits.py": RAISED})
    with pytest.raises(kyb.InvalidInput, match="nothing to dismiss"):
        kyb.dismiss(memory, ["cap"])
    assert waiting(memory) == ["cap"]


def test_a_capture_is_by_its_commits_author_whoever_ran_it(repo, memory):
    author = {"GIT_AUTHOR_NAME": "Pool Author"}
    repo.commit(
        "Limit the pool\n\nKyb-Lesson: The gateway drops a fifth socket", {"pool.py": "N = 4\n"}, env=author
    )
    repo.git("kyb", "capture", env={"KYB_AGENT": "bot"})
    kyb.add(agent(repo), "Builds are slow")
    listing = repo.git("kyb", "review")
    assert (listing.count("by Pool Author"), listing.count("by bot")) == (1, 1)


@pytest.mark.parametrize(
    "verdict",
    [
        lambda memory, expect: kyb.ack(memory, [f"cap@{expect}"]),
        lambda memory, expect: kyb.retract(memory, "cap", reason="Raised", expect=expect),
        lambda memory, expect: kyb.edit(memory, "cap", title="Cap them at 1 MiB", expect=expect),
    ],
    ids=["ack", "retract", "edit"],
)
def test_a_verdict_covers_only_the_code_that_was_shown(repo, memory, capped, verdict):
    repo.commit("Raise the cap", {"limits.py": RAISED})
    [shown] = kyb.review(memory).entries
    (repo.path / "limits.py").write_text(LIMITS.replace("128 * 1024", "None"))
    with pytest.raises(kyb.Conflict, match="has changed since it was shown"):
        verdict(memory, shown.expect)
    [again] = kyb.review(memory).entries
    assert "+    return None" in again.code_diffs["limits.py:cap"]
    assert verdict(memory, again.expect).changed and waiting(memory) == []
