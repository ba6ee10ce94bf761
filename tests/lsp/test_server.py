"""The server as a process, with a client that can do what editors seldom do."""

import os
import re
import select
import signal
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import git_kyb
from git_kyb.agents.detection import agent_behind_editor
from git_kyb.memory import mailbox
from tests.lsp.client import AUTOMATIC, file_of
from tests.relevance.shop import CRASH, PAY, POOL, RETRYING, TWICE, UNGUARDED
from tests.support import FAKE_TOKEN, Repo, eventually

pytestmark = pytest.mark.slow
LIVE = "![x](https://example.com/x.png) [run](command:quit) <img src=x> <https://example.com> www.example.com"


def links_in(hover):
    return [file_of(uri) for uri in re.findall(r"\]\((file:[^)]+)\)", hover)]


def text_of(page):
    eventually(page.exists)
    return page.read_text()


def test_a_repository_without_a_memory_gets_hovers_and_warnings(shop, repo, connect, tmp_path):
    client, pool, pay = connect(), repo.path / "pool.py", repo.path / "pay.py"
    client.open(pool)
    client.open(pay)
    assert client.hover(pool, 1) is None
    hover = client.hover(pool, 6)
    assert CRASH in hover
    [page] = links_in(hover)
    assert "+    if not batch.rows:" in text_of(page)
    assert page.parent.parent.stat().st_mode & 0o077 == 0
    for length in range(40, len(RETRYING) + 1):
        client.type(pay, RETRYING[:length])
    [mark] = eventually(lambda: client.marks(pay))
    assert TWICE in mark["message"]
    assert TWICE in text_of(file_of(mark["codeDescription"]["href"]))
    assert [one["version"] for one in client.diagnostics[pay.as_uri()]] == [len(RETRYING) - 39]
    opening = client.actions(pay, 2, trigger=AUTOMATIC)
    assert [*opening] == [f"Open the commit {one[:10]}" for one in (shop.revert, shop.attempt)]
    assert "time.sleep" in client.run(opening[f"Open the commit {shop.attempt[:10]}"]).read_text()
    assert client.actions(pool, 6, trigger=AUTOMATIC) == {}
    assert CRASH in client.run(client.actions(pool, 6, 7)["Explain these lines from the history"]).read_text()
    client.type(pay, PAY)
    eventually(lambda: not client.marks(pay))
    assert pool.as_uri() not in client.diagnostics
    client.ask("shutdown")
    client.tell("exit")
    assert client.process.wait(60) == 0
    assert client.messages == []
    assert not [*(tmp_path / "temporary").iterdir()]
    assert repo.tip() is None and repo.git("status", "--porcelain", "--ignored") == ""


def test_a_hover_is_short_and_nothing_in_it_is_live_but_its_own_links(repo, connect):
    repo.commit(f"Cap it {LIVE}\n\n# It is capped because of {LIVE} {FAKE_TOKEN}", {"pool.py": "SIZE = 20\n"})
    for number in range(5):
        git_kyb.add(
            repo.memory, f"{number}** {LIVE}", key=f"rule-{number}", body=LIVE * 20, anchors=["pool.py:1"]
        )
    git_kyb.retract(repo.memory, "rule-4", reason="Wrong")
    git_kyb.dispute(repo.memory, "rule-3", reason="Doubtful")
    mailbox.post(repo.memory.repository, "a sync left a conflict")
    client, pool = connect(), repo.path / "pool.py"
    client.open(pool)
    hover = client.hover(pool, 1)
    parser = MarkdownIt()
    parser.validateLink = lambda link: True
    blocks = parser.parse(hover)
    assert {one.type for one in blocks} == {"paragraph_open", "inline", "paragraph_close"}
    parts = [part for block in blocks for part in block.children or ()]
    assert not {"image", "html_inline"} & {one.type for one in parts}
    assert [one.attrs["href"][:8] for one in parts if one.type == "link_open"] == ["file:///"] * 4
    assert not any("example.com" in one.content for one in parts if one.type == "text")
    assert len(hover.split("\n")) <= 12 and "2 more entries" in hover
    pages = [*map(text_of, links_in(hover))]
    assert "disputed" in pages[-1] and "rule-4" not in pages[-1]
    assert FAKE_TOKEN not in hover + "".join(pages)
    assert "a sync left a conflict" in git_kyb.list_entries(repo.memory).notices


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 23), ("utf-16", 20), ("utf-32", 19)])
def test_columns_are_in_the_editors_units_and_only_line_feeds_end_lines(shop, repo, connect, encoding, width):
    git_kyb.decide(repo.memory, "Size the pool by site", key="by-site", anchors=["pool.py:open_pool"])
    client = connect(capabilities={"general": {"positionEncodings": [encoding]}})
    assert client.capabilities["positionEncoding"] == encoding
    pool = repo.path / "pool.py"
    client.open(pool)
    text = "# a\fb\u2028c\n" + POOL.replace("Driver(settings.url, size=settings.pool_size)", 'f("é😀x")')
    client.type(pool, text.replace("\n", "\r\n"))
    [mark] = eventually(lambda: client.marks(pool))
    assert mark["range"] == {"start": {"line": 2, "character": 4}, "end": {"line": 2, "character": width}}
    assert client.hover(pool, 7).startswith(f"Skip empty batches (#14) ({shop.fix[:10]}, ")


def test_each_file_is_answered_from_its_own_work_tree(shop, repo, connect, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "older é #1", shop.attempt)
    other = Repo.create(repo.path / "vendor")
    other.commit("Pin it\n\nLater versions crash on start.", {"pool.py": "VERSION = 1\n"})
    (tmp_path / "link.py").symlink_to(repo.path / "pool.py")
    client = connect()
    outside = [tmp_path / "loose.py", repo.path / ".git/COMMIT_EDITMSG", repo.path / "new/folder/file.py"]
    for file in outside:
        client.open(file, POOL)
        assert client.hover(file, 6) is None
    assert client.actions(outside[0], 1) == {}
    client.tell(
        "textDocument/didOpen",
        textDocument={"uri": "untitled:1", "languageId": "", "version": 0, "text": "x"},
    )
    files = [tmp_path / "older é #1/pool.py", other.path / "pool.py", tmp_path / "link.py"]
    for file in files:
        client.open(file)
    assert client.hover(files[0], 6) is None
    assert "crash on start" in client.hover(files[1], 1)
    assert CRASH in client.hover(files[2], 6)
    for text in ("\0" + POOL, POOL * 20_000):
        client.type(files[2], text)
        assert client.hover(files[2], 6) is None
    assert client.messages == []


def test_a_new_entry_a_confirmation_and_a_branch_switch_are_noticed(shop, repo, connect):
    client, pool, pay = connect(), repo.path / "pool.py", repo.path / "pay.py"
    client.open(pay)
    client.open(pool)
    client.type(pool, POOL.replace("settings.pool_size", "100"))
    assert client.hover(pool, 2) is None
    git_kyb.decide(
        repo.memory, "Size by site", key="by-site", rationale="Sites differ.", anchors=["pool.py:2"]
    )
    git_kyb.decide(repo.memory, "Charge in one step", key="one-step", anchors=["pay.py:charge"])
    [mark] = eventually(lambda: client.marks(pool))
    assert mark["message"] == 'This alters pool.py:2, the code of the decision "Size by site": Sites differ.'
    assert "code changed" in client.hover(pool, 2)
    client.run(client.actions(pool, 2)["Confirm that by-site still applies"])
    eventually(lambda: not client.marks(pool))
    client.type(pool, UNGUARDED)
    eventually(lambda: any(CRASH in one["message"] for one in client.marks(pool)))
    # The editor still has the old pay.py, which now differs from HEAD.
    repo.git("switch", "-qc", "before-the-fix", shop.attempt)
    eventually(lambda: not client.marks(pool))
    assert client.hover(pool, 2)
    assert pay.as_uri() not in client.diagnostics


@pytest.mark.parametrize("ending", ["input ends", "signal"])
def test_a_slow_git_holds_up_nothing_else_and_ends_with_the_server(shop, repo, connect, tmp_path, ending):
    slow = tmp_path / "bin/git"
    slow.parent.mkdir()
    real = Path(repo.git("--exec-path")) / "git"
    # The pipe is open for as long as that git, or its child, is alive.
    os.mkfifo(pipe := tmp_path / "pipe")
    alive = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    stall = f"exec 3>{pipe}; echo >&3; sleep 300"
    slow.write_text(f'#!/bin/sh\ncase "$*" in *blame*pool.py) {stall} ;; esac\nexec {real} "$@"\n')
    slow.chmod(0o755)
    client = connect(env={"PATH": f"{slow.parent}:{os.environ['PATH']}"}, command=["git-kyb", "lsp"])
    pool, pay = repo.path / "pool.py", repo.path / "pay.py"
    client.open(pool)
    place = {"textDocument": {"uri": pool.as_uri()}, "position": {"line": 5, "character": 0}}
    waiting = client.begin("textDocument/hover", **place)
    assert select.select([alive], [], [], 60)[0] and os.read(alive, 1)
    client.open(pay)
    client.type(pay, RETRYING)
    assert client.hover(pay, 1) is None
    eventually(lambda: client.marks(pay))
    client.tell("$/cancelRequest", id=waiting)
    assert client.answer(waiting)["error"]["code"] == -32800
    if ending == "signal":
        client.process.send_signal(signal.SIGTERM)
        client.process.wait(60)
    assert client.leave() == ""
    assert select.select([alive], [], [], 10)[0] and not os.read(alive, 1)
    os.close(alive)
    assert not [*(tmp_path / "temporary").iterdir()]


def test_a_partial_clone_fetches_nothing(shop, repo, connect, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "partial", "--filter=blob:none")
    packs, pool = {*clone.path.glob(".git/objects/pack/*")}, clone.path / "pool.py"
    client = connect()
    client.open(pool)
    client.hover(pool, 6)
    client.type(pool, UNGUARDED)
    eventually(lambda: any("this clone is partial" in one for one in client.logged))
    assert {*clone.path.glob(".git/objects/pack/*")} == packs


@pytest.mark.parametrize(
    ("client", "variables", "agent"),
    [
        ("Neovim", {}, None),
        ("helix", {"CLAUDECODE": "1"}, None),
        ("Neovim", {"CODEX_SANDBOX": "1"}, "codex"),
        ("Neovim", {"KYB_AGENT": "bot"}, "bot"),
        ("Claude Code", {}, "claude"),
        ("Visual Studio Code", {}, "copilot"),
        ("some-tool", {}, "some-tool"),
    ],
)
def test_only_an_editor_is_a_person(monkeypatch, client, variables, agent):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert agent_behind_editor(client) == agent
