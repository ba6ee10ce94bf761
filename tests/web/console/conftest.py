"""A page in real Chromium. Its test fails on any error in the console, and on any request to elsewhere."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support import Repo
from tests.web.console import sample
from tests.web.console.browser import CHROMIUM, DESKTOP, ZONE, chromium, settled

_PATIENCE_MS = 60_000
expect.set_options(timeout=_PATIENCE_MS)


class Console:
    def __init__(self, page):
        self.page, self.url = page, None
        self.errors, self.requests, self.refusals = [], [], []
        page.on("console", lambda said: said.type in ("error", "warning") and self.errors.append(said.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, client, place=None):
        self.url = client.url
        self.page.goto(f"{client.url}/#token={client.token}")
        settled(self.page)
        return self.go(place) if place else self.page

    def go(self, place):
        self.page.evaluate(
            """place => new Promise(changed => {
                addEventListener("hashchange", () => changed(), { once: true });
                location.hash = place;
            })""",
            f"#/{place}",
        )
        settled(self.page)
        return self.page

    def wait(self, seconds=11):
        """Let the page's clock run on, so that it looks for news. The clock must have been installed."""
        settled(self.page)
        self.page.clock.fast_forward(seconds * 1000)

    def was_refused(self, status):
        """The browser itself logs each answer that is not a success."""
        self.page.evaluate("0")
        assert self.errors and all(f"status of {status}" in error for error in self.errors), self.errors
        self.errors.clear()
        # A page asks several things at once, and another of them may be refused a little later.
        self.refusals.append(f"status of {status}")


# Not for the session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("chromium is not on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def device():
    """A test of another device overrides this."""
    return DESKTOP


@pytest.fixture
def console(browser, serve, device):
    """It takes `serve` so that the page is closed before its server is."""
    with browser.new_context(**device, locale="en-US", timezone_id=ZONE) as context:
        context.set_default_timeout(_PATIENCE_MS)
        console = Console(context.new_page())
        yield console
        assert [one for one in console.errors if not any(known in one for known in console.refusals)] == []
        assert [url for url in console.requests if not url.startswith(f"{console.url}/")] == []


@pytest.fixture
def shop(tmp_path_factory, tmp_path, home):
    """A copy of the sample memory, which is built once."""
    built = tmp_path_factory.getbasetemp() / "shop"
    if not built.exists():
        sample.build(tmp_path / "building").path.rename(built)
    return Repo(shutil.copytree(built, tmp_path / "shop"))


@pytest.fixture
def visit(console, serve, shop):
    """`visit("board")` opens that view of the sample memory."""
    return lambda place=None, **options: console.open(serve(shop.memory, **options), place)
