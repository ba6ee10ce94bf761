"""In each language, reformatting is no change, another value is one, and a new name is a move."""

import pytest

from git_kyb.code.anchor_change import anchor_change

# A file, a symbol in it, and the same code as a formatter might leave it.
LANGUAGES = [
    ("a.py", "P.cap", "class P:\n  def cap(s, n):\n    return f(n, 'x') + 128\n",
     'class P:\n    def cap(\n        s,\n        n,\n    ):\n        return (\n f(n, "x")\n + 128\n)\n'),
    ("b.py", "cap", "cap = {'a': 128, 'b': 2}\n", 'cap = {\n    "a": 128,\n    "b": 2,\n}\n'),
    ("a.js", "cap", "const cap = n => { return f(n, 'x') + 128 }\n",
     'const cap = (n) => {\n  return f(n, "x") + 128;\n};\n'),
    ("a.ts", "P.cap", "class P { cap(n: number) { return n + 128 } }\n",
     "class P {\n  cap(n: number) {\n    return n + 128;\n  }\n}\n"),
    ("a.go", "P.cap", "package a\nfunc (p *P) cap(n int) int { return n+128 }\n",
     "package a\n\nfunc (p *P) cap(\n\tn int,\n) int {\n\treturn n + 128\n}\n"),
    ("a.rs", "P::cap", "impl P { fn cap(n: u8) -> u8 { g(n, |x| x + 128) } }\n",
     "impl P {\n    fn cap(n: u8) -> u8 {\n        g(n, |x| {\n x + 128\n })\n    }\n}\n"),
    ("A.java", "cap", "class A { int cap(int n) { return n+128; } }\n",
     "class A {\n  int cap(int n)\n  {\n    return n + 128;\n  }\n}\n"),
    ("a.c", "cap", "static int *cap(int n) { return n+128; }\n",
     "static int *\ncap (int n)\n{\n return n + 128;\n}\n"),
    ("a.cpp", "P::cap", "int P::cap(int n) { return n+128; }\n",
     "int\nP::cap(int n)\n{\n return n + 128;\n}\n"),
    ("a.cs", "cap", "class A { int cap(int n) { return n+128; } }\n",
     "class A\n{\n  int cap(int n)\n  {\n    return n + 128;\n  }\n}\n"),
    ("a.rb", "P#cap", "class P\n def cap(n)\n  n+128\n end\nend\n",
     "class P\n  def cap(n)\n    n + 128\n  end\nend\n"),
    ("a.kt", "cap", "fun cap(n: Int): Int {\n return n+128\n}\n",
     "fun cap(\n  n: Int,\n): Int {\n  return n + 128\n}\n"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("edit", "state"), [(("", ""), "same"), (("128", "256"), "changed"), (("cap", "bound"), "moved")]
)
@pytest.mark.slow
def test_each_language(repo, edit, state):
    old = repo.commit(files={path: text for path, _, text, _ in LANGUAGES})
    new = repo.commit(files={path: text.replace(*edit) for path, _, _, text in LANGUAGES})
    for path, symbol, _, _ in LANGUAGES:
        for end in (new, None):
            verdict = anchor_change(repo.memory.repository, f"{path}:{symbol}", old, end)
            assert verdict.state == state, path
            assert ("256" in verdict.diff()) == (state == "changed")


def test_a_symbol_is_followed_through_a_rename_and_a_later_rewrite(repo):
    old = repo.commit(files={"a.py": "def cap(n):\n    return split(n, 128 * 1024)\n"})
    repo.commit(files={"a.py": "def bound(n):\n    return split(n, 128 * 1024)\n"})
    new = repo.commit(files={"a.py": "def bound(*parts):\n    yield from parts\n"})
    assert anchor_change(repo.memory.repository, "a.py:cap", old, new)[1:3] == ("changed", "a.py:bound")


def test_a_namesake_that_was_always_there_is_no_successor(repo):
    text = "def cap(n):\n    return split(n, 128 * 1024)\n"
    old = repo.commit(files={"a.py": text, "b.py": text})
    new = repo.commit(files={"a.py": "print(cap)\n"})
    assert anchor_change(repo.memory.repository, "a.py:cap", old, new).state == "gone"
    assert anchor_change(repo.memory.repository, "../a.py:cap", old, new).state == "unknown"


@pytest.mark.parametrize(
    ("anchor", "before", "after"),
    [
        ("a.yml:tls.verify", "tls:\n  on: 1\n  verify: [a, b, c]\n", "tls:\n  on: 1\nverify: [a, b, c]\n"),
        ("a.yml:verify", "tls:\n  on: 1\n  verify: [a, b, c]\n", "tls:\n  on: 1\nverify: [a, b, c]\n"),
        ("a.yml:verify", "verify: [a, b, c]\n", "verified: [a, b, c]\n"),
        ("a.py::LIMIT", "LIMIT = 1\n", "LIMIT = 1\nLIMIT = 2\n"),
        ("a.hs:fee", "fee a = 2\n", "fee 0 = 0\nfee a = 2\n"),
        ("a.js:f", "export async function f() {}\n", "async function f() {}\n"),
        ("a.c:limit", "static int limit = 1;\n", "static char limit = 1;\n"),
    ],
)
def test_what_stands_around_a_definition_is_part_of_it(repo, anchor, before, after):
    path = anchor.partition(":")[0]
    old, new = repo.commit(files={path: before}), repo.commit(files={path: after})
    assert anchor_change(repo.memory.repository, anchor, old, new).state in ("changed", "gone")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_letter_counts_in_any_encoding(repo, encoding):
    (repo.path / "a.py").write_bytes('word = "café"\n'.encode(encoding))
    repo.git("add", ".")
    old = repo.commit()
    (repo.path / "a.py").write_bytes('word = "cafè"\n'.encode(encoding))
    assert anchor_change(repo.memory.repository, "a.py:word", old, None).state == "changed"
