import git_kyb
from git_kyb.store.layout import entry_path
from tests.team import team as team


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


def test_diff_finds_a_version_that_lies_after_the_moment(repo, memory, at):
    at("2025-01-10T00:00:00Z")
    git_kyb.add(memory, "Pool", body="Ten")
    at("2025-02-10T00:00:00Z")
    tagged = git_kyb.edit(memory, "pool", body="Twenty").version
    at("2025-03-10T00:00:00Z")
    repo.git("tag", "v1.1", repo.commit())
    back = git_kyb.diff(memory, "pool", "v1.1", as_of="2025-01-20")
    assert back.old_version == tagged and back.diff.endswith("-Twenty\n+Ten\n")
    assert "leads back in time" in back.notices[0]
    assert git_kyb.diff(memory, "pool", "2025-01-15", "v1.1", as_of="2025-01-20").diff == ""


def test_people_read_times_in_their_zone_and_none_of_the_bookkeeping(repo, memory):
    repo.commit("Start", {"pool.py": "SIZE = 4\n"})
    repo.git("switch", "-qc", "wide")
    repo.commit("Widen", {"pool.py": "SIZE = 8\n"})
    git_kyb.decide(
        memory, "Pool", rationale="Fast.", anchors=["pool.py"], fields={"valid_until": "2031-01-14T20:00:00Z"}
    )
    records = {
        one for one in git_kyb.show(memory, "pool").entry.fields if one.endswith("_on") or "seen" in one
    }
    assert len(records) >= 2
    zone = {"TZ": "Pacific/Auckland"}
    for told in (repo.git("kyb", command, "pool", env=zone) for command in ("show", "diff")):
        assert "2031-01-15 09:00+13:00" in told and not [name for name in records if name in told]
    repo.kyb("edit", "pool", env={"GIT_EDITOR": "sh -c '! grep written_on $0 && echo More. >>$0'"})
    edited = git_kyb.show(memory, "pool").entry
    assert edited.body == "More." and records <= edited.fields.keys()


def test_the_log_lists_the_unsent_writes(team):
    ann = team.founder()
    ann.add("second")
    ann.add("mine", scope="private")
    assert [one.keys for one in git_kyb.log(ann.memory, unsent=True).versions] == [["second"]]
    ann.sync()
    assert git_kyb.log(ann.memory, unsent=True).versions == []
