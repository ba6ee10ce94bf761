import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_kyb.entry.keys import is_key, key_from_title, links_in, parse_key
from git_kyb.errors import InvalidInput


@given(st.text(max_size=300) | st.text("ab -", min_size=90, max_size=200))
@pytest.mark.slow
def test_every_title_makes_a_valid_key(title):
    assert is_key(key_from_title(title))


def test_a_key_is_the_slug_of_its_title():
    assert key_from_title("Don't retry: Café #2!") == "dont-retry-cafe-2"


@pytest.mark.parametrize(
    "titles", [("Кэш v2", "Пул v2"), ("日本", "中国"), ("a " * 80 + "b", "a " * 80 + "c")]
)
def test_titles_that_differ_outside_the_slug_get_different_keys(titles):
    assert len(set(map(key_from_title, titles))) == 2


def test_a_key_is_case_folded():
    assert parse_key(" Retry-Limit ") == "retry-limit"


@pytest.mark.parametrize("text", ["", "-a", "a-", "a_b", "../a", "a b", "é", "a" * 101])
def test_a_bad_key_is_refused_with_a_good_one(text):
    with pytest.raises(InvalidInput, match="not a valid key") as refusal:
        parse_key(text)
    assert key_from_title(text) in refusal.value.hint


def test_links_are_the_keys_in_double_brackets():
    assert links_in("[[B]] [[a|shown]] [[-no]] [single]") == ["a", "b"]
