"""What the operations make of an editor's unsaved text. No server runs here."""

import subprocess

import pytest

import git_kyb
from git_kyb.ops.find.edit_warnings import edit_warnings
from git_kyb.ops.find.line_reasons import line_reasons
from git_kyb.text.reasons import says_why
from tests.relevance.shop import CRASH, GUARD, PAY, POOL, RETRYING, UNGUARDED
from tests.support import keys

HEADER = "import os\nimport sys\n\n\n"
RESIZED = POOL.replace("settings.pool_size", "100")


def typed(repo, **texts):
    return git_kyb.Memory.open(repo.path, unsaved={f"{name}.py": text for name, text in texts.items()})


def writers(answer):
    return [one.id for one in answer.sources if one.match == "line"]


def broken(memory, path="pool.py"):
    return [(one.key, one.effect, one.line) for one in edit_warnings(memory, path).may_break]


@pytest.fixture
def blames(monkeypatch):
    started, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda call, **how: started.append(call) or run(call, **how))
    return lambda: sum("blame" in call for call in started)


def test_why_follows_shifted_lines_to_their_commit_entry_and_comment(shop, repo):
    git_kyb.add(repo.memory, "Empty batches are common", key="empty", anchors=["pool.py:6-7"])
    comment = "    # Tested first, because the driver locks the table for any batch.\n"
    memory = typed(repo, pool=HEADER + POOL.replace(GUARD, comment + GUARD))
    answer = git_kyb.why(memory, "pool.py:11")
    assert writers(answer) == [shop.fix]
    assert [(one.key, one.match) for one in answer.entries] == [("empty", "symbol")]
    assert [one.line for one in answer.sources if one.match == "beside"] == [10]
    new = git_kyb.why(memory, "pool.py:1")
    assert new.sources and not writers(new)
    assert (repo.path / "pool.py").read_text() == POOL


def test_lines_keep_their_commit_through_indentation_a_staged_rename_and_a_merge(shop, repo):
    assert writers(git_kyb.why(typed(repo, pool=POOL.replace("    ", "\t")), "pool.py:6")) == [shop.fix]
    repo.git("mv", "pool.py", "batches.py")
    assert writers(git_kyb.why(repo.memory, "batches.py:6")) == [shop.fix]
    assert edit_warnings(typed(repo, batches=UNGUARDED), "batches.py").warnings[0].id == shop.fix
    repo.git("reset", "-q", "--hard")
    repo.git("switch", "-qc", "side")
    theirs = repo.commit("Import what the pool needs", {"pool.py": HEADER + POOL})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "side")
    assert writers(git_kyb.why(repo.memory, "pool.py:1"))[0] == theirs


def test_one_blame_serves_every_line_every_edit_and_later_commits_to_other_files(shop, repo, blames):
    assert writers(line_reasons(repo.memory, "pool.py", 6)) == [shop.fix]
    assert not line_reasons(repo.memory, "pool.py", 1).sources
    assert writers(line_reasons(typed(repo, pool=HEADER + POOL), "pool.py", 11)) == [shop.fix]
    repo.commit("Add notes", {"notes.txt": "Some notes\n"})
    assert writers(line_reasons(repo.memory, "pool.py", 7)) == [shop.fix]
    assert blames() == 1
    later = repo.commit(
        "Report it\n\nCallers cannot tell 0 from a failure.", {"pool.py": POOL.replace("0", "-1")}
    )
    assert writers(line_reasons(repo.memory, "pool.py", 7)) == [later]


def test_why_blames_nothing_twice(shop, repo, blames):
    first = git_kyb.why(repo.memory, "pool.py:2")
    count = blames()
    assert count > 1
    assert git_kyb.why(repo.memory, "pool.py:2") == first
    assert blames() == count


def test_a_hover_has_only_what_is_about_its_line(shop, repo):
    comment = "    # Sized by the settings, because each site has its own limit.\n"
    repo.commit(
        "Comment the pool", {"pool.py": POOL.replace("    return Driver", comment + "    return Driver")}
    )
    git_kyb.add(repo.memory, "Writes are batched", key="batched", anchors=["pool.py:write"])
    repo.commit("Add a module", {"db/url.py": "URL = 1\n"})
    git_kyb.add(repo.memory, "The database is shared", key="shared", anchors=["db/"])
    found = {line: line_reasons(repo.memory, "pool.py", line) for line in range(1, 14)}
    assert [line for line, one in found.items() if one.entries] == [6, 7, 8, 9, 10, 11]
    assert [line for line, one in found.items() if one.sources] == [7, 8]
    assert found[7].sources[0].snippet == CRASH
    assert keys(git_kyb.why(repo.memory, "db/url.py:1").entries) == ["shared"]
    assert not line_reasons(repo.memory, "db/url.py", 1).entries


def test_a_hover_repeats_no_comment_and_explains_no_bracket(repo):
    reason = "More connections exhaust the proxy during a deploy."
    code = "LIMITS = {\n    'pool': 20,\n}\n"
    files = {"said.py": f"# more connections exhaust\n# the proxy during deploys\n{code}", "bare.py": code}
    repo.commit(f"Cap the pool\n\n{reason}", files)
    assert [line for line in (1, 2, 3) if line_reasons(repo.memory, "bare.py", line).sources] == [1, 2]
    assert not line_reasons(repo.memory, "said.py", 4).sources


def test_a_squashed_list_of_subjects_is_no_reason(repo):
    subjects = "* first pool\r\n\r\n* use a queue instead\r\n\r\n* fix the failing test"
    repo.commit(f"Add the pool (#7)\n\n{subjects}", {"pool.py": "SIZE = 20\n"})
    reason = "A list is not safe with threads."
    repo.commit(f"Add the jobs (#8)\n\n{subjects}\r\n\r\n{reason}", {"jobs.py": "JOBS = Queue()\n"})
    assert not line_reasons(repo.memory, "pool.py", 1).sources
    assert line_reasons(repo.memory, "jobs.py", 1).sources[0].snippet == reason


def test_a_commit_that_only_moved_a_line_is_not_given_as_its_reason(shop, repo):
    opening, writing = POOL.split("\n\n\n")
    files = {"pool.py": f"{opening}\n", "writing.py": f"import os\n\n\n{writing}"}
    split = repo.commit("Split the pool\n\nIt imports slowly, because the driver is large.", files)
    assert writers(line_reasons(repo.memory, "writing.py", 1)) == [split]
    assert not line_reasons(repo.memory, "writing.py", 5).sources


@pytest.mark.parametrize(
    ("title", "text", "is_shown"),
    [
        ("Cap the pool at 20", "More connections exhaust pgbouncer during a deploy.", True),
        ("Cap the pool", "We cap it because the proxy has a limit", True),
        ("Cap the pool to avoid an outage", "", True),
        ("Cap the pool", "", False),
        ("Add the pool", "This adds the pool and its settings.", False),
        ("Add the pool", "* add tests for the pool\n* apply suggestions from code review", False),
        ("Cap the pool", "Closes #12", False),
    ],
)
def test_which_messages_say_why(title, text, is_shown):
    assert says_why(title, text) == is_shown


def test_a_whole_change_includes_the_unsaved_text(shop, repo):
    git_kyb.decide(repo.memory, "Size the pool by site", key="by-site", anchors=["pool.py:open_pool"])
    shop.edit({"pool.py": UNGUARDED})
    answer = git_kyb.why(typed(repo, pay=RETRYING, pool=RESIZED), diff="HEAD", check=True)
    assert [one.id for one in answer.warnings] == [shop.attempt]
    assert keys(answer.review.may_break) == ["by-site"]
    assert not git_kyb.show(repo.memory, "by-site").code_changed


def test_code_that_moves_to_another_unsaved_file_undoes_nothing(shop, repo):
    assert [one.line for one in edit_warnings(typed(repo, pool=UNGUARDED), "pool.py").warnings] == [6]
    moved = typed(repo, pool=UNGUARDED, rows=f"def count(batch):\n{GUARD}")
    assert not edit_warnings(moved, "pool.py").warnings


def test_an_edit_names_the_decisions_of_its_code_until_they_are_confirmed(shop, repo):
    git_kyb.decide(repo.memory, "Size the pool by site", key="by-site", anchors=["pool.py:open_pool"])
    git_kyb.add(repo.memory, "Count the rows", key="count", kind="constraint", anchors=["pool.py:10"])
    git_kyb.add(repo.memory, "Sizes differ", key="lesson", kind="lesson", anchors=["pool.py:open_pool"])
    git_kyb.decide(repo.memory, "Charge once", key="once", anchors=["pay.py"])
    assert broken(typed(repo, pool=HEADER + POOL.replace("(settings)", "( settings )"))) == []
    assert broken(typed(repo, pool=HEADER + RESIZED)) == [("by-site", "changed", 6)]
    assert broken(typed(repo, pool=POOL.replace("    return cursor.row_count\n", ""))) == [
        ("count", "gone", 9)
    ]
    assert broken(typed(repo, pay=PAY + "\nLIMIT = 1\n"), "pay.py") == [("once", "touched", 5)]
    git_kyb.ack(typed(repo, pool=RESIZED), ["by-site"])
    assert broken(typed(repo, pool=RESIZED)) == []
    assert broken(typed(repo, pool=RESIZED.replace("100", "200"))) == [("by-site", "changed", 2)]


def test_half_typed_code_does_not_put_the_rest_of_the_file_in_doubt(shop, repo):
    git_kyb.decide(repo.memory, "Write in batches", key="batches", anchors=["pool.py:write"])
    git_kyb.decide(repo.memory, "Size the pool by site", key="by-site", anchors=["pool.py:open_pool"])
    found = broken(typed(repo, pool=POOL.replace("pool_size)", "pool_size, timeout=max(")))
    assert [key for key, _, _ in found] == ["by-site"]


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\r\n"), ("shift_jis", "\n"), ("cp1251", "\r\n")]
)
def test_an_untouched_buffer_is_no_edit_however_the_file_is_stored(repo, encoding, ending):
    word = "размер" if encoding == "cp1251" else "表示する"
    text = f'def size():\n    return "{word}"\n'.replace("\n", ending)
    (repo.path / "size.py").write_bytes(text.encode(encoding))
    repo.git("add", ".")
    repo.commit("Add the size")
    git_kyb.decide(repo.memory, "Keep the size", key="size", anchors=["size.py:size"])
    assert broken(typed(repo, size=text), "size.py") == []
    assert broken(typed(repo, size=text.replace("return", "yield")), "size.py") == [("size", "changed", 2)]


def test_a_new_file_is_warned_of_unless_git_ignores_it(shop, repo):
    git_kyb.decide(repo.memory, "Queue jobs in Postgres", key="queue", rejected=["celery: one more server"])
    repo.commit("Ignore scratch files", {".gitignore": "scratch.py\n"})
    memory = typed(repo, jobs="import celery\n", scratch="import celery\n")
    assert keys(edit_warnings(memory, "jobs.py").warnings) == ["queue"]
    assert not edit_warnings(memory, "scratch.py").warnings


@pytest.mark.parametrize("text", ["a\0b\n", "x = 1\n" * 400_000, "", "\ud800 = 1\n"], ids=len)
def test_text_that_is_no_code_gets_no_reason(shop, repo, text):
    assert not line_reasons(typed(repo, pool=text), "pool.py", 1).sources
    assert not edit_warnings(typed(repo, pool=text), "pool.py").may_break
    assert line_reasons(typed(repo, pay=text), "pool.py", 6).sources
