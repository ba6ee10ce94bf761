"""The review queue, disputes and the editor."""

from playwright.sync_api import expect

import git_kyb
from tests.support import FAKE_TOKEN
from tests.team import team as team
from tests.web.console.browser import settled


def entry(repo, key):
    return git_kyb.show(repo.memory, key).entry


def press(page, key, *, said):
    settled(page)
    page.keyboard.press(key)
    expect(page.locator(".toast")).to_contain_text(said)
    settled(page)


def test_the_queue_is_worked_from_the_keyboard(shop, visit):
    page = visit()
    for key in ("Escape", "g", "r"):
        page.keyboard.press(key)
    title = page.locator("h2.title")
    expect(page.locator(".diff ins mark")).to_have_text("Hotfixes are exempt.")
    page.keyboard.press("j")
    expect(page.locator(".side")).to_contain_text(["accept the same event twice", "now says 24 hours"])
    page.keyboard.press("j")
    expect(title).to_have_text("Tests of retries need a fake clock")
    assert page.url.endswith("#/review/repo/retry-clock")
    press(page, "d", said="Dismissed retry-clock")
    assert entry(shop, "retry-clock").standing == "retracted"
    press(page, "u", said="Undone")
    assert entry(shop, "retry-clock").standing == "unreviewed"
    expect(title).to_have_text("Tests of retries need a fake clock")
    expect(page.locator(".queue a").nth(2)).to_have_attribute("aria-current", "true")
    press(page, "v", said="Verified retry-clock")
    expect(page.locator(".callout")).to_contain_text("shop/retry.py:RetryPolicy has changed")
    press(page, "a", said="Approved retry-limit")
    expect(page.locator(".places .count")).to_have_text("2")
    press(page, "a", said="Approved webhook-retries")
    press(page, "d", said="Dismissed friday-freeze")
    expect(page.locator("main")).to_contain_text("Nothing is waiting for review")
    assert entry(shop, "friday-freeze").body == "Nobody is there to watch them."
    assert [entry(shop, key).standing for key in ("retry-clock", "webhook-retries")] == ["verified", "active"]


def test_a_capture_is_shared_only_by_the_button_that_says_so(repo, memory, api, console):
    hook = git_kyb.Memory.open(repo.path, agent="hook")
    for key in ("kept", "shared"):
        git_kyb.add(hook, f"To be {key}", key=key, scope="private", fields={"captured": "guess"})
    page = console.open(api, "review/private/kept")
    expect(page.get_by_role("button", name="Approve and share")).to_be_visible()
    press(page, "p", said="Approved kept")
    press(page, "a", said="Approved shared")
    console.go("entry/kept")
    press(page, "v", said="Verified kept")
    assert [git_kyb.show(memory, key).scope for key in ("kept", "shared")] == ["private", "repo"]


def test_a_verdict_never_passes_to_text_that_was_not_seen(shop, visit, console):
    page = visit("review/repo/retry-clock")
    git_kyb.edit(git_kyb.Memory.open(shop.path, agent="other"), "retry-clock", body="Slipped in.")
    press(page, "a", said="changed while you were reading")
    console.was_refused(409)
    expect(page.locator(".prose")).to_have_text("Slipped in.")
    page.keyboard.type("/deploy")
    expect(page.get_by_role("searchbox")).to_have_value("deploy")
    assert entry(shop, "retry-clock").standing == "unreviewed"


def test_a_clash_shows_its_sides_next_to_each_other_and_is_settled(team, serve, console):
    ann, bob = team.pair()
    ann.add("second", "Old.")
    ann.sync()
    bob.sync()
    for clone, word in ((ann, "two"), (bob, "five")):
        clone.edit("first", body=f"We try {word} times.")
        clone.edit("second", title=f"Pause {word}", body=f"Wait {word} seconds.")
    ann.sync()
    page = console.open(serve(bob.memory), "sync")
    expect(page.locator(".callout")).to_contain_text("2 writes not yet sent")
    expect(page.locator(".unsent li")).to_contain_text(["second", "first"])
    press(page, "s", said="2 writes received")
    expect(page.locator(".callout")).to_contain_text("Nothing to send")
    sides = console.go("entry/first").locator(".side")
    assert sorted(sides.locator("mark").all_inner_texts()) == ["five", "two"]
    left, right = (side.bounding_box() for side in sides.all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    sides.filter(has_text="ann").get_by_role("button", name="Keep side").click()
    expect(page.locator(".prose")).to_have_text("We try two times.")

    console.go("edit/second")
    title, body = (page.get_by_role("group", name=f"Which {name}?") for name in ("title", "body"))
    expect(title.locator(".side mark")).to_have_count(2)
    body.get_by_label("Write my own").check()
    text = body.get_by_role("textbox")
    assert sorted(text.input_value().split("\n\n")) == ["Wait five seconds.", "Wait two seconds."]
    text.fill("Wait three seconds.")
    page.get_by_role("button", name="Save").click()
    expect(title.get_by_role("radio").first).to_be_focused()
    title.get_by_role("radio", name="ann").check()
    press(page, "Control+Enter", said="Saved second")
    saved = bob.entry("second")
    assert (saved.title, saved.body, saved.standing) == ("Pause two", "Wait three seconds.", "active")


def test_the_editor_keeps_the_text_through_a_conflict_a_reload_and_the_past(shop, visit, console):
    page = visit("edit/retry-limit")
    body = page.get_by_label("Body")
    body.fill("Mine, *at length*.")
    page.get_by_label("Anchors").fill("")
    git_kyb.edit(shop.memory, "retry-limit", body="Theirs.", tags=["http"])
    expect(console.go("edit/retry-limit?as_of=v1.0").locator("main")).to_contain_text("cannot be edited")
    console.go("edit/retry-limit").reload()
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".preview em")).to_have_text("at length")
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Reason").fill("Shorter")
    page.route("**/api/edit", lambda route: route.fulfill(body="A proxy's page"), times=1)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("the server does not answer")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("You both changed: body")
    expect(page.get_by_role("alert").locator("ins").last).to_have_text("Theirs.")
    expect(body).to_have_value("Mine, *at length*.")
    console.was_refused(409)
    assert entry(shop, "retry-limit").body == "Theirs."
    page.get_by_role("button", name="Save mine over theirs").click()
    expect(page.locator("article .prose")).to_have_text("Mine, at length.")
    saved = entry(shop, "retry-limit")
    assert (saved.items("tags"), saved.items("anchors")) == (["http", "payments"], [])
    assert git_kyb.log(shop.memory, "retry-limit").versions[0].reason == "Shorter"
    expect(console.go("edit/retry-limit").locator(".callout")).to_have_count(0)


def test_an_empty_memory_leads_to_its_first_entry_and_on_through_its_life(repo, api, console):
    page = console.open(api)
    expect(page.locator("main")).to_contain_text("git kyb import")
    for place in ("review", "board", "incidents", "graph", "activity", "sync", "search"):
        expect(console.go(place).locator("h1")).to_have_count(1)
    page.get_by_role("link", name="Write the first entry").click()
    page.get_by_label("Title").fill("Rotate the keys")
    page.get_by_label("Kind").select_option("task")
    page.get_by_label("Priority").select_option("high")
    page.get_by_label("Tags").fill("ops, Security")
    page.get_by_label("Body").fill(FAKE_TOKEN)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("looks like a secret")
    console.was_refused(403)
    page.get_by_label("Body").fill("Every quarter.")
    press(page, "Control+Enter", said="Saved rotate-the-keys")
    made = entry(repo, "rotate-the-keys")
    assert (made.kind, made.text("priority"), made.items("tags")) == ("task", "high", ["ops", "security"])
    page.get_by_placeholder("Add a comment").fill("Started.")
    page.keyboard.press("Enter")
    expect(page.locator(".comments li")).to_contain_text("Started.")
    api.write("add", title="Rotate monthly", key="monthly")
    for action, text in {"Dispute": "Too seldom.", "Supersede": "monthly", "Retract": "Never true."}.items():
        page.get_by_role("button", name=action).click()
        page.keyboard.type(f"{text}\n")
        expect(page.locator(".entry-head")).to_contain_text(f"{action.removesuffix('e')}ed")
        expect(page.locator("article")).to_contain_text(text)
        expect(page.get_by_role("dialog")).to_have_count(0)
