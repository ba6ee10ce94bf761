"""The page follows what others write, and keeps the user's place."""

import pytest
from playwright.sync_api import expect

import git_kyb
from tests.support import eventually
from tests.team import team as team
from tests.web.console.browser import settled
from tests.web.console.test_writing import entry, press


@pytest.fixture(autouse=True)
def _clock(console):
    console.page.clock.install()


def test_a_search_follows_the_memory_while_its_box_has_the_focus(memory, api, console):
    page = console.open(api)
    box, titles = page.get_by_role("searchbox"), page.locator(".row-title")
    expect(box).to_be_focused()
    git_kyb.add(memory, "Pools are small")
    console.wait()
    expect(titles).to_have_text(["Pools are small"])
    page.keyboard.type("pools ")
    page.keyboard.press("Home")
    expect(page.locator(".summary")).to_contain_text("The best first")
    git_kyb.add(memory, "Pools are shared")
    console.wait()
    expect(titles).to_have_count(2)
    page.keyboard.type("shared ")
    expect(box).to_have_value("shared pools ")
    expect(titles.first).to_have_text("Pools are shared")
    expect(page.locator(".row time").first).to_have_text("just now")
    # As on the command line, which has no "yesterday".
    console.wait(30 * 3600)
    expect(page.locator(".row time").first).to_have_text("30 hours ago")
    expect(box).to_be_focused()


def test_sync_follows_a_sync_from_the_terminal(team, serve, console):
    ann, _ = team.pair()
    ann.add("second")
    page = console.open(serve(ann.memory), "sync")
    expect(page.locator(".callout")).to_contain_text("1 write not yet sent")
    ann.sync()
    console.wait()
    expect(page.locator(".callout")).to_contain_text("Nothing to send")
    expect(page.get_by_role("img", name="Nothing to send")).to_be_visible()


def test_text_that_came_in_by_itself_is_not_accepted_by_the_next_key(shop, visit, console):
    page = visit("review/repo/retry-clock")
    git_kyb.edit(git_kyb.Memory.open(shop.path, agent="other"), "retry-clock", body="Slipped in.")
    console.wait()
    expect(page.locator(".prose")).to_have_text("Slipped in.")
    press(page, "a", said="changed while you were reading")
    assert entry(shop, "retry-clock").standing == "unreviewed"
    press(page, "a", said="Approved retry-clock")


def test_a_look_for_news_never_moves_the_place_in_the_queue(shop, visit, console):
    page, held = visit("review"), []
    git_kyb.add(shop.memory, "News")
    page.route("**/api/review?limit=100", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/review?limit=100"):
        console.wait()
    page.keyboard.type("jj")
    expect(page.locator("h2.title")).to_have_text("Tests of retries need a fake clock")
    with page.expect_request_finished(lambda request: "show?key=repo%2Ffriday-freeze" in request.url):
        held[0].continue_()
    assert page.url.endswith("/retry-clock")

    # A teammate settles it, so the next one comes in by itself and has not been read.
    git_kyb.ack(shop.memory, ["retry-clock"])
    eventually(lambda: console.wait() or "Payment calls" in page.locator("h2.title").inner_text())
    press(page, "a", said="changed while you were reading")
    assert git_kyb.show(shop.memory, "retry-limit").code_changed


def test_the_editor_stays_as_it_is_while_the_count_for_review_follows(shop, visit, console):
    page = visit("edit/retry-limit")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".preview")).to_be_visible()
    expect(page.locator(".places .count")).to_have_text("4")
    git_kyb.add(git_kyb.Memory.open(shop.path, agent="other"), "One more")
    console.wait()
    expect(page.locator(".places .count")).to_have_text("5")
    expect(page.locator(".preview")).to_be_visible()
    for place in ("board", "search", "graph"):
        console.go(place)
    assert sum(url.endswith("review?limit=1") for url in console.requests) == 2


def test_a_page_comes_back_by_itself_once_the_server_answers(memory, api, console):
    page, console.url = console.page, api.url
    page.route("**/session", lambda route: route.fulfill(body="A proxy's page"), times=1)
    page.goto(f"{api.url}/#token={api.token}")
    expect(page.locator("main")).to_contain_text("the server does not answer")
    console.wait()
    expect(page.get_by_role("searchbox")).to_be_visible()
    page.route("**/api/board?*", lambda route: route.fulfill(body="A proxy's page"), times=1)
    expect(console.go("board").locator("main")).to_contain_text("the server does not answer")
    console.wait()
    expect(page.locator("h1")).to_have_text("Tasks")


def test_back_forward_and_reload_keep_the_place(memory, api, console):
    git_kyb.write_entries(memory, [{"title": f"Filler {number}"} for number in range(40)])
    page = console.open(api)
    page.get_by_role("button", name="Show more").click()
    chosen, following = (page.locator(".row-title").nth(number) for number in (30, 31))
    chosen.focus()
    top, title = page.evaluate("scrollY"), chosen.inner_text()
    assert top > 1000
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(title)
    assert page.evaluate("scrollY") == 0
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(chosen).to_be_focused()
        assert page.evaluate("scrollY") == top
    page.keyboard.press("j")
    expect(following).to_be_focused()
    page.go_forward()
    expect(page.locator("h1")).to_have_text(title)

    console.go("search").evaluate("scrollTo(0, 600)")
    page.reload()
    settled(page)
    page.keyboard.press("j")
    expect(page.locator(".row-title:focus")).to_be_in_viewport()
    assert page.evaluate("scrollY") > 400
    expect(page.get_by_role("searchbox")).to_have_value("")
