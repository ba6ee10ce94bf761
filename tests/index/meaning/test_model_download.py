"""What the download asks for and tells, against a hub of our own on loopback."""

import hashlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import git_kyb
from git_kyb.index.meaning.model_files import CHECKSUMS, DEFAULT_MODEL, MANIFEST, chosen_model

FOLDER = DEFAULT_MODEL.replace("/", "--")
MAIN = "1" * 40
# It has imported the hub's client, with telemetry on, before git_kyb.
PROGRAM = """
import os
del os.environ["HF_HUB_DISABLE_TELEMETRY"]
import huggingface_hub.constants, git_kyb
print(git_kyb.update_index(git_kyb.Memory.open()).model_problem)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append((self.path, self.headers))
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        content = self.server.files.get(name, b"")
        is_refused = self.path.startswith("/private/") and "Authorization" not in self.headers
        self.send_response(401 if is_refused else 200)
        self.send_header("X-Repo-Commit", MAIN if revision == "main" else revision)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(model, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        names = json.loads((model / FOLDER / MANIFEST).read_text())
        server.asked, server.files = [], {name: (model / FOLDER / name).read_bytes() for name in names}
        for name, value in {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_OFFLINE": "0",
            "HF_TOKEN": "the-users-login",
            "NO_PROXY": "127.0.0.1",
            "AI_AGENT": "some-agent",
            "KYB_MODEL_CACHE": str(tmp_path),
        }.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def download(repo):
    return repo.run(sys.executable, "-c", PROGRAM).stdout.strip()


def test_the_default_model_comes_from_one_fixed_commit_and_nobody_is_named(repo, hub):
    assert download(repo) == "None"
    fixed = f"/{DEFAULT_MODEL}/resolve/{chosen_model(repo.memory.repository).revision}/"
    assert {path.removeprefix(fixed) for path, _ in hub.asked} == hub.files.keys()
    for _, headers in hub.asked:
        assert "Authorization" not in headers
        assert "hf_hub" in headers["User-Agent"] and "agent" not in headers["User-Agent"]


def test_other_bytes_under_that_commit_are_not_kept(repo, hub, tmp_path):
    hub.files["tokenizer_config.json"] += b"\n"
    assert "tokenizer_config.json does not have the expected SHA-256" in download(repo)
    assert list(tmp_path.iterdir()) == []


def test_a_private_model_gets_the_login_and_all_its_files_come_from_one_commit(repo, hub, tmp_path):
    repo.git("config", "kyb.model", "private/model")
    assert download(repo) == "None"
    assert ["Authorization" in headers for _, headers in hub.asked[:3]] == [False, True, True]
    assert all(f"/resolve/{MAIN}/" in path for path, _ in hub.asked[2:])
    # Nothing is known of its files but what they were when they came.
    (tmp_path / "private--model/config.json").write_bytes(hub.files["config.json"][::-1])
    assert "config.json is garbled" in git_kyb.doctor(repo.memory).problems[0].message


def test_the_cache_is_the_one_that_the_releases_make_and_read(repo, hub, tmp_path):
    assert download(repo) == "None"
    assert json.loads((tmp_path / FOLDER / CHECKSUMS).read_text())["tokenizer.json"] == "c3f77764"
    # Their files of vectors are named after this.
    assert chosen_model(repo.memory.repository).files().identity == "4ae812c2499cab8f"
