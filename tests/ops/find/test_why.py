import pytest

import git_kyb
from tests.capture.code import pool
from tests.support import keys


@pytest.fixture
def code(repo):
    """One entry for each way of bearing on line 5, which is in `acquire`."""
    first = repo.commit("Start", {**pool(), "src/pool.py.txt": "x", "other.py": "x"})
    line = repo.commit("Change acquire", pool(3))
    repo.commit("Change release", pool(3, 4))
    records = {
        "line": {"commits": [line]},
        "symbol": {"anchors": ["src/pool.py:Pool.acquire"]},
        "file": {"anchors": ["src/pool.py"]},
        "history": {"commits": [first[:10]]},
        "inside": {"anchors": ["src/pool.py:release"]},
        "folder": {"anchors": ["src/"]},
        "elsewhere": {"anchors": ["other.py", "src/pool.py.txt"]},
        "retracted": {"anchors": ["src/pool.py"], "standing": "retracted", "reason": "Wrong"},
    }
    git_kyb.write_entries(
        repo.memory, [{"key": key, "title": key, **fields} for key, fields in records.items()]
    )
    return repo


IN_ORDER = ["line", "symbol", "file", "history", "inside", "folder"]


def why(repo, *arguments, **options):
    return git_kyb.why(repo.memory, *arguments, **options).entries


@pytest.mark.slow
def test_the_most_specific_entry_comes_first(code):
    rows = why(code, "src/pool.py:5")
    assert keys(rows) == [row.match for row in rows] == IN_ORDER
    assert (
        keys(why(code, "src/pool.py:9"))[:2]
        == keys(why(code, "src/pool.py:release"))[:2]
        == ["inside", "file"]
    )
    assert keys(why(code, "src/pool.py"))[0] == "file"
    assert set(keys(why(code, "src"))) == {"folder", "file", "symbol", "inside", "elsewhere"}


def test_it_counts_the_changes_since_and_follows_a_rename(code):
    assert [row.changes_since for row in why(code, "src/pool.py:5") if row.key in ("line", "history")] == [
        1,
        2,
    ]
    code.commit("Change release again", pool(3, 5))
    assert why(code, "src/pool.py:5")[0].changes_since == 2
    (code.path / "lib").mkdir()
    code.git("mv", "src/pool.py", "lib/connections.py")
    code.commit("Rename")
    rows = why(code, "lib/connections.py:5")
    assert keys(rows) == IN_ORDER and rows[2].gone == []
    assert "code changed 3 times since" in code.kyb("why", "connections.py:5", cwd=code.path / "lib").stdout


def test_a_commit_gives_what_is_linked_to_it(code):
    assert (keys(why(code, commit="HEAD~")), keys(why(code, commit="HEAD~2"))) == (["line"], ["history"])
    assert "Nothing is recorded" in code.kyb("why", "--commit", "HEAD", "--in", "memory").stdout


@pytest.mark.slow
def test_a_change_gives_what_its_reviewer_should_know(code):
    code.git("switch", "-qc", "feature")
    git_kyb.add(code.memory, "own", commits=[code.commit("Change acquire again", pool(6, 4))])
    code.git("switch", "-q", "main")
    code.commit("Go on without it", {"other.py": "y"})
    for revisions in ("main...feature", "main..feature", "feature^!"):
        assert keys(why(code, diff=revisions)) == ["own", *IN_ORDER]
    (code.path / "src/pool.py").write_text(pool(3, 8)["src/pool.py"])
    assert keys(why(code, diff="HEAD"))[:2] == ["inside", "file"]


@pytest.mark.slow
def test_markdown_keeps_text_inert_and_private_entries_out(code):
    git_kyb.add(code.memory, "Ask @team <img src=x> *now*", body="Closes #12", anchors=["src/pool.py"])
    git_kyb.add(code.memory, "Mine alone", scope="private", anchors=["src/pool.py"])
    page = code.kyb("why", "src/pool.py", "--markdown").stdout
    assert r"Ask `@team` \<img src=x\> \*now\*" in page and "Closes `#12`" in page and "alone" not in page
    assert "mine-alone" in keys(why(code, diff="HEAD~..HEAD"))


@pytest.mark.slow
def test_a_shallow_clone_falls_back_on_anchors(code, tmp_path):
    git_kyb.add(code.memory, "last", commits=["HEAD"])
    shallow = code.clone(tmp_path / "shallow", "--depth=1")
    shallow.kyb("sync")
    answer = git_kyb.why(shallow.memory, "src/pool.py:5")
    assert keys(answer.entries)[:2] == ["symbol", "file"] and "shallow" in answer.notices[0]
    assert "line" not in [row.match for row in answer.entries]


@pytest.mark.slow
def test_a_bare_repository_and_a_missing_ignore_file_do_no_harm(code, tmp_path):
    code.git("config", "--global", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    for repo in (code, code.clone(tmp_path / "bare.git", "--bare")):
        assert keys(why(repo, "src/pool.py:5")) == IN_ORDER


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [
        (["../outside.py"], 2, "outside the repository"),
        (["src/pool.py:99"], 2, "has 9 lines"),
        (["src/pool.py:0"], 2, "no line 0"),
        (["nowhere.py"], 3, "no file"),
        (["--commit", "nowhere"], 3, "not a commit"),
        (["--diff", "main..nowhere"], 2, "not a range"),
        (["--diff=--output=x"], 2, "not a range"),
        ([], 2, "give one of"),
    ],
)
@pytest.mark.slow
def test_bad_input_names_its_cause(code, arguments, status, told):
    assert told in code.kyb("why", *arguments, status=status).stderr


def test_a_method_means_that_of_its_type(repo):
    text = "package a\n\nfunc (Host) Match() {\n\tone()\n}\n"
    repo.commit("Match hosts", {"a.go": text})
    repo.commit("Match paths", {"a.go": text + "\nfunc (*Path) Match() {\n\ttwo()\n}\n"})
    for owner in ("Host", "Path"):
        git_kyb.add(repo.memory, f"About {owner}", key=owner.lower(), anchors=[f"a.go:(*{owner}).Match"])
    answer = git_kyb.why(repo.memory, "a.go:Path.Match")
    assert [(row.key, row.match) for row in answer.entries] == [("path", "symbol"), ("host", "inside")]
    assert answer.sources[0].title == "Match paths"
    assert "nearest: Path.Match" in git_kyb.why(repo.memory, "a.go:Pth.Match").notices[0]
    assert "as Host.Match, Path.Match" in git_kyb.why(repo.memory, "a.go:Match").notices[0]
