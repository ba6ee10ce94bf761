"""A path into another worktree is answered from that worktree, whoever asks."""

import pytest

import git_kyb
from tests.mcp.client import connected, on_stdio
from tests.support import Repo, keys
from tests.web.serving import on_a_thread

FOUR = "def workers():\n    return 4\n"


@pytest.fixture(params=["../wider", ".claude/worktrees/wider"])
def wider(request, tmp_path, repo):
    repo.path = Repo.create(tmp_path / "main").path
    repo.commit("Run four workers\n\nThe host has four cores.", {"jobs.py": FOUR, "sub/a": ""})
    repo.git("worktree", "add", "-qb", "wider", request.param)
    wider = Repo((repo.path / request.param).resolve())
    code = f"def queues():\n    return 16\n\n\n{FOUR}"
    wider.commit("Use sixteen queues\n\nThey mostly wait for the network.", {"jobs.py": code})
    wider.typed = request.param
    return wider


@pytest.mark.slow
def test_why_blames_the_lines_of_that_worktree(repo, wider):
    line, memory = f"{wider.path}/jobs.py:2", repo.memory
    with connected(on_stdio(repo.path)) as agent, on_a_thread(memory) as api:
        answers = [
            agent.call("kyb_why", path=line),
            api.read("why", path=line),
            repo.json("why", f"../{wider.typed}/jobs.py:2", cwd=repo.path / "sub"),
            git_kyb.to_json(git_kyb.why(memory, f"{wider.typed}/jobs.py:2")),
        ]
    assert [answer["sources"][0]["title"] for answer in answers] == ["Use sixteen queues"] * 4
    assert git_kyb.why(memory, "jobs.py:2").sources[0].title == "Run four workers"
    assert git_kyb.why(wider.memory, f"{repo.path}/jobs.py:2").sources[0].title == "Run four workers"


@pytest.mark.slow
def test_an_entry_belongs_to_the_branch_of_its_anchor_and_is_recalled_by_its_lines(repo, wider):
    memory, anchor = repo.memory, f"{wider.path}/jobs.py:queues"
    git_kyb.add(wider.memory, "Written there", key="there", kind="constraint", anchors=["jobs.py:queues"])
    added = git_kyb.add(memory, "Written here", key="here", kind="constraint", anchors=[anchor])
    git_kyb.add(memory, "As a field", key="field", kind="constraint", fields={"anchors": anchor})
    git_kyb.add(memory, "Four workers", key="four", kind="constraint", anchors=["jobs.py:workers"])

    def fields(key):
        return repo.kyb("cat-entry", key).stdout.splitlines()[2:]

    assert fields("here") == fields("field") == fields("there") and "wider" in str(fields("here"))
    assert not [hint for hint in added.hints if "queues" in hint]
    for lines in ("1-2", "5-6"):
        asked = git_kyb.recall(memory, files=[f"{wider.path}/jobs.py:{lines}"])
        assert keys(asked.entries) == keys(git_kyb.recall(wider.memory, files=[f"jobs.py:{lines}"]).entries)
    assert "four" in keys(asked.entries)


def test_a_teams_server_shows_nothing_of_its_owners_other_worktrees(repo, wider):
    token = git_kyb.add_token(repo.memory, "guest", role="read").token
    with on_a_thread(repo.memory, host="127.0.0.1", shares_sources=True) as api:
        answer = api.holding(token).read("why", path=f"{wider.path}/jobs.py:2")
    assert [source["title"] for source in answer["sources"]] == ["Run four workers"]
