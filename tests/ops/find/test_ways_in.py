"""Labels, suggestions, and the ways from a tag, a range or a period to the entries."""

import pytest

import git_kyb as kyb
from git_kyb.memory.memory import Memory
from git_kyb.ops.find.suggest import suggest
from tests.ops.trust import found, listed
from tests.support import keys
from tests.team import refusal


def texts(row):
    return [label.text for label in row.warning_labels]


@pytest.mark.slow
def test_rows_and_show_carry_the_labels_of_the_terminal_and_diffs_hide_the_records_of_code(repo, memory):
    repo.commit(files={"pool.py": "SIZE = 1\n"})
    body = "See [[nowhere]] and [[size]]."
    kyb.add(memory, "Size", body=body, anchors=["pool.py"], fields={"valid_until": "2020-01", "own": "x"})
    repo.commit(files={"pool.py": "SIZE = 2\n"})
    shown, [row] = kyb.show(memory, "size"), kyb.why(memory, "pool.py", all=True).entries
    assert texts(shown) == texts(row) == ["no longer valid", "code changed in pool.py"]
    assert f"({', '.join(texts(row))}, " in repo.kyb("list", "--all").stdout
    assert row.bears in repo.kyb("why", "pool.py", "--all").stdout and row.bears.startswith("about pool.py")
    assert (shown.broken_links, shown.extra_shown, len(shown.entry.extra)) == (["nowhere"], ["own"], 2)
    kyb.edit(memory, "size", body="Two.")
    difference = kyb.diff(memory, "size")
    assert difference.fields == ["body"] and "+Two." in difference.diff and "code_seen" not in difference.diff


def test_suggestions_name_tracked_files_only_to_those_who_may_see_the_code(repo, memory):
    repo.commit(files={"src/db/pool.py": "", "src/spool.py": "", "README": ""})
    kyb.add(memory, "Size", tags=["db", "dba"], anchors=["src/db/pool.py:SIZE"])
    kyb.add(memory, "Other", tags=["dba", "mongodb"])
    kyb.add(memory, "Mine", tags=["db-private"], anchors=["README"], scope="private")
    assert suggest(memory, "paths", "POOL").values == ["src/db/pool.py", "src/spool.py"]
    assert [suggest(memory, "paths", text).exact for text in ("./src/spool.py:3", "src", "sr")] == [
        1,
        1,
        0,
    ]
    guest = Memory(memory.repository, guest="ann", sees_sources=False)
    assert suggest(guest, "paths").values == ["src/db/pool.py", "src/", "src/db/"]
    assert not suggest(guest, "paths", "src/spool.py").exact
    assert [*suggest(guest, "tags", "#DB").counts.items()] == [("dba", 2), ("db", 1), ("mongodb", 1)]
    assert suggest(memory, "keys", "ther").values == ["other"]
    assert "tags, keys, paths" in refusal("invalid", suggest, memory, "colours").hint


def test_a_moved_entry_keeps_its_versions_and_their_tags(repo, memory, at):
    at("2025-01-01T00:00:00Z")
    first = kyb.add(memory, "Limit", body="Two.", scope="private").version
    at("2025-02-01T00:00:00Z")
    repo.commit()
    for tag in ("v1.0", "v1.0-rc.1"):
        repo.git("tag", tag)
    at("2025-03-01T00:00:00Z")
    kyb.edit(memory, "limit", body="Three.")
    kyb.move(memory, "limit", scope="repo")
    kyb.edit(memory, "limit", body="Five.")
    versions = kyb.log(memory, "repo/limit", follow=True).versions
    assert [(one.op, one.scope, one.tags) for one in versions] == [
        ("edit", "repo", []),
        ("move", "repo", []),
        ("edit", "private", []),
        ("add", "private", ["v1.0-rc.1", "v1.0"]),
    ]
    assert kyb.log(memory, "private/limit", follow=True).versions == versions
    for address, moment in (("repo/limit", "v1.0"), ("repo/limit", first), ("private/limit", "v1.0")):
        assert "-Two.\n+Five." in kyb.diff(memory, address, moment).diff
    assert "see repo/limit" in repo.kyb("show", "private/limit", status=3).stderr
    assert "-Two.\n+Three." in kyb.diff(memory, "repo/limit", new=versions[2].version).diff
    assert kyb.diff(memory, "repo/limit", new=versions[1].version).fields == []
    assert kyb.diff(memory, "repo/limit", new=versions[0].version, as_of="v1.0").new_version == first
    assert kyb.show(memory, "repo/limit", as_of="v1.0").entry.body == "Two."
    assert [stop.tag for stop in kyb.moments(memory).moments if stop.tag] == ["v1.0-rc.1", "v1.0"]
    guest = Memory(memory.repository, guest="ann")
    assert [one.op for one in kyb.log(guest, "repo/limit", follow=True).versions] == ["edit", "move"]


@pytest.mark.slow
def test_a_range_has_what_was_withdrawn_or_edited_again_and_a_period_counts_what_it_lists(repo, memory, at):
    at("2025-01-10T12:00:00Z")
    kyb.write_entries(memory, [{"title": f"{key} rule", "key": key} for key in ("again", "wrong", "calm")])
    kyb.edit(memory, "calm", body="Once more.")
    kyb.undo(memory, kyb.add(memory, "Slip").version)
    at("2025-02-10T12:00:00Z")
    edit = kyb.edit(memory, "again", title="New rule")
    kyb.retract(memory, "wrong", reason="It is no rule.")
    at("2025-03-10T12:00:00Z")
    repo.pretend_it_was_sent()
    kyb.undo(memory, edit.version)
    assert listed(memory, changed="2025-01-31..") == ["again"]
    assert listed(memory, changed="2025-01-31..", all=True) == ["again", "wrong"]
    assert "wrong" in found(memory, "rule", changed="2025-01-31..", all=True)
    assert listed(memory, changed="..2025-01-31", as_of="2025-02-28", all=True) == ["again", "calm", "wrong"]
    then = {row.key: texts(row) for row in kyb.list_entries(memory, changed="..2025-01-31").entries}
    assert then == {"again": ["changed since"], "wrong": ["retracted since"], "calm": []}
    for as_of, counts in (("2025-03-31", [3, 2, 1]), ("2025-02-20", [0, 3, 2])):
        periods = kyb.activity(memory, by="month", limit=3, as_of=as_of).periods
        totals = [
            kyb.list_entries(memory, changed=one.changed, as_of=one.as_of, all=True).total for one in periods
        ]
        assert totals == [one.entries for one in periods] == counts


def test_closed_work_can_be_listed_without_what_was_withdrawn(memory):
    kyb.task(memory, "Done", status="done", resolution="Yes.")
    kyb.retract(memory, kyb.task(memory, "Wrong").key, reason="No.")
    assert keys(kyb.list_entries(memory, kinds=["task"], closed=True).entries) == ["done"]
