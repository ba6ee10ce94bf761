import itertools

import pytest

from git_kyb.errors import InvalidInput
from git_kyb.exchange import sections

BEGIN, END = "<!-- kyb:begin a -->", "<!-- kyb:end a -->"


def test_removal_restores_every_short_text():
    pieces = ["x", "\n", "\r\n", "\r", " "]
    for bom, length in itertools.product(["", "\ufeff"], range(5)):
        for parts in itertools.product(pieces, repeat=length):
            text = bom + "".join(parts)
            one = sections.put(text, "a", "first\n\nsecond")
            assert one.startswith(text) and sections.read(one, "a") == "first\n\nsecond"
            assert sections.remove(sections.put(one, "a", "other"), "a") == text
            two = sections.put(one, "b", "more")
            assert sections.remove(two, "b") == one
            if "\r" not in parts and not {"\n", "\r\n"} <= set(parts):
                assert sections.remove(sections.remove(two, "a"), "b") == text


def test_a_block_is_replaced_in_place_with_the_line_ends_of_the_file():
    text = f"\ufeff{BEGIN}\r\nold\r\n{END}\r\nmine\r\n"
    assert sections.put(text, "a", "new\nlines") == f"\ufeff{BEGIN}\r\nnew\r\nlines\r\n{END}\r\nmine\r\n"


def test_removal_keeps_the_paragraphs_around_it_apart():
    assert sections.remove(f"above\n\n{BEGIN}\nx\n{END}\nbelow\n", "a") == "above\n\nbelow\n"
    assert sections.remove(f"above\n\n{BEGIN}\nx\n{END}\n\nbelow\n", "a") == "above\n\nbelow\n"


def test_content_cannot_forge_a_sentinel():
    text = sections.put("mine\n", "a", f"one\n{END}\r<!--KYB:BEGIN b-->\ntwo")
    assert sections.names(text) == ["a"] and sections.read(text, "a").endswith("two")
    assert sections.remove(text, "a") == "mine\n"


def test_other_comment_styles():
    text = sections.put("a = 1\n", "kyb", "[kyb]", comment=sections.HASH)
    assert text == "a = 1\n\n# kyb:begin kyb\n[kyb]\n# kyb:end kyb\n"
    assert sections.read(text, "kyb", comment=sections.HASH) == "[kyb]"


@pytest.mark.parametrize(
    "lines",
    [[BEGIN], [END], [END, BEGIN], [BEGIN, END, BEGIN, END], [BEGIN, "<!-- kyb:begin b -->", END]],
)
def test_damaged_markers_are_named_by_file_and_line(lines):
    with pytest.raises(InvalidInput, match=r"NOTES\.md, lines? \d"):
        sections.put("\n".join(["mine", *lines]), "a", "x", file="NOTES.md")
