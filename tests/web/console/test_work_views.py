"""Deadlines, incidents, labels and dismissals, as the server decides them while others write."""

from playwright.sync_api import expect

import git_kyb
from git_kyb.text.zones import in_zone
from tests.ops.trust import agent
from tests.web.console.browser import ZONE


def test_the_panel_names_the_missed_date_and_is_not_cut_by_a_backlog(memory, api, console):
    late = [{"title": f"Old {number}", "kind": "task", "due": "2020-01-01"} for number in range(25)]
    git_kyb.write_entries(memory, late)
    git_kyb.task(memory, "Contract", due="2999-03", expected="2019-12-20", waits_on="legal")
    git_kyb.task(memory, "Month", due="2020-12")
    with in_zone(ZONE):
        git_kyb.task(memory, "Filing", due="tomorrow", hard=True)
    page = console.open(api, "board")
    lines = page.locator(".deadlines li")
    expect(lines.last).to_contain_text("SoonFiling")
    expect(lines.last).to_contain_text("tomorrow, cannot slip")
    expect(lines.filter(has_text="Month")).to_contain_text("Due Dec 2020")
    page.get_by_role("link", name="Show 19 older late tasks").click()
    expect(lines).to_have_count(28)
    expect(lines.first).to_contain_text("LateContractExpected Dec 20, 2019")
    card = page.locator(".card", has_text="Contract")
    expect(card.locator(".badge")).to_have_text(["Due Mar 2999", "Late: expected Dec 20, 2019"])


def test_soon_turns_late_on_an_open_page(memory, api, console):
    console.page.clock.install()
    page = console.open(api, "board")
    git_kyb.task(memory, "Call back", due="in 10 seconds")
    console.wait()
    expect(page.locator(".deadlines .badge")).to_have_text("Soon")
    # The page would be drawn again after a minute in any case.
    expect(page.locator(".deadlines .badge")).to_have_text("Late", timeout=30_000)


def test_dates_are_those_of_the_browsers_zone(memory, api, console, at):
    at("2025-03-04T12:00:00Z")
    git_kyb.add(memory, "Written on the fifth in Auckland")
    page = console.open(api, "search?as_of=2025-03-04")
    expect(page.locator(".empty")).to_contain_text("There were no entries")
    expect(page.locator(".past-banner")).to_contain_text("Mar 4, 2025, 11:59")
    console.go("activity?by=day&as_of=2025-03-06")
    page.get_by_role("link", name="Day of Mar 5, 2025").click()
    expect(page.locator(".row-title")).to_have_text("Written on the fifth in Auckland")


def test_an_incident_shows_its_subtasks_and_how_the_earlier_one_ended(memory, api, console):
    git_kyb.incident(memory, "Outage")
    git_kyb.mark(memory, "outage", "resolved", text="Rolled back.")
    git_kyb.add(memory, "Outage", kind="incident")
    console.page.clock.install()
    page = console.open(api, "incidents")
    expect(page.locator(".precedents li")).to_have_text("Outage ResolvedRolled back.")
    git_kyb.task(memory, "Mend the pool", parent="outage-2")
    console.wait()
    expect(page.locator(".incident:has(.precedents) .subtasks li")).to_have_text("Mend the pool Open")


def test_labels_are_those_of_the_terminal(repo, memory, api, console, at):
    at("2025-01-01T00:00:00Z")
    repo.commit(files={"pool.py": "SIZE = 1\n"})
    git_kyb.add(memory, "Size", body="## Why\n\nIt is **small**.", anchors=["pool.py"])
    git_kyb.add(memory, "Old", fields={"valid_until": "2020-06"})
    git_kyb.add(memory, "Later", fields={"valid_from": "2999-01-01"})
    at("2025-02-01T00:00:00Z")
    repo.commit(files={"pool.py": "SIZE = 2\n"})
    page = console.open(api, "code?path=pool.py")
    expect(page.locator(".row .aged")).to_have_text("about pool.py; code changed 1 time since")
    expect(page.locator(".row .snippet")).to_have_text("Why: It is small.")
    console.go("search?all=1")
    expect(page.locator(".row .badge")).to_have_text(
        ["Not yet valid", "No longer valid", "Code changed in pool.py"]
    )
    console.go("entry/old")
    expect(page.locator(".entry-head .badge")).to_have_text("No longer valid")
    expect(page.locator("article .callout")).to_contain_text("It applies until Jun 2020.")


def test_each_dismissal_does_what_its_button_says_and_an_undo_keeps_the_author(repo, memory, api, console):
    git_kyb.add(memory, "Limit", body="Two.")
    git_kyb.edit(agent(repo), "limit", body="Five.")
    git_kyb.dispute(agent(repo), "limit", reason="Doubtful.")
    page = console.open(api, "review")
    page.get_by_role("button", name="Dismiss and retract").click()
    expect(page.locator(".empty")).to_contain_text("Nothing is waiting")
    assert git_kyb.show(memory, "limit").entry.is_retracted
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".entry-head")).to_contain_text("bot for Tester")
    page.get_by_role("button", name="Dismiss the edit").click()
    expect(page.locator("article .prose")).to_have_text("Two.")
    expect(page.get_by_role("button", name="Dismiss")).to_have_text(["Dismiss and retractd"])
