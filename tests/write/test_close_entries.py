"""The hints that name a close entry or a missing anchor, and the anchors of proposals."""

import json

import pytest

import git_kyb as kyb
from tests.support import keys


def hints(memory, title, **options):
    return kyb.add(memory, title, **options).hints[:-1]


def propose(repo, *items):
    result = repo.json("capture", "--proposals", stdin=json.dumps(items))
    return [repo.json("show", row["key"])["anchors"] for row in result["entries"]], result["notices"]


def test_a_paraphrase_is_named_by_its_words(memory):
    kyb.add(memory, "Run migrations before deploying", key="a", body="The new code reads the new columns.")
    assert hints(
        memory, "Always run the migrations before you deploy", body="Otherwise checkout breaks."
    ) == ["it may say the same as a: Run migrations before deploying"]
    assert hints(memory, "Deploys happen on Tuesdays") == []


def test_a_paraphrase_is_named_by_its_meaning(model, memory):
    kyb.add(memory, "Store money as integer cents", key="a")
    assert kyb.search(memory, "money").mode == "hybrid"
    assert hints(memory, "Amounts of money are kept in whole cents, never floats") == [
        "it may say the same as a: Store money as integer cents"
    ]
    assert hints(memory, "Refunds are issued within five days") == []


@pytest.mark.slow
def test_a_close_rule_about_the_same_file_is_named(repo, memory):
    repo.commit(files={"edit.py": "def launch(): ...\n", "pager.py": ""})
    kyb.add(
        memory, "Never run the editor through a shell", key="a", kind="constraint", anchors=["edit.py:launch"]
    )
    assert (
        hints(memory, "A shell expands variables in the editor setting", key="b", anchors=["pager.py"]) == []
    )
    assert kyb.edit(memory, "b", anchors=["edit.py"]).hints[:-1] == [
        "check it against the constraint a, also about edit.py: Never run the editor through a shell"
    ]
    assert hints(memory, "Temporary files end in .md", anchors=["edit.py"]) == []


def test_a_rejected_alternative_is_named(memory):
    rejected = {"rejected": ["Redis: one more service to run", "Flat files, because they do not lock"]}
    kyb.add(memory, "Cache in SQLite", key="a", kind="decision", fields=rejected)
    assert hints(memory, "Keep sessions in Redis") == [
        "it mentions 'Redis', which was rejected by a: Cache in SQLite"
    ]
    assert "'Flat files'" in hints(memory, "Simplify storage", body="Write a flat file for each page.")[0]
    assert hints(memory, "Log files rotate daily", body="One more service to run does it.") == []


def test_an_anchor_that_does_not_exist_is_named_once(repo, memory):
    repo.commit(files={"db.py": "def connect(): ...\n"})
    told = hints(memory, "Pool", anchors=["db.py:connect", "db.py:close", "bd.py"])
    assert [hint.split("'")[1] for hint in told] == ["bd.py", "db.py:close"]
    assert len(kyb.edit(memory, "pool", tags=["db"]).hints) == 1


@pytest.mark.slow
def test_a_proposal_is_anchored_by_the_agent_or_by_what_changed(repo, memory):
    repo.commit(files={"db.py": "", "ui.py": ""})
    (repo.path / "db.py").write_text("POOL = 20\n")
    (repo.path / "CLAUDE.md").write_text("Set up.\n")
    anchors, _ = propose(
        repo,
        {"title": "Buttons need labels", "anchors": json.dumps([f"{repo.path}/ui.py", "/tmp/scratch.py"])},
        {"title": "The pool must stay small"},
        {"title": "Answer briefly", "kind": "pref"},
    )
    assert anchors == [["ui.py"], ["db.py"], []]
    assert keys(repo.json("why", "db.py")["entries"]) == ["the-pool-must-stay-small"]


def test_among_many_changed_files_a_proposal_gets_those_that_it_is_about(repo, memory):
    repo.commit()
    for name, text in {"a.py": "pool_size = 3", "b.py": "colour", "c.py": "font", "d.py": "margin"}.items():
        (repo.path / name).write_text(text)
    anchors, _ = propose(
        repo, {"title": "Keep the pool size odd"}, {"title": "Regenerate c.py."}, {"title": "Rest"}
    )
    assert anchors == [["a.py"], ["c.py"], []]


@pytest.mark.slow
def test_a_proposal_gets_the_hints_of_a_write(repo, memory):
    kyb.add(memory, "Cache in SQLite", key="a", kind="decision", fields={"rejected": ["Redis"]})
    _, notices = propose(repo, {"title": "Use Redis", "anchors": ["none.py"]})
    assert ("rejected by a" in notices[0], "'none.py' does not exist" in notices[1]) == (True, True)
