"""Documents, changelogs and histories as projects really have them."""

import pytest

import git_kyb
from git_kyb.read.source_rows import source_row
from git_kyb.sources.comments import documents_of as comments_of
from git_kyb.sources.commits import commits_by_id
from git_kyb.sources.docs import documents_of
from git_kyb.sources.table import SILENT
from tests.support import Repo

BODY = "\n\nTwo checkouts could spend one code, because the read came before the write."


def read(path, text):
    return [(line, source_row(one)) for line, one in documents_of(path, text.encode())]


def shown(path, text):
    return [(row.title, row.snippet) for _, row in read(path, text)]


def found(repo, words, place="docs"):
    return git_kyb.search(repo.memory, words, look_in=[place], lexical=True).sources


@pytest.mark.parametrize(
    "above",
    [
        "A sample starts with:\n\n    ```",
        "- ```sh\n  make install\n  ```",
        "A remark starts with `<!--` on its line.",
        "```html\n<!-- begin\n```",
        "A lone <!-- is text.",
        "> ```\n> quoted, and never closed",
        "````md\n```\n# no heading\n````",
    ],
)
def test_only_a_real_fence_or_comment_hides_a_heading(above):
    *_, (line, row) = read("a.md", f"# Top\n\n{above}\n\n## Removal\n\nDelete the sockets with `-->`.\n")
    assert (line, row.title, row.snippet) == (
        5 + above.count("\n"),
        "Removal",
        "Delete the sockets with -->.",
    )


def test_lines_may_end_with_cr_and_a_stray_one_moves_no_line():
    text = "# Press\n\n## Ink\n\nStir it.\n\n## Paper\n\nFan it.\n"
    for saved in (text.replace("\n", "\r"), text.replace("Stir ", "Stir\r")):
        assert [(line, row.title) for line, row in read("a.md", saved)] == [(3, "Ink"), (7, "Paper")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", '+++\ntitle = "Buses"\nweight = 20\n+++\n\nDogs need a muzzle.'),
        ("a.md", "--- \nTitle: 'Buses'\n...\n# Buses\nDogs <!-- or\ncats --> need a muzzle."),
        (
            "a.mdx",
            "import C from './C';\n\n# Buses {#b}\n\n<C tone={2}>\nDogs need {/* no */}a muzzle.\n</C>",
        ),
        (
            "a.md",
            "<script setup>\na\n\nb\n</script>\n\n# Buses <Badge/>\n::: info\nDogs need a muzzle.\n:::",
        ),
        (
            "a.md",
            "(bus)=\n\n# `Buses`\n\n[![CI](a.svg)](b) [Dogs][1] need a&nbsp;<b>muzzle</b>.\n\n[1]: /dogs",
        ),
        (
            "a.md",
            "# Buses\n\n```{eval-rst}\n.. currentmodule:: bus\n```\n\n{class}`~bus.Dogs` need a muzzle.",
        ),
        ("a.rst", "Buses\n=====\n\n.. _dogs:\n\n`Dogs <https://a.example>`_ need a :c:func:`muzzle`."),
    ],
)
def test_a_snippet_has_what_a_reader_of_the_page_sees(path, text):
    assert shown(path, text) == [("Buses", "Dogs need a muzzle.")]


@pytest.mark.parametrize(
    ("text", "snippet"),
    [
        ("Give <FILE> a `<div>` or a List<String>.", "Give <FILE> a <div> or a List<String>."),
        ("Write:\n```rst\n.. note:: <b>:ref:`a`</b>\n```", "Write: .. note:: <b>:ref:`a`</b>"),
        ("```{versionchanged} 8.2\nIt waits. {pr}`12`\n```", "Changed in 8.2: It waits. #12"),
        ("> [!WARNING]\n> It waits.\n\n- One way\n- Another way", "Warning: It waits. One way. Another way"),
        ("---\n\nAfter a rule\n\n---\n\nis text.", "After a rule is text."),
    ],
)
def test_what_only_looks_like_markup_stays(text, snippet):
    assert shown("a.md", text) == [("a.md", snippet)]


def test_a_docstring_is_shown_without_its_directives():
    code = '''def wait():
    """Sleep until :meth:`~pool.Pool.free` gives ``True`` for each of them.

    .. code-block:: python
        :linenos:

        go()

    :param seconds: How long.

    .. versionchanged:: 8.0
        It sleeps.
    """
'''
    [(_, comment)] = comments_of("a.py", code.encode())
    assert source_row(comment).snippet == (
        "Sleep until `free` gives `True` for each of them. go() seconds: How long. Changed in 8.0: It sleeps."
    )


@pytest.mark.parametrize(
    ("text", "releases"),
    [
        (
            "## 5.2.0\n### Support for Python 3.13\n- A b\n### Fixed\n- C d\n## 5.1.0\n- E f",
            "5.2.0 5.2.0 5.1.0",
        ),
        ("# 3.5.0\n- A b\n-\xa0G h\n## 3.4.9\n- C d\n# Thanks\n- E f", "3.5.0 3.5.0 3.4.9 -"),
        ("# Log of 2.x\n## Foo 2.1.0\n### Bar 7.0\n- A b\n## Foo 2.0.0\n- C d", "2.1.0 2.0.0"),
        ("2026.03.06, Version 1.5.1\n\nChanges since version 1.5.0:\n\n* A b", "1.5.1 1.5.1"),
        ("1.5.1\n\nRequires Python 3.13\n\n\t* A b\n\n1.5.0\n\n\t* C d", "1.5.1 1.5.1 1.5.0"),
        ("## 2.0\n- A b\n  ```\n  ## 1.0\n  - no item\n  ```\n1. C d", "2.0 2.0"),
    ],
)
def test_an_item_belongs_to_the_release_that_it_stands_under(text, releases):
    path = "CHANGELOG.md" if "#" in text else "ChangeLog"
    assert " ".join(row.release or "-" for _, row in read(path, text)) == releases


@pytest.mark.parametrize("date", ["2025-06-10", "2025/06/10", "June 10th, 2025", "10 Jun 2025"])
def test_a_release_has_its_date_however_that_is_spelled(date):
    [(_, row)] = read("CHANGES.md", f"## 1.0 ({date})\n\n### Removed\n\n- The old cache")
    assert (row.release, row.time[:10], row.headings) == ("1.0", "2025-06-10", ["Removed"])


def test_an_item_is_shown_once_with_a_whole_sentence_as_its_title():
    long = f"Options wait, e.g. {'for one more thing and ' * 7}no longer fail."
    text = (
        "## Coming next\n\n- Bookmarks survive\n\n## 1.4.0\n\n"
        f"- **ui:** subtitles follow ([#88](https://example.com/pull/88))\n"
        f"- {long}\n  They did. {{issue}}`834`\n"
        f"- Flags are read in one new place, at the very start: {long[:-1] * 2}."
    )
    assert shown("CHANGELOG.md", text)[:3] == [
        ("Bookmarks survive", ""),
        ("ui: subtitles follow (#88)", ""),
        (long, "They did. #834"),
    ]
    title, snippet = shown("CHANGELOG.md", text)[3]
    assert title == "Flags are read in one new place, at the very start:…" and snippet.startswith("… Options")


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", ["<!-- " * 60_000, "> # a\nb\n" * 4000, "- a\n" * 40_000], ids=["comments", "quotes", "lines"]
)
def test_a_file_of_marks_is_read_to_its_end(text):
    """Each took minutes when the time grew with the square of the length."""
    assert read("CHANGES.md", f"{text}\n-->\n\n# End\n\nThe last words.")[-1][1].snippet == "The last words."


@pytest.mark.slow
def test_only_dependency_and_release_bots_stay_out(repo):
    commits = [
        ("Ann Bot", "Stagger the reminders", True),
        ("copilot-swe-agent[bot]", "Lock the voucher row", True),
        ("github-actions[bot]", "Lock the voucher row", True),
        ("github-actions[bot]", "chore(main): release 1.2.0", False),
        ("dependabot[bot]", "Bump leftpad from 1.0.0 to 1.0.1", False),
        ("Renovate Bot", "Update the lock", False),
        ("semantic-release-bot", "Publish it", False),
    ]
    ids = [repo.commit(subject + BODY, env={"GIT_AUTHOR_NAME": name}) for name, subject, _ in commits]
    read_back = commits_by_id(repo.memory.repository, ids)
    assert [read_back[one].document.kind != SILENT for one in ids] == [counts for *_, counts in commits]


@pytest.mark.slow
def test_authors_follow_the_mailmap_as_it_is_now(repo):
    old = {"GIT_AUTHOR_NAME": "oldhandle", "GIT_AUTHOR_EMAIL": "old@example.com"}
    repo.commit("Plan the failover", {"dns.md": "# Failover\nIt takes an hour."}, env=old)

    def authors():
        return [found(repo, "failover", place)[0].author for place in ("commits", "docs")]

    assert authors() == ["oldhandle"] * 2
    repo.commit("Map an address", {".mailmap": "Nova <nova@example.com> <old@example.com>\n"})
    assert authors() == ["Nova"] * 2
    (repo.path / ".mailmap").unlink()
    assert authors() == ["oldhandle"] * 2


@pytest.mark.slow
def test_an_ending_that_the_setting_names_is_read(repo):
    files = {
        "ops.org": "* Backups\n\nTapes leave.\n",
        "a.qmd": "# Method\n\nTapes count.",
        "a.csv": "tapes,2",
    }
    repo.commit("Add the notes", files, env={"GIT_AUTHOR_NAME": "Ann"})
    repo.commit("Go on")
    for spec in ("*.org", "."):
        repo.git("config", "--add", "kyb.docs", spec)
    assert sorted((one.title, one.author) for one in found(repo, "tapes")) == [
        ("Backups", "Ann"),
        ("Method", "Ann"),
    ]
    assert "Tapes leave." in git_kyb.show(repo.memory, "ops.org:1").text


@pytest.mark.slow
def test_the_first_commit_of_a_shallow_clone_is_not_said_to_change_everything(repo, tmp_path):
    repo.commit("Add the pool", {"src/pool.py": "SIZE = 20\n"})
    repo.commit("Rework the export" + BODY, {"other.txt": "x"})
    later = repo.commit("Add a lock" + BODY, {"src/lock.py": "HELD = 1\n"})
    shallow = repo.clone(tmp_path / "shallow", "--depth", "2")
    for place, ids in {"src/pool.py:1": [], "src/pool.py": [], "src": [later]}.items():
        assert [one.id for one in git_kyb.why(shallow.memory, place).sources] == ids


@pytest.mark.slow
def test_why_in_a_submodule_says_where_to_ask(repo, tmp_path):
    codec = Repo.create(tmp_path / "codec")
    codec.commit("Keep the window at 64" + BODY, {"codec.py": "WINDOW = 64\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(codec.path), "libs/codec")
    repo.commit("Use the codec")

    def advice(project):
        notices = git_kyb.why(project.memory, "libs/codec/codec.py:1").notices
        return next(one for one in notices if "submodule" in one).partition("run: ")[2]

    assert "Keep the window" in repo.run(*advice(repo).split()).stdout
    assert advice(repo.clone(tmp_path / "fresh")) == f"git submodule update --init && {advice(repo)}"
