"""Commits and documents in Search and Code."""

import pytest
from playwright.sync_api import expect

import git_kyb

MARKUP = "<img src=/probe onerror='window.ran = 1'>"
CACHE = "Cache the invoices in Redis"


@pytest.fixture
def commits(repo):
    pool = repo.commit(
        f"Limit the pool to four sockets\n\nThe gateway drops a fifth socket. {MARKUP}",
        {"pool.py": "SOCKETS = 4\n"},
        env={"GIT_AUTHOR_NAME": "Pool Author", "GIT_AUTHOR_DATE": "2019-03-04T02:00:00Z"},
    )
    repo.commit(f"{CACHE}\n\nRendering an invoice takes a second.", {"cache.py": "CACHED = True\n"})
    repo.git("revert", "--no-edit", "HEAD")
    revert = repo.tip("HEAD")
    documents = {
        "CHANGELOG.md": "# Changes\n\n## 1.2.0\n\n- The gateway is now reached through a pool of sockets.\n",
        f"docs/{'long' * 30}.md": "# Guide\n\n## Sockets\n\nA gateway socket is kept for a minute.\n",
    }
    repo.commit("Write the guide", documents)
    return {"pool": pool, "revert": revert}


def test_an_empty_memory_answers_from_the_history(commits, api, console):
    page = console.open(api)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    sources = page.locator(".source")
    expect(page.locator(".empty")).to_contain_text("Ask this repository")
    page.keyboard.type("gateway socket")
    expect(sources.filter(has_text="CHANGELOG.md:5")).to_contain_text("Release 1.2.0")
    expect(sources.filter(has_text="kept for a minute").locator(".headings")).to_contain_text("Guide")
    expect(page.locator(".callout")).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_label("Look in").select_option("commits")
    expect(sources.filter(has_text="CHANGELOG.md")).to_have_count(0)
    expect(sources.first).to_contain_text("Pool Author, Mar 4, 2019")
    expect(sources.first).to_contain_text(MARKUP)
    expect(sources.first.locator("mark").first).to_have_text("sockets")
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("searchbox").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"git show {commits['pool'][:10]}"

    page.get_by_role("searchbox").fill("invoices in Redis")
    expect(page.locator(".outdated .source-title")).to_have_text(CACHE)
    expect(page.locator(".outdated .badge")).to_have_text(f"Reverted by {commits['revert'][:8]}")
    page.get_by_role("searchbox").fill("kubernetes ingress helm chart second")
    expect(page.locator(".callout")).to_contain_text("Nothing matches this well")
    expect(sources.first).to_be_visible()


def test_code_shows_a_rationale_and_the_commit_of_a_line(commits, memory, api, console):
    git_kyb.decide(memory, "The pool stays small", rationale="Sockets are billed.", anchors=["pool.py"])
    page = console.open(api, "code")
    page.keyboard.type("pool.py:1\n")
    expect(page.locator(".rationale")).to_have_text("Because: Sockets are billed.")
    expect(page.get_by_text("Sockets are billed.")).to_have_count(1)
    expect(page.locator(".source").first).to_contain_text("wrote these lines of pool.py")
    page.keyboard.press("Escape")
    page.keyboard.type("jj")
    command = f"git show {commits['pool'][:10]}"
    expect(page.get_by_role("button", name=command)).to_be_focused()
    # As on a team's server without TLS.
    page.evaluate("delete Navigator.prototype.clipboard")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("copied")
    page.get_by_label("Path").clear()
    page.keyboard.press("ControlOrMeta+v")
    expect(page.get_by_label("Path")).to_have_value(command)


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_team_sees_sources_only_where_they_are_shared(commits, memory, serve, console, is_shared):
    git_kyb.add(memory, "The gateway is slow on Mondays")
    token = git_kyb.add_token(memory, "reader", role="read").token
    client = serve(host="127.0.0.1", shares_sources=is_shared).holding(token)
    page = console.open(client, "search?q=gateway")
    expect(page.locator(".row-title")).to_have_text(["The gateway is slow on Mondays"])
    expect(page.get_by_label("Look in")).to_have_count(int(is_shared))
    expect(page.locator(".sources")).to_have_count(int(is_shared))
    console.go("search?q=gateway&in=memory")
    expect(page.locator(".rows > li")).to_have_count(1)
