"""Takes man/console.png anew, from the sample memory: `python -m tests.web.console.screenshot`."""

from pathlib import Path

from tests.bench.harness import workspace
from tests.web.console import sample
from tests.web.console.browser import chromium, settled
from tests.web.serving import on_a_thread

PICTURE = Path(__file__).parents[3] / "man" / "console.png"


def main():
    with (
        workspace(None) as folder,
        on_a_thread(sample.build(folder / "shop").memory) as client,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1200, "height": 690}, device_scale_factor=1.5)
        page.goto(f"{client.url}/#token={client.token}")
        settled(page)
        page.goto(f"{client.url}/#/entry/retry-limit?as_of=v1.2")
        page.locator(".past-banner").wait_for()
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
