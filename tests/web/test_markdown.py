import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_kyb.web.markdown import tree_of

PIECES = [
    "[",
    "](",
    ")",
    "!",
    "<",
    ">",
    "javascript:",
    "data:",
    "//",
    "https://a.example",
    "script",
    "\n",
    " ",
    "*",
    "`",
    "[[a]]",
    "- [x] ",
    "|",
    "&#106;",
]


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from elements(node[2])


def test_links_checkboxes_and_code():
    found = list(elements(tree_of("- [x] See [[Retry|this]], `[[code]]` and https://a.example/x.\r\n")))
    assert [(tag, own.get("key") or own.get("href") or own.get("checked")) for tag, own, _ in found[3:]] == [
        ("input", True),
        ("a", "retry"),
        ("code", None),
        ("a", "https://a.example/x"),
    ]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
@pytest.mark.slow
def test_no_text_gives_a_script_an_image_or_a_link_that_runs(text):
    found = list(elements(tree_of(f"[kept](https://a.example)\n\n{text}")))
    assert {tag for tag, _, _ in found} & {"a", "script", "img"} == {"a"}
    assert all(own.get("href", "https://").startswith("https://") for _, own, _ in found)


@pytest.mark.slow
def test_a_very_long_or_deep_text_is_all_there():
    assert tree_of("A line.\n" * 20_000 + "The end.")[-1][2][0].endswith("The end.")
    assert "deep" in str(tree_of("*a " * 2000 + "deep" + " a*" * 2000))
