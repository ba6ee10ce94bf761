import pytest

import git_kyb
from git_kyb.store.layout import entry_path


@pytest.mark.slow
def test_ls_entries_prints_sorted_current_keys(repo, memory):
    git_kyb.write_entries(memory, [{"title": title} for title in "CBA"])
    git_kyb.retract(memory, "b", reason="Wrong")
    assert repo.kyb("ls-entries").stdout == "a\nc\n"
    assert repo.kyb("ls-entries", "-z", "--all").stdout == "a\0b\0c\0"


def test_cat_entry_prints_the_bytes_that_git_holds(repo):
    version = repo.commit_by_hand({entry_path("a"): b"caf\xe9\r\n"})
    assert repo.kyb("cat-entry", "a").stdout == "caf\udce9\r\n"
    answer = repo.kyb("cat-entry", "--batch", stdin="none\nA\nno key\n").stdout
    assert answer == f"none missing\na {version} 6\ncaf\udce9\r\n\nno key missing\n"


def test_cat_entry_reads_the_past(memory):
    first = git_kyb.add(memory, "Pool", body="Ten").version
    git_kyb.edit(memory, "pool", body="Twenty")
    assert git_kyb.cat_entry(memory, "pool", as_of=first).entries[0].content.endswith("\nTen\n")
    with pytest.raises(git_kyb.InvalidInput, match="one key"):
        git_kyb.cat_entry(memory)


def test_every_kind_and_status_of_the_schema_can_be_written(memory):
    reasons = {"resolution": "Over", "blocked_reason": "Waiting"}
    records = [
        {"title": f"{kind.name} {status}", "kind": kind.name, "status": status, **reasons}
        for kind in git_kyb.schema(memory).kinds
        for status in kind.statuses or [None]
    ]
    assert git_kyb.write_entries(memory, records).created == len(records) > 17
