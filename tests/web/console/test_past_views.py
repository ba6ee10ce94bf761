"""History, ranges, the bars of Activity, and the steps of the time slider."""

import re

import pytest
from playwright.sync_api import expect

import git_kyb


@pytest.fixture
def released(repo, memory, at):
    """Three entries before v1.0. After it one is moved and edited, and one is retracted."""
    at("2025-01-10T00:00:00Z")
    git_kyb.add(memory, "Two tries", key="limit", scope="private")
    git_kyb.add(memory, "Wrong")
    git_kyb.task(memory, "Chore", status="done", resolution="Swept.")
    at("2025-02-10T00:00:00Z")
    repo.commit()
    for tag in ("v1.0", "v1.0-rc1"):
        repo.git("tag", tag)
    at("2025-03-10T00:00:00Z")
    git_kyb.move(memory, "limit", scope="repo")
    git_kyb.edit(memory, "limit", title="Five tries")
    git_kyb.retract(memory, "wrong", reason="It never was so.")


def test_a_moved_entry_at_a_tag_is_compared_with_today(released, memory, api, console):
    console.page.clock.install()
    page = console.open(api, "entry/repo/limit?as_of=v1.0")
    page.get_by_role("link", name="Compare with today").click()
    expect(page.locator("h2.mono")).to_have_text(re.compile(r"v1\.0 \(\w+\) → today"))
    expect(page.locator(".diff :is(del, ins)")).to_have_text(["title: Two tries", "title: Five tries"])
    versions = page.locator(".versions tbody tr")
    expect(versions.locator("strong")).to_have_text(["edit", "move", "add"])
    expect(versions.last).to_contain_text(re.compile(r"private.*Jan 10, 2025, 1:00.PM.*v1\.0-rc1v1\.0"))
    expect(versions.last.get_by_role("radio", name="From")).to_be_checked()
    git_kyb.edit(memory, "limit", title="Six tries")
    console.wait()
    expect(page.locator(".diff ins")).to_have_text("title: Six tries")
    console.go("history/limit").get_by_role("link", name="v1.0", exact=True).click()
    expect(page.locator(".diff del")).to_have_text("title: Two tries")
    console.go("history/limit?a=banana")
    expect(page.locator("main")).to_contain_text("is not a time")
    console.was_refused(400)


def test_history_reads_each_end_as_it_was_wherever_the_slider_stands(released, api, console):
    page = console.open(api, "history/limit?a=v1.0")
    page.get_by_role("link", name="Read it as of v1.0").click()
    expect(page.locator("h1")).to_have_text("Two tries")
    console.go("history/limit?a=v1.0&as_of=2025-01-20")
    expect(page.locator("h2.mono")).to_have_text(re.compile(r"v1\.0 \([0-9a-f]{8}\) →"))
    page.set_viewport_size({"width": 360, "height": 400})
    console.go("history/limit").get_by_role("radio", name="From").last.click()
    expect(page.locator(".diff del")).to_be_in_viewport()


def test_filters_keep_closed_tasks_and_what_was_withdrawn_since(released, api, console):
    page = console.open(api)
    page.get_by_label("Kind").select_option("task")
    expect(page.locator(".row-head")).to_have_text(["ChoreDone"])
    page.get_by_label("Kind").select_option("")
    page.get_by_label("Changed").select_option(label="Since v1.0")
    expect(page.locator(".row-head")).to_have_text(["WrongRetracted", "Five tries"])


def test_a_bar_opens_as_many_entries_as_it_names_and_says_that_they_are_past(released, api, console):
    page = console.open(api, "activity?by=month&as_of=2025-03-20")
    page.get_by_role("link", name=re.compile("Jan 1, 2025.*3 entries")).click()
    expect(page.locator(".row-title")).to_have_text(["Chore", "Two tries", "Wrong"])
    expect(page.locator(".past-banner")).to_contain_text("Jan 31, 2025")
    page.go_back()
    page.get_by_role("link", name=re.compile("Mar 1, 2025.*2 entries")).click()
    expect(page.locator(".row-title")).to_have_text(["Wrong", "Five tries"])
    console.go("search?changed=..2025-01-31")
    expect(page.locator(".row-head", has_text="Wrong")).to_contain_text("Retracted since")


def test_the_slider_steps_to_the_nearest_stop_and_names_the_release(released, api, console):
    page = console.open(api)
    field = page.get_by_label("As of")
    expect(page.locator(".tag-marks button:not(.crowded)").last).to_have_text("v1.0")
    for start, key, stop in [
        ("2025-02-20", "[", "v1.0"),
        ("2025-02-20", "]", re.compile("Mar 10")),
        ("2024-01-01", "]", re.compile("Jan 10")),
    ]:
        console.go(f"search?as_of={start}")
        expect(field).to_have_value(start)
        page.locator("header.time").press(key)
        expect(field).to_have_value(stop)
        expect(page).not_to_have_url(re.compile(start))


def test_a_step_that_is_under_way_neither_wipes_nor_overtakes_a_typed_moment(released, api, console):
    console.page.clock.install()
    page = console.open(api)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    page.locator("header.time").press("[")
    page.get_by_label("As of").fill("2025-01")
    page.clock.run_for(200)
    expect(page.locator(".past-banner")).to_contain_text("Mar 10")
    expect(page.get_by_label("As of")).to_have_value("2025-01")
    page.locator("header.time").press("[")
    page.get_by_label("As of").fill("2025-01")
    page.keyboard.press("Enter")
    page.clock.run_for(200)
    expect(page.locator(".past-banner")).to_contain_text("Jan 31")
