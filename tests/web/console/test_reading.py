"""Search, an entry's page, its history, and the time slider."""

import re

from playwright.sync_api import expect

import git_kyb

TWICE, FIVE_TIMES = "Payment calls are retried twice, with jitter", "Payment calls are retried five times"


def test_search_follows_the_typing_and_the_filters_and_its_url_brings_it_back(shop, visit):
    git_kyb.add(
        shop.memory, "🙂 𝒜 certificate pinning", body="Ünïcode 🙂 before a certificate.", tags=["tls"]
    )
    page = visit()
    titles = page.locator(".row-title")
    assert "token" not in page.url
    page.keyboard.type("certifica")
    expect(titles).to_have_count(2)
    expect(page.locator(".row mark")).to_have_text(["certificate"] * 3)
    page.get_by_label("Kind").select_option("task")
    expect(titles).to_have_text(["Renew the wildcard certificate"])
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("certifica")
    expect(titles).to_have_text(["Renew the wildcard certificate"])
    page.get_by_label("Tag").fill("tls")
    page.get_by_role("link", name="Clear the filters").click()
    expect(titles).to_have_count(2)
    page.get_by_role("searchbox").fill("jitter twice")
    expect(titles.first).to_have_text(TWICE)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(TWICE)
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("jitter twice")


def test_the_list_tells_what_changed_since_a_release_and_grows_on_request(shop, visit):
    git_kyb.write_entries(shop.memory, [{"title": f"Filler {number}"} for number in range(30)])
    page = visit()
    expect(page.locator(".row")).to_have_count(25)
    page.get_by_label("Changed").select_option(label="Since v1.2")
    expect(page.locator(".summary")).to_contain_text("38 entries")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".row")).to_have_count(38)


def test_an_entry_shows_its_text_standing_code_backlinks_and_any_two_versions(shop, visit, console):
    git_kyb.edit(shop.memory, "retry-limit", anchors=["shop/gone.py"])
    page = visit("entry/retry-limit")
    expect(page.locator(".entry-head .badge")).to_have_text(["Active", re.compile("is gone$")])
    expect(page.locator(".prose h2")).to_have_text("What to do")
    expect(page.locator(".prose td").first).to_have_text("Charge")
    expect(page.locator("section", has_text="Anchors").locator("li")).to_have_text(
        ["shop/gone.py Gone", "shop/retry.py:RetryPolicy"]
    )
    expect(page.locator("section", has_text="Backlinks")).to_contain_text(
        "Tests of retries need a fake clock"
    )
    page.get_by_role("link", name="shop/retry.py:RetryPolicy").click()
    expect(page.locator(".row")).to_have_count(2)
    page.go_back()
    page.get_by_role("link", name="Compare versions").click()
    expect(page.locator(".diff ins")).to_contain_text(["standing: active", "- shop/gone.py"])
    page.get_by_role("radio", name="From").last.check()
    expect(page.locator(".diff del mark").first).to_have_text("five times")
    page.get_by_role("radio", name="To").nth(2).check()
    expect(page.locator(".diff")).not_to_contain_text("gone.py")
    page.reload()
    expect(page.locator(".diff ins").first).to_contain_text(TWICE)
    console.go("entry/deploy-weekly").locator(".callout").get_by_role("link", name="deploy-daily").click()
    page.locator(".prose").get_by_role("link", name="friday-freeze").click()
    expect(page.locator(".callout")).to_contain_text("No person has approved")
    expect(console.go("entry/retry-limt").locator(".empty")).to_contain_text("did you mean retry-limit?")
    console.was_refused(404)


def test_the_slider_moves_every_view_into_the_past_and_says_so(visit, console):
    page = visit("entry/retry-limit")
    banner, main = page.locator(".past-banner"), page.locator("main")
    expect(page.locator(".tag-marks button")).to_have_text(["v1.0", "v1.1", "v1.2"])
    page.get_by_role("button", name="v1.0").click()
    expect(page.locator("h1")).to_have_text(FIVE_TIMES)
    expect(banner).to_contain_text("You are looking at the past: the memory as of v1.0")
    expect(page.locator(".notices")).to_contain_text("has been changed since")
    expect(main.get_by_role("button")).to_have_count(0)
    then = {
        "Search": "3 entries",
        "Review": "Nothing is waiting",
        "Tasks": "There are no tasks",
        "Incidents": "There are no incidents",
        "Graph": "Nothing is linked",
        "Activity": "3 changes",
        "Sync": "This page always shows the present",
    }
    for view, text in then.items():
        page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
        expect(main).to_contain_text(text)
        expect(banner).to_be_visible()
    console.go("search?as_of=v1.0").get_by_role("slider").press("Home")
    expect(page.locator(".row-title")).to_have_text([FIVE_TIMES])
    page.keyboard.press("]")
    expect(page.locator(".row")).to_have_count(2)
    page.keyboard.press("t")
    page.keyboard.type("70 days ago\n")
    expect(page.locator(".row")).to_have_count(4)
    page.get_by_label("As of").fill("whenever")
    page.keyboard.press("Enter")
    expect(main).to_contain_text("is not a time")
    console.was_refused(400)
    page.keyboard.press("0")
    expect(page.locator(".summary")).to_contain_text("12 entries")
    expect(banner).to_have_count(0)
    expect(page).not_to_have_url(re.compile("as_of"))


def test_an_entrys_text_stays_text_in_every_view(repo, memory, api, console):
    markup = "<script>window.ran = 1</script><img src=/probe onerror='window.ran = 1'>"
    body = f"{markup}\n\n[a](javascript:window.ran=1) ![b]({api.url}/probe) [c]({api.url}/healthz) [[other]]"
    repo.commit()
    repo.git("tag", "<b>v1</b>")
    git_kyb.incident(memory, markup, key="other", fields={"service": markup})
    git_kyb.comment(memory, "other", markup)
    agent = git_kyb.Memory.open(repo.path, agent="<i>agent</i>")
    git_kyb.task(
        agent, markup, key="odd", body=body, tags=["<b>"], fields={"refs": "javascript:window.ran=1"}
    )
    page = console.open(api)
    for place in ("search?q=script", "review", "board", "incidents", "graph", "history/odd", "entry/odd"):
        expect(console.go(place).locator("main")).to_contain_text("<script>window.ran = 1</script>")
        expect(page.locator("main :is(script, img, b, [href^=javascript])")).to_have_count(0)
    expect(page.locator(".prose a")).to_have_text(["[image: b]", "c", "other"])
    assert page.evaluate("window.ran") is None and not any("probe" in url for url in console.requests)
    policy = api.send("GET", "/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
