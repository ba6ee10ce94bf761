"""An anchor on lines follows them, and has changed only when they have."""

import pytest

import git_kyb as kyb
from git_kyb.code.line_anchors import followed
from git_kyb.code.source_file import SourceFile
from tests.support import keys

GUARD = "    if user.is_blocked:\n        raise Refused(user.name, 'blocked')\n"
PAY = f"def pay(user):\n    log(user)\n    total = 5\n{GUARD}    charge(user, total)\n    return None\n"
SHIFTED = "import os\n\n" + PAY.replace("total = 5", "total = 6")
BROKEN = SHIFTED.replace("if user", "if not user")
TWICE = "def a():\n    one(1)\n    return None\n\n\ndef b():\n    two(2)\n    return None\n"


@pytest.mark.parametrize(
    ("old", "lines", "new", "expected"),
    [
        (PAY, (4, 5), SHIFTED, (6, 7, True)),
        (PAY, (4, 5), BROKEN, (6, 7, False)),
        (PAY, (4, 5), PAY.replace("(user.name, 'blocked')", '(\n user.name,\n "blocked",\n)'), (4, 8, True)),
        (PAY, (4, 5), PAY.replace("    ", "  "), (4, 5, True)),
        (PAY, (4, 5), PAY.replace(GUARD, "") + f"def check(user):\n{GUARD}", (7, 8, True)),
        (PAY, (4, 5), PAY.replace("'blocked'", "'banned'") + f"def old(user):\n{GUARD}", (4, 5, False)),
        (PAY, (4, 5), PAY.replace(GUARD, ""), None),
        (PAY, (3, 3), PAY.replace("= 5", "= 5 + fee"), (3, 3, False)),
        (PAY, (3, 3), PAY.replace("total = 5", "# total = 5"), (3, 3, False)),
        (PAY, (6, 6), PAY.replace("    charge", "        charge"), (6, 6, False)),
        (PAY, (7, 7), PAY.replace("    return", "return"), (7, 7, False)),
        (PAY, (6, 6), "class A:\n " + PAY.replace("\n", "\n "), (7, 7, True)),
        (
            "class A:\n  b = 1\n  def c():\n    d\n",
            (3, 3),
            "class A:\n  b = 1\ndef c():\n    d\n",
            (3, 3, False),
        ),
        (TWICE, (8, 8), "import os\n" * 5 + TWICE, (13, 13, True)),
        (TWICE, (3, 3), TWICE.replace("None", "1", 1), (3, 3, False)),
        (TWICE, (3, 3), TWICE.replace("    return None\n", "", 1), None),
        ("f(\n  a,\n)\n", (2, 2), "f(\n  a,\n  b,\n)\n", (2, 2, True)),
        ('f(\n  "a",\n  "b",\n)\n', (2, 2), 'f(\n  "a"\n  "b",\n)\n', (2, 2, False)),
        ('a = """\nb\nc\n"""\n', (3, 3), 'a = """\nx\ny\nc\n"""\n', (4, 4, True)),
    ],
)
def test_where_lines_go(old, lines, new, expected):
    found = followed(SourceFile("a.py", old), range(lines[0], lines[1] + 1), SourceFile("a.py", new))
    assert (found and (found.lines[0], found.lines[-1], found.is_same)) == expected


@pytest.fixture
def code(repo):
    repo.commit(files={"pay.py": PAY})
    add(repo)
    return repo


def add(repo, key="guard", anchor="pay.py:4-5"):
    return kyb.add(repo.memory, f"About {key}", key=key, kind="constraint", anchors=[anchor])


def labels(repo, key="guard"):
    shown = kyb.show(repo.memory, key)
    return shown.gone, shown.code_changed, list(shown.moved.values())


def effects(repo):
    review = kyb.why(repo.memory, diff="HEAD^!", check=True).review
    return [(one.anchor, one.effect) for one in review.may_break]


def test_every_command_follows_shifted_lines(code):
    code.commit(files={"pay.py": SHIFTED})
    assert (labels(code), effects(code)) == (([], [], ["pay.py:6-7"]), [])
    matches = [kyb.why(code.memory, f"pay.py:{place}").entries[0].match for place in (4, 7, "pay")]
    assert matches == ["inside", "symbol", "symbol"]
    assert "where these lines are" in str(code.json("recall", "--file", "pay.py:7"))
    code.commit(files={"pay.py": BROKEN})
    assert (labels(code), effects(code)) == (
        ([], ["pay.py:4-5"], ["pay.py:6-7"]),
        [("pay.py:6-7", "changed")],
    )
    assert "+    if not user.is_blocked" in str(code.json("review"))
    kyb.ack(code.memory, ["guard"])
    assert labels(code) == ([], [], ["pay.py:6-7"])
    kyb.consolidate(code.memory, apply=True)
    assert (kyb.show(code.memory, "guard").entry.items("anchors"), labels(code)) == (
        ["pay.py:6-7"],
        ([], [], []),
    )


@pytest.mark.parametrize(
    ("files", "place", "changed"),
    [
        ({"pay.py": PAY.replace(GUARD, ""), "rules.py": f"def check(user):\n{GUARD}"}, "rules.py:2-3", []),
        ({"pay.py": "from rules import pay\n", "rules.py": SHIFTED}, "rules.py:6-7", []),
        ({"pay.py": "from rules import pay\n", "rules.py": BROKEN}, "rules.py:6-7", ["pay.py:4-5"]),
    ],
)
def test_lines_are_followed_to_another_file(code, files, place, changed):
    code.commit(files=files)
    assert (labels(code), bool(effects(code))) == (([], changed, [place]), bool(changed))
    assert [(row.key, row.match) for row in kyb.why(code.memory, place).entries] == [("guard", "symbol")]


def test_removed_lines_are_gone_and_then_guard_nothing(code):
    code.commit(files={"pay.py": PAY.replace(GUARD, "")})
    assert (labels(code), effects(code)) == ((["pay.py:4-5"], [], []), [("pay.py:4-5", "gone")])
    assert [one.action for one in kyb.consolidate(code.memory).steps] == ["stale"]
    kyb.ack(code.memory, ["guard"])
    code.commit(files={"pay.py": PAY.replace(GUARD, "").replace("charge", "bill")})
    assert (labels(code), effects(code)) == ((["pay.py:4-5"], [], []), [])


def test_lines_that_are_formatted_and_shifted_before_their_first_commit(code):
    (code.path / "pay.py").write_text(f"{PAY}limit = f('a', 100)\n")
    add(code, "limit", "pay.py:8")
    code.commit(files={"pay.py": f'{SHIFTED}limit = f(\n    "a",\n    100,\n)\n'})
    assert labels(code, "limit") == ([], [], ["pay.py:10-13"])
    code.commit(files={"pay.py": f'{SHIFTED}limit = f(\n    "a",\n    200,\n)\n'})
    assert labels(code, "limit")[1] == ["pay.py:8"]


def test_an_unpushed_shift_is_not_written_for_the_team(code):
    code.git("switch", "-qc", "feature")
    code.commit(files={"pay.py": SHIFTED})
    assert labels(code)[2] and kyb.consolidate(code.memory).steps == []


def test_lines_that_are_not_there_are_said_at_once_and_never_cleared(code):
    assert "pay.py has 7 lines" in add(code, "far", "pay.py:40").hints[0]
    code.commit(files={"pay.py": SHIFTED})
    assert keys(kyb.why(code.memory, diff="HEAD^!", check=True).review.may_break) == ["far"]


def test_rewording_where_the_lines_have_not_arrived_keeps_them(code):
    code.git("switch", "-qc", "feature")
    code.commit(files={"pay.py": f"limit = f('a', 100)\n{PAY}"})
    add(code, "limit", "pay.py:1")
    code.git("switch", "-q", "main")
    kyb.edit(code.memory, "limit", body="Reworded.")
    code.git("merge", "-q", "feature")
    assert labels(code, "limit") == ([], [], [])
    code.commit(files={"pay.py": f"limit = f('a', 200)\n{PAY}"})
    assert labels(code, "limit")[1] == ["pay.py:1"]


@pytest.mark.parametrize("line", [3, 4])
def test_dropping_one_of_two_like_lines_changes_both(line):
    twice = (
        "def close(port):\n    port.open(1, 2)\n    port.flush(all)\n    port.flush(all)\n    port.shut()\n"
    )
    once = twice.replace("    port.flush(all)\n", "", 1)
    found = [
        followed(SourceFile("a.py", twice), range(line, line + 1), SourceFile("a.py", new))
        for new in (once, f"\n{twice}")
    ]
    assert [bool(one and one.is_same) for one in found] == [False, True]
