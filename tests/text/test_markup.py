"""Markdown as plain text."""

import pytest

import git_kyb as kyb
from git_kyb.text.markup import without_markup


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (
            "## Impact\n\nIt was **very** _slow_, *and* ~~not~~ `down`.",
            "Impact: It was very slow, and not down.",
        ),
        ("- [ ] Alert\n  * [x] Tell\n> - quoted\n1. first\n\n---\n- [ ]", "Alert Tell quoted 1. first"),
        (
            "[the **doc**](https://a.example/x_(y)) ![chart](c.png) <https://b.example>",
            "the doc chart https://b.example",
        ),
        ("See [[retry-limit]] and [[pool|the pool]], 2 \\* 3", "See retry-limit and the pool, 2 * 3"),
        ("Run:\n```sh\n# as root\nls *a* `b`\n```\n**now**", "Run: # as root ls *a* `b` now"),
        ("| a | b |\n|---|:-:|\n| `1` | 2 |", "a b 1 2"),
        ("`**kwargs` and `_x_`", "**kwargs and _x_"),
    ],
)
def test_marks_go_and_words_stay(text, plain):
    assert " ".join(without_markup(text).split()) == plain


@pytest.mark.parametrize(
    "text",
    [
        "__init__ of max_retry_count",
        "2 * 3 * 4",
        "src/*.py or *.js and *.ts",
        "#12 -1 a[0](x) <b>",
        "*args, **kw",
    ],
)
def test_what_is_no_markup_stays(text):
    assert without_markup(text) == text


def test_a_snippet_has_no_markup_and_its_marks_fit(memory):
    kyb.add(memory, "Note", body="## Cause\n\nThe **pool** of [the `db`](https://a.example) is full.")
    [hit] = kyb.search(memory, "pool full", lexical=True).hits
    assert hit.snippet == kyb.list_entries(memory).entries[0].snippet == "Cause: The pool of the db is full."
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["pool", "full"]
