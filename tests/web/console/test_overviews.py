"""The board, the incidents, the graph, the activity and the sync state."""

from playwright.sync_api import expect

import git_kyb
from tests.team import team as team


def test_the_board_shows_deadlines_and_moves_cards(shop, visit):
    page = visit("board")

    def lane(name):
        return page.get_by_role("region", name=name)

    expect(page.locator(".deadlines li")).to_contain_text(
        ["LateAlert when the pool", "SoonRenew the wildcard"]
    )
    lane("Open").locator(".card").drag_to(lane("In progress"), source_position={"x": 4, "y": 4})
    expect(lane("In progress").locator(".card")).to_have_count(2)
    page.get_by_role("button", name="Mark as (pool-alert)").focus()
    for key in ("Enter", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_label("Resolution").fill("It pages at 80%.")
    page.keyboard.press("Enter")
    expect(lane("Done")).to_contain_text("It pages at 80%.")
    assert git_kyb.show(shop.memory, "pool-alert").entry.text("status") == "done"
    page.get_by_label("Assignee").fill("platform")
    expect(page.locator(".card a")).to_have_text(["Renew the wildcard certificate"])


def test_an_incident_is_followed_as_it_goes_on(shop, visit, console):
    console.page.clock.install()
    page = visit("incidents")
    going_on, over = page.locator(".incident").all()
    expect(over.locator(".timeline strong")).to_contain_text(["Started", "Mitigated", "Resolved"])
    expect(over).to_contain_text("lasted 2 h 38 min")
    expect(over.locator(".follow-ups")).to_have_text("Alert when the pool is 80% used")
    expect(over.locator(".follow-ups code")).to_have_text("pool")
    git_kyb.comment(shop.memory, "slow-search", "An index is missing.")
    page.clock.fast_forward(11_000)
    expect(going_on).to_contain_text("An index is missing.")
    going_on.get_by_role("button", name="Mark as (slow-search)").click()
    going_on.get_by_role("button", name="Mitigated").click()
    expect(going_on.locator(".timeline")).to_contain_text("Mitigated")


def test_the_graph_and_the_chart_lead_to_entries(visit, console):
    page = visit("graph")
    expect(page.locator(".cluster")).to_have_count(3)
    expect(page.locator(".cluster .superseded_by, .cluster .parent")).to_have_count(2)
    corners = [(box["x"], box["y"]) for node in page.locator(".node").all() if (box := node.bounding_box())]
    assert len(set(corners)) == len(corners) == 11
    page.get_by_role("link", name="Centre on deploy-weekly").press("Enter")
    expect(page.locator(".node")).to_have_count(3)
    page.get_by_role("link", name="1 step").click()
    expect(page.locator(".node")).to_have_count(2)
    page.get_by_role("link", name="Deploy on every merge").click()
    expect(page.locator("h1")).to_have_text("Deploy on every merge to main")

    console.go("activity").get_by_role("link", name="Day", exact=True).click()
    expect(page.locator(".bar")).to_have_count(30)
    expect(page.locator(".bar .agents")).to_have_count(3)
    expect(page.locator(".ranking").first).to_contain_text("coding-agent3")
    page.locator(".bar:has(.agents)").first.click()
    expect(page.locator(".row-title")).to_have_text(["Tests of retries need a fake clock"])


def test_the_first_publication_is_asked_about(team, serve, console):
    ann = team.clone("ann")
    ann.add("first")
    page = console.open(serve(ann.memory), "sync")
    expect(page.locator(".callout")).to_contain_text("Not published to origin yet")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("dialog")).to_contain_text("hub.git")
    assert team.hub.tip() is None
    page.get_by_role("dialog").get_by_role("button", name="Publish").click()
    expect(page.locator(".callout")).to_contain_text("Nothing to send")
    assert team.hub.stored_keys() == ["first"]
    ann.git("config", "kyb.globalRemote", str(team.folder / "missing.git"))
    ann.add("mine", scope="global")
    page.get_by_role("button", name="Sync now").click()
    expect(page.locator(".toast")).to_contain_text("global was not synced")
    expect(page.locator(".panel", has_text="Scope global")).to_contain_text("1 entry")
