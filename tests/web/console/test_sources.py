"""Commits, documents, comments and threads: in Search, on their own pages, and beside the code."""

import pytest
from playwright.sync_api import expect

import git_kyb
from tests.sources.threads.copies import post, save, thread
from tests.web.console.browser import settled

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
    expect(page.locator(".message")).to_contain_text(MARKUP)
    expect(page.locator(".diff ins")).to_have_text("SOCKETS = 4")
    assert page.url.endswith(f"#/source?id={commits['pool']}")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator(".toast")).to_contain_text("copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"git show {commits['pool'][:10]}"
    page.go_back()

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
    page.locator(".margin a").click()
    command = f"git show {commits['pool'][:10]}"
    page.get_by_role("button", name=command).focus()
    # As on a team's server without TLS.
    page.evaluate("delete Navigator.prototype.clipboard")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("copied")
    console.go("code").get_by_label("Path").clear()
    page.keyboard.press("ControlOrMeta+v")
    expect(page.get_by_label("Path")).to_have_value(command)


def test_a_document_a_comment_and_a_thread_each_have_a_page(commits, repo, api, console):
    remark = "# The gateway forgets a socket after a minute, so we must ping it before that."
    repo.commit("Ping", {"ping.py": f"import time\n\n{remark}\nPING = 50\n"})
    reply = post(1, "The gateway bills each socket, so more would cost us.", path="pool.py", line=1)
    save(repo, *thread(1, "Cap the pool", "Four are enough."), reply)
    page = console.open(api, "search?q=gateway+socket")
    for place, text, line in (("docs", "kept for a minute", "5"), ("comments", "must ping it", "3")):
        page.get_by_label("Look in").select_option(place)
        page.locator(".source", has_text=text).locator(".row-title").click()
        expect(page.locator(".line", has_text=text).locator(".number")).to_have_text(line)
        page.get_by_role("link", name="See it in the whole file").click()
        expect(page.locator(".line.asked")).to_be_in_viewport()
        console.go("search?q=gateway+socket")
    page.get_by_label("Look in").select_option("threads")
    page.locator(".source", has_text="bills each").locator(".row-title").click()
    expect(page.locator(".post")).to_have_count(2)
    page.reload()
    expect(page.locator(".post")).to_contain_text(["Four are enough.", "bills each socket"])
    expect(page.locator(".post[aria-current]")).to_contain_text("pool.py:1")


def test_a_file_shows_what_was_tried_and_a_branch_what_it_repeats(repo, memory, api, console):
    plain = "def render(invoice):\n    page = layout(invoice)\n    return page.as_pdf()\n"
    cached = plain.replace("layout(invoice)", "redis_cache.get_or_set(invoice.number, layout, timeout=3600)")
    repo.commit("Render invoices\n\nCustomers need a PDF for their books.", {"bill.py": plain})
    repo.commit(CACHE, {"bill.py": cached})
    repo.git("revert", "--no-commit", "HEAD")
    why = f"This reverts commit {repo.tip('HEAD')}.\n\nIt served stale totals after a refund."
    repo.commit(f'Revert "{CACHE}"\n\n{why}')
    git_kyb.add(memory, "Totals are fresh", key="fresh", kind="constraint", anchors=["bill.py:render"])
    repo.git("switch", "-qc", "faster")
    repo.commit("Speed up invoices", {"bill.py": cached})
    repo.git("switch", "-q", "main")

    page = console.open(api, "code")
    page.get_by_role("link", name="bill.py").click()
    expect(page.locator(".file :is(.notes, .line)")).to_contain_text(
        ["Totals are fresh", "def render", "stale totals", "page = layout", "return page"]
    )
    expect(page.locator(".margin").first).to_contain_text("Render invoices")
    page.locator(".line").last.click()
    expect(page.locator(".file .source").first).to_contain_text("need a PDF")
    assert page.url.endswith("bill.py%3A3")

    console.go("code").get_by_role("link", name="Check a branch").click()
    page.get_by_role("link", name="faster").click()
    expect(page.locator(".callout")).to_contain_text(["stale totals", "Kyb-Reviewed: fresh"])
    expect(page.locator(".row")).to_contain_text("Needs a review")
    page.get_by_role("link", name="bill.py:2").click()
    expect(page.locator(".line.asked")).to_contain_text("redis_cache")
    expect(page.locator(".file .source").first).to_contain_text("Speed up invoices")
    page.go_back()
    repo.git("switch", "-q", "faster")
    repo.commit("Say so\n\nKyb-Reviewed: fresh")
    page.reload()
    settled(page)
    expect(page.locator(".callout").last).to_contain_text("The check passes")


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_team_sees_sources_only_where_they_are_shared(commits, memory, serve, console, is_shared):
    git_kyb.add(memory, "The gateway is slow on Mondays")
    token = git_kyb.add_token(memory, "reader", role="read").token
    client = serve(host="127.0.0.1", shares_sources=is_shared).holding(token)
    page = console.open(client, "search?q=gateway")
    expect(page.locator(".row .row-title")).to_have_text(["The gateway is slow on Mondays"])
    expect(page.get_by_label("Look in")).to_have_count(int(is_shared))
    expect(page.locator(".sources")).to_have_count(int(is_shared))
    console.go("search?q=gateway&in=memory")
    expect(page.locator(".rows > li")).to_have_count(1)
    expect(console.go("code?path=pool.py").locator("h1")).to_have_text("pool.py")
    expect(page.locator(".line")).to_have_count(int(is_shared))
    expect(console.go(f"source?id={commits['pool']}").locator(".diff")).to_have_count(int(is_shared))
    if not is_shared:
        console.was_refused(404)
        expect(console.go("branch").locator("main")).to_contain_text("--sources")
        console.was_refused(403)
