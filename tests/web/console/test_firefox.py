"""The main flows in the system's Firefox, which Playwright cannot drive."""

import os
import shutil

import pytest

import git_kyb
from tests.team import TOOLS
from tests.web.console.browser import ZONE
from tests.web.console.sample import PLACES
from tests.web.console.test_writing import entry

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
DRIVER = shutil.which(TOOLS / "geckodriver/bin/geckodriver") or shutil.which("geckodriver")
pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not (FIREFOX and DRIVER), reason="Firefox or geckodriver is missing"),
]
TEXT = "return !document.querySelector('[aria-busy]') && document.querySelector(arguments[0])?.textContent"


@pytest.fixture
def firefox(serve):
    """It takes `serve` so that the browser is closed before its server is."""
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    service = webdriver.FirefoxService(DRIVER, env={**os.environ, "TZ": ZONE})
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1280, 700)
        yield driver


def test_searching_writing_reviewing_and_going_back(shop, serve, firefox):
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.support.wait import WebDriverWait

    def until(script, *given, holds=bool):
        WebDriverWait(firefox, 60, 0.05).until(lambda _: holds(firefox.execute_script(script, *given)), given)

    def see(selector, text):
        until(TEXT, selector, holds=lambda shown: text in (shown or ""))

    def press(*keys):
        ActionChains(firefox).send_keys(*keys).perform()

    def find(selector):
        return firefox.find_element("css selector", selector)

    def go(place):
        firefox.execute_async_script(
            "addEventListener('hashchange', () => arguments[1](), { once: true });"
            " location.hash = arguments[0]",
            f"#/{place}",
        )
        until(TEXT, "main h1")

    client = serve(shop.memory)
    firefox.get(f"{client.url}/#token={client.token}")
    see(".summary", "12 entries")
    firefox.execute_script(
        """window.errors = [];
        for (const name of ["error", "unhandledrejection", "securitypolicyviolation"])
            addEventListener(name, event => errors.push(String(event.message ?? event.reason ?? name)));"""
    )
    press("jitter twice")
    see(".row-title", "retried twice")
    press(Keys.DOWN, Keys.ENTER)
    see(".prose", "A third try")
    press("t", "v1.0", Keys.ENTER)
    see("h1", "retried five times")
    firefox.back()
    see("h1", "retried twice")
    firefox.back()
    see(".row-title:focus", "retried twice")

    go("new?kind=task")
    press("Renew")
    find("#field-due").send_keys("2031-01-15 09:00", Keys.ENTER)
    see("h1", "Renew")
    assert entry(shop, "renew").text("due") == "2031-01-14T20:00:00Z"
    find(".opens").click()
    firefox.find_element("xpath", "//button[.='Done']").click()
    git_kyb.comment(shop.memory, "renew", "A teammate's.")
    press("Renewed.", Keys.ENTER)
    see("dialog .diff", "A teammate's.")
    press(Keys.ENTER)
    see(".entry-head", "Done")

    go("review/repo/retry-clock")
    press("a")
    see(".toast", "Approved retry-clock")
    assert entry(shop, "retry-clock").standing == "active"
    for place in PLACES:
        go(place)
        assert not firefox.find_elements("css selector", "main .cause, main [role=alert]"), place
    assert firefox.execute_script("return errors") == []
