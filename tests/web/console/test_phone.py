"""Under a finger."""

import pytest
from playwright.sync_api import expect

import git_kyb
from tests.web.console.browser import PHONE
from tests.web.console.sample import PLACES

# Links within a sentence and a chart's bars are exempt, as are lines of code.
# A row is one target, as is a box with its label.
SMALL_TARGETS = """() => [...document.querySelectorAll("a[href], button, input, select, textarea, summary")]
    .filter(one => one.checkVisibility())
    .filter(one => !one.closest(".prose, .callout p, h1, .badge, .crowded, .bars, .line"))
    .map(one => [one, (one.closest(".row:has(.row-title), .source, label") ?? one).getBoundingClientRect()])
    .filter(([one, box]) => Math.min(box.width, box.height) < 43.5)
    .map(([one, box]) => `${box.width}x${box.height} ${one.outerHTML.slice(0, 90)}`)"""


@pytest.fixture
def device():
    return PHONE


def test_every_view_fits_and_its_targets_are_large_enough(shop, visit, console):
    git_kyb.edit(shop.memory, "retry-limit", title="W" * 200, tags=["t" * 90], anchors=["a/" * 60 + "b.py"])
    page, small = visit("sync"), {}
    for place in PLACES:
        assert console.go(place).evaluate("document.documentElement.scrollWidth") == 360, place
        expect(page.get_by_role("link", name="Sync")).to_be_in_viewport()
        small |= dict.fromkeys(page.evaluate(SMALL_TARGETS), place)
    assert small == {}


def test_a_tag_can_be_tapped_and_a_past_version_says_so_at_once(shop, visit):
    page = visit("entry/retry-limit")
    page.get_by_role("button", name="v1.1").tap()
    expect(page.locator(".past-banner")).to_contain_text("v1.1")
    page.get_by_label("Go to a release").select_option("v1.0")
    expect(page.locator(".past-banner")).to_contain_text("v1.0")
    expect(page.get_by_text("this is a past version")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Compare versions").scroll_into_view_if_needed()
    expect(page.locator(".past-banner")).to_be_in_viewport(ratio=0.9)
