"""A record that names its scope is never written to a wider one unasked."""

import pytest

import git_kyb


def scopes(memory):
    return {row.key: row.scope for row in git_kyb.list_entries(memory).entries}


@pytest.mark.parametrize("scope", ["private", "global"])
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


@pytest.mark.parametrize("format", ["jsonl", "csv", "markdown"])
def test_an_export_of_personal_entries_is_not_shared_by_importing_it(memory, tmp_path, format):
    versions = [
        git_kyb.add(memory, f"Of {scope}", scope=scope).version for scope in ("private", "global", "repo")
    ]
    before = git_kyb.show(memory, "of-private").entry
    git_kyb.export_entries(memory, format=format, output=tmp_path / "all", personal=True)
    git_kyb.export_entries(memory, format=format, output=tmp_path / "own", scope="private")
    for version in versions:
        git_kyb.undo(memory, version)
    assert len(git_kyb.import_entries(memory, tmp_path / "all", format=format).skipped) == 2
    git_kyb.import_entries(memory, tmp_path / "own", format=format)
    assert scopes(memory) == {"of-repo": "repo", "of-private": "private"}
    assert git_kyb.show(memory, "of-private").entry == before


@pytest.mark.parametrize("field", ["scope", "kyb_scope"])
def test_a_file_that_says_it_is_private_is_added_privately(repo, memory, tmp_path, field):
    (tmp_path / "note.md").write_text(f"---\ntitle: Mine\n{field}: private\n---\nWords\n")
    repo.kyb("add", "Mine", "--from", tmp_path / "note.md")
    assert scopes(memory) == {"mine": "private"}
