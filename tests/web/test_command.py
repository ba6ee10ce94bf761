"""`git kyb serve` as a process, and the port that it takes."""

import json
import signal
import socket
from pathlib import Path
from urllib.parse import unquote

import pytest

from git_kyb.web.server import Server
from tests.support import eventually
from tests.team import refusal
from tests.web.serving import Client, as_a_command


@pytest.mark.slow
def test_json_prints_one_line_and_a_signal_ends_it_cleanly(repo):
    with as_a_command(repo, "--json") as (process, line):
        told = json.loads(line)
        assert told["url"].startswith("http://127.0.0.1:")
        Client(told["url"], told["token"]).write("add", title="One")
        process.terminate()
        rest, log = process.communicate(timeout=60)
    assert (process.returncode, rest) == (0, "")
    assert log.endswith("wrote repo/one\n") and told["token"] not in log


def test_it_opens_the_browser_with_the_token_where_no_other_user_sees_it(repo, tmp_path, monkeypatch):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" >{opened}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with as_a_command(repo, "--read-only") as (process, line):
        given, link = eventually(lambda: opened.exists() and opened.read_text().strip()), line.split()[-1]
        page = Path(unquote(given.removeprefix("file://")))
        assert (link in page.read_text(), page.stat().st_mode & 0o777) == (True, 0o600)
        assert Client(*link.split("/#token=")).post("add", title="One").refusal == (403, "read_only")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert (process.returncode, page.exists()) == (0, False)


def test_a_taken_port_is_an_error_only_if_it_was_asked_for(memory, serve, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "--port 0" in refusal("listen", Server, memory, port=port).hint
        monkeypatch.setattr("git_kyb.web.server.DEFAULT_PORT", port)
        api = serve(port=None)
        assert not api.url.endswith(f":{port}") and api.read("list")["total"] == 0
