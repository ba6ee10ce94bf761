"""A revert is known by what it says and by what it did."""

import pytest

from git_kyb.sources.reverts.revert_index import RevertIndex

LINES = [f"setting_{number} = {number}\n" for number in range(9)]
TRIED = ["cache_avatars = True\n", "avatar_lifetime = 3600\n", "avatar_folder = 'avatars'\n"]


def reverts(repo, tip="HEAD", **more):
    repository = repo.memory.repository
    index = RevertIndex(repository)
    found = index.at(repository.commit_id(tip), **more)
    pairs = {one.attempt: (one.id, one.is_whole) for one in found.in_force}
    index.close()
    return pairs if found.is_complete else (pairs, "incomplete")


@pytest.fixture
def attempt(repo):
    repo.commit("Start", {"site.py": "".join(LINES)})
    attempt = repo.commit("Cache the avatars (#12)", {"site.py": "".join(LINES + TRIED)})
    repo.commit("Add a banner (#121)", {"site.py": "".join(["banner = 'on'\n", *LINES, *TRIED])})
    return attempt


def take_back(repo, message, kept=0, more=""):
    return repo.commit(message, {"site.py": "".join(["banner = 'on'\n", *LINES, *TRIED[:kept], more])})


@pytest.mark.parametrize(
    "message",
    [
        "Revert the cache\n\nThis reverts commit {id}.",
        "site: Revert #12 - too slow",
        "Speed up\n\ni.e. Revert commit {id}",
        "Mostly undo {short}",
        'Revert "Cache the avatars" (#130)\n\nReverts team/forum#12',
        'Revert "Cache the avatars"\n\nThis reverts commit 0123456789012345678901234567890123456789.',
        "Back out the caching",
    ],
)
def test_a_revert_is_known_however_it_says_so(repo, attempt, message):
    revert = take_back(repo, message.format(id=attempt, short=attempt[:7]), more="x = 1\n")
    assert reverts(repo) == {attempt: (revert, True)}


def test_an_inverse_patch_is_a_revert_though_the_file_has_changed_between(repo, attempt):
    revert = take_back(repo, "Make the site quick again")
    assert reverts(repo) == {attempt: (revert, True)}
    assert reverts(repo, "HEAD^") == {}


def test_a_partial_revert_is_told_from_a_whole_one(repo, attempt):
    revert = take_back(repo, f"Partially revert {attempt[:9]}", kept=2)
    assert reverts(repo) == {attempt: (revert, False)}
    [found] = repo.json("search", "cache avatars", "--in", "commits", "-n", "1")["sources"]
    assert (found["status"], found["outdated"], found["replaced_by"]) == ("partly reverted", False, revert)


def test_words_alone_make_no_revert(repo, attempt):
    repo.commit(f"Add a button to revert a post\n\nSee #12 and {attempt}.", {"button.py": "revert = True\n"})
    assert reverts(repo) == {}
    revert = take_back(repo, "Revert #12")
    assert reverts(repo) == {attempt: (revert, True)}


def test_a_reverted_merge_takes_back_its_commits_until_that_is_itself_reverted(repo, attempt):
    repo.git("switch", "-qc", "prefetch", "HEAD^")
    merged = repo.commit("Prefetch the basket", {"prefetch.py": "prefetch = True\n"})
    repo.git("switch", "-q", "-")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "prefetch")
    repo.git("revert", "--no-edit", "-m", "1", "HEAD")
    revert = repo.tip("HEAD")
    assert reverts(repo) == {merged: (revert, True), repo.tip("HEAD^"): (revert, True)}
    repo.git("revert", "--no-edit", "HEAD")
    assert reverts(repo) == {revert: (repo.tip("HEAD"), True)}


def test_the_saved_index_follows_new_commits_and_other_branches(repo, attempt):
    (repo.path / ".git/kyb").mkdir(exist_ok=True)
    assert reverts(repo) == {}
    revert = take_back(repo, "Revert #12")
    assert reverts(repo) == {attempt: (revert, True)}
    repo.git("switch", "-qc", "other", "HEAD^")
    other = take_back(repo, "Undo #12", kept=1)
    assert reverts(repo) == {attempt: (other, True)}
    assert reverts(repo, revert) == {attempt: (revert, True)}


def test_a_history_that_is_read_in_part_says_so_and_is_completed_later(repo, attempt):
    (repo.path / ".git/kyb").mkdir(exist_ok=True)
    revert = take_back(repo, "Revert #12")
    assert reverts(repo, most=2) == ({}, "incomplete")
    assert reverts(repo, most=3) == ({attempt: (revert, True)}, "incomplete")
    assert reverts(repo) == reverts(repo, most=2) == {attempt: (revert, True)}
