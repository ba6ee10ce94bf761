"""The reader of source text: tokens, comments, and the definitions that a symbol means."""

import pytest

from git_kyb.code.source_file import SourceFile
from git_kyb.code.syntax.fragments import fragment_tokens

PYTHON = '''\
# Why there is a pool:
# the proxy is slow.
class Pool:
    def close(self):
        """Give all back."""
        run(f"end {self.name}", """
select 1
""")
        return 1  # Never zero.
'''


def test_tokens_have_their_kind_line_and_exact_text():
    tokens = [(one.line, one.kind, one.text) for one in SourceFile("a.py", PYTHON).tokens]
    assert tokens[0] == (1, "comment", "# Why there is a pool:")
    for token in [(5, "comment", '"""Give all back."""'), (6, "string", 'f"end '), (6, "code", "name")]:
        assert token in tokens
    assert (6, "string", '"""\nselect 1\n"""') in tokens and (9, "code", "return") in tokens


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_comments_name_what_they_document_or_stand_in(save):
    assert SourceFile("a.py", save(PYTHON)).comments == [
        (1, 2, "Why there is a pool:\nthe proxy is slow.", "Pool", True),
        (5, 5, "Give all back.", "Pool.close", True),
        (9, 9, "Never zero.", "Pool.close", False),
    ]
    assert SourceFile("a.c", save("/*\n * One\n * two\n */\nint f(void) {}\n")).comments == [
        (1, 4, "One\ntwo", "f", True)
    ]
    assert SourceFile("a.sql", save("-- Kept for audits\nCREATE TABLE log (a int);\n")).comments == [
        (1, 1, "Kept for audits", "log", True)
    ]


def test_an_unindented_string_does_not_end_a_function():
    assert [one.symbol for one in SourceFile("a.py", PYTHON).around(9)] == ["Pool.close", "Pool"]


def test_a_fragment_loses_its_comments_and_layout():
    assert fragment_tokens("a.c", ' * rest\n */\nx = f("a // b"); // c\n/* more') == [
        *"x=f(",
        '"a // b"',
        ")",
    ]
    assert fragment_tokens("a.py", "f(\n  'a',  # b\n)") == fragment_tokens("a.py", 'f("a")') == ["f", '"a"']
    assert fragment_tokens("a.sql", "drop  t -- why") == ["drop", "t"]
