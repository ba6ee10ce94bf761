"""The SDK's own client on /mcp."""

import json

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

import git_kyb
from tests.mcp.client import BATCH, NOTIFICATION, answer_in, check_replies_to_the_batch, connected
from tests.support import eventually, keys

AS_JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def agent_at(client, mode="legacy"):
    http = httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {client.token}"},
        verify=client.tls or True,
        trust_env=False,
        timeout=120,
    )
    return connected(streamable_http_client(f"{client.url}/mcp", http_client=http), mode)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.slow
def test_even_a_persons_token_writes_as_an_agent(memory, guests, capfd, mode):
    git_kyb.add(memory, "Hidden retries", scope="private")
    with agent_at(guests["person"], mode) as agent:
        assert agent.call("kyb_add", title="Retries stop", key="retry")["standing"] == "unreviewed"
        assert keys(agent.call("kyb_search", query="retries")["hits"]) == ["retry"]
    shown = git_kyb.show(memory, "retry")
    assert (shown.author, shown.agent) == ("a-person <a-person@kyb.invalid>", "a-person")
    eventually(lambda: "wrote repo/retry" in capfd.readouterr().err)


@pytest.mark.slow
def test_answers_are_short(memory, api):
    git_kyb.add(memory, "Retries stop", key="retry")
    with agent_at(api) as agent:
        hits = agent.call("kyb_search", query="retries")["hits"]
    assert hits == [{"key": "retry", "title": "Retries stop", "standing": "active"}]


def test_a_reader_is_offered_no_writes(guests):
    with agent_at(guests["read"]) as agent:
        assert "kyb_search" in agent.tools() and "kyb_add" not in agent.tools()
        assert agent.error("kyb_add", title="No")["code"] == "read_only"


def test_the_owners_token_works_there_too_and_bad_messages_do_no_harm(memory, api):
    git_kyb.add(memory, "My retries", key="mine", scope="private")
    for body in (b"{", b"[]", b"\xff", b'{"jsonrpc": "2.0"}'):
        assert api.send("POST", "/mcp", body, AS_JSON).status == 400
    assert api.holding(None).send("POST", "/mcp", b"{}", AS_JSON).status == 401
    with agent_at(api) as agent:
        assert keys(agent.call("kyb_search", query="retries")["hits"]) == ["mine"]


def test_a_batch_is_answered_as_one_and_with_the_rights_of_its_token(guests):
    def post(role, batch, **headers):
        return guests[role].send("POST", "/mcp", json.dumps(batch), AS_JSON | headers)

    assert answer_in(post("read", BATCH).json[0])["error"]["code"] == "read_only"
    assert post("agent", BATCH, **{"MCP-Protocol-Version": "2025-06-18"}).json["error"]["code"] == -32600
    assert post("agent", BATCH, **{"Content-Type": "text/plain"}).status == 400
    check_replies_to_the_batch(post("agent", BATCH).json)
    assert post("agent", [NOTIFICATION]).status == 202
