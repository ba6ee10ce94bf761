import csv
import io

import pytest
import yaml

import git_kyb
from tests.exchange import sources
from tests.exchange.sources import SOURCES, counts, held, read, saved
from tests.support import BRANCH, Repo


def page(path):
    _, head, body = path.read_text().split("---\n", 2)
    return yaml.safe_load(head), body.strip()


@pytest.mark.slow
def test_jsonl_markdown_and_csv_carry_every_entry_unchanged(repo, memory, tmp_path):
    for name, (_, files) in SOURCES.items():
        git_kyb.import_entries(memory, saved(tmp_path / name, files))
    git_kyb.retract(memory, "two", reason="Wrong")
    for name in ("out.jsonl", "out.csv", "out/"):
        exported = git_kyb.export_entries(memory, output=f"{tmp_path}/{name}", all=True)
        other = Repo.create(tmp_path / exported.format)
        assert counts(git_kyb.import_entries(other.memory, exported.path)) == (exported.count, 0, 0, [])
        assert other.tip(f"{BRANCH}:entries") == repo.tip(f"{BRANCH}:entries"), name


def test_personal_entries_are_left_out_unless_asked_for(memory):
    git_kyb.add(memory, "Shared", key="a")
    git_kyb.add(memory, "Mine", key="a", scope="private")
    git_kyb.add(memory, "Everywhere", scope="global")

    def titles(**options):
        return [one["title"] for one in held(memory, **options).values()]

    assert titles() == ["Shared"]
    assert "left out 1 private entry" in git_kyb.export_entries(memory).notices[0]
    assert titles(scope="private") == ["Mine"]
    assert titles(personal=True) == ["Mine", "Everywhere"]


def test_a_folder_is_written_whole_or_not_at_all_and_keeps_other_files(memory, tmp_path):
    git_kyb.write_entries(memory, [{"title": "A", "body": "[[b]]", "tags": ["x"]}, {"title": "B"}])
    saved(tmp_path, {"b.md": "Mine", "other.md": "Mine"})
    with pytest.raises(git_kyb.Conflict, match=r"b\.md"):
        git_kyb.export_entries(memory, output=str(tmp_path))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.md", "other.md"]
    assert git_kyb.export_entries(memory, output=str(tmp_path), tags=["x"]).count == 1
    git_kyb.export_entries(memory, output=str(tmp_path), force=True)
    fields, body = page(tmp_path / "a.md")
    assert (fields["aliases"], fields["tags"], body) == (["A"], ["x"], "[[b]]")
    assert (page(tmp_path / "b.md")[0]["title"], (tmp_path / "other.md").read_text()) == ("B", "Mine")


def test_no_cell_is_a_formula_a_number_or_a_date(memory):
    texts = ["=1+1", "+x", "-x", "@SUM(A1)", "0123", "1.10", "1/2", "MAR1", "true", "1e5"]
    records = [{"key": f"k{number}", "title": text} for number, text in enumerate(texts)]
    git_kyb.write_entries(memory, [*records, {"title": "Plain é", "=name": "x"}])
    content = git_kyb.export_entries(memory, format="csv").content
    rows = list(csv.DictReader(io.StringIO(content.removeprefix("\ufeff"))))
    assert [row["title"] for row in rows] == [*(f"'{text}" for text in texts), "Plain é"]
    assert (content[0], rows[-1]["'=name"]) == ("\ufeff", "x")


def test_madr_holds_the_decisions_numbered_with_their_supersession(memory, tmp_path):
    git_kyb.import_entries(memory, saved(tmp_path / "in", sources.NYGARD))
    git_kyb.add(memory, "Not a decision")
    fields = {"rationale": "Offices span zones.", "rejected": "Local time"}
    git_kyb.add(memory, "Use UTC", kind="decision", body="See [[0004-deploy-daily]].", fields=fields)
    git_kyb.export_entries(memory, format="madr", output=str(out := tmp_path / "out"))
    assert sorted(path.name for path in out.iterdir()) == [*sources.NYGARD, "0006-use-utc.md"]
    assert page(out / "0002-deploy-weekly.md")[0]["status"] == "superseded by ADR-0004"
    body = page(out / "0006-use-utc.md")[1]
    assert "(0004-deploy-daily.md)" in body and body.endswith('"Use UTC".\n\nOffices span zones.')
    back, errors = read(str(out))
    assert (errors, back["use-utc"].items("rejected")) == ({}, ["Local time"])
    assert back["0002-deploy-weekly"].text("superseded_by") == "0004-deploy-daily"


def test_a_kyb_canon_has_kybs_folders_keys_and_fields(memory, tmp_path):
    git_kyb.import_entries(memory, saved(tmp_path / "in", sources.KYB_FILES))
    git_kyb.add(memory, "Buy", kind="task", fields={"hard": "yes", "due": "2030-01-01", "basis": "told"})
    git_kyb.add(memory, "Task force", body="See [[buy]].")
    git_kyb.export_entries(memory, format="kyb", output=str(out := tmp_path / "out"))
    assert Repo(out).git("status", "--porcelain") == "" and Repo(out).tip("HEAD")
    fields, body = page(out / "tasks/task-buy.md")
    assert (fields["key"], fields["hard"], fields["status"], body) == (
        "task-buy",
        True,
        "open",
        "- basis: told",
    )
    assert page(out / "knowledge/note-task-force.md")[1] == "See [[task-buy]]."
    assert page(out / "incidents/inc-down.md")[0]["affected"][0]["scope"] == "eu"
    other = Repo.create(tmp_path / "other").memory
    assert counts(git_kyb.import_entries(other, str(out))) == (6, 0, 0, [])
    assert held(other)["task-renew"]["extra"]["relations"] == {"knowledge": ["gateway-tls"]}


@pytest.mark.parametrize(
    ("options", "cause"), [({"format": "beads"}, "only be imported"), ({"format": "madr"}, "name the folder")]
)
def test_an_export_that_cannot_be_made_says_why(memory, options, cause):
    with pytest.raises(git_kyb.InvalidInput, match=cause):
        git_kyb.export_entries(memory, **options)


def test_an_export_says_when_it_is_no_full_copy(memory):
    git_kyb.write_entries(memory, [{"title": "A"}, {"title": "B"}])
    git_kyb.retract(memory, "b", reason="Wrong")
    some, every = git_kyb.export_entries(memory), git_kyb.export_entries(memory, all=True)
    assert (some.count, every.count, every.notices) == (1, 2, [])
    assert "left out 1 entry that is retracted" in some.notices[0]


def test_a_file_named_for_another_format_does_not_get_json(memory, tmp_path):
    with pytest.raises(git_kyb.InvalidInput, match=r"\.md file"):
        git_kyb.export_entries(memory, output=str(tmp_path / "notes.md"))
    assert git_kyb.export_entries(memory, output=str(tmp_path / "notes.md"), format="jsonl").count == 0
