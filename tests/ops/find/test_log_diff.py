import git_kyb
from git_kyb.store.layout import entry_path


def test_the_log_tells_what_was_done_and_why_newest_first(repo, memory):
    git_kyb.write_entries(memory, [{"title": "Pool"}, {"title": "Cache"}])
    git_kyb.retract(memory, "pool", reason="Wrong")
    repo.commit_by_hand({entry_path("cache"): None}, "Tidy up")
    assert [(one.op, one.keys, one.reason) for one in git_kyb.log(memory).versions] == [
        ("commit", ["cache"], "Tidy up"),
        ("retract", ["pool"], "Wrong"),
        ("write-entries", ["cache", "pool"], None),
    ]
    assert [one.op for one in git_kyb.log(memory, "cache").versions] == ["commit", "write-entries"]
    assert [one.op for one in git_kyb.log(memory, "pool", limit=1).versions] == ["retract"]


def test_a_slow_clock_does_not_reorder_the_versions_of_an_entry(memory, at):
    at("2026-02-01T00:00:00Z")
    git_kyb.add(memory, "Pool")
    at("2026-01-01T00:00:00Z")
    git_kyb.edit(memory, "pool", body="Ten")
    versions = git_kyb.log(memory, "pool").versions
    assert [(one.op, one.time[:10]) for one in versions] == [("edit", "2026-02-01"), ("add", "2026-02-01")]


def test_diff_shows_the_last_change_or_the_one_between_two_versions(memory):
    first = git_kyb.add(memory, "Pool", body="Ten").version
    created = git_kyb.diff(memory, "pool")
    assert (created.old_version, created.new_version) == (None, first)
    second = git_kyb.edit(memory, "pool", body="Twenty").version
    git_kyb.edit(memory, "pool", tags=["db"])
    assert git_kyb.diff(memory, "pool").fields == ["tags"]
    assert git_kyb.diff(memory, "pool", first).fields == ["body", "tags"]
    assert git_kyb.diff(memory, "pool", first, second).diff.endswith("-Ten\n+Twenty\n")


def test_diff_shows_what_broke_a_file_and_what_deleted_it(repo, memory):
    git_kyb.add(memory, "Pool")
    broken = repo.commit_by_hand({entry_path("pool"): "---\ntitle: Pool: ten\n---\n"})
    assert "+title: Pool: ten\n" in git_kyb.diff(memory, "pool").diff
    repo.commit_by_hand({entry_path("pool"): None})
    deleted = git_kyb.diff(memory, "pool")
    assert (deleted.old_version, deleted.new_version) == (broken, None)
