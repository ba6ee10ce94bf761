"""Every command says the same of an entry's code: moved, changed, gone, or nothing."""

import json

import pytest

import git_kyb as kyb
from git_kyb.entry.code_seen import seen_in
from tests.support import keys

CAP = "def cap(arguments):\n    limit = 128 * 1024\n    return split_commands(arguments, limit, 'posix')\n"
OTHER = "def other(path):\n    return open(path).read().splitlines()[3:]\n"
RAISED = CAP.replace("128", "1024")
AGENT = {"KYB_AGENT": "bot"}


@pytest.fixture
def code(repo):
    repo.commit(files={"run.py": f"{CAP}\n\n{OTHER}"})
    add(repo)
    return repo


def add(repo, key="cap", anchor="run.py:cap", **options):
    return kyb.add(
        repo.memory, f"About {key}", key=key, anchors=[anchor], **{"kind": "constraint", **options}
    )


def labels(repo, key="cap"):
    shown = kyb.show(repo.memory, key)
    hits = kyb.search(repo.memory, f"About {key}").hits
    row = next(row for row in hits if row.key == key)
    assert (row.gone, row.code_changed, row.moved) == (shown.gone, shown.code_changed, shown.moved)
    return {name: value for name in ("gone", "code_changed", "moved") if (value := getattr(shown, name))}


CHANGED = {"code_changed": ["run.py:cap"]}


def test_only_a_change_to_the_symbol_counts(code):
    code.commit(files={"run.py": OTHER.replace("3", "4") + CAP.replace("'", '"').replace("(arg", "(\n  arg")})
    assert labels(code) == {}
    assert kyb.why(code.memory, "run.py:cap").entries[0].changes_since == 0
    code.commit(files={"run.py": RAISED + OTHER})
    code.commit(files={"run.py": RAISED})
    assert labels(code) == CHANGED
    assert kyb.why(code.memory, "run.py:cap").entries[0].changes_since == 1
    for command in (["list"], ["show", "cap"], ["brief"], ["recall", "--file", "run.py"]):
        assert "code changed" in code.kyb(*command).stdout, command


@pytest.mark.parametrize("clear", [["ack", "cap"], ["edit", "cap", "-m", "Now 1 MiB."]])
@pytest.mark.slow
def test_a_person_clears_the_label_and_undo_brings_it_back(code, clear):
    assert not kyb.ack(code.memory, ["cap"]).changed
    code.commit(files={"run.py": RAISED})
    assert not add(code).changed
    kyb.comment(code.memory, "cap", "Seen in passing.")
    assert labels(code) == CHANGED
    version = code.json(*clear)["version"]
    assert labels(code) == {}
    code.kyb("undo", version)
    assert labels(code) == CHANGED


@pytest.mark.slow
def test_an_agent_cannot_clear_the_label(code):
    code.commit(files={"run.py": RAISED})
    add(code, "fresh")
    fresh = code.kyb("cat-entry", "fresh").stdout
    assert "code_seen_" in fresh
    code.kyb("edit", "cap", "--anchor", "run.py", env=AGENT)
    record = code.json("show", "fresh") | {"key": "cap", "title": "Reworded"}
    code.kyb("write-entries", "--replace", stdin=json.dumps(record), env=AGENT)
    assert kyb.show(code.memory, "cap").entry.title == "Reworded"
    assert kyb.show(code.memory, "cap").code_changed == ["run.py:cap"]


def test_an_ack_holds_for_an_edit_that_is_not_yet_committed_whatever_the_grammar(code, monkeypatch):
    (code.path / "run.py").write_text(CAP.replace("'posix'", "'posix '"))
    assert labels(code) == CHANGED
    with monkeypatch.context() as other_clone:
        other_clone.setattr("git_kyb.code.fingerprints.version_of", lambda grammar: "another")
        other_clone.setattr("git_kyb.code.fingerprints.definition_form", lambda *_: ["other", "forms"])
        kyb.ack(code.memory, ["cap"])
    assert labels(code) == {}
    code.commit(files={"run.py": CAP.replace("'posix'", '"posix "')})
    assert labels(code) == {}
    code.commit(files={"run.py": CAP})
    assert labels(code) == CHANGED


def test_the_record_is_not_searched(code):
    [record] = seen_in(kyb.show(code.memory, "cap").entry)
    assert keys(kyb.search(code.memory, "cap").hits) == ["cap"]
    assert kyb.search(code.memory, record.text).hits == []


@pytest.mark.slow
def test_code_that_was_not_yet_committed_is_what_the_entry_is_about(code):
    (code.path / "new.py").write_text(RAISED.replace("cap", "fresh"))
    add(code, "fresh", "new.py:fresh")
    code.git("add", "new.py")
    code.commit()
    assert labels(code, "fresh") == {}
    code.commit(files={"new.py": RAISED.replace("cap", "renamed")})
    assert labels(code, "fresh") == {"moved": {"new.py:fresh": "new.py:renamed"}}


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"run.py": None, "src/go.py": f"{CAP}\n\n{OTHER}"}, "src/go.py:cap"),
        ({"run.py": f"from limits import cap\n{OTHER}", "limits.py": CAP}, "limits.py:cap"),
        ({"run.py": CAP.replace("cap", "bound") + OTHER}, "run.py:bound"),
        ({"run.py": OTHER, "limits.py": CAP.replace("cap", "bound")}, "limits.py:bound"),
        ({"run.py": f"# No cap here.\n{OTHER}", "limits.py": CAP.replace("cap", "bound")}, "limits.py:bound"),
    ],
)
@pytest.mark.slow
def test_moved_code_is_followed_and_consolidate_rewrites_its_anchor(code, files, place):
    if files["run.py"] is None:
        code.git("rm", "-q", "run.py")
    code.commit(files={name: text for name, text in files.items() if text})
    moved = {"moved": {"run.py:cap": place}}
    assert labels(code) == moved
    assert [(row.key, row.match) for row in kyb.why(code.memory, place).entries] == [("cap", "symbol")]
    assert "About cap" in code.kyb("recall", "--file", place.partition(":")[0]).stdout
    done = kyb.consolidate(code.memory, apply=True)
    assert (kyb.show(code.memory, "cap").entry.items("anchors"), labels(code)) == ([place], {})
    code.kyb("undo", done.version)
    assert labels(code) == moved
    assert kyb.consolidate(code.memory).steps == []


def test_rewriting_an_anchor_does_not_hide_a_change(code):
    code.commit(files={"run.py": OTHER, "limits.py": RAISED})
    kyb.consolidate(code.memory, apply=True)
    assert labels(code) == {"code_changed": ["limits.py:cap"]}


def test_a_move_on_a_branch_is_followed_but_not_written(code):
    code.git("checkout", "-qb", "feature")
    (code.path / "run.py").rename(code.path / "go.py")
    assert labels(code) == {"moved": {"run.py:cap": "go.py:cap"}}
    code.git("add", "-A")
    code.commit()
    assert kyb.consolidate(code.memory).steps == []


def test_a_deleted_function_is_gone_though_its_name_stays(code):
    add(code, "chore", kind="task")
    code.commit(files={"run.py": f"# There is no cap any more.\n{OTHER}"})
    assert labels(code) == {"gone": ["run.py:cap"]}
    assert [(one.action, one.keys) for one in kyb.consolidate(code.memory).steps] == [("stale", ["cap"])]


@pytest.mark.slow
def test_an_entry_without_a_record_is_judged_from_its_time(repo, at):
    at("2030-01-01T00:00:00Z")
    repo.commit(files={"run.py": CAP})
    at("2030-01-02T00:00:00Z")
    records = [{"key": kind, "title": f"About {kind}", "kind": kind} for kind in ("fact", "task")]
    kyb.write_entries(repo.memory, [record | {"anchors": ["run.py:cap"]} for record in records])
    at("2030-01-03T00:00:00Z")
    repo.commit(files={"run.py": RAISED})
    at("2030-01-04T00:00:00Z")
    repo.kyb("edit", "fact", "-m", "Still so.", env=AGENT)
    assert not seen_in(kyb.show(repo.memory, "fact").entry)
    assert (labels(repo, "fact"), labels(repo, "task")) == (CHANGED, {})


@pytest.mark.slow
def test_a_file_changes_when_much_of_it_does(code):
    add(code, "file", "run.py")
    code.commit(files={"run.py": RAISED + OTHER})
    assert labels(code, "file") == {}
    code.commit(files={"run.py": "import sys\n\nsys.exit(main(sys.argv))\n"})
    assert labels(code, "file") == {"code_changed": ["run.py"]}


@pytest.mark.slow
def test_nothing_is_said_of_what_cannot_be_judged(code, tmp_path):
    code.commit(files={"logo.png": "\0one", ".gitmodules": ""})
    code.git("update-index", "--add", "--cacheinfo", f"160000,{code.tip('HEAD')},vendor")
    code.commit()
    add(code, "binary", "logo.png")
    add(code, "inner", "vendor/lib.c:open")
    code.commit(files={"logo.png": "\0other", "run.py": RAISED})
    code.git("checkout", "-q", "--detach")
    assert [labels(code, key) for key in ("binary", "inner", "cap")] == [{}, {}, CHANGED]


def test_a_damaged_cache_is_done_without(code):
    code.commit(files={"run.py": RAISED})
    assert labels(code) == CHANGED
    [cache] = code.path.glob(".git/kyb/index/verdicts*")
    cache.write_bytes(b"garbage" * 999)
    assert labels(code) == labels(code) == CHANGED
