import pytest

import git_kyb as kyb
from tests.ops.trust import entry, listed
from tests.team import refusal


@pytest.mark.parametrize("scope", ["private", "global"])
@pytest.mark.slow
def test_replacing_a_bare_key_replaces_the_entry_that_it_refers_to(memory, scope):
    kyb.add(memory, "Shared")
    kyb.add(memory, "Mine", scope=scope)
    assert kyb.add(memory, "Mine", body="Second draft.", replace=True).scope == scope
    assert kyb.decide(memory, "Other", key="mine", replace=True).scope == scope
    assert kyb.write_entries(memory, [{"title": "Mine", "body": "Third."}], replace=True).skipped
    kyb.retract(memory, "mine", reason="No.")
    assert kyb.add(memory, "Mine", revive=True).scope == scope
    assert listed(memory, scope="repo") == ["shared"]
    assert kyb.add(memory, "Mine", scope="repo", replace=True).scope == "repo"


def test_replacing_shares_nothing_where_new_entries_are_private(repo):
    kyb.add(repo.memory, "Shared")
    repo.git("config", "kyb.defaultScope", "private")
    assert kyb.add(repo.memory, "Shared", body="Mine.", replace=True).scope == "private"


@pytest.mark.parametrize(
    "attempt",
    [
        lambda memory: kyb.edit(memory, "shared", body="Mine.", fields={"scope": "private"}),
        lambda memory: kyb.edit(memory, "shared", fields={"Scope": ["Global"]}),
        lambda memory: kyb.edit(memory, "shared", content="---\ntitle: Mine\nscope: private\n---\n"),
        lambda memory: kyb.add(memory, "Mine", key="repo/x", scope="private"),
        lambda memory: kyb.add(memory, "Mine", key="private/x", scope="repo"),
        lambda memory: kyb.add(memory, "Mine", key="repo/x", fields={"scope": "private"}),
        lambda memory: kyb.task(memory, "Mine", scope="repo", fields={"scope": "private"}),
        lambda memory: kyb.add(memory, "Mine", fields={"scope": "global"}),
    ],
)
def test_two_scopes_are_refused(repo, memory, attempt):
    tip = kyb.add(memory, "Shared").version
    refusal("scope", attempt, memory)
    assert (repo.tip(), listed(memory)) == (tip, ["shared"])


@pytest.mark.slow
def test_a_field_called_scope_may_say_anything_else_and_does_not_stop_a_move(memory):
    kyb.add(memory, "Shared", fields={"scope": "the billing service"})
    assert kyb.add(memory, "Mine", key="private/mine", fields={"scope": "private"}).scope == "private"
    kyb.move(memory, "mine", scope="repo")
    kyb.edit(memory, "mine", body="For all.")
    assert (listed(memory, scope="repo"), entry(memory, "mine").body) == (["mine", "shared"], "For all.")
