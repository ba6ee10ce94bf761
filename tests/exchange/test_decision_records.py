import pytest

import git_kyb
from git_kyb.exchange.detection import detect
from git_kyb.exchange.formats.adr_records import stated_status
from git_kyb.exchange.source import Source
from tests.exchange.sources import counts, held, read, saved

WRITTEN = {
    "stale": [
        "| | |\n|---|---|\n| **Status** | Rejected |",
        "| **Status** | Rejected |",
        "| Status | Rejected |\n|---|---|\n| Date | 2026-01-02 |",
        "| Date | Status | Owner |\n|---|---|---|\n| 2026-01-02 | Rejected | Tester |",
        "Status | Date\n--- | ---\nRejected | 2026-01-02",
        "<table><tr>\n<th>Status</th>\n<td>Rejected</td>\n</tr></table>",
        "> **Status**: Rejected",
        "Date: 2026-01-02 | Status: Rejected",
        "**Status:** Rejected · **Date:** 2026-01-02",
        "Date: 2026-01-02, Status: Rejected, Owner: Tester",
        "_Status_: `rejected`",
        "**Status**\n\nRejected",
        "**Status** Rejected",
        "Status - Rejected",
        "Status:: Rejected",
        "State: Withdrawn",
        "## Status: Rejected",
        "## 1. Status\n\n❌ **Rejected**",
        "## 🚦 Status\n\n:x: Rejected",
        "## Status\n\n### Rejected",
        "## Metadata\n\n- Status: Rejected",
        "## Context\n\nSlow.\n\n### Status\n\nRejected",
        "![Status](https://example.com/badge/status-rejected-red)",
        "Status: ~~Accepted~~ Deprecated",
        "Status: <del>Accepted</del> Deprecated",
        "Status: Not accepted",
        "Status: No longer valid",
        "Status: Accepted, but later reverted",
        "Status: Proposed → Accepted → Deprecated",
        "Status: Accepted (2024-01-01), Deprecated (2025-06-01)",
        "## Status\n\nAccepted (2024-01-01)\n\nDeprecated (2025-06-01)",
        "## Status\n\nDeprecated (2025-06-01)\n\nAccepted (2024-01-01)",
        "## Status\n\n- June 1, 2025: Deprecated\n- 1 January 2024: Accepted",
        "## Status\n\n| Date | Status |\n|---|---|\n| 2025-06-01 | Deprecated |\n| 2024-01-01 | Accepted |",
        "## Status\n\n- [ ] Accepted\n- [x] Rejected",
        "## Status\n\nThis decision has been rejected.",
        "## Status\n\nAccepted\n\nAfter the outage in May, this decision was reverted.",
        "## Status\n\nAccepted, though narrowly, later deprecated",
        "## Status\n\nAfter a long talk, rejected",
        "## Status\n\nAccepted\n\nSee the notes of the meeting. Deprecated since 2025.",
        "## Status\n\nAccepted\n\n2025-06-01 - Tester - Deprecated",
        "> **Warning:** This ADR is deprecated.\n\nStatus: Accepted",
    ],
    "superseded": [
        "Status: Implemented. Superseded by ADR-13.",
        "## Status\n\nAccepted\n\nThis approach was superseded by ADR-13.",
        "## Status\n\nAccepted\n\nUpdate 2025-06-01: superseded by ADR-13",
        "## Status\n\nAccepted\n\nThe design described here has been\nsuperseded by ADR-13.",
        "## Status\n\nThe whole design was superseded by ADR-13.",
        "| Status | Approved |\n|---|---|\n| Superseded by | ADR-9 |",
        "## Status\n\n⌛️ Superseded [0019](0019-next.md)",
        "## Status\n\n~~Accepted~~\n\nSuperseded by [3. Next](0003-next.md)",
    ],
    "unreviewed": [
        "Status: Not yet accepted",
        "Status: Accepted?",
        "Status: Accepted pending a review",
        "Status: Open",
        "## Status\n\nAccepted (2024-01-01)\n\nOn hold (2025-06-01)",
    ],
    "active": [
        "Status: ✅ Accepted",
        "Status: ~~Rejected~~ Accepted",
        "Status: Accepted, not yet implemented",
        "Status: Accepted (proposed 2024-01-01)",
        "Status: Accepted | Supersedes: ADR-7",
        "- status: accepted\n- superseded by: -",
        "| Status | Approved |\n|---|---|\n| Superseded by: | N/A |",
        "## Status\n\nAccepted (2025-06-01)\n\nRejected (2024-01-01)",
        "## Status\n\nProposed 25/01/2024\n\nAccepted 26/01/2024",
        "## Status\n\nAccepted\n\nAmended by [9. Help](0009-help.md)",
        "Status: Accepted\n\n## Options\n\n### Polling\n\nStatus: Rejected",
        "Status: Accepted\n\n## Current state\n\nDeprecated",
    ],
}
NOTICED = [
    ("Status: Mothballed", "unreviewed"),
    ("Status: ~~Accepted~~", "unreviewed"),
    ("Status: 🔴", "unreviewed"),
    ("Status: Accepted → Mothballed", "unreviewed"),
    ("Status: [proposed | accepted | superseded by ADR-5]", "unreviewed"),
    ("## Status\n\nAccepted (2024-01-01)\n\nMothballed (2025-06-01)", "unreviewed"),
    ("## Status\n\nWe are still thinking about it.", "unreviewed"),
    ("Status: Accepted\n\n## Status\n\nRejected", "stale"),
    ("Status: Accepted. Parts of it were superseded by ADR-3.", "active"),
    ("Verdict was a no.", "active"),
]


ABOUT_SOMETHING_ELSE = [
    "The nightly script that we had before was superseded by this queue.",
    "Partners may still send the old shared token, although it is\ndeprecated, until their contracts end.",
    "> Partners may still send the old shared token, which is\n> **deprecated**, until their contracts end.",
    "ADR-0001 is superseded by this decision.",
    "[ADR-1](0001-poll.md) was superseded by this record.",
    "The cron job was superseded by ADR-0003.",
    "The v1 API, deprecated in 2020, stays for a year.",
    "We keep the shared token for a year. It is deprecated.",
    "Replaces ADR-1, now deprecated.",
    "Kafka was weighed and rejected.",
    "We looked at polling (rejected) and at webhooks (abandoned).",
    "The old endpoints are still served but deprecated.",
]


def record(status):
    return f"# Use a queue\n\n{status}\n\n## Decision\n\nA queue.\n"


def imported(path):
    format, source = detect(Source(path), None)
    (item,) = format.read(source)
    return item.entry, source.notices


@pytest.mark.parametrize(("standing", "status"), [(key, one) for key in WRITTEN for one in WRITTEN[key]])
def test_a_status_is_read_however_it_is_written(standing, status, tmp_path):
    entry, notices = imported(saved(tmp_path, {"0002-queue.md": record(status)}))
    assert (entry.kind, entry.standing) == ("decision", standing)
    assert not notices or "says both" in notices[0]
    assert stated_status("0002-queue.md", record(status))[1] == (standing in ("stale", "superseded"))


@pytest.mark.parametrize(
    "layout",
    [
        "## Status\n\nAccepted\n\n{}",
        "## Status\n\nAccepted. {}",
        "## Status\n\n{}\n\nAccepted",
        "Status: Accepted\n\n{}",
    ],
)
@pytest.mark.parametrize("prose", ABOUT_SOMETHING_ELSE)
def test_prose_about_something_else_leaves_a_record_accepted(layout, prose, tmp_path):
    text = record(layout.format(prose))
    entry = read(saved(tmp_path, {"0002-queue.md": text}))[0]["0002-queue"]
    assert (entry.standing, entry.text("superseded_by")) == ("active", "")
    assert stated_status("0002-queue.md", text)[1:] == (False, "")


def test_a_page_that_was_turned_down_is_not_trusted_although_it_is_no_record(tmp_path):
    said = ("Rejected", "Proposed", "In progress", "Accepted")
    files = {f"page {'abcd'[n]}.md": f"# Page\n\nStatus: {status}\n" for n, status in enumerate(said)}
    found = read(saved(tmp_path, files))[0].values()
    assert {entry.kind for entry in found} == {"note"}
    assert [entry.standing for entry in found] == ["stale", "unreviewed", "active", "active"]


@pytest.mark.parametrize(("status", "standing"), NOTICED)
def test_a_status_that_is_unclear_or_missing_gets_a_notice(status, standing, tmp_path):
    entry, (notice,) = imported(saved(tmp_path, {"0002-queue.md": record(status)}))
    assert entry.standing == standing
    assert "0002-queue.md" in notice and f"taken as {standing}" in notice


@pytest.mark.parametrize(
    "name",
    [
        "0012-use-adr-template.md",
        "20240110-poll.md",
        "a/b/ACME-ADR-0002-queue.md",
        "ADR-7.md",
        "queue.md",
        "queue/index.md",
        "0005-template-engine.md",
    ],
)
def test_a_record_is_told_under_any_name_and_templates_are_not(name, tmp_path):
    files = {
        name: record("- Status: rejected"),
        "ACME-ADR-0000-template.md": record("- Status: accepted"),
        "new.md": "# [short title of the problem]\n\n- Status: [draft | accepted]\n\n## Decision\n",
        "README.md": "# Log\n\n| ADR | Status |\n|---|---|\n| 1 | Rejected |\n| 2 | Accepted |\n",
    }
    (entry,) = read(saved(tmp_path, files))[0].values()
    assert (entry.kind, entry.standing) == ("decision", "stale")


def test_records_among_notes_keep_their_status_and_the_notes_stay_notes(tmp_path):
    files = {
        "20240110-standup.md": "# Standup\n\n## Decision\n\nLunch at noon.\n",
        "20240111-post.md": "---\nstatus: draft\n---\n# A post\n",
        "plan.md": "# Plan\n\n## Status\n\nDone\n",
        "design/ACME-ADR-0001-poll.md": record("Status: Superseded by ACME-ADR-0002"),
        "design/ACME-ADR-0002-queue.md": record("Status: Accepted"),
    }
    found = read(saved(tmp_path, files))[0]
    assert [entry.kind for entry in found.values()] == ["note", "note", "decision", "decision", "note"]
    assert found["acme-adr-0001-poll"].text("superseded_by") == "acme-adr-0002-queue"


def test_search_takes_no_list_of_statuses_for_the_status_of_a_document():
    legend = "# Orders\n\n| Status | Meaning |\n|---|---|\n| Rejected | No |\n| Accepted | Yes |\n"
    assert stated_status("orders.md", legend) == ("", False, "")
    assert stated_status("orders.md", "# Orders\n\n| Status | Rejected |\n") == ("rejected", True, "")


def test_records_that_came_in_as_notes_are_updated_and_not_doubled(memory, tmp_path):
    files = {
        "20240110-poll.md": record("- Status: superseded by [queue](a/20240301-queue.md)"),
        "a/20240301-queue.md": "---\npermalink: /queue/\n---\n" + record("- Status: accepted"),
    }
    path = saved(tmp_path, files)
    git_kyb.import_entries(memory, path, format="markdown")
    assert counts(git_kyb.import_entries(memory, path)) == (0, 2, 0, [])
    assert [one["standing"] for one in held(memory).values()] == ["superseded", "active"]
    assert counts(git_kyb.import_entries(memory, path)) == (0, 0, 2, [])
