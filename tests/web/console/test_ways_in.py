"""Paths, tags and links are completed and checked by the server, and its rules decide what is offered."""

from playwright.sync_api import expect

import git_kyb
from tests.web.console.test_writing import entry, press


def test_a_path_in_the_search_box_leads_to_what_why_knows(visit, console):
    page = visit()
    page.keyboard.type("op/ret")
    expect(page.locator(".paths a")).to_have_text(["shop/retry.py2 entries"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("shop/retry.py")
    expect(page.locator(".row")).to_have_count(2)
    console.go("search").keyboard.type("shop/retry.py:1\n")
    expect(page.locator(".source").first).to_contain_text("wrote these lines of shop/retry.py")
    page.get_by_label("Path").fill("retry.py:1")
    page.keyboard.press("Enter")
    expect(page.locator(".paths a .mono")).to_have_text(["shop/retry.py:1"])
    console.was_refused(404)
    page.get_by_label("Path").fill("retr")
    expect(page.locator("datalist [value='shop/retry.py']:only-child")).to_be_attached()


def test_an_entry_in_the_place_of_another_says_so(repo, memory, api, console):
    repo.commit("Start", {"pool.py": "SOCKETS = 4\n"})
    git_kyb.add(memory, "Four sockets", key="four", anchors=["pool.py"])
    git_kyb.add(memory, "Eight sockets", key="eight")
    git_kyb.supersede(memory, "four", "eight")
    page = console.open(api, "code?path=pool.py")
    expect(page.locator(".row")).to_contain_text(["Eight sockets"])
    expect(page.locator(".row")).to_contain_text("replaces four")
    git_kyb.add(memory, "My own", key="eight", scope="private")
    expect(console.go("search").locator(".row")).to_contain_text("Hides the active entry in repo")
    expect(console.go("code?path=pool.py").locator(".notices")).to_contain_text("repo/eight is left out")
    expect(console.go("entry/repo/eight").locator(".callout")).to_contain_text("Hidden by private/eight")


def test_answers_from_history_are_not_called_an_empty_memory(repo, api, console):
    repo.commit("Limit the pool\n\nThe gateway drops a fifth socket.", {"pool.py": "SOCKETS = 4\n"})
    page = console.open(api, "board")
    expect(page.locator(".notices")).to_contain_text("no memory yet")
    for place in ("search?q=gateway", "search?q=pool.py", "code?path=pool.py&whole=1"):
        expect(console.go(place).locator(".source")).to_have_count(1)
        expect(page.locator(".notices")).not_to_contain_text("no memory yet")


def test_a_text_that_names_no_moment_is_not_the_past(visit, console):
    page = visit("search?as_of=banana")
    expect(page.locator("main")).to_contain_text("is not a time")
    expect(page.locator(".past, .past-banner")).to_have_count(0)
    assert "banana" not in page.title()
    console.was_refused(400)


def test_closed_tasks_pass_the_filter_and_a_key_keeps_its_case(shop, visit, console):
    page = visit("search?kind=task")
    expect(page.locator(".row", has_text="Remove the retry flag")).to_contain_text("Done")
    console.go("entry/new-api").get_by_role("button", name="Supersede").click()
    page.keyboard.type("new-api\n")
    expect(page.get_by_role("alert")).to_contain_text("new-api")
    assert "New-api" not in page.locator("body").inner_text()
    console.was_refused(400)


def test_the_editor_suggests_tags_marks_broken_links_and_reads_times_in_the_browsers_zone(shop, visit):
    page = visit("new?kind=task")
    page.get_by_label("Title").fill("Renew")
    expect(page.get_by_label("Due")).to_be_in_viewport()
    page.get_by_label("Due").fill("2031-01-15 09:00")
    page.get_by_label("Tags").fill("deploy, pay")
    expect(page.locator("#field-tags ~ datalist [value='deploy, payments']:only-child")).to_be_attached()
    page.get_by_label("Body").fill("See [[retry-limit]] and [[nowhere]].")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".preview .broken")).to_have_text(["nowhere"])
    press(page, "Control+Enter", said="Saved renew")
    expect(page.locator("article .broken")).to_have_text(["nowhere"])
    expect(page.locator(".facts")).to_contain_text("Jan 15, 2031, 9:00")
    assert entry(shop, "renew").text("due") == "2031-01-14T20:00:00Z"
    page.keyboard.press("e")
    expect(page.get_by_label("Due")).to_have_value("2031-01-15 09:00")
    page.go_back()
    page.get_by_role("link", name="Compare versions").click()
    expect(page.locator(".diff")).to_contain_text("2031-01-15 09:00+13:00")


def test_the_editor_changes_a_status_as_mark_does(shop, visit, console):
    page = visit("edit/pool-alert")
    page.get_by_label("Status").select_option("done")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Resolution")).to_be_focused()
    page.keyboard.type("It pages.")
    press(page, "Control+Enter", said="Saved pool-alert")
    assert entry(shop, "pool-alert").text("resolution") == "It pages."
    console.go("edit/checkout-502").get_by_label("Status").select_option("open")
    press(page, "Control+Enter", said="Saved checkout-502")
    reopened = entry(shop, "checkout-502")
    assert [reopened.text(name) for name in ("status", "resolution", "resolved_at")] == ["open", "", ""]


def test_an_incident_that_comes_again_is_numbered_and_shows_the_earlier_one(memory, api, console):
    git_kyb.incident(memory, "Checkout fails")
    git_kyb.mark(memory, "checkout-fails", "resolved", text="Restarted the workers.")
    page = console.open(api, "new?kind=incident")
    page.get_by_label("Title").fill("Checkout fails")
    press(page, "Control+Enter", said="Saved checkout-fails-2")
    expect(page.locator("article")).to_contain_text("Restarted the workers.")


def test_each_dismissal_does_what_its_button_says(shop, visit):
    git_kyb.dispute(git_kyb.Memory.open(shop.path, agent="other"), "friday-freeze", reason="Too strict.")
    page = visit("review/repo/friday-freeze")
    expect(page.get_by_role("button", name="Dismiss the edit")).to_be_visible()
    page.get_by_role("button", name="Dismiss and retract").click()
    expect(page.locator(".toast")).to_contain_text("Dismissed friday-freeze")
    assert entry(shop, "friday-freeze").standing == "retracted"


def test_an_agents_token_is_offered_only_what_it_may_do(memory, guests, console):
    git_kyb.add(memory, "Reviewed")
    guests["agent"].write("add", title="Its own")
    page = console.open(guests["agent"], "entry/reviewed")
    expect(page.locator("article > .actions > *")).to_have_text(["Edite", "Disputex"])
    console.go("entry/its-own").get_by_role("button", name="Retract").click()
    page.keyboard.type("A mistake.\n")
    expect(page.locator(".entry-head")).to_contain_text("Retracted")
