"""Search in threads."""

import shutil

import pytest

import git_kyb
from tests.sources.threads.copies import PROJECT, day, post, save, thread


def found(repo, query, **options):
    return git_kyb.search(repo.memory, query, **{"look_in": ["threads"], **options}).sources


def test_a_review_comment_has_its_thread_and_place(project):
    remark = post(1, "More connections exhaust pgbouncer.", path="pool.py", line=1)
    save(project, *thread(1, "Cap the pool"), remark)
    [one] = found(project, "pgbouncer")
    assert (one.type, one.id, one.number, one.state) == ("thread", remark.url, 1, "merged")
    assert (one.title, one.author, one.path, one.line) == ("Cap the pool", "maintainer", "pool.py", 1)
    assert {one.type for one in found(project, "pool", look_in=[])} == {"commit", "thread"}


def test_the_past_has_what_had_been_written_with_the_state_of_that_time(project):
    edited = post(3, "Sharding needs a proxy.", edited=day("2024-04-01"))
    save(project, *thread(1, "Use a proxy"), *thread(2, "Cap"), *thread(3, "Shard"), edited)
    save(project, post(2, "The proxy has a limit.", on="2024-03-15"))

    def states(moment):
        return {one.number: one.state for one in found(project, "proxy", as_of=moment)}

    assert [states(one) for one in ("2024-02-01", "2024-03-12", "2024-03-25", None)] == [
        {},
        {1: "open"},
        {1: "merged", 2: "merged"},
        {1: "merged", 2: "merged", 3: "merged"},
    ]


def test_the_index_follows_the_copy(project):
    remark = post(1, "The proxy has a limit.")
    save(project, *thread(1, "Cap the pool"), remark)
    assert [one.id for one in found(project, "proxy")] == [remark.url]
    save(project, remark._replace(text="The balancer has a limit."))
    assert (len(found(project, "proxy")), len(found(project, "balancer"))) == (0, 1)
    project.git("config", "kyb.threads", "false")
    assert [one.type for one in found(project, "pool", look_in=[])] == ["commit"]
    project.git("config", "kyb.threads", "true")
    assert [one.id.partition("#")[0] for one in found(project, "balancer")] == [f"{PROJECT}/pull/1"]
    shutil.rmtree(project.path / ".git/kyb/threads")
    assert [one.type for one in found(project, "pool balancer", look_in=[])] == ["commit"]
    kept = b"".join(path.read_bytes() for path in (project.path / ".git/kyb").rglob("*") if path.is_file())
    assert b"Start the shop" in kept and b"has a limit" not in kept


def test_a_long_thread_is_one_result(project):
    chatter = [
        post(1, f"The proxy and the pool, take {number}.", author=f"n{number}") for number in range(400)
    ]
    save(
        project,
        *thread(1, "Use a proxy for the pool"),
        *chatter,
        *thread(2, "Log more", "As the proxy does."),
    )
    assert [one.number for one in found(project, "proxy pool")] == [1, 2]


@pytest.mark.parametrize(
    "question", ["why don't we autoscale the pool", "Why not grow connections with load?"]
)
def test_a_proposal_is_found_with_the_comment_that_turned_it_down(model, project, question):
    refusal = post(1, "No, because it would hide leaks.", on="2024-03-19")
    save(
        project,
        *thread(
            1, "Autoscale the pool", "We should grow the connections with load.", state="closed", author="new"
        ),
        post(1, "Any news on why we don't autoscale the pool?", author="passer-by"),
        refusal,
        *thread(2, "Log slow queries", "They are hard to find."),
    )
    for lexical in (True, False):
        first = found(project, question, lexical=lexical)[0]
        assert (first.id, first.title, first.state) == (refusal.url, "Autoscale the pool", "closed")
        assert [one.id for one in first.also] == [f"{PROJECT}/pull/1"]
    assert found(project, "grow connections with load")[0].id == f"{PROJECT}/pull/1"


def test_a_commit_and_its_pull_request_are_one_result_with_one_standing(project):
    commit = project.commit("Retry payments", {"pay.py": "retry(send, payment, times=3)\n"})
    project.git("revert", "--no-edit", "HEAD")
    save(project, *thread(7, "Send payments again", "The gateway times out too often.", merge_commit=commit))
    [one] = [one for one in found(project, "payments gateway", look_in=[]) if one.type == "thread"]
    assert (one.status, one.replaced_by, [other.id for other in one.also]) == (
        "reverted",
        project.tip("HEAD"),
        [commit],
    )
    assert f"{PROJECT}/pull/7  (merged, reverted by " in project.kyb("search", "gateway").stdout


def test_a_teams_server_needs_to_be_told(project):
    save(project, *thread(1, "Cap the pool"))

    def types(sees_sources):
        guest = git_kyb.Memory(project.memory.repository, guest="reader", sees_sources=sees_sources)
        return [one.type for one in git_kyb.search(guest, "pool", look_in=["threads"]).sources]

    assert (types(False), types(True)) == ([], ["thread"])
