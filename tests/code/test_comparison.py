"""A change is whatever the language would notice, and formatting is none."""

import pytest

from git_kyb.code.comparison import is_same_file
from git_kyb.code.source_file import SourceFile

CHANGES = [
    ("py", 'a = ",".join(b)', 'a = ";".join(b)'),
    ("py", 'a = "rm /tmp"', 'a = "rm / tmp"'),
    ("py", 'a = ("a",)', 'a = ("a")'),
    ("py", "a = b[1,]", "a = b[1]"),
    ("py", 'a = ["a", "b"]', 'a = ["a" "b"]'),
    ("py", 'a = f"{b}"', 'a = "{b}"'),
    ("py", 'a = f"{b = }"', 'a = f"{b=}"'),
    ("py", 'a = r"\\n"', 'a = "\\n"'),
    ("py", 'a = b"c"', 'a = "c"'),
    ("py", "a = (b + c) * d", "a = b + c * d"),
    ("py", "f((a, b))", "f(a, b)"),
    ("py", "a = 1.0", "a = 1"),
    ("py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"),
    ("py", "if a:\n  b()\n  c()", "if a:\n  b()\n    c()"),
    ("py", "if a:\n  b()\n  c()", "if a:\n  b()\n  # c()"),
    ("py", "def f():\n  return a", "def f():\n  return\n  a"),
    ("js", "function f() { return a }", "function f() { return\n a }"),
    ("js", "if (a) b()", "if (a); b()"),
    ("js", "for (a;;) b()", "for (;a;) b()"),
    ("js", "a = [b,]", "a = [b,,]"),
    ("js", "a = (b?.c).d", "a = b?.c.d"),
    ("js", "a = `b ${c}`", "a = `b  ${c}`"),
    ("js", "a = / b/", "a = /b/"),
    ("jsx", "a = <p>b <i/></p>", "a = <p>b<i/></p>"),
    ("c", "void f() { if (a) b(); }", "void f() { if (a); b(); }"),
    ("c", "int a = b++ + c;", "int a = b + ++c;"),
    ("c", "#define A(b) b", "#define A (b) b"),
    ("c", "#define A b \\\n c", "#define A b\n c"),
    ("c", "char a = 'b';", 'char a = "b";'),
    ("go", "//go:embed a\nvar a string", "// go:embed a\nvar a string"),
    ("go", "var a = `b\n c`", "var a = `b\n  c`"),
    ("rs", "fn f() { a }", "fn f() { a; }"),
    ("rs", "fn f() { g(|| { a; }) }", "fn f() { g(|| a) }"),
    ("rs", "fn f() { m!((a,)) }", "fn f() { m!((a)) }"),
    ("rb", "def f\n a b\nend", "def f\n a\n b\nend"),
    ("rb", 'a = "#{b}"', "a = '#{b}'"),
    ("rb", "a, = b", "a = b"),
    ("php", '<?php $a = "$b";', "<?php $a = '$b';"),
    ("kt", "val a = b -\n c", "val a = b\n - c"),
    ("sh", 'echo "$HOME"', "echo '$HOME'"),
    ("sh", 'echo $a/b', "echo $a /b"),
    ("sh", "a \\\n b", "a\n b"),
    ("sh", "cat <<E\na b\nE\n", "cat <<E\na  b\nE\n"),
    ("yml", "a:\n  b:\n    c: 1\n    d: 1", "a:\n  b:\n    c: 1\n  d: 1"),
    ("yml", "a: 'no'", "a: no"),
    ("yml", "a: |\n  b\n  c\n", "a: |\n  b\n   c\n"),
    ("yml", "a: {{ .b }\n  c: 1\n", "a: {{ .b }\nc: 1\n"),
    ("sql", "select 'a b'", "select 'a  b'"),
    ("hs", "f = do a\n       b", "f = do a\n        b"),
    ("css", "a .b { c: d }", "a.b { c: d }"),
    ("unknown", "a b\nc", "a  b\nc"),
    ("unknown", "a\nb", "a\n\nb"),
    ("unknown", "a\nb", "a\n b"),
]  # fmt: skip

FORMATTING = [
    ("py", "a = u'b\\'' + 'c' \\\n 'd'", 'a = (\n    "b\'"\n    + "cd"\n)'),
    ("py", "class A():\n  '''B\n  c'''\n  d = .5,0XA #e",
     'class A:\n    """B c"""\n\n    d = (0.5, 0xA,)  # e'),
    ("py", "a = f'{b+c}' '{'", 'a = f"{b + c}{{"'),
    ("py", "match a:\n case 1: b\n case 2: c", "match a:\n    case 1:\n        b\n    case 2:\n        c"),
    ("js", "a = b => ({'c': new D, e: 1.50})", "a = (b) => ({\n  c: new D(),\n  e: 1.5,\n});"),
    ("tsx", "a = <p>b <i/> c</p>", 'a = (\n  <p>\n    b{" "}\n    <i /> c\n  </p>\n);'),
    ("ts", "type A = {b: 1, c: 'd' | 2}", 'type A = {\n  b: 1;\n  c:\n    | "d"\n    | 2;\n};'),
    ("c", '#define A(b) b+1\n/* c d */ char*e="fg";',
     '#define A(b) \\\n b + 1\n/* c\n * d */\nchar *e = "f"\n"g";'),
    ("rs", "fn f() { match a { B => return c, } }", "fn f() {\n match a {\n B => {\n return c;\n }\n }\n}"),
    ("sh", "if a; then b; fi", "if a\nthen\n  b\nfi"),
    ("yml", "a:\n  - 'b'\n  - |\n    c\n", 'a:\n-   "b"\n-   |\n        c\n'),
    ("sql", "select a,b from c", "select a, b\n  from c"),
    ("unknown", "a b \nc", "\ufeffa b\r\nc\r\n"),
]  # fmt: skip


@pytest.mark.parametrize(("ending", "one", "other"), CHANGES)
def test_a_change_of_meaning_is_a_change(ending, one, other):
    assert not is_same_file(SourceFile(f"a.{ending}", one), SourceFile(f"a.{ending}", other))


@pytest.mark.parametrize(("ending", "one", "other"), FORMATTING)
def test_formatting_is_none(ending, one, other):
    assert is_same_file(SourceFile(f"a.{ending}", one), SourceFile(f"a.{ending}", other))
