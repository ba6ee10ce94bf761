"""Roles, themes and keys."""

from playwright.sync_api import expect

import git_kyb


def test_a_team_signs_in_and_is_offered_what_its_role_allows(memory, guests, console):
    git_kyb.add(memory, "Shared words", key="shared")
    page, console.url = console.page, guests["read"].url

    def sign_in(token):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")

    page.goto(f"{console.url}/#/entry/shared")
    sign_in("guess")
    expect(page.locator(".callout")).to_contain_text("not known here")
    console.was_refused(401)
    sign_in(guests["read"].token)
    expect(page.locator("h1")).to_have_text("Shared words")
    expect(page.locator(".brand")).to_contain_text("a-read · read-only")
    expect(page.locator("main .actions > *, .create a")).to_have_count(0)
    page.get_by_role("button", name="Sign out").click()
    sign_in(guests["agent"].token)
    expect(page.get_by_role("button", name="Dispute")).to_be_visible()
    expect(page.get_by_role("button", name="Verify")).to_have_count(0)
    git_kyb.revoke_token(memory, "a-agent")
    page.get_by_role("link", name="Tasks").click()
    expect(page.get_by_label("Token")).to_be_visible()
    page.wait_for_load_state("networkidle")
    console.was_refused(401)


def test_the_theme_follows_the_system_until_it_is_switched_and_the_keys_are_listed(api, console):
    def is_dark():
        return page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")

    page = console.open(api, "board")
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("h1")).to_have_text("Tasks")
    assert not is_dark()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Go to Incidents")
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
