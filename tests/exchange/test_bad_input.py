import os

import pytest

from git_kyb.errors import KybError
from git_kyb.exchange.source import MAX_FILE_BYTES
from tests.exchange.sources import SOURCES, read, saved

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
}
CLEAN = "title,kind,due\nRenew,task,2026-03-25\nCafé,task,2026-04-02\n"
BOMB = "---\na: &a [x, x]\n" + "".join(f"b{n}: &a [*a, *a, *a]\n" for n in range(30)) + "---\n"


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.slow
def test_a_source_reads_the_same_however_it_was_saved(name, tmp_path):
    files = SOURCES[name][1]
    clean = read(saved(tmp_path / "clean", files))
    for way, save in SAVED.items():
        assert read(saved(tmp_path / way, {name: save(text) for name, text in files.items()})) == clean, way


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        f"```csv\n{CLEAN}```\n",
        "sep=|\n" + CLEAN.replace(",", "|"),
        "Open work, by title,,\n,,\n" + CLEAN,
        CLEAN.replace("\n", ",,\n") + ",,,,\n",
        CLEAN.replace("title,kind,due", "Summary , TYPE,Due Date").replace("task", "Task"),
        CLEAN.replace("2026-03-25", "25/03/2026").replace("2026-04-02", "02/04/2026"),
        CLEAN.replace("2026-03-25", "3/25/26").replace("2026-04-02", "4/2/26"),
        CLEAN.replace("2026-03-25", '"March 25, 2026"').replace("2026-04-02", "46114"),
        CLEAN.encode("cp1252"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_typed(content, tmp_path):
    assert read(saved(tmp_path, {"a.csv": content})) == read(saved(tmp_path, {"b.csv": CLEAN}))


def test_frontmatter_may_have_other_letter_case_and_date_spellings(tmp_path):
    page = "---\n{}: {}\n{}: {}\n---\n# Use UTC\n\n## Decision Outcome\n"
    clean = read(saved(tmp_path, {"0001-a.md": page.format("status", "accepted", "date", "2026-01-25")}))
    assert (
        read(saved(tmp_path, {"0001-a.md": page.format("Status", "ACCEPTED", "DATE", "25 Jan 2026")}))
        == clean
    )


def test_a_date_that_may_be_two_is_refused_until_the_order_is_given(tmp_path):
    path = saved(tmp_path, {"a.csv": "title,kind,due\nA,task,01/02/2026\nB,task,\n"})
    entries, errors = read(path)
    assert (list(entries), "--date-order" in errors["line 2"].hint) == (["b"], True)
    assert read(path, date_order="mdy")[0]["a"].text("due") == "2026-01-02"


def test_another_alphabet_is_not_guessed_at(tmp_path):
    path = saved(tmp_path, {"a.csv": "title\nКэш\nПривет\n".encode("cp1251")})
    with pytest.raises(KybError, match=r"a\.csv.*not UTF-8"):
        read(path)
    assert [entry.title for entry in read(path, encoding="cp1251")[0].values()] == ["Кэш", "Привет"]


def test_a_broken_row_is_named_and_the_rows_below_go_in(tmp_path):
    entries, errors = read(saved(tmp_path, {"a.csv": 'title,body\nA,"open\nB,x,y\n,no title\nC,fine\n'}))
    assert (list(entries), list(errors)) == (["c"], ["line 2", "line 3", "line 4"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BOMB, "alias at line 3"),
        ("---\na: " + "[" * 50_000 + "\n---\n", "nest"),
        ("\n---\ntitle: a\n  tags: b\n---\n", "line 4"),
        ("---\ntitle: a\n\nText", "never closed"),
        ("---\ntitle: a\nTitle: b\n---\n", "twice"),
        ("---\ntitle: a\ntitle: b\n---\n", "twice at line 3"),
        ("x" * 3_000_000, "1 MiB"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"#\0 A stray NUL\n\n", "binary"),
    ],
    ids=lambda value: value if len(value) < 13 else "",
)
def test_a_bad_file_is_named_with_its_cause_and_the_rest_is_read(content, cause, tmp_path):
    entries, errors = read(saved(tmp_path, {"bad.md": content, "good.md": "Fine"}))
    assert (list(entries), list(errors)) == (["good"], ["bad.md"])
    assert cause in errors["bad.md"].message


def test_links_out_of_the_folder_and_pipes_in_it_are_not_read(tmp_path):
    saved(tmp_path, {"outside/secret.md": "Secret", "in/good.md": "Fine"})
    for name, target in (("file.md", "../outside/secret.md"), ("folder", "../outside"), ("loop", ".")):
        (tmp_path / "in" / name).symlink_to(target)
    os.mkfifo(tmp_path / "in/pipe.md")
    entries, errors = read(str(tmp_path / "in"))
    assert list(entries) == ["good"]
    codes = {place: error.code for place, error in errors.items()}
    assert codes == {"file.md": "outside", "folder/": "outside", "pipe.md": "invalid"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"PK\x03\x04\0\0", "workbook"),
        ("a.jsonl", b"\x7fELF\x02\x01\x01\0\0\0\0", "binary"),
        ("a.csv", "x,y\n1,2\n", "no column called title"),
        ("a.csv", "title,Title\n1,2\n", "two columns"),
        ("a.txt", "Some words", "cannot tell the format"),
        ("big.jsonl", "", "512 MiB"),
    ],
)
def test_a_file_that_cannot_be_a_source_is_refused_by_name(name, content, cause, tmp_path):
    path = saved(tmp_path, {name: content})
    if not content:
        os.truncate(path, MAX_FILE_BYTES + 1)
    with pytest.raises(KybError, match=f"{name}.*{cause}|{cause}.*{name}"):
        read(path)


def test_json_lines_take_the_date_order_from_the_option_or_from_each_other(tmp_path):
    line = '{{"title": "{}", "kind": "task", "due": "{}", "created": "1/2/26"}}\n'
    alone = saved(tmp_path, {"a.jsonl": line.format("A", "02/04/2026")})
    assert "--date-order" in read(alone)[1]["line 1"].hint
    assert read(alone, date_order="mdy")[0]["a"].text("due") == "2026-02-04"
    both = (line.format("A", "02/04/2026") + line.format("B", "25/03/2026")).encode("utf-16")
    entry = read(saved(tmp_path, {"b.jsonl": both}))[0]["a"]
    assert (entry.text("due"), entry.text("created")) == ("2026-04-02", "1/2/26")


def test_no_break_spaces_and_tags_that_look_like_a_comment_are_understood(tmp_path):
    text = "---\ntags: #ops #on-call\n---\n#\xa0Paging\n\n-\xa0[limit]\xa0Five #night\n"
    entry = read(saved(tmp_path, {"a.md": text}))[0]["a"]
    assert (entry.title, entry.items("tags")) == ("Paging", ["night", "on-call", "ops"])
    assert entry.body == "-\xa0[limit]\xa0Five #night"


def test_a_refused_sheet_is_named_once(tmp_path):
    with pytest.raises(KybError, match="binary") as refusal:
        read(saved(tmp_path, {"a.csv": b"title\nA\0B\n"}))
    assert refusal.value.message.count("a.csv") == 1
