"""A record that names its scope is never written to a wider one unasked."""

import pytest

import git_kyb
from git_kyb.exchange.format_table import FORMATS
from tests.support import Repo


def scopes(memory):
    return {row.key: row.scope for row in git_kyb.list_entries(memory).entries}


@pytest.mark.parametrize("scope", ["private", "global"])
@pytest.mark.slow
def test_a_shown_entry_is_written_back_to_its_scope(repo, memory, scope):
    git_kyb.add(memory, "Mine", scope=scope)
    shown = repo.kyb("show", "mine", "--json").stdout.replace('"Mine"', '"Amended"')
    assert git_kyb.write_entries(memory, shown.encode(), replace=True).updated == 1
    assert scopes(memory) == {"mine": scope}
    assert git_kyb.write_entries(memory, shown.encode(), scope="repo").created == 1


def test_records_of_other_scopes_are_refused_among_shared_ones(memory):
    records = [{"title": f"Of {scope}", "scope": scope} for scope in ("private", "global", "group:x", "repo")]
    assert [one.code for one in git_kyb.write_entries(memory, records).skipped] == ["scope"] * 3
    assert scopes(memory) == {"of-repo": "repo"}


@pytest.mark.parametrize(
    "format", [row.name for row in FORMATS.values() if row.write_text or row.write_files]
)
@pytest.mark.slow
def test_an_export_of_personal_entries_is_not_shared_by_importing_it(memory, tmp_path, format):
    for scope in ("private", "global", "repo"):
        git_kyb.add(memory, f"Of {scope}", kind="decision", scope=scope)
    before = git_kyb.show(memory, "of-private").entry
    git_kyb.export_entries(memory, format=format, output=tmp_path / "all", personal=True)
    git_kyb.export_entries(memory, format=format, output=tmp_path / "own", scope="private")
    git_kyb.undo(memory, git_kyb.show(memory, "of-global").version)
    other = Repo.create(tmp_path / "other").memory
    for read_as in (None, "markdown") if FORMATS[format].is_folder else (None,):
        done = git_kyb.import_entries(other, tmp_path / "all", format=read_as, dry_run=bool(read_as))
        assert [one.code for one in done.skipped] == ["scope", "scope"]
    git_kyb.import_entries(other, tmp_path / "own")
    assert scopes(other) == {"of-repo": "repo", "of-private": "private"}
    back = git_kyb.show(other, "of-private").entry
    assert "kyb_scope" not in str(back) and (back == before or format in ("adr", "kyb"))
    assert git_kyb.import_entries(other, tmp_path / "own", scope="repo").created == 1


def test_a_kyb_record_stays_private_after_kyb_has_dropped_its_unknown_fields(memory, tmp_path):
    version = git_kyb.add(memory, "Mine", body="Words", scope="private").version
    git_kyb.export_entries(memory, format="kyb", output=tmp_path / "canon", scope="private")
    git_kyb.undo(memory, version)
    page = (tmp_path / "canon/knowledge/mine.md").read_text().replace("\nkyb_scope: private", "")
    Repo(tmp_path / "canon").commit("kyb: upsert mine", {"knowledge/mine.md": page.replace("Words", "More")})
    assert git_kyb.import_entries(memory, tmp_path / "canon").skipped == []
    assert (scopes(memory), git_kyb.show(memory, "mine").entry.body) == ({"mine": "private"}, "More")


@pytest.mark.parametrize("output", ["docs/memory.jsonl", "docs", "."])
def test_personal_entries_are_not_exported_to_a_tracked_place(repo, memory, output):
    repo.commit(files={"docs/memory.jsonl": ""})
    git_kyb.add(memory, "Mine", scope="private")
    git_kyb.add(memory, "Ours")
    with pytest.raises(git_kyb.Refused, match="git tracks"):
        git_kyb.export_entries(memory, output=repo.path / output, personal=True, force=True)
    assert repo.git("status", "--porcelain") == ""
    assert git_kyb.export_entries(memory, output=repo.path / output, force=True).count == 1


def test_an_exports_mark_counts_for_more_than_a_wider_scope_beside_it(memory):
    git_kyb.write_entries(memory, [{"title": "Mine", "scope": "repo", "kyb_scope": "private"}])
    assert scopes(memory) == {"mine": "private"}


@pytest.mark.parametrize("field", ["scope", "kyb_scope"])
def test_a_file_that_says_it_is_private_is_added_privately(repo, memory, tmp_path, field):
    (tmp_path / "note.md").write_text(f"---\ntitle: Mine\n{field}: private\n---\nWords\n")
    repo.kyb("add", "Mine", "--from", tmp_path / "note.md")
    assert scopes(memory) == {"mine": "private"}
