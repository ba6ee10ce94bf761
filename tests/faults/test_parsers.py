"""Whatever an entry file, a time or a query holds, each command gives a result or a clear error."""

import json
import os
import time
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import git_kyb
from git_kyb.entry import file
from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.entry.merge import merge
from git_kyb.entry.validation import MAX_ENTRY_BYTES, validated
from git_kyb.index.words.snippets import snippet
from git_kyb.store.layout import entry_path
from git_kyb.text.times import iso, parse_time
from git_kyb.text.tokenizer import query_terms, terms
from tests.exchange.test_fuzz import SPLINTERS, no_hang
from tests.faults.scenes import answer, check_git
from tests.index.sample import fill
from tests.support import cases, keys
from tests.team import team as team

FIELDS = sorted({name for kind in KINDS for name in fields_of(kind)} | {"relations", "body", "key", "Title"})
STATUSES = sorted({status for kind in KINDS.values() for status in kind.statuses})
EXTREME_TIMES = ["0001-01-01", "0001-01-01T00:00:00+23:59", "9999-12-31", "9999-12-31T23:59:59-23:59", "@0"]
TIMES = [
    *("2026-03-04", "2026-03", "20260304T0900Z", "2026-03-04T09:00:00.5+05:30", "4 March 2026 at 9pm EST"),
    *("Wed, 04 Mar 2026 09:00:00 +0100 (CET)", "Wed Mar 4 09:00:00 2026 -0800", "31/12/2026", "March 2026"),
    *("last friday", "2 weeks ago", "in 3 months", "yesterday 23:59", "2026-03-29 02:30", *EXTREME_TIMES),
]
REVISIONS = ["HEAD", "HEAD~1", "HEAD^{tree}", "@{1}", "main@{yesterday}", ":/x", "--all", "kyb-memory:FORMAT"]
VALUES = [
    *("", "x", "k0", "k1", "true", "-1", "²", "9" * 30, "0" * 40, "x" * 400, "2026-03-04", *EXTREME_TIMES),
    *("..", "a: 2026-03-04..", "../x", "a.py", "a.py:", "*", "repo/k2", "\x1b[2J", "high"),
    *("superseded", "retracted", "disputed", "stale", "unreviewed"),
    *([], ["k1", "k2"], [["x"]], [{"a": "b"}], {}, {"title": "x"}, {"title": []}, {"": [""]}),
    *({"title": ["a", ["b"]]}, {"body": [{"a": "b"}, "c"]}, {"kind": ["task", "x"]}, {"tags": ["a", "b"]}),
    *({"standing": ["x", "y"]}, {"conflicts": ["a", "b"]}, {"due": ["x", "2026-03-04"]}),
]
BODIES = ["", "See [[k1]] and [[k0]].", "## Follow-ups\n- [ ] one\n- [x]", "```\n[[", "<<<<<<< side 1\n---\n"]
READS = [
    *("list --all", "list --trusted", "search note --history", "log", "status", "doctor", "deadlines"),
    *("followups", "review", "consolidate", "brief --full", "why a.py", "board", "incidents", "graph"),
    *("export", "export --format csv"),
]
ON_ONE_KEY = [
    *("show", "diff", "related", "similar", "comment Remark", "edit --tag t", "ack", "mark open", "pin"),
    *("resolve --side 1", "dispute --reason No", "supersede k1"),
    *("move --scope private", "retract --reason No"),
]
# Repeated, each might send a pattern into backtracking or a parser into recursion.
UNITS = [
    *" \n\r-.:#[{\"'\\/_a1数\u0301",
    *("aA", "a.", "a-", "a ", "a:", "./", "[[a", "- ", "? ", " \n", "a: b\n", "---\n"),
]
QUERY_PIECES = [*"\"'*():^-+~%_\\\0\udcff\u200d\u0301ﬃ İß数😀\n", " AND ", "NEAR(", "a" * 300, "1.2.3"]


def mangled(chance, data, splinters=SPLINTERS):
    for _ in range(chance.randint(0, 3)):
        start = chance.randint(0, len(data))
        end = start + chance.choice([0, 0, 1, 4, 20])
        data = (
            data[:start]
            + chance.choice([b"", data[start:end] * 2, *chance.sample(splinters, 2)])
            + data[end:]
        )
    return data


def odd_file(chance):
    """Mostly sound YAML, with values of the wrong shape: what gets past the reader goes furthest."""
    kind = chance.choice([*KINDS, "task", "incident", "unknown"])
    fields = {"title": "A note", "kind": kind, "status": chance.choice(STATUSES)}
    names = [*chance.sample(sorted(fields_of(kind)), 3), chance.choice(["conflicts", *FIELDS])]
    fields |= {name: chance.choice(VALUES) for name in names[chance.randrange(4) :]}
    head = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    data = f"---\n{head}---\n{chance.choice(BODIES)}".encode()
    return mangled(chance, data) if chance.random() < 0.3 else data


def result_or_none(action, *arguments):
    try:
        return action(*arguments)
    except git_kyb.KybError as error:
        assert error.message and error.hint
        return None


def check_command(repo, *arguments):
    """Returns whether it gave a result."""
    try:
        with no_hang():
            done = answer(repo, *arguments)
    except Exception as error:
        error.add_note(f"in {arguments!r}")
        raise
    is_error = done.notices.startswith("error: ")
    assert "\nhint: " in done.notices if is_error else done.status in (0, 1), arguments
    # An export into a pipe is data.
    assert arguments[0] == "export" or not {"\x1b", "\0"} & set(done.text + done.notices), arguments
    return not is_error


@pytest.mark.slow
def test_odd_files_are_read_checked_and_merged_or_else_refused():
    chance, entries = Random(1), []
    for _ in range(cases(1000)):
        if entry := result_or_none(file.parse, "k0", odd_file(chance)):
            assert file.parse("k0", file.render(entry)) == entry
            result_or_none(validated, entry)
            entries.append(entry)
    assert len(entries) > cases(300)
    for base, ours, theirs in zip(entries, entries[1:], entries[2:], strict=False):
        one_way, other_way = (
            result_or_none(merge, base, *sides, lambda *texts: None)
            for sides in ((ours, theirs), (theirs, ours))
        )
        assert one_way == other_way


@pytest.mark.parametrize("seed", range(cases(1)))
@pytest.mark.slow
def test_odd_files_on_the_branch_stop_no_command(team, seed):
    chance, names = Random(seed), [f"k{number}" for number in range(40)]
    ann, bob = team.pair()
    bob.sync()
    bob.commit(files={"a.py": "x = 1\n"})
    for clone, own in ((ann, names), (bob, names[20:])):
        clone.commit_by_hand({entry_path(key): odd_file(chance) for key in own})
        clone.sync()
    for command in READS:
        for form in ([], ["--json"]):
            assert check_command(bob, *command.split(), *form), command
    for name, *options in map(str.split, ON_ONE_KEY):
        for key in chance.sample(names, 2):
            check_command(bob, name, key, *options)
    bob.sync()
    assert bob.entry("first").title == "About first"
    check_git(bob)


def test_an_anchor_that_leads_out_of_the_repository_does_not_stop_consolidate(repo, memory):
    repo.commit(files={"old.py": "x = 1\n"})
    git_kyb.add(memory, "About old code", key="old", anchors=["old.py"])
    repo.git("rm", "-q", "old.py")
    repo.commit()
    repo.commit_by_hand({entry_path("odd"): "---\ntitle: Odd\nanchors: ../x\n---\n"})
    assert [step.keys for step in git_kyb.consolidate(memory).steps] == [["old"]]


@pytest.mark.parametrize("unit", UNITS, ids=ascii)
@pytest.mark.slow
def test_no_long_run_makes_a_parser_hang(unit):
    run = unit * (min(cases(60_000), MAX_ENTRY_BYTES) // len(unit))
    with no_hang():
        for text in (
            run,
            f"---\n{run}x\n---\n",
            f"---\ntitle: T\nx: {run}x\n---\n",
            f"---\ntitle: T\n---\nx{run}x",
        ):
            entry = result_or_none(file.parse, "k", text)
        assert entry.statement_hash and file.parse("k", file.render(entry)).links == entry.links
        assert result_or_none(parse_time, run, 0) is None
        assert len(snippet(entry.body, query_terms(f"x {run[:9000]}"), 80)[0]) <= 80
        assert terms(f"y {run}")


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin", "Pacific/Kiritimati", "America/Sao_Paulo"])
@pytest.mark.slow
def test_mangled_times_are_read_or_refused_in_any_zone(zone):
    chance, spans = Random(zone), []
    splinters = [text.encode() for text in (*"0129 -+:./,tz@²", "00", "99", "am", "sept", "utc", "9" * 12)]
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            for _ in range(cases(2000)):
                text = mangled(chance, chance.choice(TIMES).encode(), splinters).decode(errors="replace")
                if span := result_or_none(parse_time, text, chance.choice([0, 1_772_600_000])):
                    assert iso(span.start) <= iso(span.end), text
                    assert parse_time(span.text, 0) == span, text
                    spans.append(span)
    finally:
        time.tzset()
    assert len(spans) > cases(300)


@pytest.mark.slow
def test_any_moment_or_filter_is_answered_or_refused(repo, memory):
    fill(memory)
    repo.commit()
    chance, answered = Random(1), 0
    for _ in range(cases(80)):
        first, second = (
            os.fsdecode(mangled(chance, chance.choice([*TIMES, *REVISIONS, repo.tip()]).encode()))
            for _ in "ab"
        )
        option = chance.choice(["as-of=", "valid-at=", "changed=..", f"changed={second}..", "tag=", "kind="])
        option = chance.choice([option, option, f"where={chance.choice(FIELDS)}="])
        answered += check_command(repo, "list", f"--{option}{first}")
    assert answered > cases(15)


def test_any_query_is_answered_or_refused(repo, memory, model):
    fill(memory)

    @settings(max_examples=cases(40))
    @given(st.text() | st.lists(st.sampled_from(QUERY_PIECES), max_size=30).map("".join), st.booleans())
    def check(query, lexical):
        with no_hang():
            found = result_or_none(lambda: git_kyb.search(memory, f"{query} invoice", lexical=lexical))
        assert "fonts" in keys(found.hits) if found else {"\0", "\udcff"} & set(query)

    check()
