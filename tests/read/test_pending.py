"""Entries that were written on a branch, as a team with pull requests meets them."""

import subprocess
import time

import pytest

import git_kyb
from git_kyb.ops.remember.capture import capture_new_commits
from git_kyb.read.filters import Selection
from git_kyb.read.pending import abandoned
from tests.mcp.client import connected, on_stdio
from tests.support import keys
from tests.team import team as team

BRANCH = "feature/eight"
TITLE = "Partitions hold at least 8 files"


def code(least=4, more=""):
    return {"partition.py": f"def least():\n    return {least}\n\n\ndef name():\n    return 'part'\n{more}"}


@pytest.fixture
def ann(team):
    """Has pushed some code and a memory, and stands on a new branch."""
    ann = team.founder()
    ann.commit("Add partitions", code())
    ann.git("push", "-q", "origin", "main")
    ann.git("switch", "-qc", BRANCH)
    return ann


def decide(clone, key="eight", title=TITLE, **options):
    return git_kyb.decide(clone.memory, title, key=key, **options)


def pending(clone, key="eight"):
    """What `show` and `list` agree on."""
    rows = {row.key: row.pending for row in git_kyb.list_entries(clone.memory).entries}
    assert rows[key] == git_kyb.show(clone.memory, key).pending
    return rows[key]


def given_up(clone):
    return {one.entry.key: one.branch for one in abandoned(Selection(clone.memory, {}))}


def update(clone):
    clone.git("pull", "-q", "--prune", "--ff-only")
    clone.sync()


def land(team, how, author="ann <ann@example.com>"):
    """Do what a forge's button does, after other work has gone in, and delete the branch."""
    forge = team.clone("forge")
    forge.commit("Other work", {"other.py": "OTHER = 1\n"})
    if how == "merge":
        forge.git("merge", "--no-ff", "-m", "Take it", f"origin/{BRANCH}")
    elif how == "rebase":
        forge.git("cherry-pick", f"main..origin/{BRANCH}")
    else:
        forge.git("merge", "--squash", f"origin/{BRANCH}")
        forge.git("commit", "-m", "Bigger batches (#7)", f"--author={author}")
    forge.git("push", "-q", "origin", "main", f":{BRANCH}")


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
@pytest.mark.parametrize("when", ["after the work", "before more work", "before an amendment", "before any"])
@pytest.mark.slow
def test_it_ends_when_the_work_lands(team, ann, how, when):
    if when != "before any":
        ann.commit("Raise the least", code(8))
    decide(ann)
    if when == "before an amendment":
        (ann.path / "partition.py").write_text(code(16)["partition.py"])
        ann.git("commit", "-qa", "--amend", "-m", "Raise it further")
    elif when != "after the work":
        ann.commit("Go on", code(8, "LARGEST = 64\n"))
    ann.sync()
    unaware = team.clone("bob")
    ann.git("push", "-q", "origin", BRANCH)
    aware = team.clone("eve")
    assert [pending(one) for one in (ann, unaware, aware)] == [None, BRANCH, BRANCH]
    ann.git("switch", "-q", "main")
    assert pending(ann) == BRANCH

    land(team, how)
    for clone in (ann, unaware):
        update(clone)
    # She neither prunes nor merges.
    aware.git("fetch", "-q")
    assert [pending(one) for one in (ann, unaware, aware)] == [None] * 3
    ann.git("branch", "-D", BRANCH)
    (ann.path / ".git/kyb/landing.json").unlink()
    assert pending(ann) is None


@pytest.mark.slow
def test_a_squash_under_another_name_is_known_by_its_lines(team, ann):
    (ann.path / "partition.py").write_text(code(8)["partition.py"])
    decide(ann)
    ann.git("commit", "-qam", "Raise the least")
    ann.sync()
    ann.git("push", "-q", "origin", BRANCH)
    land(team, "squash", author="Someone <else@example.com>")
    bob = team.clone("bob")
    assert git_kyb.show(bob.memory, "eight").entry.items("written_on")
    assert pending(bob) is None


def test_other_work_by_the_writer_on_the_same_file_does_not_end_it(team, ann):
    ann.commit("Raise the least", code(8))
    decide(ann, anchors=["partition.py:least"])
    ann.sync()
    ann.git("switch", "-q", "main")
    ann.commit("Add a limit", code(4, "LARGEST = 64\n"))
    ann.git("push", "-q", "origin", "main")
    bob = team.clone("bob")
    assert [(pending(one), given_up(one)) for one in (ann, bob)] == [(BRANCH, {})] * 2


def test_it_follows_the_readers_head_and_a_merge_that_is_taken_back(ann):
    ann.commit("Raise the least", code(8))
    decide(ann)
    for arguments, expected in (
        (("switch", "-c", "stacked"), None),
        (("switch", "--detach", "main"), BRANCH),
        (("switch", "--detach", BRANCH), None),
        (("switch", "main"), BRANCH),
        (("merge", BRANCH), None),
        (("reset", "--hard", "origin/main"), BRANCH),
    ):
        ann.git(*arguments)
        assert pending(ann) == expected, arguments


def test_a_clone_that_has_the_memory_but_not_the_latest_code(team, ann):
    bob = team.clone("bob")
    ann.commit("Other work", {"other.py": "OTHER = 1\n"})
    ann.git("push", "-q", "origin", "HEAD:main")
    decide(ann)
    ann.sync()
    bob.sync()
    assert pending(bob) == BRANCH


@pytest.mark.slow
def test_an_abandoned_branch_goes_to_review_and_only_then_does_ack_settle_it(team, ann, monkeypatch):
    ann.commit("Raise the least", code(8))
    decide(ann)
    ann.sync()
    unaware = team.clone("eve")
    ann.git("push", "-q", "origin", BRANCH)
    bob = team.clone("bob")
    git_kyb.ack(bob.memory, ["eight"])
    assert (pending(bob), given_up(bob)) == (BRANCH, {})

    ann.git("push", "-q", "origin", f":{BRANCH}")
    update(bob)
    assert (pending(bob), given_up(bob)) == (BRANCH, {"eight": BRANCH})
    assert given_up(unaware) == {}
    with monkeypatch.context() as patch:
        later = time.time() + 15 * 86_400
        patch.setattr(time, "time", lambda: later)
        assert given_up(unaware) == {"eight": BRANCH}
    assert git_kyb.ack(bob.memory, ["eight"]).changed
    assert (pending(bob), given_up(bob)) == (None, {})


@pytest.mark.slow
def test_it_is_labelled_and_ranked_under_settled_entries(ann):
    anchors = ["partition.py:least"]
    decide(ann, "four", "Each partition gets 4 files or more", anchors=anchors, any_branch=True)
    ann.add("lunch", "The files of the lunch menu are long, and nobody reads them to the end.")
    ann.commit("Raise the least", code(8))
    version = decide(ann, anchors=anchors).version

    def hits(**options):
        found = git_kyb.search(ann.memory, "partitions hold files", lexical=True, **options).hits
        return {hit.key: hit.score for hit in found}

    on_the_branch = hits()
    assert list(on_the_branch) == ["eight", "four", "lunch"]
    ann.git("switch", "-q", "main")
    assert list(hits()) == ["four", "eight", "lunch"]
    assert hits() | {"eight": on_the_branch["eight"]} == on_the_branch
    assert list(hits(limit=1)) == ["four"]
    assert list(hits(as_of=version).items()) == list(on_the_branch.items())
    for command in (["why", "partition.py"], ["recall", "--file", "partition.py"], ["brief"]):
        assert [key for key in keys(ann.json(*command)["entries"]) if key in ("four", "eight")] == [
            "four",
            "eight",
        ]
        assert ann.kyb(*command).stdout.count(f"pending on {BRANCH}") == 1
    for command in (["list"], ["show", "eight"]):
        assert f"pending on {BRANCH}" in ann.kyb(*command).stdout
    assert not git_kyb.search(ann.memory, "feature since", lexical=True).hits


def test_the_rule_that_a_pending_entry_replaces_holds_until_the_merge(ann):
    decide(ann, "four", "Partitions hold at least 4 files", any_branch=True)
    ann.commit("Raise the least", code(8))
    decide(ann)
    git_kyb.supersede(ann.memory, "four", "eight")

    def answer(**options):
        hits = git_kyb.search(ann.memory, "partitions", lexical=True, **options).hits
        return [(hit.key, hit.standing, hit.pending, hit.holds_until) for hit in hits]

    assert answer() == [("eight", "active", None, None)]
    ann.git("switch", "-q", "main")
    old = ("four", "superseded", None, BRANCH)
    assert answer() == answer(trusted=True) == [old, ("eight", "active", BRANCH, None)]
    brief = git_kyb.brief(ann.memory)
    assert f"applies until {BRANCH} is merged): Partitions hold at least 4 files" in brief.text
    assert brief.left_out == 0
    assert '"four"' not in (exported := ann.kyb("export", "--format", "jsonl").stdout).replace('["four"]', "")
    assert '"eight"' in exported
    retraction = git_kyb.retract(ann.memory, "eight", reason="Too slow.")
    assert answer() == [old]
    git_kyb.undo(ann.memory, retraction.version)
    ann.git("merge", BRANCH)
    assert answer() == [("eight", "active", None, None)]


@pytest.mark.slow
def test_which_writes_name_the_branch(ann):
    ann.git("switch", "-q", "main")
    for key in ("tagged", "reworded"):
        decide(ann, key, f"A decision to be {key}")
    ann.git("switch", "-q", BRANCH)
    ann.edit("tagged", tags=["io"])
    ann.edit("reworded", title="Another decision")
    ann.add("plain")
    ann.add("anchored", anchors=["partition.py"])
    ann.add("global", anchors=["partition.py"], scope="global")
    decide(ann, "always", "Tests use real git", any_branch=True)
    ann.edit("always", body="Mocks hid two bugs.")
    (ann.path / "in.jsonl").write_text('{"key": "imported", "title": "An old choice", "kind": "decision"}\n')
    ann.kyb("import", "in.jsonl")
    ann.commit("Use a queue\n\nKyb-Decision: Jobs go through a queue")
    ann.kyb("capture")
    ann.git("switch", "--detach")
    decide(ann, "detached", "A choice on no branch")
    ann.git("switch", "-q", "main")
    rows = git_kyb.list_entries(ann.memory).entries
    assert len(rows) == 10
    assert sorted(row.key for row in rows if row.pending) == ["anchored", "reworded"]


@pytest.mark.slow
def test_writing_it_again_changes_nothing_and_any_branch_settles_it_later(ann):
    for key in ("eight", "other"):
        assert f"pending until {BRANCH} is merged" in " ".join(decide(ann, key).hints)
    ann.commit("Raise the least", code(8))
    for branch in (BRANCH, "main"):
        ann.git("switch", "-q", branch)
        assert not decide(ann).changed
        assert not decide(ann, replace=True).changed
    assert pending(ann) == BRANCH
    ann.kyb("edit", "eight", "--any-branch")
    assert decide(ann, "other", any_branch=True).changed
    assert (pending(ann), pending(ann, "other")) == (None, None)


@pytest.mark.slow
def test_an_agent_sees_it_and_may_release_only_what_nobody_reviewed(ann):
    decide(ann)
    with connected(on_stdio(ann.path)) as agent:
        agent.call("kyb_add", title="Use UTC", key="utc", kind="decision", any_branch=True)
        agent.call("kyb_add", title="Use tabs", key="tabs", kind="decision")
        ann.git("switch", "-q", "main")
        rows = {row["key"]: row.get("pending") for row in agent.call("kyb_list")["entries"]}
        assert rows == {"first": None, "eight": BRANCH, "utc": None, "tabs": BRANCH}
        agent.call("kyb_edit", key="tabs", any_branch=True)
        assert "branch" in agent.error("kyb_edit", key="eight", any_branch=True)["message"]
    assert (pending(ann), pending(ann, "tabs")) == (BRANCH, None)


@pytest.mark.slow
def test_nothing_is_said_where_it_cannot_be_told(team, ann, repo):
    ann.commit("Raise the least", code(8))
    for key in ("eight", "wide", "garbled"):
        decide(ann, key)
    git_kyb.move(ann.memory, "wide", scope="global")
    ann.edit("garbled", fields={"written_on": "a whim since=--all"})
    ann.sync()
    ann.git("switch", "-q", "main")
    ann.commit("Other work", {"other.py": "OTHER = 1\n"})
    ann.git("push", "-q", "origin", "main")
    assert [pending(ann, key) for key in ("eight", "wide", "garbled")] == [BRANCH, None, None]
    repo.commit()
    assert pending(repo, "wide") is None

    shallow = team.clone("ci", "--depth=1")
    shallow.sync()
    assert pending(shallow) is None
    ann.git("remote", "remove", "origin")
    assert pending(ann) == BRANCH
    ann.git("branch", "-m", "main", "unusual")
    assert pending(ann) is None
    assert "written_on" not in ann.entry(decide(ann, "late", "A late choice").key).fields


@pytest.mark.slow
def test_git_is_started_once_for_a_warm_read_and_never_without_the_field(ann, monkeypatch):
    started, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda call, **how: started.append(call) or run(call, **how))

    def calls():
        # The place of the repository is remembered from the second time.
        for _ in range(2):
            git_kyb.list_entries(ann.memory)
        started.clear()
        git_kyb.list_entries(ann.memory)
        return len(started)

    without = calls()
    assert not (ann.path / ".git/kyb/landing.json").exists()
    for number in range(5):
        ann.commit(f"Step {number}", code(number))
        decide(ann, f"step-{number}", f"Step {number} is taken")
    ann.git("switch", "-q", "main")
    ann.sync()
    assert calls() == without + 1
    (ann.path / ".git/kyb/landing.json").write_text("[1, 2")
    assert pending(ann, "step-3") == BRANCH


def on_main(ann, message, files):
    ann.git("switch", "-q", "main")
    ann.commit(message, files)
    ann.git("push", "-q", "origin", "main")


def shares_a_word(team, ann):
    decide(ann)
    on_main(ann, "Fix a typo in the notes on partitions", {"README": "Partitions hold files.\n"})


def touches_the_anchored_file(team, ann):
    decide(ann, anchors=["partition.py"])
    on_main(ann, "Add a limit", code(4, "LARGEST = 64\n"))


def changes_the_same_line(team, ann):
    ann.commit("Raise the least", code(8))
    decide(ann)
    on_main(ann, "Stop the bleeding", code(5))


def has_the_same_subject(team, ann):
    ann.commit("Update partition.py", code(8))
    decide(ann)
    on_main(ann, "Update partition.py", code(4, "LARGEST = 64\n"))


def is_what_the_empty_branch_moves_to(team, ann):
    decide(ann)
    on_main(ann, "Other work", {"other.py": "OTHER = 1\n"})
    ann.git("rebase", "-q", "main", BRANCH)
    ann.git("push", "-q", "origin", BRANCH)


def is_what_the_branch_is_rebased_on(team, ann):
    ann.commit("Raise the least", code(8))
    decide(ann)
    on_main(ann, "Other work", {"other.py": "".join(f"OTHER_{number} = 1\n" for number in range(99))})
    ann.git("rebase", "-q", "main", BRANCH)
    ann.git("push", "-q", "origin", BRANCH)


def was_on_the_local_main_already(team, ann):
    ann.git("switch", "-q", "main")
    ann.commit("Other work", {"other.py": "OTHER = 1\n"})
    ann.git("switch", "-qC", BRANCH)
    decide(ann)
    ann.git("push", "-q", "origin", "main")


def is_the_branch_below(team, ann, *, with_work=False):
    ann.git("switch", "-qc", "below")
    ann.commit("Other work", {"other.py": "".join(f"OTHER_{number} = 1\n" for number in range(99))})
    ann.git("switch", "-qC", BRANCH)
    if with_work:
        ann.commit("Raise the least", code(8))
    decide(ann)
    ann.git("switch", "-q", "main")
    ann.git("merge", "--squash" if with_work else "--no-ff", "below", "-m", "Take it")
    on_main(ann, "Other work (#6)", {})


def is_the_branch_below_the_work(team, ann):
    is_the_branch_below(team, ann, with_work=True)


def is_another_branch_of_that_name(team, ann):
    decide(ann)
    ann.sync()
    eve = team.clone("eve")
    eve.git("switch", "-qc", BRANCH)
    eve.commit("Other work", {"other.py": "OTHER = 1\n"})
    eve.git("switch", "-q", "main")
    eve.git("merge", "--no-ff", "-m", f"Merge pull request #3 from eve/{BRANCH}", BRANCH)
    eve.git("push", "-q", "origin", "main")
    eve.sync()


@pytest.mark.parametrize(
    "other_work",
    [
        *(shares_a_word, touches_the_anchored_file, changes_the_same_line, has_the_same_subject),
        *(is_what_the_empty_branch_moves_to, is_what_the_branch_is_rebased_on, was_on_the_local_main_already),
        *(is_the_branch_below, is_the_branch_below_the_work, is_another_branch_of_that_name),
    ],
)
def test_it_stays_when_other_work_lands_that(team, ann, other_work):
    other_work(team, ann)
    ann.git("switch", "-q", "main")
    update(ann)
    assert [pending(one) for one in (ann, team.clone("bob"))] == [BRANCH] * 2


@pytest.mark.parametrize("how", ["fast-forward", "squash of a removal"])
def test_the_writers_hook_tells_the_team_of_work_that_came_after_the_entry(team, ann, how):
    git_kyb.decide(git_kyb.Memory.open(ann.path, agent="bot"), TITLE, key="eight")
    ann.sync()
    ann.init()
    ann.hold_worker()
    ann.commit("Go on", {"partition.py": "def least():\n    return 4\n"} if "removal" in how else code(8))
    ann.git("push", "-q", "--no-verify", "origin", BRANCH if "squash" in how else "HEAD:main")
    if "squash" in how:
        land(team, "squash")
    bob = team.clone("bob")
    assert pending(bob) == BRANCH
    ann.git("fetch", "-q", "--prune")
    ann.git("switch", "-q", "main")
    ann.git("branch", "-D", BRANCH)
    for _ in range(2):
        capture_new_commits(ann.memory, [], lambda: None)
    ann.git("push", "-q", "--no-verify", "origin", "kyb-memory")
    update(bob)
    assert pending(bob) is None
    assert [one.op for one in git_kyb.log(bob.memory, "eight").versions] == ["capture", "add"]
    assert git_kyb.show(bob.memory, "eight").agent == "bot"


def test_a_clone_that_is_behind_and_has_a_commit_of_its_own(team, ann, at):
    bob = team.clone("bob")
    on_main(ann, "Other work", {"other.py": "OTHER = 1\n"})
    ann.git("switch", "-qC", BRANCH)
    decide(ann)
    ann.sync()
    bob.sync()
    at(int(time.time()) + 60)
    bob.commit("Mine")
    assert pending(bob) == BRANCH
