"""Several stores as one corpus, and what keeps them apart."""

import json
import random
import shlex
from pathlib import Path

import pytest

import git_kyb
from git_kyb.cli.main import run
from git_kyb.cli.output import Terminal
from git_kyb.store.store import Store
from tests.scopes import GROUP, addresses
from tests.scopes import machine as machine
from tests.scopes import switch_machine as switch_machine
from tests.support import FAKE_TOKEN, keys
from tests.team import refusal

SCOPES = ["private", "repo", GROUP, "global"]
WORDS = ["retry", "cache", "deploy", "token", "queue", "index", "proxy", "timeout"]


@pytest.fixture
def project(machine):
    return machine.project("project")


def move(project, key, scope, **options):
    return git_kyb.move(project.memory, key, scope=scope, **options)


def test_a_past_answer_over_four_stores_is_that_of_one_store_with_only_that_state(
    machine, project, switch_machine, model, at
):
    chance, held, past = random.Random(7), {scope: {} for scope in SCOPES}, []
    for step in range(18):
        at(moment := 1_700_000_000 + 100 * step)
        scope, key = SCOPES[step % 4], f"k{chance.randrange(5)}"
        if step % 6 == 4 and held[scope]:
            key, other = min(held[scope]), chance.choice([one for one in SCOPES if one != scope])
            type(project)(project.memory.stores[scope].repository.git_dir).pretend_it_was_sent()
            version = move(project, f"{scope}/{key}", other, replace=True, revive=True).version
            held[other][key] = held[scope].pop(key)
        elif step == 11:
            key = min(held[scope])
            version = git_kyb.retract(project.memory, f"{scope}/{key}", reason="Wrong.").version
            del held[scope][key]
        else:
            held[scope][key] = body = " ".join(chance.choices(WORDS, k=3 + step % 5))
            version = project.add(key, body, scope=scope, replace=True, revive=True).version
        nearest = {key: body for own in reversed(held.values()) for key, body in own.items()}
        past.append((f"@{moment + 50}", version, nearest))

    def answers(memory, **options):
        found = (
            git_kyb.search(memory, "retry the cache queue", lexical=lexical, **options)
            for lexical in (True, False)
        )
        return [(one.mode, [(hit.key, hit.score) for hit in one.hits]) for one in found]

    given = [
        (state, [answers(project.memory, as_of=one) for one in moments]) for *moments, state in past[5::4]
    ]
    switch_machine("empty")
    for number, (state, both) in enumerate(given):
        plain = machine.project(f"plain-{number}", member=False)
        lines = (
            json.dumps({"key": key, "title": f"About {key}", "body": body}) for key, body in state.items()
        )
        git_kyb.write_entries(plain.memory, "\n".join(lines).encode())
        expected = answers(plain.memory)
        assert both == [expected, expected] and expected[1][0] == "hybrid" and len(expected[0][1]) > 1


@pytest.mark.slow
def test_the_nearer_entry_wins_and_shows_what_it_shadows(project):
    for scope in SCOPES:
        project.add("same", f"Said in {scope}.", scope=scope)
    git_kyb.dispute(project.memory, f"{GROUP}/same", reason="Doubtful.")
    [hit] = git_kyb.search(project.memory, "said", lexical=True).hits
    assert (hit.scope, hit.shadows) == ("private", {"repo": "active", GROUP: "disputed", "global": "active"})
    assert project.entry("GLOBAL/Same").body == "Said in global."
    assert addresses(project, scope=GROUP) == [f"{GROUP}/same"]
    retracted = git_kyb.retract(project.memory, "same", reason="Wrong.")
    assert (retracted.scope, addresses(project)) == ("private", ["repo/same"])
    assert "now refers to repo/same" in retracted.hints[0]
    assert project.edit("same", body="Changed.").scope == "repo"


@pytest.mark.slow
def test_what_is_out_of_scope_cannot_be_reached(machine, project):
    versions = [
        project.add(key, "Hidden.", scope=own).version for key, own in [("ours", GROUP), ("mine", "private")]
    ]
    project.add("everywhere", "Hidden.", scope="global")
    memory = machine.project("outsider", member=False).memory
    assert keys(git_kyb.search(memory, "hidden", lexical=True, history=True, all=True).hits) == ["everywhere"]
    assert [one.keys for one in git_kyb.log(memory).versions] == [["everywhere"]]
    for key in ("ours", f"{GROUP}/ours", "mine", "private/mine"):
        for action in (git_kyb.show, git_kyb.log, git_kyb.diff, git_kyb.related, git_kyb.scrub):
            refusal("not_found", action, memory, key)
        refusal("not_found", git_kyb.edit, memory, key, body="Changed.")
        refusal("not_found", git_kyb.move, memory, key, scope="repo")
    for version in versions:
        refusal("not_found", git_kyb.undo, memory, version)
        refusal("invalid", git_kyb.list_entries, memory, as_of=version)
    assert "group list" in refusal("invalid", git_kyb.add, memory, "New", scope=GROUP).hint


@pytest.mark.parametrize("scope", ["repo", GROUP])
@pytest.mark.slow
def test_a_frozen_scope_is_read_but_refuses_every_write(project, scope):
    version = project.add("cold", scope=scope).version
    project.add("warm", scope="private")
    assert git_kyb.freeze(project.memory, scope).changed
    tips = git_kyb.status(project.memory).tips
    for write in [
        lambda: project.add("new", scope=scope),
        lambda: project.edit("cold", body="Changed."),
        lambda: git_kyb.comment(project.memory, "cold", "Seen."),
        lambda: git_kyb.retract(project.memory, "cold", reason="Wrong."),
        lambda: git_kyb.undo(project.memory, version),
        lambda: git_kyb.scrub(project.memory, "cold"),
        lambda: git_kyb.write_entries(project.memory, b'{"title": "New"}', scope=scope),
        lambda: move(project, "cold", "private"),
        lambda: move(project, "warm", scope),
    ]:
        assert f"unfreeze {scope}" in refusal("frozen", write).hint
    project.init(no_hooks=True)
    status = git_kyb.status(project.memory)
    assert [one.scope for one in status.scopes if one.frozen] == [scope]
    assert (status.tips[scope], status.tips["private"]) == (tips[scope], tips["private"])
    assert project.keys() == ["cold", "warm"]
    git_kyb.unfreeze(project.memory, scope)
    assert project.edit("cold", body="Changed.").changed


def test_freezing_the_global_scope_holds_in_every_repository(machine, project):
    git_kyb.freeze(project.memory, "global")
    other = machine.project("other", member=False)
    refusal("frozen", other.add, "new", scope="global")
    other.git("config", "kyb.frozen", "false")
    assert other.add("new", scope="global").changed


@pytest.mark.slow
def test_a_move_keeps_every_field_through_every_scope(project):
    project.add("one", f"Not real: {FAKE_TOKEN}", scope="private", tags=["http"], allow_secret=True)
    git_kyb.comment(project.memory, "one", "Seen.")
    entry = project.entry("one")
    for scope in ["repo", GROUP, "global", "private"]:
        assert [move(project, "one", scope).changed for _ in range(2)] == [True, False]
        assert (addresses(project, all=True), project.entry("one")) == ([f"{scope}/one"], entry)


@pytest.mark.parametrize(("source", "target"), [("private", GROUP), (GROUP, "repo")])
@pytest.mark.slow
def test_an_interrupted_move_loses_nothing_and_is_finished_by_repeating_it(
    project, monkeypatch, source, target
):
    project.add("one", scope=source)
    advance = Store.advance

    def advance_once(*arguments):
        monkeypatch.setattr(Store, "advance", lambda *arguments: 1 / 0)
        return advance(*arguments)

    monkeypatch.setattr(Store, "advance", advance_once)
    with pytest.raises(ZeroDivisionError):
        move(project, "one", target)
    monkeypatch.setattr(Store, "advance", advance)
    assert project.entry(f"{source}/one") == project.entry(f"{target}/one")
    assert move(project, "one", target).changed
    assert (addresses(project, scope=source), addresses(project)) == ([], [f"{target}/one"])


def test_a_repeated_move_leaves_a_farther_entry_of_that_key_alone(project):
    for scope in ("private", "repo", GROUP):
        project.add("one", f"Said in {scope}.", scope=scope)
    refusal("exists", move, project, "one", "repo")
    assert [move(project, "one", "repo", replace=True).changed for _ in range(2)] == [True, False]
    assert [project.entry(f"{own}/one").body for own in ("repo", GROUP)] == [
        "Said in private.",
        f"Said in {GROUP}.",
    ]
    assert move(project, f"{GROUP}/one", "repo", replace=True).changed


def test_an_agent_only_narrows_what_nobody_has_reviewed(project):
    agent = git_kyb.Memory.open(project.path, agent="tool")
    project.add("reviewed")
    git_kyb.add(agent, "Draft")
    assert git_kyb.move(agent, "draft", scope="private").changed
    for key, scope in [("draft", "repo"), ("reviewed", "private"), ("reviewed", GROUP)]:
        refusal("not_allowed", git_kyb.move, agent, key, scope=scope)
    assert addresses(project) == ["private/draft", "repo/reviewed"]


@pytest.mark.slow
def test_new_entries_go_to_the_default_scope_and_every_write_prints_its_scope(project, monkeypatch):
    monkeypatch.chdir(project.path)
    project.git("config", "kyb.defaultScope", "Private")
    (project.path / "in.jsonl").write_text('{"title": "Imported"}\n')
    lines = "add One|add Two|edit one -m Words|comment one Seen|dispute one --reason No|ack one|task Work"
    lines += "|mark work in_progress|decide Choice|incident Outage|supersede one two|retract two --reason No"
    for line in [*lines.split("|"), "import in.jsonl", "scrub outage"]:
        answer = run(shlex.split(line), Terminal())
        assert answer.status == 0 and "private" in answer.text.partition("\n")[0], (line, vars(answer))
    assert project.tip() is None
    assert "(repo, " in run(["add", "Three", "--scope", "repo"], Terminal()).text
    assert "private     3 entries, the default" in run(["status"], Terminal()).text
    project.git("config", "kyb.defaultScope", "group:other")
    assert "kyb.defaultScope" in refusal("invalid", project.add, "four").message


@pytest.mark.slow
def test_every_store_is_written_as_the_user_of_this_repository(machine):
    clone = machine.join(machine.clone("second"))
    for scope in SCOPES:
        clone.add("one", scope=scope)
    assert {one.author for one in git_kyb.log(clone.memory).versions} == {"second <second@example.com>"}


@pytest.mark.slow
def test_worktrees_share_the_private_scope_and_clones_do_not(machine):
    clone = machine.clone("clone")
    clone.add("mine", scope="private")
    clone.add("ours")
    clone.git("worktree", "add", "-q", "../linked")
    assert addresses(type(clone)(machine.folder / "linked")) == ["private/mine", "repo/ours"]
    assert addresses(clone.clone(machine.folder / "copy")) == ["repo/ours"]


@pytest.mark.slow
def test_no_push_of_any_kind_carries_a_private_entry_or_its_key(machine):
    clone = machine.join(machine.founder(hooks=True))
    clone.add("zq-grudge", "The zq-words.", scope="private", fields={"commits": "HEAD"})
    clone.add("zq-slip", "Meant zq-privately.")
    move(clone, "zq-slip", "private")
    clone.add("linking", "See [[zq-grudge]].", scope="private")
    for scope in ("repo", GROUP, "global"):
        refusal("private", clone.add, "other", "See [[zq-grudge]].", scope=scope)
        refusal("private", move, clone, "linking", scope)
    for naming in [
        {"body": "[[Private/zq-grudge]]"},
        {"title": "See private/zq-grudge."},
        {"fields": {"refs": "zq-grudge"}},
    ]:
        refusal("private", clone.edit, "first", **naming)
    refusal("private", clone.edit, "first", body="Changed.", reason="As [[zq-grudge]] says.")
    refusal("private", git_kyb.comment, clone.memory, "first", "See [[zq-grudge]].")
    refusal("private", git_kyb.retract, clone.memory, "first", reason="See [[zq-grudge]].")
    assert clone.edit("first", body="Mind src/private/linking and private/linking.py.").changed
    refusal("invalid", git_kyb.supersede, clone.memory, "first", "zq-grudge")
    clone.add("public", "In plain sight.", fields={"commits": "HEAD"})
    clone.add("wide", "In plain sight.", scope=GROUP)
    git_kyb.update_index(clone.memory)
    clone.sync(publish=True)
    mirror = machine.bare("mirror")
    clone.git("push", "--no-verify", "--mirror", mirror.path)
    for option in ("--all", "--mirror"):
        clone.git("push", option, "origin")
    machine.settle()
    clone.git("bundle", "create", "../all.bundle", "--all")
    clone.git("clone", "--mirror", "../all.bundle", "../bundled")
    for place in (machine.hub, machine.shared, mirror, type(clone)(machine.folder / "bundled")):
        held = place.git("cat-file", "--batch-all-objects", "--batch") + place.git("for-each-ref")
        assert "In plain sight." in held and "zq-" not in held
    assert addresses(clone, scope="private") == ["private/linking", "private/zq-grudge", "private/zq-slip"]


def test_a_damaged_store_is_named_with_the_way_out(project):
    project.add("ours")
    project.add("mine", scope="global")
    folder = Path(project.memory.stores["global"].repository.git_dir)
    (folder / "HEAD").unlink()
    error = refusal("git", project.keys)
    assert "store of global" in error.message and str(folder) in error.hint
    folder.rename(folder.with_name("damaged"))
    assert project.keys() == ["ours"]


@pytest.mark.slow
def test_a_widening_that_is_undone_can_be_scrubbed_without_a_trace(project):
    project.add("kept", "In plain sight.", scope=GROUP)
    project.add("zq-slip", scope="private")
    undone = git_kyb.undo(project.memory, move(project, "zq-slip", GROUP).version)
    assert f"erased from the history of {GROUP}" in undone.notices[0]
    assert "the backup" in git_kyb.scrub(project.memory, f"{GROUP}/zq-slip").notices[0]
    store = type(project)(Path(project.memory.stores[GROUP].repository.git_dir))
    held = store.git("cat-file", "--batch-all-objects", "--batch")
    assert "In plain sight." in held and "zq-" not in held
    assert addresses(project) == [f"{GROUP}/kept", "private/zq-slip"]
