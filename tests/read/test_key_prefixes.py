"""The start of a key stands for the key wherever one is typed, and never for the wrong entry."""

import pytest

import git_kyb
from tests.support import keys
from tests.team import refusal
from tests.team import team as team

LONG = "the-proxy-drops-the-eleventh-connection-3f2a9c1e"
SHORT = "the-proxy-drops"
PREFIX = "the-proxy"
NAMING = {
    "show": lambda memory, key: git_kyb.show(memory, key),
    "with a scope": lambda memory, key: git_kyb.show(memory, key=f"REPO/{key.upper()}-"),
    "log": lambda memory, key: git_kyb.log(memory, key),
    "diff": lambda memory, key: git_kyb.diff(memory, key),
    "related": lambda memory, key: git_kyb.related(memory, key),
    "similar": lambda memory, key: git_kyb.similar(memory, key),
    "graph": lambda memory, key: git_kyb.graph(memory, key),
    "cat-entry": lambda memory, key: git_kyb.cat_entry(memory, key),
    "filter": lambda memory, key: git_kyb.list_entries(memory, where={"parent": key}),
    "edit": lambda memory, key: git_kyb.edit(memory, key, tags=["net"]),
    "comment": lambda memory, key: git_kyb.comment(memory, key, PREFIX),
    "ack": lambda memory, key: git_kyb.ack(memory, [f"{key}@{git_kyb.show(memory, LONG).version}"]),
    "pin": lambda memory, key: git_kyb.pin(memory, key),
    "promote": lambda memory, key: git_kyb.promote(memory, key, reason="Often asked."),
    "move": lambda memory, key: git_kyb.move(memory, key, scope="private"),
    "dispute": lambda memory, key: git_kyb.dispute(memory, key, reason="Is it?"),
    "supersede": lambda memory, key: git_kyb.supersede(memory, "adr-12", key),
    "retract": lambda memory, key: git_kyb.retract(memory, key, reason="Wrong."),
}


def add(memory, key, **options):
    return git_kyb.add(memory, f"About {key}", key=key, **options)


@pytest.fixture
def memory(memory):
    for key in (LONG, "adr-12"):
        add(memory, key)
    return memory


def test_every_command_takes_a_prefix_and_names_the_entry(memory):
    for name, command in NAMING.items():
        assert any(one.endswith(f" stands for {LONG}") for one in command(memory, PREFIX).notices), name
        if name == "move":
            git_kyb.move(memory, PREFIX, scope="repo")
    assert git_kyb.show(memory, LONG).entry.is_retracted
    assert git_kyb.show(memory, "adr-12").entry.text("superseded_by") == LONG


def test_an_exact_key_wins_and_an_ambiguous_prefix_lists_the_keys(memory):
    add(memory, "the-proxy-restarts")
    for name, command in NAMING.items():
        assert f"{LONG}, the-proxy-restarts" in refusal("ambiguous", command, memory, PREFIX).message, name
    assert add(memory, PREFIX).key == PREFIX
    assert git_kyb.retract(memory, PREFIX, reason="Wrong.").key == PREFIX
    assert not git_kyb.retract(memory, PREFIX, reason="Wrong.").changed


def test_a_write_that_creates_takes_its_key_as_it_is(memory):
    add(memory, SHORT, replace=True)
    git_kyb.decide(memory, "The proxy")
    git_kyb.write_entries(memory, [{"key": "the-proxy-drops-the", "title": "In bulk", "body": "[[adr-1]]"}])
    assert len(keys(git_kyb.list_entries(memory).entries)) == 5
    assert git_kyb.show(memory, LONG).entry.title == f"About {LONG}"


def test_an_accident_changes_nothing(memory):
    for key in ("connection-limit", "release-note-12"):
        add(memory, key)
    assert git_kyb.show(memory, "conn").entry.key == "connection-limit"
    for typed, code in (("the-p", "ambiguous"), ("connection", "ambiguous"), ("release-note-1", "not_found")):
        refusal(code, git_kyb.retract, memory, typed, reason="Wrong.")
    refusal("not_found", git_kyb.show, memory, "the")
    assert LONG in refusal("ambiguous", git_kyb.scrub, memory, SHORT).hint
    assert git_kyb.show(memory, LONG[:-7]).entry.key == LONG
    assert len(git_kyb.list_entries(memory).entries) == 4


def test_a_key_that_was_only_fetched_is_no_prefix(team):
    ann, bob = team.pair()
    bob.add(LONG)
    ann.add(PREFIX)
    ann.sync()
    bob.git("fetch", "-q")
    assert bob.edit(PREFIX, tags=["net"]).key == PREFIX


def test_links_and_fields_are_stored_whole(memory):
    add(memory, "my-own-long-note", scope="private")
    body = f"See [[{PREFIX}|{PREFIX}]], [[my-own-long]] and [[the]]."
    for _ in range(2):
        git_kyb.task(memory, "Raise it", key="raise", body=body, fields={"parent": PREFIX})
    entry = git_kyb.show(memory, "raise").entry
    assert (entry.body, entry.text("parent")) == (body.replace(PREFIX, LONG, 1), LONG)
    add(memory, "the-proxy-restarts")
    refusal("ambiguous", git_kyb.edit, memory, "adr-12", fields={"supersedes": [PREFIX]})
    assert "several keys" in git_kyb.edit(memory, "adr-12", body=f"[[{PREFIX}]]").notices[0]


def test_a_hint_has_the_short_form_and_json_the_whole_key(repo, memory):
    git_kyb.dispute(memory, LONG, reason="Is it?")
    said = repo.kyb("edit", SHORT, "-m", "One.")
    assert f"`git kyb ack {SHORT}`" in said.stdout + said.stderr
    assert f"`git kyb ack {LONG}`" in " ".join(repo.json("edit", SHORT, "-m", "Two.")["hints"])


def test_a_trailer_means_what_it_meant_when_it_was_written(repo, at):
    def constrain(key):
        add(repo.memory, key, kind="constraint", anchors=["pool.py:size"], any_branch=True)

    def check():
        answer = git_kyb.why(repo.memory, diff="base...HEAD", markdown=True)
        return answer, [one.key for one in answer.review.may_break if one.reviewed]

    at(1700000000)
    repo.git("tag", "base", repo.commit("Add", {"pool.py": "def size(): return 1\n"}))
    constrain(LONG)
    repo.commit("Grow\n\nKyb-Reviewed: the the-p pool-is-small", {"pool.py": "def size(): return 2\n"})
    assert f"`Kyb-Reviewed: {SHORT}`" in check()[0].markdown and check()[1] == []
    repo.commit(f"Confirm\n\nKyb-Reviewed: {SHORT}")
    at(1700000100)
    for key in ("the-proxy-drops-idle-connections-too", "pool-is-small-on-purpose"):
        constrain(key)
    assert check()[1] == [LONG] and "the-proxy-drops-idle" in check()[0].markdown
    repo.git("commit", "-q", "--amend", "--allow-empty", "--no-edit", "--date=@1700000000")
    repo.commit(f"Confirm\n\nKyb-Reviewed: {PREFIX}")
    answer, reviewed = check()
    assert reviewed == [LONG] and "confirms nothing: the-proxy is the start of several" in answer.notices[0]
