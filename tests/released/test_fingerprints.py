"""What a release recorded of the code is still judged rightly, and it rightly judges what is recorded now."""

from tests.released.program import CHECKOUT, Program

# For each anchor: its file as it is committed first, and what then takes the place of `PART`, one by one.
FILES = {
    "pay.py:pay": ("def pay(u):\n    if u.ok:\n        log(u)\nPART\n",
                   "        charge(u, {})", "    charge(u, 2)"),
    "row.c:comma": ('static char *comma = PART;\n', '"{},"', '"2;"'),
    "run.sh:run": ("run() {\n    echo PART\n}\n", '"$A{}"', "'$A2'"),
    "db.yml:db": ("db:\n  tls:\n    a: 1\nPART\n", "    verify: {}", "  verify: 2"),
    "order.rb:valid?": ("def valid?\n  PART\nend\n", "total < {}", "total < 3"),
    "load.py:3": ("def load():\n    a = 1\n    PART\n    return a\n", "check(a, {})", "check(a, 3)"),
}  # fmt: skip


def write(clone, value=None, above=""):
    for anchor, (text, part, changed) in FILES.items():
        part = changed if value is None else part.format(value)
        (clone.path / anchor.partition(":")[0]).write_text(above + text.replace("PART", part))


def commit(clone, hours):
    clone.git("add", ".")
    moment = f"@{2_000_000_000 + hours * 3600} +0000"
    clone.git("commit", "-qm", "Work", env={"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment})


def labelled(clone):
    rows = clone.kyb("list")["entries"]
    assert len(rows) == 1
    return sorted(rows[0]["code_changed"] + rows[0]["gone"])


def written_by(program):
    """A clone with an entry that was written before its code was committed."""
    clone = program.create("project")
    write(clone, 1)
    clone.git("add", ".")
    clone.git("commit", "-qm", "Start")
    clone.kyb("init --no-hooks --no-model")
    write(clone, 2)
    clone.kyb(f"add Rules --kind constraint {' '.join(f'--anchor {one}' for one in FILES)}")
    clone.git("commit", "-qam", "The work that the entry is about")
    return clone


def test_untouched_entries_stay_unlabelled_and_the_blind_spots_end(released_tree, tmp_path):
    program = Program(tmp_path, released_tree("911442e"))
    clone = written_by(program)
    assert labelled(clone) == []
    program.install(CHECKOUT)
    write(clone, 2, above="\n\n")
    commit(clone, 1)
    assert labelled(clone) == []
    write(clone, above="\n\n")
    commit(clone, 2)
    assert labelled(clone) == sorted(FILES)


def test_the_release_takes_nothing_that_is_recorded_now_for_a_change(released_tree, tmp_path):
    program = Program(tmp_path)
    clone = program.create("project")
    write(clone, 1)
    commit(clone, 0)
    clone.kyb("init --no-hooks --no-model")
    write(clone, 2)
    clone.kyb(f"add Rules --kind constraint {' '.join(f'--anchor {one}' for one in FILES)}")
    commit(clone, 1)
    program.install(released_tree("911442e"))
    assert labelled(clone) == []
    # Its edit drops the fingerprints that it does not know.
    clone.kyb("edit rules --tag later")
    program.install(CHECKOUT)
    assert labelled(clone) == []
    write(clone)
    assert labelled(clone) == sorted(FILES)
