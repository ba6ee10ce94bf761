import pytest

import git_kyb
from git_kyb.errors import InvalidInput
from git_kyb.exchange.format_table import find_format
from git_kyb.exchange.formats import jsonl
from tests.exchange.sources import held


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(encoding):
    data = '{"Title": "Café"}\r\n\r\n{"title": "B", "Body": "x\u2028y"}'.encode(encoding)
    found = [(item.place, item.entry.key, item.entry.body) for item in jsonl.read(data)]
    assert found == [("line 1", "cafe", ""), ("line 3", "b", "x\u2028y")]


@pytest.mark.parametrize("text", ['[\n {"title": "A"},\n {"title": "B"}\n]', '{\r\n "title": "A"\r\n}'])
def test_a_json_array_or_an_indented_object_is_read_whole(text):
    found = [(item.place, item.entry.title) for item in jsonl.read(text.encode("utf-8-sig"))]
    assert found == [("entry 1", "A"), ("entry 2", "B")][: text.count("title")]


def test_numbers_and_booleans_stay_as_typed():
    [item] = jsonl.read(b'{"title": 1.10, "key": 42, "x": [true, 1e3], "basis": null, "version": "abc"}')
    assert (item.entry.key, item.entry.title, item.entry.extra) == ("42", "1.10", {"x": ["true", "1e3"]})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"title": ', "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"body": "x"}', "no title"),
        (b'{"title": "caf\xe9"}', "not UTF-8"),
        (b'{"title": "a", "body": ["x"]}', "body must be one text"),
        (b'{"title": "a", "key": "a b"}', "not a valid key"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_line_is_named_and_the_next_is_read(line, cause):
    broken, good = jsonl.read(line + b'\n{"title": "Good"}\n')
    assert (broken.place, good.entry.title) == ("line 1", "Good")
    assert cause in broken.entry.message


def test_an_unknown_format_is_refused_with_the_known_ones():
    with pytest.raises(InvalidInput) as refusal:
        find_format("xml")
    assert "jsonl" in refusal.value.hint


def test_days_that_a_data_frame_wrote_as_a_fraction_are_whole(memory):
    git_kyb.write_entries(memory, b'{"title": "A", "kind": "task", "remind_days": 3.0}')
    assert held(memory)["a"]["remind_days"] == "3"
