"""What a conversation pays for the memory: at its start, and for each answer."""

import json

import pytest

import git_kyb
from git_kyb.mcp.server import build_server
from tests.mcp.client import connected

BODY = "The load test showed that a longer wait fills the queue, and the workers then fall behind. " * 6


@pytest.fixture
def agent(repo):
    server = build_server(lambda context, client: git_kyb.Memory.open(repo.path, agent=client))
    with connected(server) as agent:
        yield agent


def size(data):
    return len(json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode())


def fill(memory, count):
    title = "Uploads to region {} time out after a minute"
    git_kyb.write_entries(
        memory,
        [
            {"title": title.format(n), "body": BODY, "kind": "lesson", "tags": ["http"], "anchors": ["up.py"]}
            for n in range(count)
        ],
    )


@pytest.mark.slow
def test_tools_instructions_and_brief_take_9100_bytes_at_300_entries(repo, memory, agent):
    fill(memory, 300)
    repo.kyb("agent", "install", "claude")
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in agent.tools().values()]
    skill_heading = (repo.path / ".claude/skills/kyb/SKILL.md").read_text().split("---")[1]
    brief = git_kyb.brief(memory).text
    texts = [agent.client.instructions, (repo.path / "CLAUDE.md").read_text(), skill_heading, brief]
    assert brief.count("Uploads to region") > 30
    assert size(tools) + len("".join(texts).encode()) <= 9100


def test_five_hits_and_their_sources_are_short(repo, memory, agent):
    for number in range(6):
        repo.commit(f"Stop uploads from timing out, part {number}\n\n{BODY}", {"up.py": f"WAIT = {number}\n"})
    fill(memory, 20)
    for tool, rows, given in (
        ("kyb_search", "hits", {"query": "uploads"}),
        ("kyb_why", "entries", {"path": "up.py"}),
    ):
        answer = agent.call(tool, **given)
        assert (len(answer[rows]), len(answer["sources"])) == (5, 2)
        assert {row["standing"] for row in answer[rows]} == {"active"}
        assert ("unreviewed" in answer["sources_are"], "git show" in answer["sources"][0]["open"]) == (
            True,
            True,
        )
        assert (size(answer[rows]) < 1500, size(answer["sources"]) < 600) == (True, True)
    assert len(agent.call("kyb_search", query="uploads", look_in="commits")["sources"]) == 5
    assert len(agent.call("kyb_search", query="uploads", limit=6)["sources"]) == 6


def test_a_short_snippet_keeps_the_match_and_its_label(memory, agent):
    rejected = f"{'A thing that was weighed at length and ' * 3}Memcached"
    for name in "ab":
        git_kyb.add(memory, f"Choice {name}", kind="decision", fields={"rejected": [rejected]})
    snippets = [hit["snippet"] for hit in agent.call("kyb_search", query="memcached")["hits"]]
    assert [(text[:9], text[-9:]) for text in snippets] == [("rejected:", "Memcached")] * 2


def test_what_is_not_advertised_is_still_accepted(agent):
    tools = agent.tools()
    assert "tags" not in tools["kyb_add"].input_schema["properties"]
    agent.call("kyb_add", title="The pool is capped at 20", key="pool", tags=["db"], body=BODY)
    shown = agent.call("kyb_show", key="pool")
    assert (shown["tags"], shown["body"], shown["standing"]) == (["db"], BODY.strip(), "unreviewed")
    assert len(agent.call("kyb_log")["versions"]) == len(agent.call("kyb_list")["entries"]) == 1


def test_recall_gives_its_text_once(memory, agent):
    git_kyb.add(memory, "The pool is capped at 20")
    answer = agent.call("kyb_recall", text="Why is the pool capped at 20?")
    assert (list(answer), "The pool is capped" in answer["text"]) == (["text"], True)
    assert agent.call("kyb_recall", text="Good morning")["entries"] == []
