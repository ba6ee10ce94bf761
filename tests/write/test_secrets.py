import json

import pytest

import git_kyb
from git_kyb.errors import KybError, Refused
from git_kyb.store.layout import entry_path
from tests.support import FAKE_TOKEN

# Recognised in upper case only, and so the one that folding a tag or a key would hide.
CLOUD_KEY = "AKIA" + "Q3XW7LM2VB7NC4RT"


def records(secret):
    fields = ("key", "title", "body", "tags", "refs", "when", "anchors", "basis", "status", "kind", "other")
    nested = [{secret: "x"}, {"other": {"deep": [secret]}}, {"other": {secret: "x"}}]
    return [{"title": "T", **record} for record in [*({name: secret} for name in fields), *nested]]


def assert_no_trace(repo, secret, said):
    objects = repo.git("cat-file", "--batch-all-objects", "--batch")
    assert "title: Pool" in objects
    assert secret[4:].lower() not in (objects + said).lower()


@pytest.mark.parametrize("secret", [FAKE_TOKEN, CLOUD_KEY], ids=["forge", "cloud"])
def test_a_secret_is_skipped_in_every_field_of_a_bulk_write(repo, memory, tmp_path, secret):
    lines = "".join(json.dumps(record) + "\n" for record in [*records(secret), {"title": "Pool"}])
    (tmp_path / "in").write_text(lines)
    for result in (
        git_kyb.write_entries(memory, lines.encode()),
        git_kyb.import_entries(memory, str(tmp_path / "in")),
    ):
        assert [skipped.code for skipped in result.skipped] == ["secret"] * len(records(secret))
        assert_no_trace(repo, secret, repr(result))


@pytest.mark.parametrize("secret", [FAKE_TOKEN, CLOUD_KEY], ids=["forge", "cloud"])
def test_a_secret_is_refused_in_every_field_of_a_single_write(repo, memory, secret):
    git_kyb.add(memory, "Pool")
    attempts = [
        (git_kyb.add, f"Use {secret}", {}),
        (git_kyb.add, "T", {"key": secret}),
        (git_kyb.add, "T", {"tags": [f"a,{secret}"]}),
        (git_kyb.add, "T", {"fields": {secret: "x"}}),
        (git_kyb.edit, "pool", {"body": secret}),
        (git_kyb.edit, "pool", {"fields": {"commits": secret}}),
        (git_kyb.edit, "pool", {"body": "x", "reason": secret}),
        (git_kyb.edit, "pool", {"content": f"---\ntitle: T\nx: [{{y: {secret}}}]\n---\n"}),
        (git_kyb.retract, "pool", {"reason": secret}),
    ]
    said = ""
    for operation, argument, options in attempts:
        with pytest.raises(Refused, match="looks like a secret") as refusal:
            operation(memory, argument, **options)
        said += refusal.value.message + refusal.value.hint
    assert_no_trace(repo, secret, said)


def test_a_message_that_cuts_a_long_value_shows_no_part_of_a_secret(memory):
    with pytest.raises(KybError, match="not a kind") as refusal:
        git_kyb.add(memory, "T", kind="x " * 90 + FAKE_TOKEN)
    assert FAKE_TOKEN[4:12] not in refusal.value.message


def test_a_field_named_password_is_a_secret_with_its_value(memory):
    with pytest.raises(Refused, match="'db'"):
        git_kyb.add(memory, "T", fields={"db": {"password": "Xk29vLq8zR4t"}})


def test_the_command_names_the_field_and_the_way_round(repo):
    done = repo.kyb("add", "T", "-m", FAKE_TOKEN, status=5)
    assert "'body'" in done.stderr and "GitHub" in done.stderr and "--allow-secret" in done.stderr
    assert FAKE_TOKEN not in done.stdout + done.stderr


def test_a_person_allows_one_text_and_it_stays_allowed(memory):
    git_kyb.add(memory, "Pool", body=FAKE_TOKEN, allow_secret=True)
    assert git_kyb.edit(memory, "pool", tags=["db"]).changed
    assert git_kyb.write_entries(memory, [{"title": "Pool", "body": FAKE_TOKEN, "tags": "db"}]).unchanged == 1
    assert git_kyb.doctor(memory).problems == []
    with pytest.raises(Refused):
        git_kyb.edit(memory, "pool", body=f"{FAKE_TOKEN} {CLOUD_KEY}")


def test_an_agent_cannot_allow_a_secret(repo, memory, monkeypatch):
    git_kyb.add(memory, "Pool", body=FAKE_TOKEN, allow_secret=True)
    fingerprints = git_kyb.show(memory, "pool").entry.items("not_secrets")
    monkeypatch.setenv("KYB_AGENT", "bot")
    for options in ({"allow_secret": True}, {"fields": {"not_secrets": fingerprints}}):
        with pytest.raises(Refused, match="not a secret"):
            git_kyb.add(repo.memory, "T", body=FAKE_TOKEN, **options)
    assert git_kyb.ls_entries(memory).keys == ["pool"]


def test_a_secret_committed_by_hand_is_reported_and_can_be_removed(repo, memory):
    git_kyb.add(memory, "Pool")
    repo.commit_by_hand({entry_path("pool"): f"---\ntitle: Pool\nbasis: {FAKE_TOKEN}\n---\n"})
    diagnosis = git_kyb.doctor(memory)
    assert "secret" in [problem.code for problem in diagnosis.problems]
    assert FAKE_TOKEN[4:].lower() not in repr(diagnosis).lower()
    git_kyb.edit(memory, "pool", unset=["basis"])
    assert git_kyb.doctor(memory).problems == []


def test_an_import_names_the_lines_of_the_file_and_can_mask_them(repo, memory, tmp_path):
    (tmp_path / "notes").mkdir()
    note = tmp_path / "notes" / "pool.md"
    note.write_text(f"---\ntitle: Pool\n---\n\nKeep ten open.\n\nUse {FAKE_TOKEN}\n")
    for path in (note, note.parent):
        (skipped,) = git_kyb.import_entries(memory, str(path)).skipped
        assert skipped.cause.startswith("line 7: the field 'body'")
        assert "--mask-secrets" in skipped.hint
    assert git_kyb.import_entries(memory, str(note.parent), mask_secrets=True).created == 1
    assert git_kyb.show(memory, "pool").entry.body.split() == ["Keep", "ten", "open.", "Use", "[secret]"]
    assert git_kyb.import_entries(memory, str(note.parent), mask_secrets=True).unchanged == 1
    assert_no_trace(repo, FAKE_TOKEN, repr(skipped))
