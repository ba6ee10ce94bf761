from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_kyb.index.words.snippets import marks, snippet
from git_kyb.text.tokenizer import query_terms

FILLER = "lorem ipsum dolor amet " * 20
quick = settings(derandomize=True, deadline=None, database=None, max_examples=300)
WORDS = [
    "pool",
    "Pools,",
    "db.pool",
    " ",
    " ",
    "\n\n",
    "x" * 50,
    "lorem ",
    "数据",
    "库",
    "ﾃﾞｰﾀ",
    "e\u0301",
    "…",
]
texts = st.text() | st.lists(st.sampled_from(WORDS), max_size=40).map("".join)


def marked(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ('The "Pools", (pool).\n spool', "the pool", ["Pools", "pool"]),
        ("call getUserById(x)", "user", ["getUserById"]),
        ("red,green,blue", "green", ["green"]),
        ("C, C++ and C#.", "c++", ["C++"]),
        ("«Ёлки» растут", "елка", ["Ёлки"]),
        ("ﬁne…(cafe\u0301)", "café", ["cafe\u0301"]),
        ("连接数据库失败，数据丢失", "数据库", ["数据库", "数据"]),
        ("连接数据库失败", "库", ["库"]),
        ("新ﾃﾞｰﾀです", "データ", ["ﾃﾞｰﾀ"]),
        ("使用Redis缓存", "redis", ["Redis"]),
        ("nothing here", "pool", []),
        ("nothing here", "", []),
    ],
)
def test_marks(text, query, expected):
    assert marked(text, marks(text, query_terms(query))) == expected


def test_a_short_text_is_whole_and_on_one_line():
    assert snippet("  the\n\tpool \r\n leaks ", ["pool"]) == ("the pool leaks", [(4, 8)])
    assert snippet("", ["pool"]) == ("", [])


@pytest.mark.parametrize("wanted", [[], ["absent"]])
def test_without_a_match_the_start_is_shown(wanted):
    assert snippet(" " * 1000 + FILLER, wanted, 20) == ("lorem ipsum dolor…", [])


def test_distinct_terms_beat_repeats():
    text = f"pool pool pool pool {FILLER} the pool leaks {FILLER}"
    found = snippet(text, query_terms("pool leak"), 60)
    assert marked(*found) == ["pool", "leaks"]
    assert found.text[0] == found.text[-1] == "…"
    assert set(found.text.strip("…").split(" ")) <= set(text.split())


def test_only_a_cut_end_has_an_ellipsis():
    assert snippet(f"a pool {FILLER}", ["pool"], 20).text == "a pool lorem ipsum…"
    assert snippet(f"{FILLER} pool", ["pool"], 20).text == "…dolor amet pool"


def test_text_without_spaces_is_cut_anywhere():
    found = snippet("天" * 300 + "数据库" + "地" * 300, query_terms("数据库"), 20)
    assert marked(*found) == ["数据库"]
    assert len(found.text) == 20


def test_a_match_longer_than_the_line_is_cut():
    found = snippet(f"{FILLER} pool/{'x' * 500} {FILLER}", ["pool"], 12)
    assert found == ("…pool/xxxxx…", [(1, 11)])


@quick
@given(texts, st.sampled_from(["", "pool", "pool 数据库 e", "データ lorem"]), st.integers(0, 80))
@pytest.mark.slow
def test_any_snippet_is_well_formed(text, query, width):
    wanted = query_terms(query)
    line, spans = snippet(text, wanted, width)
    assert len(line) <= width
    assert line.strip("…") in " ".join(text.split())
    assert all(0 <= start < end <= len(line) for start, end in spans)
    assert all(left[1] <= right[0] for left, right in pairwise(spans))
    if width > 2:
        assert bool(spans) == bool(marks(text, wanted))


def test_a_match_is_shown_between_word_edges_wherever_it_stands():
    words = ["a", "internationalisation", "of", "three", "configurations", "to", "be"] * 3
    for place in range(len(words) + 1):
        for width in range(24, 70):
            line, spans = snippet(" ".join([*words[:place], "pool", *words[place:]]), ["pool"], width)
            assert marked(line, spans) == ["pool"]
            assert len(line) <= width
            assert set(line.strip("…").split(" ")) <= {*words, "pool"}
