"""`capture` over a history that is there already."""

import os

import pytest

import git_kyb
from tests.capture.code import EXPLAINED, GUESSED, MARKED, MARKED_TITLE, held, note, pool, titled
from tests.support import FAKE_TOKEN, Repo
from tests.team import team as team


@pytest.fixture
def code(repo):
    repo.commit("Start", pool())
    return repo


@pytest.mark.slow
def test_a_history_becomes_private_drafts_in_one_commit(code):
    first = code.commit(GUESSED, {**pool(acquire=3), "CHANGELOG.md": "x", "uv.lock": "y", "docs/a b.md": "z"})
    code.commit("Tidy")
    code.commit(MARKED, pool(3, 4))
    plan = code.json("capture", "--dry-run")
    assert (plan["created"], plan["changed"], held(code)) == (2, False, {})
    assert not (code.path / ".git/kyb/private.git").exists()
    done = code.json("capture")
    assert (done["entries"], list(done["versions"])) == (plan["entries"], ["private"])
    entry = titled(code, "Lock before reading").entry
    assert entry.items("anchors") == ["docs/a b.md", "src/pool.py", "src/pool.py:acquire"]
    assert (entry.body, entry.items("commits"), entry.standing) == (EXPLAINED, [first], "unreviewed")
    assert titled(code, MARKED_TITLE).entry.items("anchors") == ["src/pool.py", "src/pool.py:release"]
    assert code.json("capture")["changed"] is False


@pytest.mark.slow
def test_a_hundred_trivial_commits_leave_nothing(code):
    subjects = ["Fix typo", "wip", "Bump version to 1.2", "Add a test", "Merge branch 'main'"]
    stream = "".join(
        f"commit refs/heads/main\ncommitter T <t@example.com> {1700000000 + at} +0000\ndata <<END\n"
        f"{subjects[at % 5]}\nEND\n" + ("" if at else "from refs/heads/main^0\n")
        for at in range(100)
    )
    code.git("fast-import", "--quiet", stdin=stream)
    code.commit(GUESSED)
    assert (git_kyb.capture_commits(code.memory).commits, list(held(code))) == (102, ["Lock before reading"])


@pytest.mark.slow
def test_six_clones_make_one_entry(team):
    author = team.founder()
    author.commit("Start", pool())
    author.commit(MARKED, pool(3))
    author.commit(GUESSED, pool(4))
    author.git("push", "-q")
    clones = [team.clone(f"clone-{number}") for number in range(6)]
    # No setting of one clone may bend the entry.
    (clones[0].path / ".git/info/attributes").write_text("*.py -diff\n")
    clones[1].git("config", "diff.algorithm", "patience")
    for clone in clones:
        git_kyb.capture_commits(clone.memory)
        git_kyb.ack(clone.memory, [titled(clone, "Lock before reading").entry.key])
    for clone in (*clones, clones[0]):
        assert clone.sync().clashes == []
    assert held(clones[0]) == {
        "About first": "repo active",
        MARKED_TITLE: "repo unreviewed",
        "Lock before reading": "repo active",
    }


@pytest.mark.slow
def test_a_range_limits_it_and_a_bad_one_is_refused(code):
    code.commit(MARKED)
    code.commit(GUESSED)
    assert [one.title for one in git_kyb.capture_commits(code.memory, ["HEAD~1.."]).entries] == [
        "Lock before reading"
    ]
    for revision in ("nowhere", "src/pool.py", "--output=x"):
        assert "names no commits" in code.kyb("capture", "--", revision, status=2).stderr


def test_a_repository_without_commits_yields_nothing(repo):
    assert repo.kyb("capture").stdout == "Captured 0 entries.\n"


def test_a_dismissed_capture_is_not_proposed_again(code):
    code.commit(GUESSED, pool(3))
    [one] = git_kyb.capture_commits(code.memory).entries
    git_kyb.dismiss(code.memory, [one.key])
    code.git("commit", "-q", "--amend", "-m", f"Another subject\n\n{EXPLAINED}")
    code.commit(MARKED)
    again = git_kyb.capture_commits(code.memory)
    assert ([entry.title for entry in again.entries], again.skipped) == ([MARKED_TITLE], [])


def test_a_revert_marks_the_captures_of_its_commit_stale_once(code):
    reverted = code.commit(GUESSED, pool(3))
    git_kyb.add(code.memory, "By hand", commits=[reverted])
    code.git("revert", "--no-edit", reverted)
    git_kyb.capture_commits(code.memory)
    assert held(code) == {"Lock before reading": "private stale", "By hand": "repo active"}
    git_kyb.ack(code.memory, [titled(code, "Lock before reading").entry.key], keep_private=True)
    git_kyb.capture_commits(code.memory)
    assert held(code)["Lock before reading"] == "private active"


@pytest.mark.slow
def test_bad_commits_are_skipped_and_doctor_tells(code):
    code.commit(f"{GUESSED} {FAKE_TOKEN}")
    lost = code.commit(f"Lose a tree\n\n{EXPLAINED}", {"lost/file": "x"})
    tree = code.git("rev-parse", f"{lost}:lost")
    raw = code.git("cat-file", "commit", "HEAD").partition("\n\n")[0].replace(code.tip("HEAD~"), lost)
    garbled = code.git(
        "hash-object", "-w", "-tcommit", "--stdin", stdin=raw.encode() + b"\n\nFix\n\nKyb: caf\xe9"
    )
    code.git("update-ref", "HEAD", garbled)
    code.commit(MARKED, pool(3))
    os.unlink(code.path / ".git/objects" / tree[:2] / tree[2:])
    done = code.json("capture")
    assert (done["created"], len(done["skipped"])) == (1, 3)
    told = code.kyb("doctor").stderr
    assert all(cause in told for cause in ("a secret", "not UTF-8", "is missing")) and FAKE_TOKEN not in told
    code.kyb("doctor", "--fix")
    assert "skipped" not in code.kyb("doctor").stderr


def test_the_log_of_skips_is_bounded(code):
    stream = "commit refs/heads/main\ncommitter T <t@example.com> 1700000000 +0000\ndata 0\n"
    code.git("fast-import", "--quiet", stdin=f"{stream}from refs/heads/main^0\n{stream * 80}")
    assert len(git_kyb.capture_commits(code.memory).skipped) == 81
    assert code.kyb("doctor").stderr.count("is empty") == 50


def test_a_wide_commit_is_anchored_to_folders(code):
    for number in range(25):
        (code.path / f"src/part{number}.py").write_text("x")
    code.git("add", ".")
    code.commit(MARKED, {"README": "x"})
    assert git_kyb.capture_commits(code.memory).entries[0].anchors == ["README", "src"]


def test_untouched_drafts_expire_unless_their_commit_lands(team, at):
    clone = team.founder()
    at("2020-01-01T00:00:00Z")
    clone.commit(f"Landed\n\n{EXPLAINED} One.")
    clone.git("push", "-q")
    clone.commit(f"Abandoned\n\n{EXPLAINED} Two.")
    clone.commit(f"Edited\n\n{EXPLAINED} Three.")
    git_kyb.capture_commits(clone.memory)
    git_kyb.edit(clone.memory, titled(clone, "Edited").entry.key, tags=["mine"])
    clone.git("reset", "-q", "--hard", "origin/main")
    assert git_kyb.capture_commits(clone.memory).dropped == 1
    assert set(held(clone, scope="private")) == {"Landed", "Edited"}


@pytest.mark.slow
def test_an_agent_captures_but_shares_nothing(team):
    clone = team.founder()
    clone.commit(MARKED)
    clone.git("push", "-q")
    assert [
        one.scope for one in git_kyb.capture_commits(git_kyb.Memory.open(clone.path, agent="x")).entries
    ] == ["private"]
    git_kyb.capture_commits(clone.memory)
    assert held(clone)[MARKED_TITLE] == "repo unreviewed" and held(clone, scope="private") == {}


def test_init_says_what_the_history_would_yield(code):
    code.commit(GUESSED)
    told = code.kyb("init", "--no-model", "--no-hooks").stdout
    assert "2 commits would give 1 entry" in told and "Kyb: " in told and held(code) == {}


@pytest.mark.parametrize("options", [[], ["--object-format=sha256"]])
@pytest.mark.slow
def test_notes_follow_the_entries_and_are_rebuilt(tmp_path, options):
    code = Repo.create(tmp_path / "code", *options)
    code.commit("Start", pool())
    commit = code.commit(MARKED, pool(3))
    [draft] = git_kyb.capture_commits(code.memory).entries
    git_kyb.add(code.memory, "Zebra \x1b[31m", key="zebra", commits=["HEAD"])
    git_kyb.add(code.memory, "Mine alone", scope="private", commits=["HEAD"])
    assert note(code, commit) == "zebra: Zebra  [31m"
    git_kyb.ack(code.memory, [draft.key])
    lines = [f"{draft.key}: {MARKED_TITLE} (lesson)", "zebra: Zebra  [31m"]
    assert note(code, commit).splitlines() == lines
    made = code.tip("refs/notes/kyb")
    code.git("update-ref", "-d", "refs/notes/kyb")
    code.kyb("index")
    assert code.tip("refs/notes/kyb") == made
    git_kyb.retract(code.memory, "zebra", reason="Wrong")
    assert note(code, commit).splitlines() == lines[:1]


def test_scrub_erases_an_entry_from_the_notes_too(code):
    git_kyb.add(code.memory, "Kept words", commits=["HEAD"])
    git_kyb.add(code.memory, "Regretted words", key="oops", commits=["HEAD"])
    git_kyb.scrub(code.memory, "oops")
    everything = code.git("cat-file", "--batch-all-objects", "--batch")
    assert "Regretted" not in everything and note(code, "HEAD") == "kept-words: Kept words"
    code.git("fsck", "--no-dangling")
