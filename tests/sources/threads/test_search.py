"""Search in threads."""

import shutil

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
