"""`serve --host`: named tokens, their roles, and what is never served."""

import json

import git_kyb
from git_kyb.registry.table import EVERY_ROW
from git_kyb.web.server import Server
from tests.support import eventually, keys
from tests.team import refusal


def test_host_needs_a_token(memory):
    assert "serve token add" in refusal("no_tokens", Server, memory, host="127.0.0.1", port=0).hint


def test_tokens_are_kept_hashed_and_outside_git(repo, memory):
    made = json.loads(repo.kyb("serve", "token", "add", "ci-bot", "--json").stdout)
    assert (made["name"], made["role"]) == ("ci-bot", "agent")
    listing = repo.kyb("serve", "token", "list").stdout
    assert "ci-bot" in listing and made["token"] not in listing
    file = repo.path / ".git/kyb/tokens.json"
    assert "ci-bot" in file.read_text() and made["token"] not in file.read_text()
    assert (file.stat().st_mode & 0o777, repo.git("for-each-ref")) == (0o600, "")
    refusal("secret", git_kyb.add, memory, "The token", body=made["token"])
    refusal("exists", git_kyb.add_token, memory, "CI-bot")
    refusal("invalid", git_kyb.add_token, memory, "a <b>")
    refusal("invalid", git_kyb.add_token, memory, "other", role="admin")
    refusal("not_found", git_kyb.revoke_token, memory, "other")
    refusal("not_allowed", git_kyb.add_token, git_kyb.Memory.open(repo.path, agent="helper"), "mine")


def test_each_role_has_its_rights_and_its_name_on_the_commit(repo, guests):
    assert guests["read"].post("add", title="No").refusal == (403, "read_only")
    assert guests["agent"].write("add", title="One", key="one")["standing"] == "unreviewed"
    assert guests["agent"].post("ack", keys=["one"]).refusal == (403, "not_allowed")
    guests["person"].write("ack", keys=["one"])
    assert guests["read"].read("show", key="one")["standing"] == "active"
    assert repo.git("log", "-2", "--format=%an", "kyb-memory").split() == ["a-person", "a-agent"]
    for row in EVERY_ROW:
        if row.served == "owner":
            ask = guests["person"].post if row.writes else guests["person"].get
            assert ask(row.name).status in (400, 403), row.name
    assert guests["person"].post("sync").refusal == (403, "not_allowed")


def test_a_revocation_holds_at_once_and_a_damaged_file_admits_nobody(repo, memory, guests):
    git_kyb.revoke_token(memory, "a-agent")
    assert (guests["agent"].get("list").status, guests["read"].get("list").status) == (401, 200)
    (repo.path / ".git/kyb/tokens.json").write_text("[{")
    answer = guests["read"].get("list")
    assert answer.refusal == (500, "tokens") and str(repo.path).encode() not in answer.body


def test_private_and_global_entries_are_never_served(repo, memory, guests):
    repo.git("config", "kyb.defaultScope", "private")
    git_kyb.task(memory, "Shared plan", key="plan", scope="repo")
    git_kyb.task(memory, "Hidden plan", key="plan", scope="private")
    hidden = git_kyb.incident(memory, "Hidden outage plan", key="hidden", body="[[plan]]", scope="global")
    client = guests["person"]
    reads = [row.name for row in EVERY_ROW if row.served and not row.writes]
    asked = ({}, {"key": "plan"}, {"query": "plan"}, {"as_of": hidden.version}, {"scope": "private"})
    told = b"".join(client.get(name, **arguments).body for name in reads for arguments in asked)
    assert b"Shared plan" in told and b"Hidden" not in told and b'"hidden"' not in told
    assert client.get("show", key="hidden").status == 404
    assert client.get("show", key="private/plan").status == 404
    assert client.post("add", title="Mine", scope="global").status == 400
    assert client.write("add", title="Ours")["scope"] == "repo"
    assert client.send("GET", "/session").json["scopes"] == ["repo"]
    assert "hidden" in keys(git_kyb.list_entries(memory).entries)


def test_a_guest_is_not_told_where_things_are(repo, tmp_path, guests):
    repo.git("remote", "add", "origin", str(tmp_path / "hub.git"))
    guests["person"].write("add", title="One")
    status = guests["read"].get("status")
    assert status.json["sharing"]["remote"] == "origin"
    repo.git("worktree", "add", "-q", tmp_path / "checked-out", "kyb-memory")
    refused = guests["person"].post("add", title="Two")
    assert refused.json["error"]["code"] == "checked_out"
    for place in (tmp_path, repo.path):
        assert str(place).encode() not in status.body + refused.body


def test_the_log_names_each_written_key_and_no_token(capfd, guests):
    client, seen = guests["agent"], []
    client.write("add", title="Confidential words", key="one")
    client.send("GET", f"/{client.token}?token={client.token}")
    client.holding(client.token + "0").get("search", query="Confidential")
    eventually(lambda: seen.extend(capfd.readouterr().err.splitlines()) or len(seen) == 3)
    assert sorted(line.split()[1:5] + line.split()[6:] for line in seen) == [
        ["-", "GET", "/api/search", "401"],
        ["a-agent", "GET", "-", "404"],
        ["a-agent", "POST", "/api/add", "200", "wrote", "repo/one"],
    ]


def test_a_preview_does_not_tell_a_guest_of_a_private_key(memory, guests):
    git_kyb.add(memory, "Shared")
    git_kyb.add(memory, "Hidden", scope="private")
    asked = '{"text": "[[shared]] [[hidden]] [[none]]", "check_links": true}'
    assert sorted(guests["read"].send("POST", "/markdown", asked).json["broken_links"]) == ["hidden", "none"]
