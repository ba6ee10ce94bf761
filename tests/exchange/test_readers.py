import pytest

import git_kyb
from git_kyb.errors import InvalidInput
from tests.exchange import sources
from tests.exchange.sources import SOURCES, counts, read, saved


@pytest.fixture
def entries(tmp_path):
    def read_cleanly(files, **options):
        found, errors = read(saved(tmp_path, files), **options)
        assert errors == {}
        return found

    return read_cleanly


def has(entry, **fields):
    assert {name: entry.fields.get(name) for name in fields} == fields


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.slow
def test_each_format_is_detected_goes_in_whole_and_is_safe_to_repeat(name, repo, memory, tmp_path):
    format, files = SOURCES[name]
    path = saved(tmp_path, files)
    number = len(read(path)[0])
    first = git_kyb.import_entries(memory, path)
    assert (first.format, counts(first)) == (format, (number, 0, 0, []))
    assert counts(git_kyb.import_entries(memory, path)) == (0, 0, number, [])
    assert repo.tip() == first.version
    left = {str(one.relative_to(tmp_path)): one.read_text() for one in tmp_path.rglob("*") if one.is_file()}
    assert left == files


def test_nygard_records_keep_status_dates_and_links(entries):
    old, new, proposal = entries(sources.NYGARD).values()
    has(old, title="Deploy weekly", kind="decision", date="2026-01-05")
    has(old, standing="superseded", superseded_by="0004-deploy-daily")
    has(new, standing="active", supersedes=["0002-deploy-weekly"])
    has(proposal, standing="unreviewed", relations={"amends": ["0004-deploy-daily"]})
    assert "Amends [[0004-deploy-daily|4. Deploy daily]]" in proposal.body


def test_madr_records_of_both_versions_are_read_but_not_their_code_or_templates(entries):
    old, fenced, rejected, new = entries(sources.MADR).values()
    has(old, superseded_by="0007-use-utc", deciders=["Tester", "Second"], date="2025-04-30")
    has(new, supersedes=["0001-use-local-time"], rejected=["Zoned times"], ticket="1.10")
    has(fenced, title="Show the status", standing="active", adr_status=None)
    has(rejected, standing="stale", adr_status="rejected")
    assert "[[0001-use-local-time|before]]" in new.body


def test_strauss_records_keep_their_fields_and_their_commands_stay_text(entries):
    found = entries(sources.STRAUSS)
    fact = found["fact-mail-retries"]
    has(fact, kind="fact", anchors=["src/mail.py:send"], strauss_verify=["touch ran"])
    has(fact, relations={"informs": ["risk-elsewhere"]}, supersedes=["fact-mail-once"])
    assert fact.body.endswith("see [[fact-mail-once]].")
    has(found["fact-mail-once"], superseded_by="fact-mail-retries")
    has(found["open-question-why"], kind="question", status="answered", resolution="It is cheap.")
    has(found["risk-flood"], standing="unreviewed")
    assert len(found) == 4


def test_claude_notes_about_the_user_come_only_into_a_personal_scope(entries):
    found = entries(sources.CLAUDE)
    assert sorted(found) == ["claude-memory", "no-mocks", "plain", "slow-ci"]
    assert found["claude-memory"].body == "- Use pnpm."
    assert found["slow-ci"].body.endswith("See [[no-mocks]].")
    has(found["no-mocks"], kind="lesson", title="Tests: use a real one")
    has(entries(sources.CLAUDE, is_personal=True)["role"], kind="pref")


def test_a_vaults_links_lead_to_keys_by_name_alias_or_path(entries):
    export, ledger = entries(sources.VAULT).values()
    has(export, title="Billing export", tags=["billing", "export", "finance"])
    has(export, relations={"depends_on": ["the-ledger"]})
    assert export.body.endswith(
        "[[the-ledger#Totals|totals]], ![[chart.png]], `[[code]]` and [[not-written]]."
    )
    assert ledger.body.endswith("Feeds [[billing-export|it]].")


def test_beads_issues_become_tasks(entries):
    epic, child, remembered = entries(sources.BEADS).values()
    has(epic, status="done", priority="critical", resolution="Done by hand", tags=["logs"])
    has(epic, resolved_at="2026-01-25T09:00:00Z")
    assert epic.body.endswith("One\n\nTwo")
    has(child, parent="ops-7k", relations={"blocked_by": ["ops-9-2"]}, metadata={"size": "1.5"})
    has(child, status="open", source_status="deferred")
    assert child.body == "They fill the café's disk.\n\n## Design\n\nRotate."
    has(remembered, kind="note", title="Logs are in /var/log/app")


def test_kyb_files_keep_their_kinds_and_a_rejected_request_is_no_decision(entries):
    found = entries(sources.KYB_FILES)
    has(found["inc-down"], severity="high", affected=["eu: 2026-03-01T09:00:00Z..2026-03-01T10:00:00Z"])
    has(found["task-renew"], relations={"knowledge": ["gateway-tls"]}, due="2026-03-25")
    assert found["task-renew"].body == "See [[gateway-tls|the gateway]]."
    has(found["conf-20260302-drop-cache-1a2b"], kind="question", resolution="Reject, by the owner. no")


def test_a_sheets_columns_become_fields(entries):
    renew, _ = entries(sources.SHEET).values()
    has(renew, kind="task", tags=["ops", "tls"], due="2026-03-25", cost_centre="0123")
    assert renew.body == 'Two lines,\nwith "café"'


def test_a_value_that_does_not_fit_our_field_is_set_aside(entries):
    text = "---\nstatus: draft\npin: true\nanchors: /etc\nauthor: Tester\n---\n# " + "Long " * 80
    [note] = entries({"note.md": text}).values()
    has(note, source_status="draft", source_pin="true", source_anchors="/etc", author="Tester", pin=None)
    assert (note.title[-1], note.body) == ("…", ("Long " * 80).strip())


def test_a_repository_is_searched_for_its_notes_and_two_kinds_are_not_mixed(memory, tmp_path):
    saved(tmp_path / "doc/adr", sources.NYGARD)
    saved(tmp_path, {"README.md": "# Project", ".adr-dir": "doc/adr"})
    result = git_kyb.import_entries(memory, str(tmp_path), dry_run=True)
    assert (result.format, result.created) == ("adr", 3)
    assert "not the 1 Markdown file outside" in result.notices[0]
    saved(tmp_path / ".beads", sources.BEADS)
    with pytest.raises(InvalidInput, match=r"beads in .* and adr in"):
        read(str(tmp_path))
    assert "ops-7k" in read(str(tmp_path), "beads")[0]


def test_a_link_keeps_the_words_that_its_key_cannot_spell(entries):
    found = entries({"a.md": "[[Кэш]], [[C++]], [[Plain name]]", "Кэш.md": "Да", "C++.md": "Yes"})
    [cache] = (key for key, entry in found.items() if entry.title == "Кэш")
    assert found["a"].body == f"[[{cache}|Кэш]], [[c|C++]], [[plain-name]]"


def test_links_in_a_notes_properties_lead_to_keys(entries):
    note = '---\nup: "[[Books]]"\nsee: ["[[The Ledger]]", "[[chart.png]]", text]\n---\n'
    found = entries({"a.md": note, "The Ledger.md": "---\naliases: [Books]\n---\n"})
    has(found["a"], up="[[the-ledger|Books]]", see=["[[the-ledger]]", "[[chart.png]]", "text"])
    has(found["a"], relations={"up": ["the-ledger"], "see": ["the-ledger"]})


def test_the_name_of_the_format_is_no_word_of_an_entry(memory, tmp_path):
    git_kyb.import_entries(memory, saved(tmp_path, {"a.md": "Write Markdown", "b.md": "Write tests"}))
    assert [hit.key for hit in git_kyb.search(memory, "markdown", lexical=True).hits] == ["a"]
