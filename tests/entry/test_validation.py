import pytest

from git_kyb.entry.model import Entry
from git_kyb.entry.validation import validated
from git_kyb.errors import InvalidInput, Refused


def entry(**fields):
    return Entry.of("k", {"title": "T", **fields})


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"basis": "guessed"}, "not a valid basis"),
        ({"status": "open"}, "not a status of the kind note"),
        ({"kind": "task", "status": "resolved"}, "not a status of the kind task"),
        ({"valid_from": "someday"}, "valid_from"),
        ({"valid_from": "2026-02-01", "valid_until": "2026-01-01"}, "is before"),
        ({"anchors": "../secret"}, "inside the repository"),
        ({"commits": "HEAD"}, "not a commit"),
        ({"supersedes": "a b"}, "not a valid key"),
        ({"x": {"": "a"}}, "empty or too long"),
        ({"x": ["caf\udce9"]}, "not UTF-8"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(fields, cause):
    with pytest.raises(InvalidInput, match=cause):
        validated(entry(**fields))


def test_a_title_has_at_most_300_characters():
    assert validated(entry(title="é" * 300)).title == "é" * 300
    with pytest.raises(Refused, match="301"):
        validated(entry(title="é" * 301))


def test_an_odd_value_that_was_there_does_not_block_another_edit():
    before = entry(basis="dreamt")
    assert validated(before.changed({"tags": "a"}), before).text("basis") == "dreamt"


def test_a_task_starts_open_and_statuses_are_spelled_one_way():
    assert validated(entry(kind="task")).text("status") == "open"
    assert validated(entry(kind="task", status="In Progress")).text("status") == "in_progress"
