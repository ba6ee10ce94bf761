"""Whatever a source holds, the answer is entries or a clear error, and it comes."""

import json
import random
import signal
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import git_kyb
from git_kyb.entry import file
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import validated
from git_kyb.exchange.format_table import FORMATS
from git_kyb.exchange.outgoing import Outgoing
from tests.exchange.sources import SOURCES, read, saved

ROUNDS = 40
SPLINTERS = [
    *(bytes([byte]) for byte in b"\0\xff\r\n\t\"',;:#*&![]{}|<>`\\-"),
    *(
        text.encode()
        for text in ("---\n", "+++\n", "```\n", "[[", "]]", "](", "\\ud800", "\u2028", "²", "\ufeff")
    ),
]
NAMES = """title key id kind type status standing reason tags labels date due created metadata permalink
aliases supersedes superseded_by relations parent parent_task affected decision outcomes comments
dependencies sources resource strauss_anchors strauss_links priority name description body extra""".split()  # noqa: SIM905
VALUES = [
    *(
        "",
        " ",
        "x",
        "task",
        "retracted",
        "31/02/2026",
        "0000-00-00",
        "9999-12-31T23:59:59-23:00",
        "../x",
        "a" * 400,
    ),
    *(None, True, -1, 1e300, [], ["a", ["b"]], {"a": {}}, {"": ""}),
    [{"file": [], "target": {"a": "b"}, "from": ["x"], "ref": {"a": "b"}, "resource": ["r"], "text": ["t"]}],
]


@contextmanager
def no_hang():
    """Counts this process's own work, so that a busy machine does not trip it."""
    signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("it hangs"))
    signal.setitimer(signal.ITIMER_VIRTUAL, 20)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def with_odd_field(chance, text):
    name, value = chance.choice(NAMES), chance.choice(VALUES)
    if text.startswith("{"):
        return "\n".join(json.dumps(json.loads(line) | {name: value}) for line in text.splitlines())
    head, _, body = (
        text.removeprefix("---\n").partition("---\n") if text.startswith("---") else ("", "", text)
    )
    kept = "".join(line for line in head.splitlines(True) if not line.startswith(name))
    return f"---\n{kept}{name}: {json.dumps(value)}\n---\n{body}"


def damaged(chance, text):
    if chance.random() < 0.5:
        return with_odd_field(chance, text)
    data = text.encode()
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        data = (
            data[:at]
            + chance.choice(SPLINTERS) * chance.choice((0, 1, 1, 3))
            + data[at + chance.choice((0, 1, 9)) :]
        )
    return data


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.slow
def test_a_damaged_source_gives_entries_or_clear_errors(name, memory, tmp_path):
    chance, (format, files) = random.Random(name), SOURCES[name]
    created = 0
    for number in range(ROUNDS):
        path = saved(tmp_path, {name: damaged(chance, text) for name, text in files.items()})
        with no_hang():
            try:
                result = git_kyb.import_entries(
                    memory, path, format=format if number % 2 else None, dry_run=number % 25 > 0
                )
                created += result.created
                assert all(one.place and one.cause and one.hint for one in result.skipped)
            except git_kyb.KybError as error:
                assert error.exit_code != 1 and error.hint, error.message
    assert created
    assert git_kyb.doctor(memory).entries == len(git_kyb.ls_entries(memory, all=True).keys)


@pytest.mark.parametrize(
    "piece", ["[", "[[a", "[a](", "`", "` ``", "<!--", "> ", "- ", " ", "#", '"', "\n", "1"]
)
@pytest.mark.slow
def test_a_long_run_of_one_thing_does_not_stall_a_reader(piece, tmp_path):
    run = piece * (20_000 // len(piece))
    page = f"---\ntype: fact\n---\n# A\n\n## Status\n\nx{run}x\n\n## Decision Outcome\n\nChosen option{run}x"
    path = saved(tmp_path, {"0001-a.md": page, "MEMORY.md": f"{run}x"})
    with no_hang():
        for format in ("markdown", "adr", "claude"):
            assert "0001-a" in read(path, format)[0]
        assert "a" in read(saved(tmp_path, {"a.csv": f"title,body\na,b\nc,'{run}x\n"}))[0]


TEXTS = st.lists(
    st.sampled_from([*"=+-@'\",;\t\n \\#:1aé", "1/2", "TRUE", "---\n", "[[a]]", "\u2028", "2026-01-05"]),
    max_size=5,
).map("".join)
FIELDS = st.dictionaries(
    st.sampled_from(
        ["tags", "refs", "when", "date", "Owner", "note", "type", "id", "x y", "aliases", "key", "due"]
    ),
    TEXTS | st.lists(TEXTS, max_size=2),
    max_size=3,
)


@settings(max_examples=100)
@given(title=TEXTS, body=TEXTS, fields=FIELDS)
def test_what_is_exported_is_read_back_as_it_was(title, body, fields, tmp_path):
    try:
        entry = validated(Entry.of("k", {"title": title + "t", **fields}, body))
    except git_kyb.KybError:
        return
    sources = [{f"a.{name}": FORMATS[name].write_text([entry])} for name in ("jsonl", "csv")]
    for files in [*sources, FORMATS["markdown"].write_files([Outgoing(entry, 0, 0)], [])]:
        entries, errors = read(saved(tmp_path, files))
        assert (errors, file.render(entries["k"])) == ({}, file.render(entry)), files
