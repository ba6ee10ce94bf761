"""`git history` rewrites commits without running a hook."""

import pytest

import git_kyb
from tests.capture.code import held, pool
from tests.team import team as team
from tests.team import use as use

FIRST = "Cap the pool\n\nKyb-Lesson: Three are enough"
LATER = "Write it down\n\nKyb: The notes have it"


@pytest.fixture
def author(team, use):
    use("git")
    clone = team.clone("author")
    if "reword" not in clone.git("history", "-h", status=None):
        pytest.skip("this git has no history command")
    clone.commit("Start", pool())
    clone.git("push", "-q")
    return clone


def history(repo, command, commit, message, stdin=""):
    editor = {"GIT_EDITOR": 'printf "%s\\n" "$MESSAGE" >', "MESSAGE": message}
    repo.git("history", command, commit, env=editor, stdin=stdin)


def entries(repo):
    return list(map(repo.entry, repo.keys()))


def linked(repo):
    return {entry.title: entry.items("commits") for entry in entries(repo)}


@pytest.mark.parametrize("files", [pool(3), {}], ids=["a change", "an empty commit"])
@pytest.mark.parametrize(
    ("message", "title"),
    [
        ("Limit the pool\n\nKyb-Lesson: Three are enough", "Three are enough"),
        ("Cap the pool\n\nKyb-Lesson: Three will do", "Three will do"),
        ("Cap the pool\n\nWe measured it.\n\nKyb-Lesson: Three are enough", "Three are enough"),
        ("Limit the pool", None),
    ],
    ids=["subject", "trailer", "body", "taken back"],
)
@pytest.mark.slow
def test_a_reworded_commit_has_one_entry_with_its_new_words(author, files, message, title):
    author.add("by-hand", commits=[author.commit(FIRST, files)])
    author.commit(LATER, {"notes.txt": "three\n"})
    git_kyb.capture_commits(author.memory)
    history(author, "reword", "HEAD^", message)
    git_kyb.capture_commits(author.memory)
    new, own = author.tip("HEAD^"), [title] if title else []
    expected = {one: [new] for one in [*own, "About by-hand"]} | {"The notes have it": [author.tip("HEAD")]}
    assert (linked(author), len(author.keys())) == (expected, len(expected))
    assert any("We measured it" in entry.body for entry in entries(author)) == ("measured" in message)


def test_a_split_leaves_the_entries_of_its_parts(author):
    author.commit(FIRST, {"a.txt": "one\n", "b.txt": "two\n"})
    git_kyb.capture_commits(author.memory)
    history(author, "split", "HEAD", "A part\n\nKyb-Lesson: Three will do", stdin="y\nn\n")
    git_kyb.capture_commits(author.memory)
    assert linked(author) == {"Three will do": sorted([author.tip("HEAD^"), author.tip("HEAD")])}


@pytest.mark.slow
def test_the_next_push_shares_the_new_words_alone(team, author):
    author.init()
    author.sync(publish=True)
    author.commit(FIRST, pool(3))
    team.settle()
    history(author, "reword", "HEAD", "Limit the pool\n\nKyb-Lesson: Three will do")
    author.git("push", "-q", "origin", "main")
    team.settle()
    assert (held(author), len(team.hub.stored_keys())) == ({"Three will do": "repo unreviewed"}, 1)
