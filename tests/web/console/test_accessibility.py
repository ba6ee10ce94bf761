"""axe-core on every view, light and dark, on a desktop and on a phone."""

import pytest
from playwright.sync_api import expect

import git_kyb
from tests.team import TOOLS
from tests.web.console.browser import DESKTOP, PHONE
from tests.web.console.sample import PLACES

AXE = TOOLS / "axe/node_modules/axe-core/axe.min.js"
pytestmark = pytest.mark.skipif(not AXE.exists(), reason="axe-core is not in .tools; install/test gets it")
# Only colours differ in the dark, so only the rules about them run a second time.
OPTIONS = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
SERIOUS = """async options => {
    const { violations, passes } = await axe.run({ ...options, preload: false, resultTypes: ["violations"] });
    if (!passes.length) throw new Error("axe-core checked nothing");
    return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`));
}"""


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_nothing_serious_is_found(shop, serve, console):
    page, found = console.page, {}
    page.add_init_script(path=AXE)

    def check(name):
        for scheme, options in OPTIONS.items():
            page.emulate_media(color_scheme=scheme)
            found.update(dict.fromkeys(page.evaluate(SERIOUS, options), f"{name}, {scheme}"))

    client = serve(shop.memory)
    page.goto(client.url)
    expect(page.get_by_label("Token")).to_be_visible()
    check("signing in")
    console.open(client, "sync")
    for place in PLACES:
        console.go(place)
        check(place)
    console.go("entry/pool-alert").get_by_role("button", name="Verify").click()
    expect(page.locator(".entry-head")).to_contain_text("Verified")
    page.get_by_role("button", name="Mark as").click()
    check("a menu and a toast")
    page.get_by_role("button", name="Done").click()
    git_kyb.comment(shop.memory, "pool-alert", "Not yet.")
    page.keyboard.type("It pages.\n")
    expect(page.get_by_role("alert")).to_be_visible()
    check("a dialog")
    console.was_refused(409)
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    check("the keys")
    assert found == {}
