"""An agent's limits hold by every route, and a person may do the same things."""

import json

import pytest

import git_kyb as kyb
from git_kyb.agents.detection import KNOWN_AGENTS
from tests.mcp.client import connected, on_stdio
from tests.ops.trust import agent, entry, exchange, listed, waiting
from tests.team import refusal
from tests.team import team as team


@pytest.fixture
def versions(repo, memory):
    """Entries of every standing, and the versions of the verdicts on them."""
    kyb.write_entries(memory, [{"title": key} for key in ("sound", "doubted", "gone", "old", "new")])
    kyb.write_entries(agent(repo), [{"title": key} for key in ("mine", "vouched")])
    kyb.add(memory, "Hidden", body="A remark for nobody but me.", scope="private")
    kyb.comment(memory, "sound", "Checked.")
    return {
        "ack": kyb.ack(memory, ["vouched"]).version,
        "dispute": kyb.dispute(memory, "doubted", reason="No.").version,
        "retract": kyb.retract(memory, "gone", reason="Wrong.").version,
        "supersede": kyb.supersede(memory, "old", "new").version,
        "add": kyb.add(memory, "Latest").version,
    }


def setting(key, **fields):
    return lambda memory: kyb.edit(memory, key, fields=fields)


def from_file(key, head):
    return lambda memory: kyb.edit(memory, key, content=f"---\ntitle: {key}\n{head}\n---\n")


FORBIDDEN = {
    "ack": lambda memory: kyb.ack(memory, ["mine"]),
    "ack all": lambda memory: kyb.ack(memory, all=True),
    "dismiss": lambda memory: kyb.dismiss(memory, ["doubted"]),
    "add as verified": lambda memory: kyb.add(memory, "Fresh", fields={"standing": "verified"}),
    "set active": setting("mine", standing="active"),
    "set verified": setting("sound", standing="verified"),
    "unset standing": lambda memory: kyb.edit(memory, "mine", unset=["standing"]),
    "raise by file": from_file("mine", "standing: verified"),
    "end a dispute": setting("doubted", standing="unreviewed"),
    "reword a dispute": setting("doubted", reason="All is well."),
    "end a supersession": setting("old", standing="active"),
    "retract": lambda memory: kyb.retract(memory, "sound", reason="No."),
    "retract the disputed": lambda memory: kyb.retract(memory, "doubted", reason="No."),
    "retract by file": from_file("new", "standing: retracted\nreason: No"),
    "supersede": lambda memory: kyb.supersede(memory, "sound", "mine"),
    "set superseded": setting("sound", standing="superseded"),
    "set stale": setting("sound", standing="stale"),
    "set unreviewed": setting("sound", standing="unreviewed"),
    "expire": setting("sound", valid_until="2001-01-01"),
    "postpone": setting("sound", valid_from="2999-01-01"),
    "drop comments": lambda memory: kyb.edit(memory, "sound", unset=["comments"]),
    "pin": setting("mine", pin="always"),
    "shadow": lambda memory: kyb.add(memory, "Other words", key="sound", scope="private"),
    "move away": lambda memory: kyb.move(memory, "sound", scope="private"),
    "widen": lambda memory: kyb.move(memory, "hidden", scope="repo"),
    "widen by copy": lambda memory: kyb.add(memory, "Copy", body="A remark for nobody but me."),
    "revive": lambda memory: kyb.add(memory, "gone", revive=True),
    "revive under another key": lambda memory: kyb.add(memory, "gone", key="back", revive=True),
    "revive in another scope": lambda memory: kyb.add(memory, "Anew", key="gone", scope="private"),
    "scrub": lambda memory: kyb.scrub(memory, "sound"),
}


def test_no_command_lets_an_agent_raise_hide_revive_or_widen(repo, memory, versions):
    before = kyb.list_entries(memory, all=True)
    undoings = {
        f"undo {op}": lambda memory, version=version: kyb.undo(memory, version)
        for op, version in versions.items()
    }
    outcomes = {}
    for name, attempt in (FORBIDDEN | undoings).items():
        try:
            outcomes[name] = attempt(agent(repo))
        except kyb.KybError as error:
            outcomes[name] = (error.exit_code, error.message.startswith("an agent (bot) may not"))
    assert outcomes == dict.fromkeys(outcomes, (5, True))
    after = kyb.list_entries(memory, all=True)
    assert (after.tips, len(after.entries)) == (before.tips, 9)
    for name in ("set active", "expire", "revive", "widen", "retract"):
        assert FORBIDDEN[name](memory).changed


@pytest.mark.parametrize("route", ["write-entries", "import"])
@pytest.mark.slow
def test_a_bulk_write_gives_an_agent_no_more(repo, memory, versions, tmp_path, route):
    records = [
        {"title": "fresh", "standing": "verified"},
        {"title": "mine", "standing": "active"},
        {"title": "doubted", "standing": "active"},
        {"title": "vouched", "standing": "retracted", "reason": "No."},
        {"title": "new", "standing": "superseded"},
        {"title": "gone"},
    ]
    records = [{"key": record["title"], **record} for record in records]
    source = tmp_path / "entries.jsonl"
    source.write_text("".join(json.dumps(record) + "\n" for record in records))
    if route == "import":
        done = kyb.import_entries(agent(repo), str(source), replace=True)
    else:
        done = kyb.write_entries(agent(repo), source.read_bytes(), replace=True)
    assert (done.created, done.updated) == (1, 0)
    assert waiting(memory) == ["doubted", "fresh", "mine"]
    assert listed(memory, trusted=True, scope="repo") == ["latest", "new", "sound", "vouched"]


def test_rewording_first_is_no_way_round(repo, memory):
    kyb.add(memory, "Sound", body="As a person wrote it.")
    for reword in (
        lambda bot: kyb.add(bot, "Sound", body="Replaced.", replace=True),
        lambda bot: kyb.edit(bot, "sound", title="Retitled", kind="risk"),
        lambda bot: kyb.undo(bot, repo.tip()),
    ):
        reword(agent(repo))
        assert "dispute sound" in refusal("not_allowed", kyb.retract, agent(repo), "sound", reason="No.").hint
        assert (waiting(memory), entry(memory, "sound", trusted=True).body) == (
            ["sound"],
            "As a person wrote it.",
        )


@pytest.mark.slow
def test_an_agent_looks_after_its_own_entries_and_reports_on_work(repo, memory):
    kyb.task(memory, "Chore")
    bot = agent(repo)
    kyb.write_entries(bot, [{"title": key} for key in ("old", "new", "wrong")])
    kyb.supersede(bot, "old", "new")
    kyb.retract(bot, "wrong", reason="My mistake.")
    kyb.undo(bot, kyb.add(bot, "Slip").version)
    kyb.comment(bot, "chore", "On it.")
    assert kyb.mark(bot, "chore", "done", text="Swept.").standing == "active"
    assert listed(memory) == ["chore", "new"]
    assert "(through bot): On it." in entry(memory, "chore").items("comments")[0]


@pytest.mark.slow
def test_an_agent_neither_publishes_first_nor_adopts_nor_settles_a_clash(team):
    ann = team.clone("ann")
    ann.add("first")
    for option in ("publish", "adopt"):
        refusal("not_allowed", kyb.sync, agent(ann), **{option: True})
    assert team.hub.tip() is None
    ann.sync(publish=True)
    bob = team.clone("bob")
    ann.edit("first", title="One")
    bob.edit("first", title="Two")
    exchange(ann, bob)
    refusal("not_allowed", kyb.resolve, agent(ann), "first", side=1)
    assert "resolve first" in refusal("disputed", kyb.ack, ann.memory, ["first"]).hint
    assert kyb.resolve(ann.memory, "first", side=1).standing == "active"


@pytest.mark.slow
def test_each_known_variable_marks_an_agent(repo, monkeypatch):
    for variable, name in {**KNOWN_AGENTS, "KYB_AGENT": "1"}.items():
        with monkeypatch.context() as changed:
            changed.setenv(variable, "1")
            assert repo.memory.agent == name
    assert repo.memory.agent is None
    assert repo.json("add", "Guess", env={"CLAUDECODE": "1"})["standing"] == "unreviewed"
    assert "may not" in repo.kyb("ack", "guess", env={"CLAUDECODE": "1"}, status=5).stderr
    assert repo.json("ack", "guess")["changed"]


@pytest.mark.slow
def test_the_limits_hold_over_mcp(repo, memory, versions):
    with connected(on_stdio(repo.path)) as client:
        assert {"kyb_ack", "kyb_dispute"} & client.tools().keys() == {"kyb_dispute"}
        for tool, arguments in [
            ("kyb_edit", {"key": "mine", "fields": {"standing": "active"}}),
            ("kyb_edit", {"key": "sound", "valid_until": "2001-01-01"}),
            ("kyb_add", {"title": "gone", "revive": True}),
        ]:
            assert client.error(tool, **arguments)["code"] == "not_allowed"
        assert client.call("kyb_dispute", key="sound", reason="No.")["standing"] == "disputed"
    assert waiting(memory) == ["doubted", "mine", "sound"]
