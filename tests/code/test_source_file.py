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


# A file, and a symbol in it as someone might write it. The symbol has the 111, and not the 777.
SYMBOLS = [
    ("a.py", ":Pool::size", "class Pool:\n  def size(s):\n    return 111\nclass B:\n  size = 777\n"),
    ("a.py", "test_a[1-x]", "@mark(111)\ndef test_a(): pass\nb = 777\n"),
    ("src/db.py", "db.size", "size = 111\nclass B:\n  size = 777\n"),
    ("a.js", "retries", "it('a', () => {\n  const retries = 111\n  const other = 777\n})\n"),
    ("a.js", "size", "const size = 111\n\n;[777].map(f)\n"),
    ("a.ts", "Level.High", "export enum Level {\n  High = 111,\n  Other = 777,\n}\n"),
    ("a.ts", "Options.retries", "export interface Options {\n  retries: 111;\n  other: 777;\n}\n"),
    ("a.go", "a.(*Pool).Close", "package a\nfunc (p *Pool[T]) Close() { 111 }\nfunc (c C) Close() { 777 }\n"),
    ("a.rs", "impl Pool", "struct Pool([u8; 777]);\nimpl<T> Pool<T> {\n  const A: u8 = 111;\n}\n"),
    ("a.h", "Buffer", "class CORE_API Buffer : public A, public B {\n  int size = 111;\n};\nint b = 777;\n"),
    ("a.cc", "B::operator<", "bool B::operator<(B b) { return 111; }\nbool B::operator<=(B b) { 777; }\n"),
    ("a.cc", "B<T>::at(int) const",
     "template <class T>\nT& B<T>::at(int) { return a[111]; }\nint b = 777;\n"),
    ("a.c", "f",
     "int f() {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n  111;\n}\nint g() {\n  777;\n}\n"),
    ("a.rb", "Order#valid?", "class Order\n  def valid? = 111\n  def valid = 777\nend\n"),
    ("a.rb", "size=", "class A\n  attr_accessor :size # 111\n  B = 777\nend\n"),
    ("a.h", "INIT", "#define INIT(a) do { \\\n} while (/* b */ 0); \\\n 111\n#define B 777\n"),
    ("a.cc", "Pool.Closes", "// A\nTEST_F(Pool, Closes) {\n  111;\n}\nTEST_F(Pool, Opens) {\n  777;\n}\n"),
    ("a.rb", "name=", "def name=(a)\n  111\nend\ndef name\n  777\nend\n"),
    ("a.rb", "save!", "def save! = run(<<~SQL)\n  111\nSQL\ndef save = 777\n"),
    ("a.php", "Pool::$size", "<?php\nclass Pool {\n  private $size = 111;\n  const A = 777;\n}\n"),
    ("a.kt", "String.cut", "fun String.cut(): String {\n  return take(111)\n}\nfun other() = 777\n"),
    ("a.swift", "Pool.close()", "extension Pool {\n  func close() { f(111) }\n  func open() { f(777) }\n}\n"),
    ("deploy", "write", "#!/bin/sh\nwrite() {\n  cat <<EOF\n111\nEOF\n}\nother() { echo 777; }\n"),
    ("a.lua", "M:wait", "function M:wait()\n  return 111\nend\nfunction M.other()\n  return 777\nend\n"),
    ("a.tf", "queue.jobs", 'resource "queue" "jobs" {\n  a = 111\n}\ndata "queue" "jobs" {\n  a = 777\n}\n'),
    ("a.tf", "var.size", 'variable "size" {\n  default = 111\n}\noutput "size" {\n  value = 777\n}\n'),
    ("a.yml", "db.pool", "\ufeffdb:\n  pool: 111\ncache:\n  pool: 777\n"),
    ("a.toml", "tool.db.pool", "[tool.db]\npool = 111\n[tool.cache]\npool = 777\n"),
    ("a.json", "scripts.test:unit", '{"scripts": {\n"test:unit": "111",\n"test": "777"\n}}'),
    ("a.ini", "db.pool", "[db]\npool = 111\n[cache]\npool = 777\n"),
    ("a.sql", "parcels", "CREATE TABLE parcels (\n  a char(111)\n);\nCREATE TABLE b (\n  a char(777)\n);\n"),
    ("a.sql", "f",
     "create function f() as $$\nbegin\nselect 1;\nselect 111;\nend $$;\ncreate view v as 777;\n"),
    ("a.hs", "fee", "\ufefffee :: Int -> Int\nfee 0 = 0\nfee a\n  | a > 1 = 111\n\nother a = 777\n"),
    ("a.R", "trimmed", "trimmed <- function(x) {\n  head(x, 111)\n}\n\nother <- function(x) 777\n"),
    ("a.erl", "backoff/1", "backoff(0) -> 0;\nbackoff(N) ->\n    N * 111.\n\nother() ->\n    777.\n"),
    ("a.clj", "max-batch", "(defn max-batch []\n  111)\n\n(defn other []\n  777)\n"),
    ("a.ex", "Pool.ok?", "defmodule Pool do\n  def ok?(a) do\n    111\n  end\n  def b, do: 777\nend\n"),
    ("Makefile", "all", "all: a\n\techo 1\nifdef A\n\techo 111\nendif\nother:\n\techo 777\n"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "symbol", "text"), SYMBOLS, ids=[one[1] for one in SYMBOLS])
def test_a_symbol_reaches_to_its_end_and_no_further(path, symbol, text):
    file = SourceFile(path, text)
    found = "".join(file.lines_at(one.lines) for one in file.find(symbol))
    assert "111" in found and "777" not in found
    assert file.doubt_about(symbol) is None


def test_a_wrong_or_missing_owner_is_said_with_the_nearest_names():
    file = SourceFile("a.go", "package a\nfunc (Path) Match() {}\nfunc (Host) Match() {}\ntype conn int\n")
    assert file.doubt_about("Match") == "a.go defines 'Match' as Path.Match, Host.Match"
    assert file.doubt_about("Paths.Match") == "a.go has no 'Paths.Match' (nearest: Path.Match, Host.Match)"
    assert file.find("conn.Match") == [] and file.doubt_about("zzz") == "a.go has no 'zzz'"
