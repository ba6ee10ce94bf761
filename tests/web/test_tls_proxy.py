"""A team's server behind nginx with TLS. console/test_signing_in.py goes there with a browser."""

import json

import pytest

import git_kyb
from tests.support import keys
from tests.web.test_mcp import agent_at
from tests.web.tls_proxy import NAME

FROM_ITS_PAGE = {"Host": NAME, "Origin": f"https://{NAME}"}


def add(client, title, headers):
    return client.send("POST", "/api/add", json.dumps({"title": title}), headers)


@pytest.mark.parametrize("passes_host", [True, False])
@pytest.mark.slow
def test_its_own_page_writes_and_no_other_does(memory, behind_nginx, passes_host):
    client = behind_nginx(passes_host, allowed_hosts=[f"https://{NAME}/"])
    answer = add(client, "Through the proxy", FROM_ITS_PAGE)
    assert answer.status == 200
    assert "Set-Cookie" not in answer.headers and answer.headers["Cache-Control"] == "no-store"
    assert add(client.holding(None), "No token", FROM_ITS_PAGE).refusal == (401, "unauthorized")
    for origin in ("https://other.example", f"https://{NAME}.other.example", "null"):
        assert add(client, "Foreign", {"Host": NAME, "Origin": origin}).refusal == (403, "origin")
    assert [(row.key, row.author) for row in git_kyb.list_entries(memory).entries] == [
        ("through-the-proxy", "a-person <a-person@kyb.invalid>")
    ]


@pytest.mark.parametrize("passes_host", [True, False])
def test_a_name_that_was_not_allowed_is_refused_with_the_option_to_give(behind_nginx, passes_host):
    client = behind_nginx(passes_host)
    answer = add(client, "Too early", {**FROM_ITS_PAGE, "X-Forwarded-Host": "localhost"})
    assert answer.refusal == (403, "host" if passes_host else "origin")
    assert "--allow-host" in answer.json["error"]["hint"]


@pytest.mark.slow
def test_an_agent_reaches_mcp_and_a_long_entry_arrives_whole(behind_nginx):
    client, body = behind_nginx(), "\n".join(["Retries stop after two tries."] * 20_000)
    with agent_at(client) as agent:
        assert agent.call("kyb_add", title="Retries stop", key="retry", body=body)["standing"] == "unreviewed"
        assert keys(agent.call("kyb_list")["entries"]) == ["retry"]
    assert client.read("show", key="retry")["body"] == body
