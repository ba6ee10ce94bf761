import time

import pytest

import git_kyb
from git_kyb import InvalidInput, NotFound, list_entries, show
from tests.support import keys


@pytest.fixture
def versions(memory, at):
    made = []
    for day, key in (("01", "first"), ("10", "second"), ("20", "third")):
        at(f"2024-03-{day}T20:00:00Z")
        made.append(git_kyb.add(memory, f"The {key} note", key=key).version)
    return made


def listed(memory, **filters):
    return " ".join(sorted(keys(list_entries(memory, **filters).entries)))


def test_a_time_includes_what_was_written_in_that_very_second(memory, versions):
    assert listed(memory, as_of="2024-03-10T20:00:00Z") == "first second"
    assert listed(memory, as_of="2024-03-10T19:59:59Z") == "first"
    assert listed(memory, as_of="2020-01-01") == ""


@pytest.mark.parametrize(("zone", "expected"), [("UTC0", ["second", "first"]), ("JST-9", ["first"])])
@pytest.mark.slow
def test_a_bare_date_is_the_end_of_that_local_day(repo, versions, zone, expected):
    assert keys(repo.json("list", "--as-of", "2024-03-10", env={"TZ": zone})["entries"]) == expected


def test_a_phrase_counts_back_from_now(memory, at):
    for days, key in ((20, "old"), (3, "new")):
        at(int(time.time()) - days * 86400)
        git_kyb.add(memory, key)
    assert listed(memory, as_of="2 weeks ago") == "old"
    assert listed(memory, as_of="yesterday") == "new old"


def test_a_version_is_named_whole_in_short_or_as_git_names_it(memory, versions):
    for name in (versions[1], versions[1][:8], versions[1].upper(), "kyb-memory~1"):
        assert listed(memory, as_of=name) == "first second"
        assert list_entries(memory, as_of=name).tips == {"repo": versions[1]}


def test_a_code_tag_means_the_time_of_its_commit(repo, memory, versions, at):
    at("2024-03-15T00:00:00Z")
    repo.commit()
    at("2024-04-01T00:00:00Z")
    repo.git("tag", "-am", "Release", "v1.2")
    assert listed(memory, as_of="v1.2") == "first second"
    assert listed(memory, changed="v1.2..") == "third"


def test_now_or_later_is_the_tip_even_after_a_clock_ran_ahead(memory, at):
    at("2090-01-01T00:00:00Z")
    git_kyb.add(memory, "Ahead")
    assert listed(memory, as_of="now") == listed(memory, as_of="2080-01-01") == "ahead"


def test_a_clock_that_runs_behind_cannot_put_an_edit_before_its_entry(memory, versions, at):
    at("2001-01-01T00:00:00Z")
    git_kyb.edit(memory, "second", body="Edited.")
    assert listed(memory, as_of="2024-03-05") == "first"
    assert show(memory, "second").entry.body == "Edited."


def test_what_cannot_be_parsed_is_an_error_and_never_now(memory, versions):
    for junk in ("", "banana", "2024-13-45", "v9.9", "deadbeef", "--all", "3 parsecs ago", "a\0b", "HEAD"):
        with pytest.raises(InvalidInput):
            list_entries(memory, as_of=junk)


def test_changed_takes_what_came_after_one_moment_up_to_another(memory, versions):
    assert listed(memory, changed=f"{versions[0]}..{versions[1]}") == "second"
    assert listed(memory, changed="2024-03-05..") == "second third"
    assert listed(memory, changed="..2024-03-15") == "first second"
    for junk in ("..", "2024-03-15..2024-03-05", "2024-03-05...2024-03-15"):
        with pytest.raises(InvalidInput, match="range"):
            list_entries(memory, changed=junk)


def test_answers_about_the_past_say_what_has_been_retracted_since(memory, versions):
    git_kyb.retract(memory, "first", reason="Wrong.")
    shown = show(memory, "first", as_of=versions[1])
    assert shown.entry.standing == "active"
    assert "retracted since" in shown.notices[0]
    notices = ["retracted or superseded since then: first"]
    assert list_entries(memory, as_of=versions[1]).notices == notices
    assert git_kyb.search(memory, "note", lexical=True, as_of=versions[1]).notices == notices


def test_an_entry_is_not_found_before_it_was_written(memory, versions):
    with pytest.raises(NotFound, match="at that moment"):
        show(memory, "third", as_of=versions[0])
