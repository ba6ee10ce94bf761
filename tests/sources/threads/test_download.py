"""Downloading threads with the real gh and glab, from sites that the tests serve themselves."""

import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

import git_kyb
from git_kyb.errors import KybError
from git_kyb.ops.share import thread_download
from git_kyb.sources.threads import client, download
from git_kyb.sources.threads import github as github_module
from git_kyb.sources.threads.local_copy import LocalCopy
from git_kyb.sources.threads.project import find_project
from tests.support import FAKE_TOKEN, Repo

LISTINGS = ["pulls", "issues", "issues/comments", "pulls/comments"]
HUNK = "@@ -1,2 +1,3 @@\n import os\n-SIZE = 10\n+SIZE = 20\n+WAIT = 5"


def fetch(repo, **options):
    return git_kyb.update_index(repo.memory, **{"threads": True, **options})


def failure(repo):
    with pytest.raises(KybError) as caught:
        fetch(repo)
    return caught.value


def posts(repo, name):
    with closing(LocalCopy(repo.memory.repository)) as copy:
        return copy.posts(name)


def texts(repo, name):
    return [post.text for post in posts(repo, name)]


def titles(repo, query):
    return {one.title for one in git_kyb.search(repo.memory, query, look_in=["threads"], limit=20).sources}


def on_disk(repo):
    return b"".join(path.read_bytes() for path in (repo.path / ".git/kyb").rglob("*") if path.is_file())


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the download waits, which then take no time."""
    waited = []
    fake = type("Clock", (), {name: getattr(time, name) for name in ("time", "strftime", "localtime")})
    fake.sleep = waited.append
    monkeypatch.setattr(client, "time", fake)
    return waited


def test_a_person_downloads_searches_and_removes_the_threads_of_github(project, github):
    github.page_size = 2
    pull = github.thread("Cap the pool", f"It exhausts pgbouncer. Log in with {FAKE_TOKEN}")
    github.thread("Checkout hangs", "The page spins forever.", kind="issues", state="open", user=None)
    github.post(pull, "> It exhausts\r\n\r\nOnly during a deploy, it seems.")
    place = {"path": "pool.py", "original_line": 3, "original_start_line": 2, "line": None}
    github.post(pull, "Twenty is the proxy's limit.", kind="review", diff_hunk=HUNK, **place)
    github.post(pull, "The approach suits our deploys.", kind="summary")
    github.post(pull, "A draft that only its author sees.", kind="summary", state="PENDING")
    for user, text in (("member", "LGTM, thanks!"), ("Reviewer", "A long report."), ("ci-bot", "It passed.")):
        github.post(pull, text, user=user)
    assert "no threads to search" in project.kyb("search", "pool", "--in", "threads").stderr
    assert project.json("status")["sources"]["threads"] is None and github.asked() == []

    done = project.kyb(
        "index", "--threads", env={"GH_FORCE_TTY": "80", "CLICOLOR_FORCE": "1", "GH_DEBUG": "api"}
    )
    assert "Threads: 1 pull request and 1 issue of github.com/acme/shop, downloaded just now." in done.stdout
    assert set(github.asked()) == {*LISTINGS, "pulls/1/reviews"}
    description, reply, review, summary = posts(project, "#1")
    assert (reply.text, summary.text) == (
        "Only during a deploy, it seems.",
        "The approach suits our deploys.",
    )
    assert (review.path, review.line, review.code, review.above) == (
        "pool.py",
        3,
        "SIZE = 20\nWAIT = 5",
        "import os",
    )
    assert description.text.startswith("It exhausts pgbouncer.") and FAKE_TOKEN.encode() not in on_disk(
        project
    )

    project.git("config", "kyb.threads", "false")
    assert fetch(project, threads=False, rebuild=True).sources.threads is None and github.asked() == []
    project.git("config", "kyb.threads", "true")
    assert titles(project, "spins proxy") == {"Cap the pool", "Checkout hangs"}
    assert fetch(project, threads=False, rebuild=True).sources.threads.posts == 5
    assert github.asked() == LISTINGS
    git_kyb.uninstall(project.memory)
    assert b"pgbouncer" not in on_disk(project) and "threads" not in project.git(
        "config", "--list", "--local"
    )


def test_edits_deletions_and_a_new_state_arrive(project, github):
    pull, spam = github.thread("Cap the pool", "It is large.", state="open"), github.thread("Buy a watch")
    edited, deleted = (github.post(pull, f"The {word} has a limit.") for word in ("proxy", "passphrase"))
    remark = github.post(pull, "This remark goes away too.", kind="review", path="pool.py")
    fetch(project)
    github.touch(edited, body="The balancer has a limit.")
    for post in (deleted, remark):
        github.delete(post)
    github.touch(pull, state="closed", title="Cap each pool")
    github.touch(spam)
    github.failures["pulls/2/reviews"] = [(404, {})]
    fetch(project, threads=False)
    assert texts(project, "#1") == ["It is large.", "The balancer has a limit."]
    found = git_kyb.search(project.memory, "balancer watch").sources
    assert [(one.title, one.state) for one in found] == [("Cap each pool", "closed")]
    assert b"passphrase has" not in on_disk(project)


def test_the_newest_come_first_and_an_interrupted_download_goes_on(project, github):
    github.page_size = 2
    for number in range(1, 8):
        github.post(github.thread(f"Plan {number}", kind="issues"), f"A long comment on plan {number}.")
    answer = github.answer
    github.answer = lambda address: answer(address) if len(github.requests) < 8 else (401, {}, {})
    assert failure(project).code == "no_login"
    assert titles(project, "plan") == {f"Plan {number}" for number in (4, 5, 6, 7)}
    assert "not all threads" in git_kyb.search(project.memory, "plan").notices[0]
    assert "so far; `git kyb index` downloads the rest" in project.kyb("status").stdout
    github.answer, github.requests = answer, []
    github.thread("Plan 8", kind="issues")
    state = fetch(project, threads=False).sources.threads
    assert (state.issues, state.posts, state.complete) == (8, 15, True)
    assert not any("page=2" in one and "since" not in one for one in github.requests)


def test_a_list_that_is_too_deep_is_read_from_its_other_end(project, github, monkeypatch):
    monkeypatch.setattr(download, "_DEEPEST_PAGE", 2)
    github.page_size, issue = 3, github.thread("Plan", kind="issues")
    said = [github.post(issue, f"Remark number {number}")["body"] for number in range(11)]
    fetch(project)
    assert texts(project, "#1")[1:] == said and not any("page=3" in one for one in github.requests)


def test_summaries_are_asked_for_where_they_are_likeliest(project, github, monkeypatch):
    monkeypatch.setattr(github_module, "_MOST_ASKED_FOR_SUMMARIES", 2)
    _, reviewed, plain = (github.thread("Plan", state=state) for state in ("closed", "merged", "merged"))
    github.post(reviewed, "A remark on the diff.", kind="review", path="pool.py")
    github.post(plain, "A late summary.", kind="summary")
    fetch(project)
    assert [one for one in github.asked() if one not in LISTINGS] == ["pulls/2/reviews", "pulls/1/reviews"]
    github.touch(plain)
    fetch(project)
    assert (github.asked(), texts(project, "#3")) == ([*LISTINGS, "pulls/3/reviews"], ["", "A late summary."])


def test_rate_limits_are_obeyed(project, github, waits):
    github.thread("Cap the pool")
    github.failures = {"issues": [(403, {"Retry-After": 7}), (429, {})], "pulls/comments": [(502, {})]}
    assert fetch(project).sources.threads.complete and (waits[0], max(waits), 1 in waits) == (7, 120, True)
    reset = int(time.time()) + 1800
    github.headers = {"X-RateLimit-Limit": 5000, "X-RateLimit-Remaining": 90, "X-RateLimit-Reset": reset}
    github.requests = []
    [notice] = fetch(project, threads=False).notices
    assert "the rate limit of github.com has been reached; after " in notice and github.asked() == ["pulls"]


def test_one_failing_list_does_not_hold_up_the_others(project, github, waits):
    github.post(github.thread("Cap the pool"), "The proxy has a limit.")
    github.failures = {"pulls/comments": [(502, {})] * 3, "issues": [(410, {})]}
    assert failure(project).code == "site_failed" and titles(project, "proxy") == {"Cap the pool"}
    assert fetch(project).sources.threads.complete


def test_each_failure_names_its_cure_and_changes_nothing(project, github, home, monkeypatch, tmp_path):
    def told():
        error = failure(project)
        assert "threads" not in project.git("config", "--list") and b"SQLite" not in on_disk(project)
        return f"{error.message}; {error.hint}"

    github.project = "acme/other"
    assert "github.com has no project acme/shop that your login may read" in told()
    github.answer = lambda address: (200, {}, b"<html>Sign in</html>")
    assert "sign-in page" in told()
    (home / ".config/gh/hosts.yml").unlink()
    assert told() == "gh is not logged in to github.com; run: gh auth login --hostname github.com"
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "gh, which is not on the PATH; install it from https://cli.github.com" in told()
    project.git("remote", "remove", "origin")
    assert "no remote of this repository is on GitHub or GitLab" in told()


def test_the_project_is_the_one_that_pull_requests_go_to(project, github):
    def found(*command):
        project.git(*command)
        try:
            one = find_project(project.memory.repository)
        except KybError as error:
            return error.message
        return f"{one.client} {one}"

    assert found("remote", "add", "backup", "/srv/git/acme/shop.git") == "gh github.com/acme/shop"
    assert found("remote", "add", "upstream", "https://code.invalid/Core/Shop") == "gh code.invalid/core/shop"
    assert found("config", "remote.origin.gh-resolved", "base") == "gh github.com/acme/shop"
    assert found("remote", "set-url", "origin", "git@alias.invalid:acme/shop") == "gh code.invalid/core/shop"
    assert found("config", "kyb.threads", "team/web") == "gh code.invalid/team/web"
    assert found("remote", "remove", "upstream") == "gh github.com/team/web"
    assert found("config", "kyb.threads", "https://gitlab.com/a/b/c.git") == "glab gitlab.com/a/b/c"
    assert (
        found("config", "kyb.threads", "other.invalid/a/b")
        == "neither gh nor glab is logged in to other.invalid"
    )
    assert found("config", "kyb.threads", "yes") == "neither gh nor glab is logged in to alias.invalid"
    for value in ("maybe", "a/b?x=1", "--hostname=x/y"):
        assert "neither true, false nor" in found("config", "--", "kyb.threads", value)
    assert github.asked() == []


def test_a_fork_without_pull_requests_gives_way_to_its_parent(project, github):
    project.git("remote", "set-url", "origin", "https://code.invalid/someone/shop")
    github.thread("Cap the pool")
    answer, fork = github.answer, {"parent": {"full_name": "Acme/shop"}}
    github.answer = lambda at: (200, {}, [] if "pulls" in at else fork) if "someone" in at else answer(at)
    assert fetch(project).sources.threads.pull_requests == 1
    assert project.git("config", "kyb.threads") == "code.invalid/acme/shop"
    assert all(one.startswith("/api/v3/repos/acme/shop/") for one in github.requests)


def test_only_a_persons_index_and_sync_use_the_network(project, github, tmp_path, monkeypatch):
    github.thread("Cap the pool")
    project.git("remote", "rename", "origin", "upstream")
    project.git("remote", "add", "origin", Repo.create(tmp_path / "remote", "--bare").path)
    fetch(project)
    github.thread("Shard the pool")
    github.requests, agent = [], git_kyb.Memory.open(project.path, agent="claude")
    git_kyb.add(project.memory, "Lunch is at noon")
    git_kyb.sync(project.memory, publish=True, dry_run=True)
    git_kyb.why(project.memory, "pool.py:1"), git_kyb.status(project.memory), git_kyb.doctor(project.memory)
    git_kyb.recall(project.memory, "why is the pool capped at twenty"), git_kyb.update_index(agent)
    with pytest.raises(git_kyb.Refused, match="may not download threads"):
        git_kyb.update_index(agent, threads=True)
    assert (titles(project, "pool"), github.asked()) == ({"Cap the pool"}, [])
    monkeypatch.setattr(thread_download, "_REQUESTS_OF_A_SYNC", 2)
    assert "there is more to download" in git_kyb.sync(project.memory, publish=True).notices[-1]
    assert (titles(project, "shard"), github.asked()) == ({"Shard the pool"}, LISTINGS[:2])
    git_kyb.sync(agent)
    assert github.asked() == [] and "Shard" not in project.git("log", "--all", "-p")


def test_a_damaged_copy_is_given_up_and_downloaded_again(project, github):
    github.thread("Cap the pool")
    fetch(project)
    Path(project.path, ".git/kyb/threads/threads.sqlite").write_bytes(b"garbled" * 1000)
    assert [one.type for one in git_kyb.search(project.memory, "pool").sources] == ["commit"]
    assert "none downloaded" in project.kyb("status").stdout
    fetch(project, threads=False)
    assert titles(project, "pool") == {"Cap the pool"}


def test_the_threads_of_gitlab(project, gitlab, waits):
    request = gitlab.thread("Cap the pool", "Closes #1", squash_commit_sha=project.tip("HEAD"))
    issue = gitlab.thread("Checkout hangs", "It spins.", kind="issues", state="opened", user="stranger")
    gitlab.thread("A hole in the login", kind="issues", state="opened", confidential=True)
    gitlab.facts["abc123:src/pool.py"] = "import os\r\nSIZE = 20\r\n"
    position = {"head_sha": "abc123", "new_path": "src/pool.py", "new_line": 2}
    asked = gitlab.post(request, "Why not more than that?", position=position, user="stranger")
    gitlab.post(request, "The proxy has a limit.", position=position, _answers=asked["id"])
    for more in ({"system": True}, {"internal": True}, {"user": "project_7_bot_1a"}):
        gitlab.post(request, "This one is left out.", **more)
    gitlab.failures["issues"] = [(429, {"Retry-After": 3})]
    state = fetch(project).sources.threads
    assert (state.project, state.pull_requests, state.issues, waits[0]) == (
        "lab.invalid/acme/web/shop",
        1,
        1,
        3,
    )
    assert [one for one in gitlab.asked() if "/" in one] == [
        "members/all",
        "merge_requests/1/discussions",
        "repository/files/src/pool.py",
    ]
    _, question, reply = posts(project, "!1")
    assert (reply.answers, reply.line, reply.code, reply.above) == (question.id, 2, "SIZE = 20", "import os")
    with closing(LocalCopy(project.memory.repository)) as copy:
        assert [*map(copy.is_by_insider, (question, reply))] == [False, True]
        assert (copy.named(reply.url).name, copy.merged_as(project.tip("HEAD")).name) == ("!1", "!1")
    gitlab.delete(asked)
    gitlab.touch(issue, confidential=True)
    fetch(project, threads=False)
    assert (texts(project, "!1"), titles(project, "hangs hole")) == (["Closes #1", reply.text], set())
    assert gitlab.asked() == ["merge_requests", "issues", "merge_requests/1/discussions"]


def test_a_logged_out_glab_is_named(project, gitlab, home):
    file = home / ".config/glab-cli/config.yml"
    file.write_text(file.read_text().replace("token: none", "token:"))
    assert failure(project).hint == "run: glab auth login --hostname lab.invalid" and gitlab.asked() == []
