"""The built extension in a real VS Code: code-server, driven through Chromium.

It takes minutes, so it runs only where KYB_CODE_SERVER names that program, which conda-forge has. With
UPDATE_PICTURE=1 it also takes the README's picture.
"""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

import git_kyb
from tests.relevance.shop import CRASH, GUARD, RETRYING, TWICE, Shop
from tests.support import eventually
from tests.web.console.browser import chromium

CHECKOUT, CODE_SERVER = Path(__file__).parents[2], os.environ.get("KYB_CODE_SERVER")
pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CODE_SERVER, reason="KYB_CODE_SERVER is not set")]
PICTURED = {"x": 0, "y": 35, "width": 980, "height": 365}
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.activityBar.location": "hidden",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.statusBar.visible": False,
    "workbench.colorTheme": "Default Light Modern",
    "breadcrumbs.enabled": False,
    "editor.minimap.enabled": False,
    "editor.hover.above": False,
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "telemetry.telemetryLevel": "off",
    "files.autoSave": "off",
    "[markdown]": {"files.autoSave": "afterDelay"},
}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    file = tmp_path_factory.mktemp("extension") / "git-kyb.vsix"
    subprocess.run([CHECKOUT / "install/vscode/build", file], check=True)
    return file


@pytest.fixture
def vscode(package, repo, home, tmp_path):
    # VS Code takes its PATH from a login shell, so the program goes where install/quickstart puts it.
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/git-kyb").symlink_to(shutil.which("git-kyb"))
    data = tmp_path / "data"
    path = {"PATH": f"{Path(CODE_SERVER).parent}{os.pathsep}{os.environ['PATH']}", "EXTENSIONS_GALLERY": "{}"}
    program = (CODE_SERVER, "--user-data-dir", data)
    repo.run(*program, "--install-extension", package, env=path)

    @contextmanager
    def running(*options, **settings):
        (data / "User").mkdir(exist_ok=True)
        (data / "User/settings.json").write_text(json.dumps(SETTINGS | settings))
        (data / "Machine").mkdir(exist_ok=True)
        (data / "Machine/settings.json").write_text(json.dumps(settings))
        quiet = ("--disable-telemetry", "--disable-update-check", "--disable-proxy")
        log = tmp_path / "log"
        with log.open("w") as output:
            server = subprocess.Popen(
                [*program, "--bind-addr", "127.0.0.1:0", *quiet, *options],
                env={**os.environ, **path, "PASSWORD": (password := os.urandom(16).hex())},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            url = eventually(lambda: re.search(r"listening on (http://\S+)", log.read_text()))[1]
            with chromium() as browser:
                page = browser.new_page(viewport={"width": 980, "height": 470})
                page.set_default_timeout(90_000)
                expect.set_options(timeout=90_000)
                page.route(lambda address: not address.startswith(url), lambda route: route.abort())
                page.request.post(f"{url}login", form={"password": password})
                page.goto(f"{url}?folder={repo.path}")
                page.locator(".explorer-folders-view").wait_for()
                try:
                    yield page
                finally:
                    page.screenshot(path=tmp_path / "last.png")
        finally:
            os.killpg(server.pid, signal.SIGTERM)
            server.wait()

    return running


def command(page, name):
    page.keyboard.press("F1")
    page.keyboard.type(name)
    page.locator(".quick-input-list .monaco-list-row", has_text=name).first.click()


def open_file(page, name):
    page.locator(".explorer-folders-view").get_by_text(name).dblclick()
    expect(page.locator(".tab.active")).to_contain_text(name)


def line(page, text):
    return page.locator(".view-line", has_text=text).first


def hover_over(page, text):
    box = line(page, text).bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 8)
    page.mouse.move(box["x"] + 45, box["y"] + 9, steps=3)
    return page.locator(".monaco-hover:visible")


def test_hover_links_diagnostics_and_recording(repo, vscode):
    repo.git("config", "user.name", "you")
    shop = Shop(repo)
    reason = "Row by row, the nightly import took four hours."
    git_kyb.decide(repo.memory, "Write in batches", rationale=reason, anchors=["pool.py:write"])
    with vscode("--disable-workspace-trust") as page:
        open_file(page, "pay.py")
        line(page, "def charge").click()
        page.keyboard.press("Control+a")
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.evaluate("text => navigator.clipboard.writeText(text)", RETRYING)
        page.keyboard.press("Control+v")
        page.locator(".squiggly-warning").first.wait_for()
        open_file(page, "pool.py")
        page.keyboard.press("Control+Shift+m")
        expect(page.locator(".markers-panel")).to_contain_text(TWICE)
        page.keyboard.press("Control+b")
        hover = hover_over(page, "if not batch.rows")
        expect(hover).to_contain_text(CRASH)
        expect(hover).to_contain_text(reason)
        if os.environ.get("UPDATE_PICTURE"):
            page.screenshot(path=CHECKOUT / "man/editor.png", clip=PICTURED)
        hover.get_by_role("link", name=shop.fix[:10]).click()
        expect(page.locator(".tab.active")).to_contain_text(".diff")
        line(page, CRASH).wait_for()

        page.locator(".tab", has_text="pool.py").click()
        line(page, "return 0").click()
        page.keyboard.press("End")
        page.keyboard.type(" + 1")
        expect(page.locator(".markers-panel")).to_contain_text("This alters pool.py:write")
        page.keyboard.press("Escape")
        page.keyboard.press("Control+.")
        page.locator(".action-widget").get_by_text("Confirm that write-in-batches").wait_for()
        page.keyboard.press("Enter")
        expect(page.locator(".markers-panel")).not_to_contain_text("This alters")

        page.keyboard.press("Shift+ArrowUp")
        command(page, "Record a Lesson About the Selection")
        line(page, "title:").wait_for()
        page.keyboard.type("Empty batches come")
        [draft] = repo.path.glob(".git/kyb/drafts/*/*.md")
        eventually(lambda: "batches come" in draft.read_text())
        page.keyboard.type(" from retries")
        eventually(lambda: "from retries" in draft.read_text())
        # VS Code drops a save that is asked for while its own is under way.
        page.locator(".tab.active:not(.dirty)").wait_for()
        page.wait_for_timeout(2000)
        assert git_kyb.list_entries(repo.memory).total == 1
        page.keyboard.press("Control+s")
        page.get_by_text("recorded empty-batches-come-from-retries").first.wait_for()
        page.keyboard.type(" at night")
        eventually(lambda: "at night" in draft.read_text())
        page.locator(".tab.active:not(.dirty)").wait_for()
        page.wait_for_timeout(2000)
        page.locator(".tab.active").click(button="middle")
        eventually(lambda: not draft.exists())
    entry = git_kyb.show(repo.memory, "empty-batches-come-from-retries").entry
    assert (entry.kind, entry.standing, entry.items("anchors")) == ("lesson", "active", ["pool.py:6-7"])
    assert entry.title == "Empty batches come from retries at night"
    assert GUARD in (repo.path / "pool.py").read_text()


def test_it_waits_for_trust_and_says_what_to_do_without_the_program(shop, repo, vscode, tmp_path):
    program, started = tmp_path / "git-kyb", tmp_path / "started"
    program.write_text(f"#!/bin/sh\ntouch {started}\nrm $0\nexit 2\n")
    program.chmod(0o755)
    settings = {"gitKyb.path": str(program), "security.workspace.trust.startupPrompt": "always"}
    with vscode(**settings) as page:
        page.get_by_role("button", name=re.compile("No, I don't trust")).click()
        open_file(page, "pool.py")
        line(page, "if not batch.rows").wait_for()
        page.wait_for_timeout(15_000)
        assert not started.exists()
        command(page, "Manage Workspace Trust")
        page.get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
        page.get_by_text("it may be too old").first.wait_for()
        assert started.exists()
        page.get_by_role("button", name="Try Again").click()
        page.get_by_text("is not there. Run install/quickstart").first.wait_for()
