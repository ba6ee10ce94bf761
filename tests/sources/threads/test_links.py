"""From a commit to its pull request and its issues, and from an address to a whole thread."""

from contextlib import closing

import pytest

from git_kyb.sources.threads.links import issues_closed, pull_request_of
from git_kyb.sources.threads.local_copy import LocalCopy
from tests.sources.threads.copies import PROJECT, day, post, save, thread
from tests.support import FAKE_TOKEN


def opened(repo):
    return closing(LocalCopy(repo.memory.repository))


def number_of(repo, commit, message=""):
    with opened(repo) as copy:
        found = pull_request_of(copy, commit, message)
    return found and found.number


def merge(repo, branch, message, into="main"):
    repo.git("checkout", "-q", into)
    repo.git("merge", "-q", "--no-ff", "-m", message, branch)
    return repo.tip("HEAD")


def test_a_message_names_its_pull_request(repo):
    commit = repo.commit()
    assert number_of(repo, commit, "Cap the pool (#1)") is None
    assert not (repo.path / ".git/kyb").exists()
    save(repo, *thread(1, "Cap"), *thread(2, "Bug", is_pull_request=False), *thread(3, "Plan", state="open"))
    expected = {
        "Cap the pool (#1)\r\n\r\nWhy.": 1,
        "Merge pull request #1 from someone/branch": 1,
        "Merge Acme/shop#1: Cap the pool": 1,
        f"Cap the pool\n\nPR-URL: {PROJECT}/pull/1": 1,
        "Cap the pool\n\nFixes #2\nCloses #1": 1,
        'Revert "Cap the pool (#1)"': None,
        "Cap the pool (#2)": None,
        "Cap the pool (#3)": None,
        "Cap the pool (#4)": None,
        "Merge other/shop#1: Cap the pool": None,
        "Cap the pool\n\nAs was said (#1)": None,
    }
    assert {message: number_of(repo, commit, message) for message in expected} == expected


def test_a_commit_belongs_to_the_innermost_merge_that_is_a_pull_request(repo):
    direct = repo.commit("Start")
    repo.git("checkout", "-q", "-b", "develop")
    released = repo.commit("Prepare")
    repo.git("checkout", "-q", "-b", "feature")
    inner = repo.commit("Cap the pool")
    repo.git("checkout", "-q", "-b", "side")
    deep = repo.commit("Tune the pool")
    merge(repo, "side", "Merge branch 'side'", into="feature")
    save(repo, *thread(1, "Cap"))
    assert number_of(repo, inner) is None
    merged = merge(repo, "feature", "Merge pull request #1 from someone/feature", into="develop")
    save(repo, *thread(2, "Release", merge_commit=merge(repo, "develop", "Release")))
    found = [number_of(repo, one) for one in (direct, released, inner, deep, merged, repo.commit("Later"))]
    assert found == [None, 2, 1, 1, 1, None]


def test_a_rebased_series_belongs_to_the_pull_request_of_its_last_commit(repo):
    def commit(authored, committed):
        dates = {"GIT_AUTHOR_DATE": f"@{authored} +0000", "GIT_COMMITTER_DATE": f"@{committed} +0000"}
        return repo.commit(env=dates)

    start = day("2024-03-01")
    ids = [commit(start + a, start + c) for a, c in ((0, 0), (1, 50), (99, 99), (2, 99), (3, 100), (4, 100))]
    save(repo, *thread(1, "Cap", merge_commit=ids[-1]))
    assert [number_of(repo, one) for one in ids] == [None, None, None, 1, 1, 1]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Fixes #2, #3 and #4. See #5.", [2, 3, 4]),
        (f"closes: {PROJECT}/issues/5\nResolves acme/shop#2", [5, 2]),
        ("Fixes other/shop#2, closes #1, prefixes #3, fixes #4", [4]),
    ],
)
def test_a_text_names_the_issues_that_it_closes(repo, text, numbers):
    save(
        repo,
        *thread(1, "Cap"),
        *(one for n in range(2, 6) for one in thread(n, "Bug", is_pull_request=False)),
    )
    with opened(repo) as copy:
        assert [one.number for one in issues_closed(copy, [text])] == numbers


def test_a_whole_thread_is_found_by_any_of_its_addresses(repo):
    late, early = post(1, "The proxy has a limit.", on="2024-03-15"), post(1, f"It fails with {FAKE_TOKEN}")
    save(repo, *thread(1, "Cap the pool", "It is too large."), late, early)
    with opened(repo) as copy:
        [whole] = {
            repr(copy.whole_thread(address))
            for address in (
                "#1",
                late.url,
                f"{PROJECT.upper().replace('HTTPS', 'https')}/issues/1",
                f"{PROJECT}/pull/1/files",
            )
        }
        then = copy.whole_thread("#1", day("2024-03-12"))
        others = ("#2", "1", "https://github.com/other/shop/pull/1", "\udcff")
        assert [*map(copy.whole_thread, others), copy.whole_thread("#1", day("2024-01-01"))] == [None] * 5
    assert "state='merged'" in whole and "has a limit" in whole and FAKE_TOKEN not in whole
    assert (then.thread.state, [one.url for one in then.posts]) == ("open", [f"{PROJECT}/pull/1", early.url])
