"""`Prose` skips the parser where a text shows no sign of structure. That must never change what it finds."""

from random import Random

from markdown_it import MarkdownIt

from git_kyb.text.prose import Heading, Prose

PIECES = ["\n"] * 6 + [" "] * 3 + ["# ", "#", "text", "a b", "    ", "\t", "```", "~~~", "> ", "- ", "1. "]
PIECES += ["=", "-", "<!--", "-->", "<div>", "\r", "\\", "\u2003", "\x0c", "* ", "[a]: b", "\0"]


def test_it_finds_what_the_parser_finds():
    parser, random, kinds = MarkdownIt("commonmark").disable("inline"), Random(1), set()
    for _ in range(6000):
        text = "# " * random.randint(0, 1) + "".join(random.choices(PIECES, k=random.randint(1, 9)))
        tokens, prose = parser.parse(text), Prose(text)
        headings = [
            Heading(int(token.tag[1]), tokens[at + 1].content, *token.map)
            for at, token in enumerate(tokens)
            if token.type == "heading_open" and token.level == 0
        ]
        code = {line for one in tokens if one.type in ("fence", "code_block") for line in range(*one.map)}
        assert (prose.headings, prose.code) == (headings, code), repr(text)
        assert prose.plain_title in (None, *headings[:1])
        kinds.add((bool(headings), bool(code)))
    assert len(kinds) == 4
