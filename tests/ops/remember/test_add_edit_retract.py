import pytest

import git_kyb
from git_kyb.errors import Conflict, InvalidInput, NotFound, Refused
from git_kyb.store.layout import entry_path


def entry(memory, key="pool"):
    return git_kyb.show(memory, key).entry


def test_an_identical_write_makes_no_commit(repo, memory):
    first = git_kyb.add(memory, "Pool", body="a\nb", tags=["x", "y"], kind="task")
    last = git_kyb.add(memory, "Other")
    again = git_kyb.add(memory, "Pool ", body="a\r\nb\n", tags=["Y,x"], kind="task")
    edited = git_kyb.edit(memory, "POOL", tags=["x"])
    assert (again.changed, again.version) == (edited.changed, edited.version) == (False, first.version)
    assert repo.tip() == last.version


def test_a_taken_key_is_a_conflict_unless_replaced(memory):
    first = git_kyb.add(memory, "Pool", body="Ten", tags=["db"])
    with pytest.raises(Conflict, match="taken") as refusal:
        git_kyb.add(memory, "Pool", body="Twenty")
    assert (refusal.value.details, entry(memory).body) == ({"version": first.version}, "Ten")
    git_kyb.add(memory, "Pool", body="Twenty", replace=True)
    assert (entry(memory).body, entry(memory).items("tags")) == ("Twenty", [])


def test_an_edit_changes_only_what_it_names(memory):
    git_kyb.add(memory, "Pool", body="Ten", tags=["a", "b"], anchors=["./x.py"], fields={"basis": "told"})
    git_kyb.edit(memory, "pool", title="Size", tags=["c"], untag=["A"], anchors=["y.py:f"], unset=["basis"])
    fields = {"title": "Size", "kind": "note", "standing": "active"}
    assert entry(memory) == ("pool", {**fields, "tags": ["b", "c"], "anchors": ["x.py", "y.py:f"]}, "Ten")


def test_a_new_kind_keeps_a_status_only_if_it_has_it(memory):
    git_kyb.add(memory, "Pool", kind="task", fields={"status": "done", "resolution": "Shipped"})
    git_kyb.edit(memory, "pool", kind="incident")
    assert entry(memory).text("status") == "open"
    git_kyb.edit(memory, "pool", kind="lesson")
    assert (entry(memory).kind, entry(memory).text("status")) == ("lesson", "")


def test_a_tombstone_stands_until_it_is_revived(memory):
    git_kyb.add(memory, "Pool", body="Ten")
    git_kyb.retract(memory, "pool", reason="Wrong")
    tombstone = entry(memory)
    assert (tombstone.standing, tombstone.text("reason"), tombstone.body) == ("retracted", "Wrong", "")
    assert len(tombstone.text("statement_hash")) == 32
    assert not git_kyb.retract(memory, "pool", reason="Again").changed
    for write in (
        lambda: git_kyb.add(memory, "Pool", replace=True),
        lambda: git_kyb.edit(memory, "pool", fields={"standing": "active"}),
    ):
        with pytest.raises(Refused, match="was retracted: Wrong"):
            write()
    with pytest.raises(Refused, match="bring back a retracted"):
        git_kyb.add(git_kyb.Memory(memory.repository, "bot"), "Pool", revive=True)
    git_kyb.add(memory, "Pool", body="Twenty", revive=True)
    assert entry(memory) == ("pool", {"title": "Pool", "kind": "note", "standing": "active"}, "Twenty")


@pytest.mark.slow
def test_expect_takes_any_version_with_the_current_content(memory):
    first = git_kyb.add(memory, "Pool", body="Ten").version
    unrelated = git_kyb.add(memory, "Other").version
    second = git_kyb.edit(memory, "pool", body="Twenty", expect=unrelated[:8]).version
    for stale in (first, "deadbeef"):
        with pytest.raises(Conflict, match=second):
            git_kyb.retract(memory, "pool", reason="Wrong", expect=stale)
    git_kyb.edit(memory, "pool", body="Ten")
    assert git_kyb.edit(memory, "pool", body="Thirty", expect=first).changed


@pytest.mark.slow
def test_unknown_fields_and_kinds_survive_every_change(repo, memory):
    text = "---\ntitle: Pool\nkind: runbook\nstatus: odd\nOwner: {team: db, ids: [007, no]}\n---\n"
    repo.commit_by_hand({entry_path("pool"): text})
    extra = {"Owner": {"team": "db", "ids": ["007", "no"]}}
    git_kyb.edit(memory, "pool", body="Ten", kind="runbook")
    git_kyb.retract(memory, "pool", reason="Wrong")
    assert (entry(memory).kind, entry(memory).text("status"), entry(memory).extra) == (
        "runbook",
        "odd",
        extra,
    )
    git_kyb.add(memory, "Pool", revive=True)
    git_kyb.add(memory, "Pool", body="Twenty", replace=True)
    assert entry(memory).extra == extra


def test_a_field_name_close_to_a_known_one_gets_a_hint_once(memory):
    hint, _undo = git_kyb.add(memory, "Pool", fields={"valid_untill": "2027", "owner": "db"}).hints
    assert hint.endswith("did you mean valid_until?")
    [undo] = git_kyb.edit(memory, "pool", body="Ten").hints
    assert "git kyb undo" in undo


def test_a_missing_entry_or_reason_is_refused(memory):
    git_kyb.add(memory, "Pool")
    with pytest.raises(NotFound) as refusal:
        git_kyb.edit(memory, "pol", body="x")
    assert refusal.value.hint == "did you mean pool?"
    with pytest.raises(InvalidInput, match="needs a reason"):
        git_kyb.retract(memory, "pool", reason=" ")


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "cause"),
    [
        (["add", " "], b"", 2, "no title"),
        (["add", "T", "--key", "a/b"], b"", 2, "not a valid key"),
        (["add", "T", "--kind", "lessn"], b"", 2, "not a kind"),
        (["add", "T", "--set", "valid_until=2026-02-30"], b"", 2, "valid_until"),
        (["add", "caf\udce9"], b"", 2, "not UTF-8"),
        (["add", "T", "-F", "-"], b"caf\xe9", 2, "not UTF-8"),
        (["add", "T", "-F", "-"], "é".encode() * 600_000, 5, "1 MiB"),
        (["add", "T" * 301], b"", 5, "300"),
        (["add", "Pool", "-m", "Other"], b"", 4, "taken"),
        (["edit", "nothing", "-m", "x"], b"", 3, "no entry"),
        (["edit", "pool", "-m", "x", "--expect", "yesterday"], b"", 2, "not a version"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.slow
def test_bad_input_gets_one_message_and_writes_nothing(repo, memory, arguments, stdin, status, cause):
    tip = git_kyb.add(memory, "Pool").version
    done = repo.kyb(*arguments, stdin=stdin, status=status)
    assert cause in done.stderr
    assert (done.stdout, done.stderr.count("\n"), repo.tip()) == ("", 2, tip)
