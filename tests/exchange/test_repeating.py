"""An import finds again what it brought, and nothing else."""

import shutil

import pytest

import git_kyb
from git_kyb.store.layout import entry_path
from tests.exchange import sources
from tests.exchange.sources import counts, held, saved
from tests.support import BRANCH, FAKE_TOKEN, Repo


@pytest.fixture
def bring(memory, tmp_path):
    def import_files(files, folder="notes", **options):
        return counts(git_kyb.import_entries(memory, saved(tmp_path / folder, files), **options))

    return import_files


def bodies(memory):
    return {key: one["body"] for key, one in held(memory).items()}


def test_an_entry_names_its_record_and_the_log_names_the_place(repo, memory):
    saved(repo.path / "doc/adr", sources.NYGARD)
    assert (
        "`git kyb import adr`" in repo.kyb("init", "--no-model", "--no-hooks", cwd=repo.path / "doc").stdout
    )
    assert repo.kyb("import", "doc/adr").stdout.startswith("adr: 3 created, 0 updated, 0 unchanged")
    assert held(memory)["0004-deploy-daily"]["extra"]["imported_from"] == "adr:0004-deploy-daily.md"
    assert git_kyb.log(memory).versions[0].reason == "from doc/adr"
    related = git_kyb.related(memory, "0004-deploy-daily")
    assert {row.key for row in related.entries} == {"0002-deploy-weekly", "0005-not-on-fridays"}
    assert git_kyb.init(memory, no_model=True, no_hooks=True).adr_folder is None


def test_a_changed_source_updates_but_undoes_nothing_done_here(repo, memory, bring):
    old, new = ({f"{key}.md": f"# {text} {key}\n\n{text}" for key in "abcd"} for text in ("Old", "New"))
    bring(old)
    git_kyb.edit(memory, "b", body="Ours")
    git_kyb.retract(memory, "c", reason="Wrong")
    repo.commit_by_hand({entry_path("d"): None})
    assert bring(old) == (0, 0, 4, [])
    assert bring(new) == (0, 1, 0, ["conflict", "tombstone", "deleted"])
    assert bodies(memory) == {"a": "New", "b": "Ours", "c": ""}
    assert bring(new, replace=True) == (1, 1, 1, ["tombstone"])


def test_a_deleted_line_of_json_does_not_come_back(repo, bring):
    bring(sources.LINES)
    repo.commit_by_hand({entry_path("two"): None})
    assert bring(sources.LINES) == (0, 0, 2, [])
    assert repo.kyb("ls-entries").stdout == "cafe-hours\n"


def test_an_import_that_was_undone_can_be_made_again(repo, memory, bring):
    bring({"a.md": "One"})
    git_kyb.undo(memory, repo.tip())
    assert (bring({"a.md": "One"}), bodies(memory)) == ((1, 0, 0, []), {"a": "One"})


def test_two_folders_with_the_same_names_stay_apart(memory, bring):
    git_kyb.add(memory, "Ours", key="todo")
    for folder in ("one/notes", "two/notes"):
        assert bring({"todo.md": folder, "list.md": "[[todo]]"}, folder) == (2, 0, 0, [])
    assert bring({"todo.md": "Changed"}, "two/notes") == (0, 1, 1, [])
    found = bodies(memory)
    linked = [found[body[2:].partition("|")[0]] for key, body in found.items() if key.startswith("list")]
    assert (found["todo"], sorted(linked)) == ("", ["Changed", "one/notes"])


def test_a_source_is_known_again_after_it_moved_and_by_any_path(memory, bring, tmp_path):
    bring({"a.md": "A", "b.md": "B", "sub/c.md": "C", "sub/a.md": "Other"})
    assert counts(git_kyb.import_entries(memory, str(tmp_path / "notes/sub/a.md"))) == (0, 0, 1, [])
    shutil.move(tmp_path / "notes", tmp_path / "moved")
    assert bring({"b.md": "New"}, "moved") == (0, 1, 3, [])
    shutil.move(tmp_path / "moved/b.md", tmp_path / "moved/sub")
    assert bring({"b2.md": "Added"}, "moved") == (1, 1, 3, [])
    assert bodies(memory) == {"a": "A", "b": "New", "b2": "Added", "sub-a": "Other", "c": "C"}


def test_two_clones_that_import_one_source_write_the_same_entries(repo, bring, tmp_path):
    bring(sources.VAULT)
    other = Repo.create(tmp_path / "other")
    git_kyb.import_entries(other.memory, saved(tmp_path / "copy", sources.VAULT))
    assert other.tip(f"{BRANCH}:entries") == repo.tip(f"{BRANCH}:entries") is not None


def test_a_row_with_an_id_may_change_its_title(memory, bring):
    bring({"a.csv": "id,title\n1,Old\n2,Other\n"})
    assert bring({"a.csv": "id,title\n1,New\n2,Other\n2,Twice\n"}) == (0, 1, 1, ["conflict"])
    assert held(memory)["old"]["title"] == "New"


def test_a_new_record_supersedes_one_that_came_earlier(memory, bring):
    bring({"0001-a.md": "# 1. A\n\n## Status\n\nAccepted\n"})
    assert bring({"0002-b.md": "# 2. B\n\n## Status\n\nAccepted\n\nSupersedes ADR-1\n"}) == (1, 1, 0, [])
    assert git_kyb.related(memory, "0001-a").current == "0002-b"


def test_an_agents_import_awaits_review_and_does_not_undo_it(repo, memory, tmp_path):
    agent, path = git_kyb.Memory.open(repo.path, agent="bot"), saved(tmp_path, {"a.md": "A", "b.md": "B"})
    git_kyb.import_entries(agent, path)
    git_kyb.ack(memory, ["a"])
    assert counts(git_kyb.import_entries(agent, path)) == (0, 0, 2, [])
    assert [one["standing"] for one in held(memory).values()] == ["active", "unreviewed"]


def test_a_source_that_was_tried_in_private_can_be_shared(bring):
    assert bring(sources.VAULT, scope="private") == bring(sources.VAULT) == (2, 0, 0, [])


def test_a_date_that_is_none_is_kept_and_mentioned(memory, tmp_path):
    result = git_kyb.import_entries(memory, saved(tmp_path, {"a.csv": "title,kind,due\nA,task,Q3\n"}))
    assert "source_due (1)" in result.notices[0]
    assert held(memory)["a"]["extra"] == {"source_due": "Q3"}


def test_a_secret_is_refused_by_file_and_never_echoed(repo, tmp_path):
    path = saved(
        tmp_path, {"a.md": FAKE_TOKEN, f"{FAKE_TOKEN}.md": "x", "c.md": f"[[{FAKE_TOKEN}]]", "d.md": "D"}
    )
    done = repo.kyb("import", path, status=1)
    assert "skipped a.md" in done.stdout and "1 created" in done.stdout
    assert FAKE_TOKEN[4:].lower() not in (done.stdout + done.stderr + repo.git("log", "-p", BRANCH)).lower()


def test_a_pipe_is_read_and_a_files_bad_line_is_named(repo, tmp_path):
    assert repo.json("import", "-", stdin=sources.BEADS["issues.jsonl"])["format"] == "beads"
    result = repo.json("import", saved(tmp_path, {"a.jsonl": '{"title": "A"}\n{'}), status=1)
    assert (result["created"], result["skipped"][0]["place"]) == (1, "a.jsonl, line 2")
