import json

import pytest

import git_kyb
from git_kyb.errors import InvalidInput
from git_kyb.exchange.dates import iso_date
from tests.exchange.sources import read, saved


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("templates.json", {"folder": "/meta/forms/"}),
        ("daily-notes.json", {"folder": "Meta", "template": "Meta/Forms/Day"}),
        ("plugins/templater-obsidian/data.json", {"templates_folder": "Meta/Forms"}),
        ("plugins/periodic-notes/data.json", {"weekly": {"template": "Meta/Forms/Day.md", "folder": "Meta"}}),
    ],
)
def test_a_vaults_templates_are_left_out(file, settings, tmp_path):
    files = {"Meta/Forms/Day.md": "---\ndate: {{date}}\n---\n", "Meta/Forms of address.md": "Dear"}
    unusable = {".obsidian/zk-prefixer.json": "{", ".obsidian/note-composer.json": '{"template": "/"}'}
    vault = tmp_path / "vault"
    saved(vault, files | unusable | {f".obsidian/{file}": json.dumps(settings)})
    for folder in (vault, tmp_path, vault / "Meta"):
        notices = []
        entries, errors = read(str(folder), notices=notices)
        assert (list(entries), errors) == (["forms-of-address"], {})
        assert notices == ["left out 1 template listed in Obsidian's settings"]
    assert list(read(str(vault / "Meta/Forms/Day.md"))[0]) == ["day"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Task,Category,Notes\nOne,Ops,x\nTwo,Summary,y\n",
        "Task;Category;Notes\nOne;Ops;a,title,body,tags\nTwo;Summary;y\n",
        "Name,Area,Cost\nOne,Ops,x\nTwo,Title,Description\n",
        "Summary\n\nTitle,Body\nOne,x\nTwo,y\n",
        "Name,Q3 plan\nOwner,Ops\n\nTitle,Body,Cost\nOne,x,1\nTwo,y,2\n",
        "Exported,2026-01-05\nTitle,Body\nOne,x\nTwo,y\n",
    ],
)
def test_the_header_is_never_a_later_row(sheet, tmp_path):
    notices = []
    entries, errors = read(saved(tmp_path, {"a.csv": sheet}), notices=notices)
    assert (list(entries), errors) == (["one", "two"], {})
    assert any("above it" in notice for notice in notices) == ("\nTitle,Body" in sheet)


@pytest.mark.parametrize(
    "sheet",
    [
        "What,Area,Notes\nOne,Ops,x\nTwo,Summary,y\nThree,Ops,z\n",
        "What,Area,Notes\nOne,Summary,Notes\nTwo,Ops,z\n",
        "What,Area\nOne,Ops\n\nSummary,Both\nTwo,Ops\n",
        "What;Area\nOne;a, summary, b\nTwo;Ops\n",
        "What\nOne\nSummary\nTwo\n",
    ],
)
def test_a_sheet_without_a_title_column_is_refused_whatever_its_cells_say(sheet, tmp_path):
    with pytest.raises(InvalidInput, match="no column called title"):
        read(saved(tmp_path, {"a.csv": sheet}))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *((day, "2027-03-20") for day in ("20/Mar/27 12:00 AM", "20/Mar/2027 00:00", "20/mar/27", "20MAR27")),
        *((day, "2027-03-20") for day in ("20.Mar.27", "Mar 20, 27", "Sat 20 Mar '27", "20-Mar-27")),
        ("20/Mar/27 3:05\u202fPM +0100", "2027-03-20T14:05:00Z"),
        ("20-Mar-27 15:05 UTC", "2027-03-20T15:05:00Z"),
        ("March 20, 2027 3:05 PM (GMT+1)", "2027-03-20T14:05:00Z"),
        ("20 Mar 2027", "2027-03-20"),
        ("20 Mar 10:30", "20 Mar 10:30"),
    ],
)
def test_dates_as_trackers_spell_them(text, meant):
    assert iso_date(text, None) == meant


def test_a_sheet_from_jira_gives_tasks_with_deadlines(memory, tmp_path):
    sheet = (
        "Summary,Issue key,Status,Priority,Due Date\n"
        "Renew,OPS-1,To Do,Highest,20/Mar/21 12:00 AM\nRotate,OPS-2,Closed,Low,21/Mar/21 12:00 AM\n"
    )
    git_kyb.import_entries(memory, saved(tmp_path, {"jira.csv": sheet}))
    late = str(git_kyb.deadlines(memory))
    assert "Renew" in late and "Rotate" not in late
    entry = git_kyb.show(memory, "renew").entry
    assert (entry.text("due"), entry.text("priority")) == ("2021-03-20", "critical")
