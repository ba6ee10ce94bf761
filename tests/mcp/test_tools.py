"""The tools, through the SDK's real client."""

import json
import re

import pytest
from mcp.shared.exceptions import MCPError

import git_kyb
from git_kyb.mcp.server import build_server
from tests.mcp.client import connected, on_stdio
from tests.support import FAKE_TOKEN, keys

WRITERS = {"kyb_add", "kyb_edit", "kyb_mark", "kyb_comment", "kyb_dispute"}


@pytest.fixture
def agent(repo):
    """On a server in this process, which spares each test the SDK's start."""
    with connected(
        build_server(lambda context, client: git_kyb.Memory.open(repo.path, agent=client))
    ) as agent:
        yield agent


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.slow
def test_every_tool_over_stdio(repo, memory, mode):
    repo.commit(files={"db.py": "POOL = 20\n"})
    git_kyb.add(memory, "The pool is capped at 20", key="pool", body="Filler. " * 200, anchors=["db.py"])
    used = set()
    with connected(on_stdio(repo.path), mode) as agent:

        def call(tool, /, **arguments):
            used.add(tool)
            return agent.call(tool, **arguments)

        [hit] = call("kyb_search", query="pool")["hits"]
        first = call("kyb_show", key="pool")["version"]
        assert (hit["key"], hit["standing"], first) == ("pool", "active", repo.tip())
        assert 0 < len(hit["snippet"]) < 400 < len(call("kyb_show", key="pool")["body"])
        assert keys(call("kyb_why", path="db.py:1")["entries"]) == ["pool"]
        assert "- pool" in call("kyb_recall", text="Why is the pool capped at 20?")["text"]
        brief = call("kyb_brief")["text"]
        assert ("- pool: The pool" in brief, "kyb_show" in brief, "git kyb" in brief) == (True, True, False)
        task = {"kind": "task", "body": "See [[pool]].", "due": "2020-01-01", "hard": True}
        added = call("kyb_add", title="Raise the pool", key="raise", **task)
        assert added["standing"] == "unreviewed"
        assert call("kyb_edit", key="raise", priority="high", expect=added["version"])["changed"]
        assert call("kyb_comment", key="raise", text="Asked the provider.")["changed"]
        [due] = call("kyb_deadlines")["entries"]
        assert (due["key"], due["late"], due["hard"]) == ("raise", True, True)
        assert keys(call("kyb_related", key="pool")["entries"]) == ["raise"]
        assert call("kyb_mark", key="raise", status="done", text="It is 40 now.")["changed"]
        assert call("kyb_dispute", key="pool", reason="It is 40 now.")["standing"] == "disputed"
        assert keys(call("kyb_list", where={"priority": "high"})["entries"]) == ["raise"]
        assert keys(call("kyb_search", query="raise pool", as_of=first)["hits"]) == ["pool"]
        last = call("kyb_log", limit=1)["versions"]
        assert [(one["op"], one["agent"]) for one in last] == [("dispute", "test-agent")]
        repo.kyb("add", "Written by another process")
        assert keys(call("kyb_search", query="process")["hits"]) == ["written-by-another-process"]
        tools = agent.tools()
    assert used == set(tools)
    assert {name for name, tool in tools.items() if not tool.annotations.read_only_hint} == WRITERS


@pytest.mark.slow
def test_read_only_drops_the_writers_and_never_names_them(repo, memory):
    git_kyb.add(memory, "Lunch is at noon", key="lunch")
    before = repo.commit_by_hand({"entries/broken.md": "---\ntitle: [\n---\n"})
    with connected(on_stdio(repo.path, "--read-only")) as agent:
        tools = agent.tools()
        assert keys(agent.call("kyb_list")["entries"]) == ["lunch"]
        refusal, broken = agent.error("kyb_add", title="x"), agent.error("kyb_show", key="broken")
        said = f"{agent.client.instructions} {list(tools.values())} {refusal} {broken}"
    assert (refusal["code"], broken["code"], repo.tip()) == ("read_only", "broken", before)
    assert "kyb_search" in tools
    assert not WRITERS & set(re.findall(r"kyb_\w+", said))


def test_an_error_says_which_tool_to_call_next(agent, memory):
    git_kyb.add(memory, "Lunch is at noon", key="lunch")
    assert "kyb_search" in agent.error("kyb_show", key="zebra")["hint"]
    taken = agent.error("kyb_add", title="Lunch is at one", key="lunch")["hint"]
    assert ("kyb_edit lunch" in taken, '"replace"' in taken, "--" in taken) == (True, True, False)
    with pytest.raises(MCPError, match="kyb_search") as unknown:
        agent.result("kyb_retract", key="lunch")
    assert unknown.value.code == -32602
    assert agent.error("kyb_search", query="x", limit="many")["message"].endswith("a whole number")
    assert agent.error("kyb_add", title="x", anchrs="db.py")["hint"] == "did you mean anchors?"


def test_a_caller_has_an_agents_rights(agent, memory):
    git_kyb.add(memory, "Lunch is at noon", key="lunch")
    for fields in ({"standing": "verified"}, {"pin": "full"}, {"valid_until": "2020-01-01"}):
        assert agent.error("kyb_edit", key="lunch", fields=fields)["code"] == "not_allowed"
    assert agent.error("kyb_add", title="Token", body=FAKE_TOKEN, allow_secret=True)["code"] == "not_allowed"
    refusal = agent.error("kyb_add", title="Token", body=FAKE_TOKEN)
    assert (refusal["code"], FAKE_TOKEN in str(refusal)) == ("secret", False)
    assert agent.call("kyb_edit", key="lunch", title="Lunch is at one")["standing"] == "unreviewed"
    assert agent.call("kyb_show", key="lunch", trusted=True)["title"] == "Lunch is at noon"


def test_an_answer_too_long_for_a_client_says_what_is_missing(agent, memory):
    git_kyb.add(memory, "Long", key="long", body="Слово за словом. " * 20_000)
    git_kyb.add(memory, "Smiles", key="smiles", body="So 🙂 it is. " * 3_200)
    git_kyb.write_entries(memory, [{"title": f"Note {number} " + "word " * 18} for number in range(800)])
    for tool, arguments, cut in (
        ("kyb_show", {"key": "long"}, "body"),
        ("kyb_show", {"key": "smiles"}, "body"),
        ("kyb_list", {"limit": 800}, "entries"),
        ("kyb_log", {}, "keys"),
    ):
        result = agent.result(tool, **arguments)
        text = result.content[0].text
        assert 20_000 < len(text.encode("utf-16-le")) // 2 < 40_000 and len(text.encode()) < 71_000
        assert f"the end of {cut} is missing" in json.loads(text)["notices"][-1]
    assert (len((listing := agent.call("kyb_list"))["entries"]), listing["total"]) == (30, 802)
    assert agent.error("kyb_brief", full=True, budget=500_000)["code"] == "budget"
