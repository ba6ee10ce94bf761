"""An import finds again what it brought, and nothing else."""

import io
import json
import random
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


@pytest.mark.slow
def test_an_import_that_was_undone_can_be_made_again(repo, memory, bring):
    bring({"a.md": "One"})
    git_kyb.undo(memory, repo.tip())
    assert (bring({"a.md": "One"}), bodies(memory)) == ((1, 0, 0, []), {"a": "One"})


@pytest.mark.slow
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


def test_a_source_that_was_tried_in_private_is_shared_only_by_naming_the_scope(bring):
    assert bring(sources.VAULT, scope="private") == (2, 0, 0, [])
    assert bring(sources.VAULT) == (0, 0, 0, ["scope", "scope"])
    assert bring(sources.VAULT, scope="repo") == (2, 0, 0, [])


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


@pytest.mark.slow
def test_a_pipe_is_read_and_a_files_bad_line_is_named(repo, tmp_path):
    assert repo.json("import", "-", stdin=sources.BEADS["issues.jsonl"])["format"] == "beads"
    result = repo.json("import", saved(tmp_path, {"a.jsonl": '{"title": "A"}\n{'}), status=1)
    assert (result["created"], result["skipped"][0]["place"]) == (1, "a.jsonl, line 2")


def adr(number, title, text="", status="Accepted"):
    name = f"{number:04}-{title.lower().replace(' ', '-')}.md"
    return {name: f"# {number}. {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{text or title}\n"}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


# Each gives a source with two records of boilerplate, and one called Database that says the text.
FORMS = {
    "adr": lambda text: adr(1, "Record decisions") | adr(2, "Use semver") | adr(3, "Database", text),
    "markdown": lambda text: {"one.md": "One", "two.md": "Two", "Database.md": text},
    "claude": lambda text: {
        f"{name}.md": f"---\nname: {name}\ntype: project\n---\n{body}"
        for name, body in (("one", "One"), ("two", "Two"), ("Database", text))
    },
    "csv": lambda text: {"a.csv": f"title,body\nOne,x\nTwo,y\nDatabase,{text}\n"},
    "csv with ids": lambda text: {"a.csv": f"id,title,body\n1,One,x\n2,Two,y\n3,Database,{text}\n"},
    "jsonl": lambda text: {
        "a.jsonl": lines([{"title": "One"}, {"title": "Two"}, {"title": "Database", "body": text}])
    },
    "beads": lambda text: {
        "a.jsonl": lines(
            {"_type": "memory", "key": key, "value": f"{key}\n{body}"}
            for key, body in (("One", "x"), ("Two", "y"), ("Database", text))
        )
    },
}


def databases(memory):
    return sorted(one["body"].split()[-1] for one in held(memory).values() if one["title"] == "Database")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.slow
def test_a_source_updates_its_own_entry_and_never_that_of_a_sibling(memory, bring, tmp_path, form):
    made = FORMS[form]
    assert bring(made("Postgres"), "payments") == (3, 0, 0, [])
    assert bring(made("Elastic"), "search", replace=True) == (1, 0, 2, [])
    assert bring(made("Solr"), "search") == bring(made("MySQL"), "payments") == (0, 1, 2, [])
    assert databases(memory) == ["MySQL", "Solr"]
    shutil.move(tmp_path / "payments", tmp_path / "billing")
    assert bring(made("SQLite"), "billing") == (0, 1, 2, [])
    assert bring(made("Solr"), "search") == bring(made("SQLite"), "billing") == (0, 0, 3, [])
    assert databases(memory) == ["SQLite", "Solr"]


@pytest.mark.parametrize("name", sources.SOURCES)
@pytest.mark.slow
def test_a_copy_of_a_source_adds_nothing(bring, name):
    files = sources.SOURCES[name][1]
    assert (count := bring(files, "first")[0]) and bring(files, "copy") == (0, 0, count, [])


def test_a_copy_is_known_whatever_the_order_of_its_nested_fields(bring):
    files = {"a.md": "---\nmade:\n  by: me\n  at: noon\n---\nText"}
    assert (bring(files, "first"), bring(files, "copy")) == ((1, 0, 0, []), (0, 0, 1, []))


@pytest.mark.slow
def test_random_changes_to_two_sheets_leave_each_row_one_entry_of_its_own(memory, bring):
    rng, sheets, key_of = random.Random(24), {"one": {}, "two": {}}, {}
    for step in range(25):
        rows = sheets[folder := rng.choice(list(sheets))]
        for row in rng.sample(list(rows), len(rows) // 2):
            rows[row] += f" edit{step}"
        rows[f"row{step}"] = f"{rng.choice('AB')},row{step} has{step} its{step} own{step} words{step}"
        shuffled = rng.sample(list(rows.values()), len(rows))
        assert bring({"a.csv": "\n".join(["title,body", *shuffled])}, folder)[::3] == (1, [])
        found = {body.split()[0]: key for key, body in bodies(memory).items()}
        assert len(found) == step + 1 and key_of.items() <= found.items()
        key_of = found


def test_a_sibling_that_supersedes_its_boilerplate_leaves_the_other_ones_in_force(memory, bring):
    bring(FORMS["adr"]("Postgres"), "payments")
    bring(FORMS["adr"]("Postgres") | adr(4, "Use dates", status="Accepted\n\nSupersedes ADR-2"), "search")
    semver = {key: one["standing"] for key, one in held(memory).items() if one["title"] == "Use semver"}
    assert (semver.pop("0002-use-semver"), list(semver.values())) == ("active", ["superseded"])


@pytest.mark.parametrize("absence", ["other branch", "deleted", "moved"])
def test_a_tracked_folder_that_is_missing_has_moved_only_if_git_agrees(repo, memory, absence):
    def commit(folder, text):
        repo.commit(files={f"{folder}/{name}": page for name, page in FORMS["adr"](text).items()})

    repo.commit()
    repo.git("branch", "other")
    commit("payments", "Postgres")
    git_kyb.import_entries(memory, repo.path / "payments")
    if absence != "deleted":
        repo.git(*(("checkout", "other") if absence == "other branch" else ("mv", "payments", "search")))
    commit("search", "Elastic")
    if absence == "deleted":
        repo.git("rm", "-r", "payments")
        repo.git("commit", "-m", "Drop payments")
    git_kyb.import_entries(memory, repo.path / "search")
    assert databases(memory) == (["Elastic"] if absence == "moved" else ["Elastic", "Postgres"])


@pytest.mark.parametrize("is_tracked", [True, False])
@pytest.mark.slow
def test_one_path_is_one_source_for_two_people_only_if_git_tracks_it(repo, memory, monkeypatch, is_tracked):
    for person, text in (("one", "Postgres"), ("two", "Elastic")):
        monkeypatch.setenv("GIT_AUTHOR_EMAIL", f"{person}@example.com")
        files = {"notes/Database.md": text}
        repo.commit(files=files) if is_tracked else saved(repo.path, files)
        git_kyb.import_entries(memory, repo.path / "notes")
    assert databases(memory) == (["Elastic"] if is_tracked else ["Elastic", "Postgres"])


def test_the_log_does_not_tell_the_team_where_a_local_folder_lies(repo, bring):
    bring({"a.md": "A"}, "clients/acme/notes")
    told = repo.git("log", "--format=%B", BRANCH)
    assert "from notes (local path " in told and "acme" not in told


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
@pytest.mark.slow
def test_rows_of_one_title_keep_their_entries_in_any_order(memory, bring, name):
    def rows(*texts):
        as_csv = "title,body\n" + "".join(f"Fix login,{text}\n" for text in texts)
        return {
            name: as_csv if "csv" in name else lines({"title": "Fix login", "body": one} for one in texts)
        }

    assert bring(rows("for the web", "for phones", "for phones")) == (2, 0, 1, [])
    key_of = {body: key for key, body in bodies(memory).items()}
    assert bring(rows("for phones", "for the web")) == (0, 0, 2, [])
    assert bring(rows("for TV sets", "for phones and tablets", "for the old web")) == (1, 2, 0, [])
    assert [bodies(memory)[key] for key in key_of.values()] == ["for the old web", "for phones and tablets"]


def test_a_row_replaces_no_entry_that_a_person_wrote_and_no_row_with_another_id(memory, bring):
    git_kyb.add(memory, "Database", body="Ours")
    assert bring({"a.csv": "title,body\nDatabase,Postgres\n"}, replace=True) == (1, 0, 0, [])
    assert bring({"a.csv": "id,title,body\n1,Database,MySQL\n"}) == (0, 1, 0, [])
    assert bring({"a.csv": "id,title,body\n2,Database,Solr\n"}) == (1, 0, 0, [])
    assert databases(memory) == ["MySQL", "Ours", "Solr"]


def test_a_stated_key_that_another_source_has_is_replaced_only_on_request(memory, bring):
    def keyed(text):
        return {"a.jsonl": lines([{"key": "db", "title": "Database", "body": text}])}

    bring(keyed("Postgres"), "payments")
    assert bring(keyed("Postgres"), "search") == (0, 0, 1, [])
    assert bring(keyed("Elastic"), "search") == (0, 0, 0, ["exists"])
    assert bring(keyed("MySQL"), "payments") == (0, 1, 0, [])
    assert bring(keyed("Elastic"), "search", replace=True) == (0, 1, 0, [])
    assert bring(keyed("SQLite"), "payments") == (0, 0, 0, ["exists"])


@pytest.mark.slow
def test_a_ticket_is_known_in_a_later_download_under_any_name(memory, bring):
    bring({"Jira.csv": "Summary,Issue key\nRenew,OPS-1\nRotate,OPS-2\n"})
    assert bring({"Jira (1).csv": "Summary,Issue key\nRenew it,OPS-1\nRotate,OPS-3\n"}) == (1, 1, 0, [])
    issue = {"id": "bd-1", "issue_type": "task", "title": "Old", "created_at": "2026-01-01T10:00:00Z"}
    bring({"a.jsonl": lines([issue])})
    assert bring({"b.jsonl": lines([issue | {"title": "New"}])}) == (0, 1, 0, [])
    assert bring({"c.jsonl": lines([issue | {"created_at": "2026-02-02T10:00:00Z"}])}) == (1, 0, 0, [])


def test_a_pipe_is_known_by_its_keys_or_by_most_of_its_records(memory, monkeypatch):
    def pipe(text):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return counts(git_kyb.import_entries(memory, "-"))

    for text in ("Postgres", "MySQL", "SQLite"):
        pipe(FORMS["jsonl"](text)["a.jsonl"])
    assert pipe(lines([{"title": "Database", "body": "Solr"}])) == (1, 0, 0, [])
    assert databases(memory) == ["SQLite", "Solr"]
    assert [pipe(lines([{"key": "k", "title": one}])) for one in "AB"] == [(1, 0, 0, []), (0, 1, 0, [])]


def test_a_renamed_file_keeps_its_entry_and_a_new_one_of_that_title_does_not_take_it(memory, bring, tmp_path):
    text = (
        "We keep orders in Postgres, since the team knows it well and it has the transactions that we need."
    )
    bring(adr(1, "Database", text) | {"0009-other.md": "# 9. Other\n"})
    for old, new, counted in (
        ("0001-database.md", adr(2, "Database", f"{text} Agreed."), (0, 1, 1, [])),
        ("0002-database.md", adr(2, "Storage", f"{text} Agreed."), (0, 1, 1, [])),
        ("0002-storage.md", adr(3, "Storage", "Uploads go to a bucket, with a copy abroad."), (1, 0, 1, [])),
    ):
        (tmp_path / "notes" / old).unlink()
        assert bring(new) == counted
    assert bodies(memory)["0001-database"].endswith("Agreed.")


@pytest.mark.slow
def test_a_permalink_may_come_change_and_go(memory, bring, tmp_path):
    for number, head in enumerate(["", "---\npermalink: /a/\n---\n", "---\npermalink: /b/\n---\n", ""]):
        bring({"a.md": f"{head}Text {number}"})
    assert bodies(memory) == {"a": "Text 3"}
    bring({"a.md": "---\npermalink: p\n---\nOld"})
    (tmp_path / "notes/a.md").unlink()
    assert bring({"b.md": "---\npermalink: p\n---\nNew"}) == (0, 1, 0, [])


@pytest.mark.slow
def test_a_file_that_was_updated_with_its_folder_takes_no_namesakes_entry(memory, bring, tmp_path):
    bring({"a.md": "Inner"}, "notes/sub")
    for text in ("two", "three"):
        bring({"a.md": f"Outer {text}", "sub/a.md": f"Inner {text}"})
    assert sorted(bodies(memory).values()) == ["Inner three", "Outer three"]
    assert bodies(memory)["a"] == "Inner three"
