import json

import pytest

import git_kyb
from tests.support import BRANCH, FAKE_TOKEN, Repo


def counts(result):
    return result.created, result.updated, result.unchanged, [skipped.code for skipped in result.skipped]


@pytest.fixture
def bring(memory, tmp_path):
    def import_bodies(bodies, **options):
        lines = (json.dumps({"title": title, "body": body, "kind": "task"}) for title, body in bodies.items())
        (tmp_path / "in.jsonl").write_text("\n".join(lines))
        return counts(git_kyb.import_entries(memory, str(tmp_path / "in.jsonl"), **options))

    return import_bodies


def test_many_entries_go_in_with_one_commit(repo, memory):
    records = [{"title": f"Entry {number}"} for number in range(120)]
    assert counts(git_kyb.write_entries(memory, records)) == (120, 0, 0, [])
    assert counts(git_kyb.write_entries(memory, records)) == (0, 0, 120, [])
    assert repo.git("rev-list", "--count", BRANCH) == "1"


def test_write_entries_overwrites_only_when_asked(memory):
    git_kyb.add(memory, "Pool")
    records = [{"title": "Pool", "body": "Ten"}]
    assert counts(git_kyb.write_entries(memory, records)) == (0, 0, 0, ["exists"])
    assert counts(git_kyb.write_entries(memory, records, replace=True)) == (0, 1, 0, [])


def test_one_title_may_repeat_but_a_stated_key_may_not(memory):
    records = [{"title": "T", "body": body} for body in "ab"] + [{"key": "k", "title": t} for t in "ab"]
    assert counts(git_kyb.write_entries(memory, [*records, "text"])) == (3, 0, 0, ["conflict", "invalid"])


def test_broken_lines_are_named_and_the_rest_goes_in(repo):
    result = repo.json("write-entries", stdin=b'{"title": "A"}\n{"title\n\xff\n{"title": "B"}', status=1)
    assert result["created"] == 2
    assert [skipped["place"] for skipped in result["skipped"]] == ["line 2", "line 3"]


@pytest.mark.slow
def test_an_export_imported_elsewhere_gives_the_same_tree(repo, memory, tmp_path):
    extra = {"key": "x", "author": ["1.10", {"a": ""}], "extra": "no"}
    git_kyb.write_entries(memory, [{"title": "Кэш", "kind": "runbook", "body": "a\u2028b", "extra": extra}])
    git_kyb.add(memory, "Expired", kind="task", fields={"valid_until": "2001-01-01"})
    git_kyb.add(memory, "Allowed", body=FAKE_TOKEN, allow_secret=True)
    git_kyb.add(memory, "Gone", body="Soon")
    git_kyb.retract(memory, "gone", reason="Wrong")
    (tmp_path / "out").write_text(repo.kyb("export", "--all").stdout)
    other = Repo.create(tmp_path / "other")
    assert counts(git_kyb.import_entries(other.memory, str(tmp_path / "out"))) == (4, 0, 0, [])
    assert other.tip(f"{BRANCH}:entries") == repo.tip(f"{BRANCH}:entries")
    assert counts(git_kyb.import_entries(memory, str(tmp_path / "out"))) == (0, 0, 4, [])


def test_an_import_follows_its_source(bring):
    assert bring({"A": "1"}) == (1, 0, 0, [])
    assert bring({"A": "1"}) == (0, 0, 1, [])
    assert bring({"A": "2"}) == (0, 1, 0, [])


@pytest.mark.slow
def test_an_import_keeps_local_edits_and_retractions(memory, bring):
    bring({"A": FAKE_TOKEN, "B": "1"}, allow_secret=True)
    git_kyb.edit(memory, "a", body="Ours")
    git_kyb.retract(memory, "b", reason="Wrong")
    assert bring({"A": FAKE_TOKEN, "B": "1"}) == (0, 0, 2, [])
    assert bring({"A": "2", "B": "2"}) == (0, 0, 0, ["conflict", "tombstone"])
    assert git_kyb.show(memory, "a").entry.body == "Ours"
    assert bring({"A": "2", "B": "2"}, replace=True) == (0, 1, 0, ["tombstone"])


def test_a_dry_run_counts_and_writes_nothing(repo, bring):
    assert (bring({"A": "1"}, dry_run=True), repo.tip()) == ((1, 0, 0, []), None)


def test_an_export_overwrites_a_file_only_by_force(memory, tmp_path):
    git_kyb.add(memory, "Pool")
    (target := tmp_path / "out").write_text("Mine")
    with pytest.raises(git_kyb.Conflict):
        git_kyb.export_entries(memory, output=str(target))
    assert target.read_text() == "Mine"
    git_kyb.export_entries(memory, output=str(target), force=True)
    assert (json.loads(target.read_text())["key"], list(tmp_path.iterdir())) == ("pool", [target])


def test_a_path_that_cannot_be_used_is_a_clear_error(memory, tmp_path):
    with pytest.raises(git_kyb.NotFound, match="no file"):
        git_kyb.import_entries(memory, str(tmp_path / "none"))
    with pytest.raises(git_kyb.InvalidInput, match="has no Markdown"):
        git_kyb.import_entries(memory, str(tmp_path))
    with pytest.raises(git_kyb.KybError, match="cannot write"):
        git_kyb.export_entries(memory, output=str(tmp_path / "none/out"))


def test_titles_that_make_the_same_key_do_not_overwrite_each_other(memory, tmp_path):
    for name, title in (("first", "C++ tips"), ("second", "C# tips"), ("again", "C# tips")):
        (tmp_path / name).write_text(f'{{"title": "{title}"}}')
        git_kyb.import_entries(memory, str(tmp_path / name))
    assert sorted(row.title for row in git_kyb.list_entries(memory).entries) == ["C# tips", "C++ tips"]
