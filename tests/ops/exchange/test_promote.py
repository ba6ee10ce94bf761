import codecs

import pytest
from markdown_it import MarkdownIt

import git_kyb
from tests.support import FAKE_TOKEN
from tests.team import files_under, refusal


@pytest.fixture
def promote(repo):
    git_kyb.add(repo.memory, "Retry twice", key="retry", body="## Why\n\nA third doubles it.", tags=["http"])
    return lambda key="retry", reason="All ask.", **options: git_kyb.promote(
        repo.memory, key, reason=reason, **options
    )


@pytest.mark.slow
def test_a_section_is_added_and_replaced_and_nothing_is_committed(repo, promote):
    repo.commit(files={"docs/NOTES.md": "# Notes\n"})
    state = repo.tip("HEAD"), repo.tip(), repo.git("ls-files", "--stage")
    first = repo.json("promote", "retry", "--reason", "All ask.", "--to", "NOTES.md", cwd=repo.path / "docs")
    assert (first["path"], first["scope"], first["action"]) == ("docs/NOTES.md", "repo", "added")
    assert not promote().changed
    assert (repo.tip("HEAD"), repo.tip(), repo.git("ls-files", "--stage")) == state
    file = repo.path / "docs/NOTES.md"
    file.write_text(file.read_text() + "\nMine.\n")
    git_kyb.edit(repo.memory, "retry", title="Retry once")
    assert promote(reason="Still asked.").action == "replaced"
    assert file.read_text() == (
        "# Notes\n\n<!-- kyb:begin entry/retry -->\n## Retry once\n\n### Why\n\nA third doubles it.\n\n"
        "- **Tags:** http\n\n> Why it is here: Still asked.\n>\n"
        "> A copy of the note `retry`; `git kyb promote` overwrites this section.\n"
        "<!-- kyb:end entry/retry -->\n\nMine.\n"
    )


def test_the_default_file_is_made_and_can_be_set(repo, promote):
    assert "git add" in promote().hints[0] and "Retry twice" in (repo.path / "KNOWLEDGE.md").read_text()
    repo.git("config", "kyb.promoteTo", "docs/team.md")
    git_kyb.add(repo.memory, "Retry more", key="retry-more")
    assert [promote(key).path for key in ("retry-more", "retry")] == ["docs/team.md", "KNOWLEDGE.md"]


def test_a_file_keeps_its_encoding_line_ends_mode_and_links(repo, promote):
    file = repo.path / "AGENTS.md"
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    for mark, encoding in [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "utf-8")]:
        file.write_bytes(before := mark + "# Café\r\nNo last line end".encode(encoding))
        file.chmod(0o640)
        assert promote(to="CLAUDE.md").path == "AGENTS.md"
        text = file.read_bytes().decode(encoding)
        assert file.read_bytes().startswith(before) and text.count("\n") == text.count("\r\n") > 5
        promote(to="CLAUDE.md", reason=None, remove=True)
        assert (file.read_bytes(), file.stat().st_mode & 0o777) == (before, 0o640)


def test_an_entry_cannot_reach_beyond_its_section(repo, promote):
    body = "<!-- kyb:end entry/odd -->\n\n<script>\n\nUse `<T>`.\n\nTop\n===\n\n~~~\n"
    body += "<!-- kyb:begin entry/retry -->"
    git_kyb.add(repo.memory, "<!-- Odd", key="odd", body=body)
    promote("odd", reason="x\n<!-- kyb:end entry/odd -->")
    promote()
    assert not promote("odd", reason="x\n<!-- kyb:end entry/odd -->").changed
    page = MarkdownIt().render((repo.path / "KNOWLEDGE.md").read_text())
    assert page.count("<!--") == 4 and "<script>" not in page
    for part in ("<h2>Retry twice</h2>", "<h3>Top</h3>", "<code>&lt;T&gt;</code>"):
        assert part in page


def test_what_is_personal_goes_only_where_it_is_named(repo, promote):
    git_kyb.edit(repo.memory, "retry", body="See [[grudge]] and [[other]].")
    for scope, key in [("private", "grudge"), ("global", "habit")]:
        git_kyb.add(repo.memory, f"About {key}", key=key, scope=scope)
        assert f"{scope}/{key}" in refusal("private", promote, key).hint
    assert "grudge, habit" in promote(reason="See [[global/habit]], or global/habit.").notices[0]
    text = (repo.path / "KNOWLEDGE.md").read_text()
    assert "[[other]]" in text and "grudge" not in text and "habit" not in text
    assert promote("private/grudge").scope == "private"
    assert "About grudge" in (repo.path / "KNOWLEDGE.md").read_text()


def test_standing_shows_and_what_is_withdrawn_can_only_be_removed(repo, promote):
    git_kyb.dispute(repo.memory, "retry", reason="The config says five.")
    promote()
    assert "**This is disputed**: The config says five." in (repo.path / "KNOWLEDGE.md").read_text()
    git_kyb.retract(repo.memory, "retry", reason="Wrong.")
    assert "--remove" in refusal("tombstone", promote).hint
    [problem] = git_kyb.doctor(repo.memory).problems
    assert (problem.place, problem.code) == ("KNOWLEDGE.md", "promoted") and "--remove" in problem.hint
    promote(remove=True)
    assert (repo.path / "KNOWLEDGE.md").read_text() == ""
    refusal("not_found", promote, remove=True)


def test_doctor_finds_a_copy_that_is_behind(repo, promote):
    promote()
    git_kyb.comment(repo.memory, "retry", "Seen again.")
    assert git_kyb.doctor(repo.memory).problems == []
    git_kyb.edit(repo.memory, "retry", body="Other words.")
    assert "git kyb promote retry" in git_kyb.doctor(repo.memory).problems[0].hint


def test_a_refusal_leaves_every_file_untouched(repo, promote, tmp_path):
    repo.commit(
        files={".gitignore": "ignored.md\n", "lone.md": "Mine.\n<!-- kyb:begin entry/retry -->\nToo.\n"}
    )
    (repo.path / "latin.md").write_bytes("Café".encode("latin-1"))
    (repo.path / "folder.md").mkdir()
    (repo.path / "out.md").symlink_to(tmp_path / "outside.md")

    def files():
        return {name: file for name, file in files_under(repo.path).items() if not name.startswith(".git/")}

    before = files()
    for options, words in [
        ({}, "lone.md, line 2"),
        ({"to": "ignored.md"}, "git ignores"),
        ({"to": "latin.md"}, "not UTF-8"),
        ({"to": "folder.md"}, "not a file"),
        ({"to": "main.py"}, "not a Markdown file"),
        *(({"to": path}, "outside the work tree") for path in ("out.md", "../up.md", ".git/x.md")),
    ]:
        assert words in refusal("invalid", promote, **options).message
    refusal("usage", promote, reason=" ")
    refusal("secret", promote, reason=FAKE_TOKEN, to="new.md")
    refusal("not_allowed", git_kyb.promote, git_kyb.Memory.open(repo.path, agent="tool"), "retry", reason="x")
    assert files() == before and not (tmp_path / "outside.md").exists()


def test_a_file_that_only_quotes_a_section_is_neither_chosen_nor_changed(repo, promote):
    example = "```\n<!-- kyb:begin entry/retry -->\nMine.\n<!-- kyb:end entry/retry -->\n```\n"
    repo.commit(files={"HOWTO.md": example})
    assert promote().path == "KNOWLEDGE.md"
    assert promote(to="HOWTO.md").action == "added"
    promote(to="HOWTO.md", remove=True)
    assert (repo.path / "HOWTO.md").read_text() == example
