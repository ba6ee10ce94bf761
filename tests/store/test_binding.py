"""Automatic writers act only where `init` was run, and no credential is kept or shown."""

import base64
import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import git_kyb
from git_kyb.capture.pushes import Update
from git_kyb.git.run import without_credentials
from git_kyb.ops.hooks import worker
from tests.team import Clone, files_under
from tests.team import team as team

PASSWORD = "Tr0ub4dor"


def marker(clone):
    return clone.path / ".git/kyb/binding"


def linked(team, clone):
    marker(clone).symlink_to(marker(clone).rename(team.folder / "elsewhere"))


def moved_remote(team):
    return shutil.copytree(team.hub.path, team.folder / "other.git")


DAMAGE = {
    "is a symlink": linked,
    "too large": lambda team, clone: marker(clone).write_text(marker(clone).read_text() + " " * 20_000),
    "malformed": lambda team, clone: marker(clone).write_text('{"id": 7}'),
    "missing": lambda team, clone: marker(clone).unlink(),
    "does not match": lambda team, clone: clone.git("config", "kyb.binding", "0" * 32),
    "copied or moved": lambda team, clone: Clone(shutil.copytree(clone.path, team.folder / "copy")),
    "origin has changed": lambda team, clone: clone.git(
        "remote", "set-url", "origin", team.folder / "other.git"
    ),
    "other.git": lambda team, clone: clone.git(
        "config", f"url.{team.folder}/other.git.pushInsteadOf", team.hub.path.as_uri()
    ),
}


def run_automatic_writers(clone):
    """As the hooks start them after a checkout, and after a push that has arrived."""
    (clone.path / ".git/kyb/queue").write_text(f"post-checkout {clone.path}\n")
    worker.drain(clone.memory)
    pushed = Update("HEAD", clone.tip("HEAD"), "refs/heads/main", None)
    worker.after_push(clone.memory, clone.git("remote", "get-url", "--push", "origin"), [pushed])


@pytest.mark.slow
def test_a_marker_that_does_not_fit_stops_every_automatic_writer(team):
    ann = team.founder(hooks=True)
    ann.add("second")
    team.hub.commit_by_hand({"entries/third.md": "---\ntitle: Third\n---\n"})
    ann.git("fetch")
    other, refs = Clone(moved_remote(team)), ann.git("for-each-ref")
    for cause, damage in DAMAGE.items():
        sound = {path: path.read_bytes() for path in (marker(ann), ann.path / ".git/config")}
        clone = copy if isinstance(copy := damage(team, ann), Clone) else ann
        run_automatic_writers(clone)
        assert (clone.git("for-each-ref"), other.tip()) == (refs, team.hub.tip()), cause
        state = clone.sharing()
        assert (state.bound, cause in state.binding_problem) == (False, True)
        assert "run `git kyb init`" in state.binding_problem
        for path, content in sound.items():
            path.unlink(missing_ok=True)
            path.write_bytes(content)
    linked(team, ann)
    ann.git("config", "kyb.syncOnWrite", "true")
    assert "is a symlink" in " ".join(ann.add("fourth").notices)
    assert team.hub.stored_keys() == ["first", "third"]
    ann.git("remote", "set-url", "origin", other.path)
    assert ann.init().sharing.bound
    run_automatic_writers(ann)
    assert other.stored_keys() == ["first", "fourth", "second", "third"]


@pytest.mark.slow
def test_a_remote_that_changes_during_a_sync_gets_nothing(team):
    ann = team.founder(hooks=True)
    ann.add("second")
    other = Clone(moved_remote(team))
    change = f"git -C '{ann.path}' remote set-url origin '{other.path}'"
    ann.git("config", "remote.origin.uploadpack", ann.script("../upload", f'{change}; git upload-pack "$@"'))
    ann.git("config", "kyb.syncOnWrite", "true")
    assert "origin has changed" in " ".join(ann.add("third").notices)
    assert other.stored_keys() == team.hub.stored_keys() == ["first"]


@pytest.mark.slow
def test_init_alone_mints_a_marker_and_keeps_it(team):
    ann, bob = team.pair()
    ann.sharing()
    assert not marker(ann).exists()
    ids = [(clone.init(), clone.git("config", "kyb.binding"))[1] for clone in (ann, ann, bob)]
    assert ids[0] == ids[1] == json.loads(marker(ann).read_text())["id"] != ids[2]


@pytest.mark.slow
def test_inits_at_once_end_with_one_marker(team):
    ann = team.clone("ann")
    own = ann.script(".git/hooks/post-commit", "echo Mine")
    before = files_under(own.parent)
    command = ["git-kyb", "init", "--no-model"]
    racers = [subprocess.Popen(command, cwd=ann.path, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert ann.git("config", "--get-all", "kyb.binding") == json.loads(marker(ann).read_text())["id"]
    assert (ann.sharing().bound, ann.git("rev-list", "--count", "kyb-memory")) == (True, "1")
    git_kyb.uninstall(ann.memory)
    assert files_under(own.parent) == before


@pytest.fixture
def server(team, monkeypatch):
    """The address of `git http-backend` on this machine, which wants PASSWORD."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = b'Status: 401\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n'
            if base64.b64decode(self.headers.get("Authorization", "")[6:]) == f"ann:{PASSWORD}".encode():
                path, _, query = self.path.partition("?")
                variables = {
                    "GIT_PROJECT_ROOT": str(team.folder),
                    "GIT_HTTP_EXPORT_ALL": "1",
                    "REMOTE_USER": "ann",
                    "REQUEST_METHOD": self.command,
                    "PATH_INFO": path,
                    "QUERY_STRING": query,
                    "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                }
                answer = subprocess.check_output(
                    ["git", "http-backend"], input=body, env=os.environ | variables
                )
            status = answer[8:11] if answer.startswith(b"Status") else b"200"
            self.wfile.write(b"HTTP/1.0 %b Answer\r\n%b" % (status, answer))

        do_POST = do_GET

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.02]).start()
        yield f"127.0.0.1:{running.server_port}"
        team.settle()
        running.shutdown()


@pytest.mark.slow
def test_a_credential_in_a_url_is_used_but_never_stored_or_printed(team, server):
    ann = team.founder()
    ann.git("remote", "set-url", "origin", f"http://ann:{PASSWORD}@{server}/hub.git")
    said = [ann.init(), ann.add("second")]
    ann.hold_worker()
    ann.push_code()
    team.settle()
    assert team.hub.stored_keys() == ["first", "second"]
    ann.git("remote", "set-url", "origin", f"http://ann:old{PASSWORD}@{server}/hub.git")
    ann.git("config", "kyb.syncOnWrite", "true")
    said += [ann.add("third"), ann.sharing()]
    assert (said[-1].bound, "cannot reach origin" in said[-1].last_failure) == (True, True)
    everything = f"{said}{files_under(ann.path / '.git/kyb')}"
    assert (server in everything, PASSWORD in everything) == (True, False)


def test_a_credential_helper_serves_and_nobody_is_asked_in_the_background(team, server):
    team.founder()
    bob = team.clone("bob")
    helper = bob.script("../helper", f"echo username=ann; echo password={PASSWORD}")
    bob.git("config", f"credential.http://{server}.helper", helper)
    result = bob.init(remote=f"http://ann:{PASSWORD}@{server}/hub.git")
    assert "was not stored" in " ".join(result.notices)
    assert PASSWORD not in (bob.path / ".git/config").read_text()
    bob.add("second")
    assert bob.sync().sent == 1
    bob.git("config", "--remove-section", f"credential.http://{server}")
    bob.init()
    bob.git("config", "core.askPass", bob.script("../ask", 'touch "$0.asked"'))
    bob.hold_worker()
    bob.push_code()
    team.settle()
    assert "cannot reach kyb" in bob.sharing().last_failure
    assert not (team.folder / "ask.asked").exists()


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://token@host/a.git", "https://host/a.git"),
        ("https://ann:p@ss@host/a.git?private_token=x", "https://host/a.git"),
        ("https://ann:pa/ss+w=@host/a.git", "https://host/a.git"),
        ("https://host:8443/@team/a.git", "https://host:8443/@team/a.git"),
        ("ssh://git:pass@host:22/a.git", "ssh://git@host:22/a.git"),
        ("git@host:a.git", "git@host:a.git"),
    ],
)
def test_urls_lose_their_credentials_and_nothing_else(url, shown):
    assert without_credentials(url) == shown
