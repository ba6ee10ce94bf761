"""Real repositories for tests, driven through git, the installed command or the Python API."""

import json
import os
import subprocess
import time
from pathlib import Path

import git_kyb

BRANCH = "kyb-memory"
# In two parts, so that a forge's push protection lets this file through.
FAKE_TOKEN = "ghp_" + "Zq3Xw8Lm2Vb7Nc4Rt9Yk1Hd6Fs5Gj0PaUeIo"
# KYB_SEEDS=30 makes the seeded tests try ten times as many cases.
SEEDS = int(os.environ.get("KYB_SEEDS", 3))


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options):
        subprocess.run(["git", "init", "-q", *options, str(path)], check=True)
        return cls(path)

    def clone(self, path, *options):
        subprocess.run(["git", "clone", "-q", *options, self.path.as_uri(), str(path)], check=True)
        return Repo(path)

    @property
    def memory(self):
        return git_kyb.Memory.open(self.path)

    def run(self, *command, stdin="", env=None, status=0, cwd=None):
        """Run a command here and check its exit code, unless `status` is None."""
        done = subprocess.run(
            [os.fspath(part) for part in command],
            cwd=cwd or self.path,
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=300,
        )
        done.stdout, done.stderr = (
            data.decode(errors="surrogateescape") for data in (done.stdout, done.stderr)
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout.rstrip("\n")

    def kyb(self, *arguments, **options):
        return self.run("git", "kyb", *arguments, **options)

    def json(self, command, *arguments, **options):
        return json.loads(self.kyb(command, "--json", *arguments, **options).stdout)

    def tip(self, ref=f"refs/heads/{BRANCH}"):
        return self.git("rev-parse", "-q", "--verify", ref, status=None) or None

    def commit(self, message="Change the code", files=None, **options):
        """Commit to the code; `files` maps paths to their text."""
        for name, text in (files or {}).items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text)
            self.git("add", name)
        self.git("commit", "-q", "--allow-empty", "-m", message, **options)
        return self.tip("HEAD")

    def pretend_it_was_sent(self):
        """Leave the trace of a push of the memory, after which `undo` and `move` keep the history."""
        self.git("update-ref", f"refs/remotes/elsewhere/{BRANCH}", BRANCH)

    def commit_by_hand(self, files, message="Edit by hand", env=None):
        """Commit to the memory branch without git kyb; a file whose content is None is deleted."""
        env = {"GIT_INDEX_FILE": self.git("rev-parse", "--absolute-git-dir") + "/by-hand", **(env or {})}
        parent = self.tip()
        self.git("read-tree", parent or "--empty", env=env)
        for name, content in files.items():
            blob = self.git("hash-object", "-w", "--stdin", stdin=content or "")
            row = f"{'0' if content is None else '100644'} {blob}\t{name}\0"
            self.git("update-index", "-z", "--index-info", stdin=row, env=env)
        tree = self.git("write-tree", env=env)
        commit = self.git("commit-tree", tree, "-m", message, *(["-p", parent] if parent else []), env=env)
        self.git("update-ref", f"refs/heads/{BRANCH}", commit)
        return commit


def cases(usual):
    """How many to try, of a test that tries `usual` in a usual run."""
    return max(1, usual * SEEDS // 3)


def keys(rows):
    return [row["key"] if isinstance(row, dict) else row.key for row in rows]


def eventually(condition, seconds=60):
    """Wait for a background process to make `condition` true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value
