import itertools
import textwrap

import pytest

from git_kyb.errors import InvalidInput
from git_kyb.text import sections

BEGIN, END = "<!-- kyb:begin a -->", "<!-- kyb:end a -->"


@pytest.mark.slow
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


EXAMPLE = f"{BEGIN}\nmine\n{END}"
QUOTED = [
    f"```\n{EXAMPLE}\n```",
    f"~~~html\n{EXAMPLE}\n~~~",
    f"````\n```\n{EXAMPLE}\n```\n````",
    f"Like this:\n\n{textwrap.indent(EXAMPLE, '    ')}",
    f"Like this:\n{textwrap.indent(EXAMPLE, chr(9))}",
    "1. Like this:\n" + textwrap.indent(f"```\n{EXAMPLE}\n```", "   "),
    f"`{BEGIN}`\nmine\n`{END}`",
    f"<pre>\n{EXAMPLE}\n</pre>",
    f"<details>\n```\n{EXAMPLE}\n```\n</details>",
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("example", QUOTED)
def test_markers_in_code_are_an_example(example, line_end):
    text = f"\ufeff{example}\n".replace("\n", line_end)
    assert sections.names(text) == [] and sections.remove(text, "a") == text
    new = sections.put(sections.put(text, "a", "old"), "a", "new")
    assert new.startswith(text) and sections.read(new, "a") == "new"
    assert sections.remove(new, "a") == text


def test_a_block_that_the_user_has_wrapped_in_html_is_still_ours():
    assert sections.read(f"<details>\n<summary>More</summary>\n{EXAMPLE}\n</details>\n", "a") == "mine"


@pytest.mark.parametrize("below", ["code\n", f"{EXAMPLE}\n"])
def test_nothing_is_written_below_a_fence_that_is_never_closed(below):
    with pytest.raises(InvalidInput, match=r"NOTES\.md, line 3: this code fence is never closed"):
        sections.put(f"mine\n\n```\n{below}", "a", "x", file="NOTES.md")
    assert sections.read(sections.put(f"{EXAMPLE}\n\n```\ncode", "a", "x"), "a") == "x"


def test_content_cannot_turn_its_end_marker_into_code():
    assert sections.read(sections.put("", "a", "~~~~sh\nls"), "a") == "~~~~sh\nls\n~~~~"


def test_markers_in_a_toml_string_are_an_example():
    text = '# three quotes: """\nhelp = """\n# kyb:begin kyb\nmine\n# kyb:end kyb\n"""\n'
    new = sections.put(text, "kyb", "[kyb]", comment=sections.HASH)
    assert new.startswith(text) and sections.read(new, "kyb", comment=sections.HASH) == "[kyb]"
