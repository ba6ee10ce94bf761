import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_kyb.entry import file, frontmatter
from git_kyb.entry.form import as_typed
from git_kyb.entry.typed import as_yaml
from git_kyb.exchange.page import split_page

TEXTS = [
    *("Meeting: Q3 plan", "Issue #42 is fixed", "Issue # 42", "#42 is fixed", "To do:", "[WIP] Cache"),
    *('"Fast" is not "good"', "'Tis done", "*Never* retry", "!important rule", "&more to come", "@ops asked"),
    *(
        "`make` is slow",
        "> 5 retries",
        "- or +",
        "{{date}} log",
        "{{date}}",
        "% of errors",
        "[[a]] and [[b]]",
    ),
]


@pytest.mark.parametrize(
    ("head", "fields"),
    [
        *((f"title: {text}", {"title": text}) for text in TEXTS),
        ("Due Date: see: #3", {"Due Date": "see: #3"}),
        ("related: [[a]], [[b, c|d]]", {"related": ["[[a]]", "[[b, c|d]]"]}),
        ("related: [[[a]], [[b]]]", {"related": ["[[a]]", "[[b]]"]}),
        ("up: [[a#b]] # why", {"up": "[[a#b]]"}),
        ("see:\n\t- [[a]]\n\t- #b", {"see": ["[[a]]", "#b"]}),
        ("aliases:\n- Meeting: Q3\n- PR #4", {"aliases": ["Meeting: Q3", "PR #4"]}),
        ("tags: [#a, #b]", {"tags": ["#a", "#b"]}),
        ("status: rejected # or accepted\nx: # none", {"status": "rejected", "x": ""}),
        ("title:Tight", {"title": "Tight"}),
        ('path: "C:\\Users"', {"path": "C:\\Users"}),
        ("title: 'It's so'", {"title": "It's so"}),
        ("title: One: two\n  three #4\nx: y", {"title": "One: two three #4", "x": "y"}),
        ("meta:\n  note: a: b\n  c: d", {"meta": {"note": "a: b", "c": "d"}}),
        ("anchors:\n  - file: a #1\n    symbol: b", {"anchors": [{"file": "a #1", "symbol": "b"}]}),
        ('x: "a\n  b: c #d"\ny: [\n  e, # f\n]', {"x": "a b: c #d", "y": ["e"]}),
        ("x: |\n  a: b: c\n  \t- #d\ny: [[1], [2]]", {"x": "a: b: c\n\t- #d\n", "y": [["1"], ["2"]]}),
    ],
)
def test_the_editor_and_the_importers_read_what_was_typed(head, fields):
    text = f"---\n{head}\n---\n"
    assert split_page(text).fields == fields
    assert frontmatter.load(file.split(as_typed(text))[0]) == fields


def test_a_stored_entry_is_still_plain_yaml():
    stored = "---\ntitle: Issue #42\nx: [[a]]\n---\n"
    for text in (stored, as_typed(stored, stored)):
        entry = file.parse("k", text)
        assert (entry.title, entry.extra) == ("Issue", {"x": [["a"]]})


_TEXT = st.text("ab :#-[]'\"\n\t*&|", max_size=12)
_NAMES = st.sampled_from(["title", "aliases", "x"]) | _TEXT
_VALUES = st.recursive(_TEXT, lambda inner: st.lists(inner) | st.dictionaries(_NAMES, inner), max_leaves=5)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(_NAMES, _VALUES, max_size=3))
@pytest.mark.slow
def test_what_we_wrote_is_left_alone(fields):
    assert as_yaml(head := frontmatter.dump(fields)) == head
