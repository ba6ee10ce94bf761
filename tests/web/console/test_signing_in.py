"""Whose token a tab holds, and whose text it shows."""

import pytest
from playwright.sync_api import expect

import git_kyb
from git_kyb.web.opening import in_a_browser
from tests.web.console.browser import DESKTOP, settled
from tests.web.console.test_writing import press
from tests.web.tls_proxy import NAME


@pytest.fixture
def device():
    """The proxy's certificate is signed by nobody."""
    return {**DESKTOP, "ignore_https_errors": True}


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.locator(".brand")).to_be_visible()
    settled(page)


def test_a_draft_waits_for_its_writer_and_for_nobody_else(memory, guests, console):
    page = console.open(guests["person"], "new")
    page.get_by_label("Title").fill("Between us")
    for name, title in (("a-person", "Between us"), ("the-next", "")):
        git_kyb.revoke_token(memory, "a-person")
        page.get_by_role("button", name="Save").click()
        sign_in(page, git_kyb.add_token(memory, name, role="person").token)
        expect(page.get_by_label("Title")).to_have_value(title)
    console.was_refused(401)
    assert "Between us" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_each_tab_writes_as_the_person_that_it_names_until_one_signs_out(memory, guests, console):
    first = console.open(guests["person"], "new")
    second = first.context.new_page()
    second.goto(f"{console.url}/#token={guests['agent'].token}")
    expect(second.locator(".brand")).to_contain_text("a-agent")
    first.get_by_label("Title").fill("Mine")
    press(first, "Control+Enter", said="Saved mine")
    assert git_kyb.show(memory, "mine").author.startswith("a-person")
    first.reload()
    expect(first.locator(".brand")).to_contain_text("a-person")
    second.get_by_role("button", name="Sign out").click()
    expect(second.get_by_label("Token")).to_be_visible()
    first.reload()
    expect(first.get_by_label("Token")).to_be_visible()


def test_the_console_works_through_a_tls_proxy_and_under_a_path(memory, behind_nginx, console):
    client = behind_nginx(allowed_hosts=[NAME])
    page, console.url = console.page, f"{client.url.replace('127.0.0.1', NAME)}/kyb"
    page.goto(f"{console.url}/#/new")
    sign_in(page, client.token)
    page.get_by_label("Title").fill("Through the proxy")
    page.get_by_label("Body").fill("*Safely*.")
    press(page, "Control+Enter", said="Saved through-the-proxy")
    expect(page.locator(".prose em")).to_have_text("Safely")
    assert git_kyb.show(memory, "through-the-proxy").author.startswith("a-person")
    # The token travels in a header alone, so there is no cookie that another site could ride on.
    assert page.context.cookies() == [] and not any(client.token in url for url in console.requests)


def test_the_page_that_the_browser_is_given_signs_it_in(repo, memory, api, browser, monkeypatch):
    git_kyb.add(memory, "Lunch is at noon")
    monkeypatch.setenv("BROWSER", "true")
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    with in_a_browser(memory.repository, f"{api.url}/#token={api.token}"), browser.new_page() as page:
        page.goto(next((repo.path / ".git/kyb").glob("console-*.html")).as_uri())
        expect(page.get_by_text("Lunch is at noon")).to_be_visible(timeout=60_000)
