"""Neither the user's text nor a teammate's is lost while both write."""

import pytest
from playwright.sync_api import expect

import git_kyb
from tests.team import team as team
from tests.web.console.browser import settled
from tests.web.console.test_writing import entry, press


@pytest.mark.parametrize(
    ("place", "key", "clicks", "field"),
    [
        ("incidents", "slow-search", ["Mark as (slow-search)", "Resolved"], "resolution"),
        ("entry/retry-limit", "retry-limit", ["Dispute"], "reason"),
    ],
)
def test_a_dialog_shows_what_came_meanwhile_and_can_be_sent_again(
    shop, visit, console, place, key, clicks, field
):
    page = visit(place)
    dialog = page.get_by_role("dialog")

    def open_dialog():
        for name in clicks:
            page.get_by_role("button", name=name).click()

    open_dialog()
    page.keyboard.type("An index was missing.")
    page.keyboard.press("Escape")
    open_dialog()
    for comment in ("Not so fast.", "Nor now."):
        git_kyb.comment(shop.memory, key, comment)
        dialog.get_by_role("textbox").press("Enter")
        expect(dialog.locator("ins").last).to_contain_text(comment)
    console.was_refused(409)
    assert not entry(shop, key).text(field)
    dialog.get_by_role("textbox").press("Enter")
    expect(dialog).to_have_count(0)
    assert "An index was missing." in entry(shop, key).text(field)
    assert len(entry(shop, key).items("comments")) == 2


def test_a_field_that_is_edited_after_the_warning_builds_on_the_teammates(shop, visit, console):
    page = visit("edit/friday-freeze")
    page.get_by_label("Title").fill("No deploys on Friday")
    git_kyb.edit(shop.memory, "friday-freeze", body="Theirs.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("You changed other fields")
    expect(page.get_by_label("Body")).to_have_value("Theirs.")
    page.get_by_label("Body").press("End")
    page.keyboard.type(" Mine.")
    git_kyb.edit(shop.memory, "friday-freeze", tags=["later"])
    page.get_by_role("button", name="Save mine too").click()
    expect(page.get_by_label("Tags")).to_have_value("deploy, later")
    console.was_refused(409)
    press(page, "Control+Enter", said="Saved")
    saved = entry(shop, "friday-freeze")
    assert (saved.title, saved.body) == ("No deploys on Friday", "Theirs. Mine.")
    assert saved.items("tags") == ["deploy", "later"]


def test_half_a_comment_outlives_other_writes_and_a_reload(shop, visit, console):
    console.page.clock.install()
    page = visit("entry/slow-search")
    comment = page.get_by_placeholder("Add a comment")
    comment.fill("Half a thought")
    page.get_by_role("button", name="Verify").click()
    expect(page.locator(".entry-head")).to_contain_text("Verified")
    expect(comment).to_have_value("Half a thought")
    page.reload()
    comment.press("Home")
    git_kyb.comment(shop.memory, "slow-search", "A teammate's.")
    console.wait()
    expect(page.locator(".comments li")).to_contain_text(["A teammate's."])
    page.keyboard.type("Only: \n")
    expect(page.locator(".comments li")).to_have_count(2)
    expect(page.locator(".comments")).to_contain_text("Only: Half a thought")
    expect(comment).to_have_value("")


def test_each_kind_has_its_own_draft_and_discard_asks_first(api, console):
    page = console.open(api, "new")
    title = page.get_by_label("Title")
    title.fill("An old note")
    console.go("incidents").get_by_role("link", name="New incident").click()
    expect(page.get_by_label("Kind")).to_have_value("incident")
    expect(title).to_have_value("")
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_role("searchbox")).to_be_visible()
    console.go("new").get_by_role("button", name="Discard").click()
    page.get_by_role("button", name="Cancel").click()
    expect(title).to_have_value("An old note")
    page.get_by_role("button", name="Start over").click()
    page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    expect(title).to_have_value("")


def test_undo_has_a_redo_and_its_key_ends_with_the_page(memory, api, console):
    console.page.clock.install()
    page = console.open(api, "new")
    page.get_by_label("Title").fill("Fresh")
    page.get_by_label("Body").fill("See [[nowhere]].")
    press(page, "Control+Enter", said="Saved fresh")
    press(page, "u", said="Undone")
    expect(page.locator("main")).to_contain_text("git kyb import")
    page.get_by_role("button", name="Redo").click()
    expect(page.locator("h1")).to_have_text("Fresh")
    expect(page.locator(".toast")).to_contain_text("Redone")
    console.go("board").keyboard.press("u")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    console.wait(40)
    expect(page.locator(".toast")).to_have_count(0)
    assert sum(url.endswith("/api/undo") for url in console.requests) == 2
    assert git_kyb.show(memory, "fresh").entry.body == "See [[nowhere]]."


def test_closing_the_tab_on_unsent_text_is_asked_about(api, console):
    page = console.open(api, "new")
    page.get_by_label("Title").click()
    page.keyboard.type("Not saved")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    asked.value.dismiss()
    settled(page)
    expect(page.get_by_label("Title")).to_have_value("Not saved")


def test_a_kind_that_is_switched_away_and_back_changes_nothing(shop, visit):
    page, before = visit("edit/drop-flag"), entry(shop, "drop-flag")
    for kind in ("incident", "note", "task"):
        page.get_by_label("Kind").select_option(kind)
    expect(page.get_by_label("Status")).to_have_value("done")
    press(page, "Control+Enter", said="Nothing changed")
    assert entry(shop, "drop-flag") == before


def test_typed_text_follows_an_entry_to_another_kind_and_scope(team, serve, console):
    ann, bob = team.pair()
    bob.add("chore", kind="task")
    bob.sync()
    page = console.open(serve(bob.memory), "edit/chore")
    page.get_by_label("Body").fill("Typed at length.")
    page.get_by_label("Assignee").fill("on-call")
    ann.sync()
    ann.edit("chore", kind="note")
    ann.sync()
    bob.add("unrelated")
    bob.sync()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("ann changed it")
    expect(page.get_by_label("Assignee")).to_have_value("on-call")
    console.was_refused(409)
    git_kyb.move(bob.memory, "chore", scope="private")
    page.get_by_role("button", name="Save mine too").click()
    expect(page.get_by_role("alert")).to_contain_text("moved to the scope private")
    console.was_refused(404)
    page.reload()
    page.get_by_label("Body").focus()
    press(page, "Control+Enter", said="Saved chore")
    saved = bob.entry("private/chore")
    assert (saved.kind, saved.body, saved.text("assignee")) == ("note", "Typed at length.", "on-call")


def test_a_comment_whose_answer_was_lost_is_added_once(memory, api, console):
    def lose_the_answer(route):
        route.fetch()
        route.fulfill(body="A proxy's page")

    git_kyb.add(memory, "Pool")
    page = console.open(api, "entry/pool")
    page.route("**/api/comment", lose_the_answer, times=1)
    page.get_by_placeholder("Add a comment").fill("Halved.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("the server does not answer")
    git_kyb.comment(memory, "pool", "In between.")
    press(page, "Enter", said="had arrived already")
    expect(page.locator(".comments li")).to_contain_text(["Halved.", "In between."])
    expect(page.locator(".comments li")).to_have_count(2)
