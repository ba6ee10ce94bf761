"""Sync over every store that has a remote."""

import pytest

import git_kyb
from tests.scopes import GROUP, addresses
from tests.scopes import machine as machine
from tests.scopes import switch_machine as switch_machine
from tests.support import BRANCH
from tests.team import refusal

SHARED = ["repo", GROUP, "global"]


@pytest.fixture
def own(machine):
    """The remote of the global scope."""
    return machine.bare("own")


@pytest.fixture
def ann(machine, own):
    """One entry in each scope, and nothing published."""
    ann = machine.join(machine.clone("ann"))
    ann.git("config", "--global", "kyb.globalRemote", str(own.path))
    for scope in ["private", *SHARED]:
        ann.add(scope.partition(":")[0], scope=scope)
    return ann


def failures(synced):
    return {one.scope: one.failure and one.failure.code for one in synced.stores}


@pytest.mark.slow
def test_each_store_is_published_to_its_own_remote_and_follows_to_another_machine(
    machine, own, ann, switch_machine
):
    remotes = (machine.hub, machine.shared, own)
    refused = ann.sync()
    assert (failures(refused), refused.exit_code) == (dict.fromkeys(SHARED, "unpublished"), 5)
    assert "`git kyb sync --publish --scope global`" in refused.notices[-1]
    assert [one.published for one in ann.sync(publish=True, dry_run=True).stores] == [True] * 3
    assert list(ann.sync(publish=True, scope=GROUP).tips) == [GROUP]
    assert [one.stored_keys() for one in remotes] == [[], ["group"], []]
    assert [one.published for one in ann.sync(publish=True).stores] == [True, False, True]
    assert [one.stored_keys() for one in remotes] == [["repo"], ["group"], ["global"]]

    switch_machine("laptop")
    laptop = machine.join(machine.clone("laptop"))
    assert "global has never been fetched" in git_kyb.list_entries(laptop.memory).notices[0]
    laptop.sync()
    assert addresses(laptop) == ["global/global", f"{GROUP}/group", "repo/repo"]


@pytest.mark.slow
def test_a_store_out_of_reach_does_not_stop_the_others(machine, own, ann):
    ann.sync(publish=True)
    for scope in SHARED:
        ann.add("later", scope=scope)
    away = machine.hub.path.rename(machine.folder / "away")
    done = ann.kyb("sync", status=1)
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [
        ["repo", "Failed."],
        [GROUP, "Synced"],
        ["global", "Synced"],
    ]
    assert "repo: cannot reach origin" in done.stderr
    assert "later" in machine.shared.stored_keys() and "later" in own.stored_keys()
    away.rename(machine.hub.path)
    machine.shared.path.rename(away)
    synced = ann.sync()
    assert (failures(synced), synced.sent) == ({"repo": None, GROUP: "unreachable", "global": None}, 1)
    assert f"cannot reach {machine.shared.path}" in refusal("unreachable", ann.sync, scope=GROUP).message


@pytest.mark.slow
def test_a_clash_and_a_rewrite_in_a_group_name_that_scope(machine, switch_machine):
    def on(name):
        switch_machine(name)
        return projects.get(name) or projects.setdefault(name, machine.project(name))

    projects = {}
    on("first").add("one", "Old.", scope=GROUP)
    on("first").sync(publish=True)
    start = machine.shared.tip()
    on("second").edit("one", body="Theirs.")
    on("second").sync()
    on("first").edit("one", body="Ours.")
    assert f"git kyb resolve {GROUP}/one" in on("first").sync().notices[0]
    machine.shared.git("update-ref", f"refs/heads/{BRANCH}", start)
    assert f"sync --restore --scope {GROUP}`" in refusal("rewritten", on("first").sync).hint
    refusal("no_remote", on("first").sync, restore=True)
    assert on("first").sync(restore=True, scope=GROUP).sent == 2


def test_the_global_remote_is_never_one_that_others_read(machine, own):
    ann = machine.join(machine.clone("ann"))
    ann.add("mine", scope="global")
    for scope, hint in [("global", "--global-remote"), ("private", "never leaves")]:
        assert hint in refusal("no_remote", ann.sync, scope=scope, publish=True).hint
    (neighbour := machine.project("neighbour")).add("theirs")
    for shared in (machine.hub, machine.shared, neighbour):
        refusal("exists", ann.init, global_remote=str(shared.path), no_hooks=True)
    ann.git("config", "--global", "kyb.globalRemote", str(machine.shared.path))
    assert "kyb.globalRemote is ignored" in ann.sync(publish=True).notices[0]
    ann.init(global_remote=str(own.path), no_hooks=True)
    ann.sync(publish=True)
    assert [one.stored_keys() for one in (machine.hub, machine.shared, own)] == [[], [], ["mine"]]


def test_a_newer_format_in_a_group_stops_neither_reads_nor_the_other_stores(machine):
    ann = machine.join(machine.founder())
    machine.shared.commit_by_hand({"FORMAT": "2\n"})
    assert failures(ann.sync()) == {"repo": None, GROUP: "format"}
    assert ann.keys() == ["first"]


@pytest.mark.slow
def test_a_push_of_code_syncs_the_published_stores_that_a_person_has_reached(machine, own, ann):
    def push():
        ann.commit()
        ann.git("push")
        machine.settle()
        return git_kyb.status(ann.memory)

    ann.init()
    ann.sync(publish=True, scope=GROUP)
    ann.add("later", scope=GROUP)
    assert push().notices == []
    assert [one.stored_keys() for one in (machine.hub, machine.shared, own)] == [[], ["group", "later"], []]

    ann.sync(publish=True)
    for scope in SHARED:
        ann.add("last", scope=scope)
    copy = machine.shared.path.rename(machine.folder / "copy.git")
    ann.git("config", "--global", f"url.{copy}.insteadOf", str(machine.shared.path))
    own.path.rename(machine.folder / "away")
    status = push()
    problems = {one.scope: one.problem for one in status.scopes}
    assert "until a person" in problems[GROUP] and "cannot reach" in problems["global"]
    assert "the sync of global after your last push failed" in status.notices[0]
    assert "last" in machine.hub.stored_keys() and type(ann)(copy).stored_keys() == ["group", "later"]


@pytest.mark.slow
def test_sync_on_write_sends_the_scope_that_was_written(machine, own, ann):
    ann.sync(publish=True)
    ann.add("waiting", scope="global")
    ann.git("config", "kyb.syncOnWrite", "true")
    ann.add("prompt", scope=GROUP)
    assert (machine.shared.stored_keys(), own.stored_keys()) == (["group", "prompt"], ["global"])
