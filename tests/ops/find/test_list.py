import pytest

import git_kyb
from git_kyb import InvalidInput, list_entries
from git_kyb.store.layout import entry_path
from tests.support import keys


@pytest.fixture(autouse=True)
def entries(memory, at):
    at("2024-01-01T00:00:00Z")
    rows = [
        {"key": "a", "title": "One", "tags": ["net", "ops"], "basis": "observed"},
        {"key": "b", "title": "Two", "tags": ["net"], "kind": "lesson"},
        {"key": "expired", "title": "Three", "valid_until": "2024-06-01"},
        {"key": "wrong", "title": "Four"},
    ]
    assert git_kyb.write_entries(memory, rows).created == 4
    git_kyb.retract(memory, "wrong", reason="It never held.")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "a b"),
        ({"all": True}, "wrong a b expired"),
        ({"tags": ["NET"]}, "a b"),
        ({"tags": ["net", "ops"]}, "a"),
        ({"kinds": ["lesson"]}, "b"),
        ({"kinds": ["lesson", "note"]}, "a b"),
        ({"where": {"basis": "observed"}}, "a"),
        ({"where": {"basis": ""}}, "b"),
        ({"where": {"standing": "retracted"}}, "wrong"),
        ({"where": {"standing": "active"}}, "a b"),
        ({"scope": "repo"}, "a b"),
        ({"as_of": "2024-03-01"}, "a b expired"),
    ],
)
@pytest.mark.slow
def test_filters_choose_the_entries(memory, filters, expected):
    assert keys(list_entries(memory, **filters).entries) == expected.split()


def test_the_last_changed_comes_first_and_a_cut_list_tells_its_total(memory):
    git_kyb.edit(memory, "b", body="More.")
    listing = list_entries(memory, limit=1)
    assert (keys(listing.entries), listing.total) == (["b"], 2)


def test_a_mistyped_kind_is_an_error_and_not_an_empty_list(memory):
    with pytest.raises(InvalidInput) as raised:
        list_entries(memory, kinds=["leson"])
    assert "lesson" in raised.value.hint


def test_a_broken_file_is_noted_and_does_not_stop_the_rest(repo, memory):
    repo.commit_by_hand({entry_path("a"): "---\ntitle: [\n---\n"})
    listing = list_entries(memory)
    assert keys(listing.entries) == ["b"]
    assert "1 file cannot be read" in listing.notices[0]
