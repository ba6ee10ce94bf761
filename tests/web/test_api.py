import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import jsonschema
import openapi_spec_validator
import pytest

import git_kyb
from git_kyb.registry.table import EVERY_ROW
from git_kyb.web.messages import MAX_BODY_BYTES
from tests.support import FAKE_TOKEN, eventually, keys


@pytest.mark.slow
def test_it_answers_with_the_json_of_the_command_line(repo, api):
    written = api.write("add", title="Retries stop after two tries", key="retry", tags=["http"], body="Café.")
    api.write("add", title="Retries of uploads", key="uploads")
    assert (written["key"], written["changed"], written["standing"]) == ("retry", True, "active")
    assert api.read("show", key="retry") == repo.json("show", "retry")
    found = api.read("search", query="retries", tag="http", n=5, lexical="")
    assert keys(found["hits"]) == ["retry"]
    assert found == repo.json("search", "retries", "--tag", "http", "-n", "5", "--lexical")
    assert keys(api.read("list", **{"as-of": written["version"]})["entries"]) == ["retry"]
    assert repo.git("log", "-1", "--format=%an", "kyb-memory") == "Tester"


def test_each_error_has_its_status(api):
    first = api.write("add", title="One", key="one")["version"]
    second = api.write("edit", key="one", body="Changed.", expect=first)["version"]
    late = api.post("edit", key="one", body="Too late.", expect=first)
    assert (late.refusal, late.json["error"]["version"]) == ((409, "conflict"), second)
    assert api.get("show", key="absent").refusal == (404, "not_found")
    assert api.get("list", as_of="whenever").refusal == (400, "invalid")
    assert api.get("search").refusal == (400, "usage")
    assert api.post("add", title="x" * 301).refusal == (413, "limit")
    secret = api.post("add", title="Key", body=FAKE_TOKEN)
    assert secret.refusal == (403, "secret") and FAKE_TOKEN.encode() not in secret.body
    wrong_way = api.get("add", title="By a link")
    assert (wrong_way.refusal, wrong_way.headers["Allow"]) == ((405, "method"), "POST")
    assert "/api/search" in api.get("serch").json["error"]["hint"]
    assert api.read("show", key="one")["body"] == "Changed."


def test_what_takes_a_path_or_changes_the_set_up_is_not_served(api):
    for command in ("import", "export", "init", "uninstall", "scrub", "serve/token/add"):
        answer = api.post(command)
        assert answer.status == 404 and "not served over HTTP" in answer.json["error"]["message"]
    assert api.post("doctor").status == 200


def test_only_the_token_opens_it(api):
    for token in (None, "guess", api.token[:-1], "é"):
        for path in ("/api/list", "/session", "/mcp", f"/api/list?token={api.token}"):
            answer = api.holding(token).send("GET", path)
            assert (answer.refusal, answer.headers["WWW-Authenticate"]) == ((401, "unauthorized"), "Bearer")
    assert api.holding(None).send("GET", "/healthz").json == {"status": "ok"}
    assert api.read("list")["total"] == 0


def test_a_foreign_host_or_origin_is_refused(serve):
    api = serve(allowed_hosts=["https://Memory.example:8443/"])
    port = api.url.rpartition(":")[2]

    def sent(**headers):
        return api.send("GET", "/api/list", headers=headers)

    for host in ("other.example", f"localhost.other.example:{port}", "localhost@other.example", ""):
        assert sent(Host=host).refusal == (403, "host")
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        assert sent(Origin=origin).refusal == (403, "origin")
    assert sent(Origin=api.url).status == sent(Host=f"localhost:{port}").status == 200
    assert sent(Host="memory.example", Origin="https://memory.example").status == 200


def test_read_only_holds_for_every_write(repo, memory, serve):
    git_kyb.add(memory, "One", key="one")
    api, tip = serve(read_only=True), repo.tip()
    for row in EVERY_ROW:
        if row.writes and row.served:
            assert api.post(row.name, key="one").refusal == (403, "read_only")
    assert (repo.tip(), keys(api.read("list")["entries"])) == (tip, ["one"])


def test_an_agent_gains_no_rights_by_starting_a_server(repo, serve):
    api = serve(git_kyb.Memory.open(repo.path, agent="helper"))
    assert api.write("add", title="One", key="one")["standing"] == "unreviewed"
    assert api.post("ack", keys=["one"]).refusal == (403, "not_allowed")


def test_malformed_requests_get_a_4xx_and_the_server_lives_on(api):
    bodies = (b"{", b"[]", b"\xff\xfe\xfd", b"[" * 100_000, b'{"title": 5}', b'{"titel": "x"}')
    for body in (*bodies, b'{"title": "\\ud800"}', b'{"title": "x", "fields": {"a": 1e999}, "kind": []}'):
        assert api.send("POST", "/api/add", body).status == 400, body[:20]
    for query in ("query=%ff", "query=a&query=b", "query=a&n=many", "query=a&n=1&limit=2", "a=1&" * 2000):
        assert api.send("GET", f"/api/search?{query}").refusal == (400, "usage"), query[:20]
    assert api.get("search", query="語" * 10_001).refusal == (413, "limit")
    assert api.send("GET", "/console/../../pyproject.toml").status == 404
    with closing(api.connect()) as connection:
        connection.connect()
        connection.sock.sendall(b"not http\r\n\r\n")
        assert connection.sock.recv(100).startswith(b"HTTP/1.1 400")
    assert api.write("add", title="Still here")["changed"]


def test_an_oversize_body_is_refused_before_it_is_read(api):
    announced = api.send("POST", "/api/add", headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
    in_chunks = api.send("POST", "/api/add", iter([b" " * MAX_BODY_BYTES, b" "]))
    assert announced.refusal == in_chunks.refusal == (413, "limit")
    assert (
        api.send("POST", "/api/add", b"\xef\xbb\xbf" + json.dumps({"title": "Small"}).encode()).status == 200
    )


@pytest.mark.slow
def test_writers_and_readers_at_once_lose_nothing(api):
    def work(number):
        api.write("add", title=f"Entry {number}", key=f"entry-{number}")
        return f"entry-{number}" in keys(api.read("search", query="entry", n=50)["hits"])

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(16)))
    assert api.read("list")["total"] == 16


def test_the_server_makes_the_vectors_that_are_missing(model, api):
    lines = "\n".join(json.dumps({"title": f"Invoice rule {number}"}) for number in range(80))
    api.write("write-entries", entries=lines + '\n{"title": "The automobile is red", "key": "auto"}')
    eventually(lambda: api.read("search", query="car")["mode"] == "hybrid")
    assert keys(api.read("search", query="car", n=1)["hits"]) == ["auto"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_openapi_document_is_valid_and_true(api):
    document = api.holding(None).send("GET", "/openapi.json").json
    openapi_spec_validator.validate(document)
    assert len(document["paths"]) == 1 + sum(bool(row.served) for row in EVERY_ROW)

    def check(method, command, answer):
        described = document["paths"][f"/api/{command}"][method]["responses"]["200"]
        schema = described["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator({**schema, "components": document["components"]}).validate(answer)

    check("post", "task", api.write("task", title="Renew", key="renew", due="2020-01-01"))
    check("post", "incident", api.write("incident", title="Outage", body="See [[renew]]."))
    needed = {"key": "renew", "query": "renew"}
    for command in (
        "search",
        "list",
        "show",
        "related",
        "log",
        "diff",
        "board",
        "incidents",
        "graph",
        "status",
    ):
        names = [one["name"] for one in document["paths"][f"/api/{command}"]["get"]["parameters"]]
        check("get", command, api.read(command, **{name: needed[name] for name in needed if name in names}))
