"""Commits and documents over HTTP and MCP, and who may see them."""

import pytest

import git_kyb
from tests.mcp.client import connected, on_stdio
from tests.support import keys


@pytest.fixture(autouse=True)
def history(repo, memory):
    repo.commit("Cap the pool\n\nMore would exhaust pgbouncer.", {"pool.py": "SIZE = 20\n"})
    git_kyb.add(memory, "The pool is warmed at start", key="warm", anchors=["pool.py"])


def answers(client):
    found, why = client.read("search", query="pool"), client.read("why", path="pool.py:1")
    assert keys(found["hits"]) == keys(why["entries"]) == ["warm"]
    return [[one["title"] for one in answer["sources"]] for answer in (found, why)]


def test_the_owner_sees_sources(api):
    assert answers(api) == [["Cap the pool"]] * 2
    assert api.read("search", **{"query": "pool", "in": "commits"})["hits"] == []


@pytest.mark.slow
def test_a_team_sees_them_only_where_the_server_was_told_so(guests, serve):
    reader = guests["read"]
    assert answers(reader) == [[], []]
    asked = reader.read("search", query="pool", look_in="commits")
    assert (asked["sources"], "--sources" in asked["notices"][0]) == ([], True)
    assert reader.read("status")["sources"] is None
    assert (
        answers(serve(host="127.0.0.1", shares_sources=True).holding(reader.token)) == [["Cap the pool"]] * 2
    )


@pytest.mark.slow
def test_an_agent_gets_them_as_data_that_is_marked_unreviewed(repo):
    with connected(on_stdio(repo.path)) as agent:
        for answer in (agent.call("kyb_search", query="pool"), agent.call("kyb_why", path="pool.py:1")):
            assert [one["snippet"] for one in answer["sources"]] == ["More would exhaust pgbouncer."]
            assert "unreviewed" in answer["sources_are"]


def test_without_them_why_tells_nothing_of_the_files(repo, guests, api):
    (repo.path / ".env").write_text("def hunter():\n    pass\n")

    def asked(path):
        return guests["read"].read("why", path=path) | {"about": None}

    assert keys(asked("pool.py:500")["entries"]) == ["warm"]
    assert all(asked(path) == asked("absent") for path in (".env", ".env:3", ".env:hunter", ".env:other"))
    assert "has 1 line" in api.get("why", path="pool.py:500").json["error"]["message"]
