"""The merge of two versions of an entry, with git's own merge of lines."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_kyb.entry import file
from git_kyb.entry.merge import candidates, merge
from git_kyb.entry.model import Entry, texts_in
from git_kyb.store.sync.merge_trees import merge_lines

LINES = "one\ntwo\nthree\nfour\nfive"
BASE = Entry.of("key", {"title": "Title", "tags": ["old"]}, LINES)
SINGLE = ("title", "when", "custom", "body")

words = st.sampled_from(["a", "b", "no", "1.10", "é: #x", "- y", "two\n\n  lines", "<<<<<<< z"])
changes = st.fixed_dictionaries(
    {},
    optional={
        "title": words,
        "when": st.none() | words,
        "custom": st.none() | words | st.lists(words, max_size=2) | st.dictionaries(st.just("k"), words),
        "tags": st.lists(st.sampled_from(["old", "x", "y"])),
        "comments": st.lists(words, max_size=2),
        "standing": st.sampled_from(["unreviewed", "active", "verified", "stale"]),
        "body": st.just("") | words,
    },
)


def always_clashing(*texts):
    return None


def edited(entry, change):
    """As the write path allows it: a field that clashes is left alone."""
    change = {name: value for name, value in change.items() if name not in entry.conflicts}
    body = change.pop("body", None)
    return entry.changed(change, body)


def merged(base, ours, theirs, diff3=always_clashing):
    result = merge(base, ours, theirs, diff3)
    assert result == merge(base, theirs, ours, diff3)
    assert file.parse("key", file.render(result)) == result
    return result


def assert_nothing_new_is_lost(base, sides, result):
    for side in sides:
        for name in SINGLE:
            new = [value for value in candidates(side, name) if value not in candidates(base, name)]
            assert [value for value in new if value not in candidates(result, name)] == []
        for name in ("tags", "comments"):
            assert {*side.items(name)} - {*(base.items(name) if base else ())} <= {*result.items(name)}


@settings(max_examples=150)
@given(changes, changes, st.booleans())
@pytest.mark.slow
def test_a_merge_is_commutative_and_keeps_what_either_side_wrote(first, second, is_related):
    base, sides = BASE if is_related else None, [edited(BASE, first), edited(BASE, second)]
    assert_nothing_new_is_lost(base, sides, merged(base, *sides))
    assert merged(BASE, sides[0], BASE) == merged(BASE, sides[0], sides[0]) == sides[0]


@settings(max_examples=100)
@given(changes, changes, changes)
@pytest.mark.slow
def test_three_sides_leave_the_same_text_in_any_order(first, second, third):
    a, b, c = (edited(BASE, change) for change in (first, second, third))
    results = [merged(BASE, merged(BASE, x, y), z) for x, y, z in ((a, b, c), (b, c, a), (c, a, b))]
    assert results[0].wording == results[1].wording == results[2].wording
    assert_nothing_new_is_lost(BASE, (a, b, c), results[0])


@settings(max_examples=100)
@given(changes, changes, changes, changes)
@pytest.mark.slow
def test_after_a_criss_cross_only_the_later_edits_count(first, second, third, fourth):
    crossed = merged(BASE, edited(BASE, first), edited(BASE, second))
    sides = [edited(crossed, third), edited(crossed, fourth)]
    assert_nothing_new_is_lost(crossed, sides, merged(crossed, *sides))


def test_a_clash_reads_as_disputed_and_keeps_the_standing_underneath():
    result = merged(BASE, BASE.changed({"title": "B"}), BASE.changed({"title": "A"}))
    assert (result.conflicts, result.standing, result.text("standing")) == (
        {"title": ["A", "B"]},
        "disputed",
        "active",
    )


def test_two_different_settlements_clash_again():
    sides = [BASE.changed({"title": title}) for title in "AB"]
    clash = merged(BASE, *sides)
    assert merged(clash, *sides).conflicts == {"title": ["A", "B"]}
    assert merged(clash, clash.changed({"tags": ["new"]}), sides[1]) == sides[1].changed({"tags": ["new"]})


def test_bodies_merge_by_lines_where_they_can(memory):
    diff3 = partial(merge_lines, memory.repository)
    top, bottom, rival = (
        BASE.changed({}, LINES.replace(*pair)) for pair in (("one", "1"), ("five", "5"), ("one", "I"))
    )
    assert merged(BASE, top, bottom, diff3).body == "1\ntwo\nthree\nfour\n5"
    assert merged(BASE, top, rival, diff3).conflicts == {"body": [top.body, rival.body]}


@pytest.mark.parametrize("base", [BASE, None])
def test_a_retraction_beats_an_edit_and_keeps_its_comments(base):
    result = merged(base, BASE.tombstone("Wrong."), BASE.changed({"comments": ["Hm."]}, "Edited."))
    assert (result.standing, result.body, result.items("comments")) == ("retracted", "", ["Hm."])


def test_a_revival_beats_the_retraction_that_it_saw_and_no_other():
    tombstone, revived = BASE.tombstone("Wrong."), BASE.changed({}, "Right after all.")
    commented = tombstone.changed({"comments": ["Hm."]})
    assert merged(tombstone, commented, revived) == revived.changed({"comments": ["Hm."]})
    assert merged(tombstone, BASE.tombstone("Still wrong."), revived).is_retracted


def test_two_retractions_keep_both_reasons_once():
    a, b, c = (BASE.tombstone(reason) for reason in "ABC")
    assert merged(b, merged(BASE, a, b), merged(BASE, b, c)).text("reason") == "A\nB\nC"


@pytest.mark.parametrize(
    ("before", "reviewed", "rewritten", "after"),
    [
        ("active", "verified", "active", "active"),
        ("unreviewed", "active", "unreviewed", "unreviewed"),
        ("active", "verified", "unreviewed", "unreviewed"),
        ("stale", "verified", "stale", "stale"),
        ("active", "stale", "verified", "stale"),
    ],
)
def test_review_never_passes_to_unseen_text(before, reviewed, rewritten, after):
    base = BASE.changed({"standing": before})
    result = merged(base, base.changed({"standing": reviewed}), base.changed({"standing": rewritten}, "New."))
    assert (result.standing, result.body) == (after, "New.")


def test_a_clash_in_a_field_that_was_unset_by_hand_survives():
    odd = BASE.changed({"conflicts": {"when": ["A", "B"]}})
    assert [*texts_in(merged(BASE, odd, BASE.changed({"tags": ["x"]})).conflicts)] == ["A", "B"]


@pytest.mark.parametrize(
    ("kind", "name", "times", "kept"),
    [
        ("task", "resolved_at", ["2026-03-04T09:00:00Z", "2026-03-04T10:00:00+02:00"], 1),
        ("task", "started_at", ["2026-03-04", "2026-03-04T10:00:00Z"], 0),
        ("incident", "mitigated_at", ["2026-03-04T09:00:00Z", "2026-03-05T09:00:00Z"], 0),
        # An incident's start is a finding, which no status stamps.
        ("incident", "started_at", ["2026-03-04T09:00:00Z", "2026-03-05T09:00:00Z"], None),
        ("task", "resolved_at", ["2026-03-04T09:00:00Z", "some day"], None),
    ],
)
def test_the_earlier_of_two_stamps_is_kept(kind, name, times, kept):
    base = BASE.changed({"kind": kind})
    result = merged(base, *(base.changed({name: time, "comments": [time]}) for time in times))
    assert candidates(result, name) == (times if kept is None else [times[kept]])
    assert result.items("comments") == times
