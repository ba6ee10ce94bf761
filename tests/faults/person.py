"""One person's clone, with real hooks. Their background work runs in this process, to be quick."""

from typing import NamedTuple

import git_kyb
from git_kyb.capture.pushes import Update
from git_kyb.ops.hooks import worker
from tests.faults.ledger import markers_in, markers_in_prose
from tests.support import BRANCH
from tests.team import Clone


class Seen(NamedTuple):
    scope: str
    key: str
    standing: str
    entry: git_kyb.Entry
    markers: set

    @property
    def address(self):
        return f"{self.scope}/{self.key}"


class Topic(NamedTuple):
    """A branch of one commit."""

    branch: str
    subject: str
    message: str
    # The markers that are for the team once it has landed.
    lesson: set


class Person(Clone):
    def __init__(self, path):
        super().__init__(path)
        self.name = self.path.name
        # What this clone calls the hub.
        self.remote = "origin"
        self.topics, self.entries, self._by_version = [], [], {}
        # The keys of the private captures that this person has chosen not to share.
        self.kept_private = set()
        # The version and the markers of a write that can still be undone.
        self.last_write = None
        # Whether plain git pushed the memory past the hooks, and no sync has seen that yet.
        self.has_unrecorded_push = False
        self.is_bound, self.has_fork, self.has_lost_branch, self.is_behind_purge = True, False, False, False

    @property
    def readable(self):
        return {marker for seen in self.entries for marker in seen.markers}

    def look(self):
        """Read every entry, shadowed ones too."""
        memory, self.entries = self.memory, []
        with memory.in_use():
            for scope in [scope for scope in ("private", "repo") if scope in memory.stores]:
                rows = git_kyb.list_entries(memory, all=True, scope=scope).entries
                for row in sorted(rows, key=lambda row: row.key):
                    if (place := (scope, row.key, row.version)) not in self._by_version:
                        self._by_version[place] = git_kyb.show(memory, f"{scope}/{row.key}").entry
                    entry = self._by_version[place]
                    markers = markers_in(f"{entry.fields} {entry.body}".replace("\\n", " "))
                    self.entries.append(Seen(scope, row.key, row.standing, entry, markers))

    def taken_out_by(self, written):
        """The markers that a write removed from its entry. It may have merged fetched text first."""
        folder = self.memory.stores[written.scope].repository.git_dir
        diff = self.git(
            f"--git-dir={folder}", "show", "--format=", written.version, "--", f"*/{written.key}.md"
        )
        # The header is left out, since a capture's key holds a marker too.
        rows = diff.partition("\n@@")[2].splitlines()
        before, after = (markers_in(" ".join(row for row in rows if row[:1] != sign)) for sign in "+-")
        return before - after

    def markers_ever(self, key):
        """The markers in all versions of a shared entry."""
        return markers_in_prose(
            self.git("log", "-p", "-m", "--full-history", BRANCH, "--", f"*/{key}.md", status=None)
        )

    def run_worker(self):
        worker.drain(self.memory)
        self.hold_worker()

    def push(self, hub, source, branch):
        """Push code, and do what pre-push leaves to the background."""
        ref = f"refs/heads/{branch}"
        update = Update(source, self.tip(source), ref, hub.tip(ref))
        self.git("push", "--no-verify", self.remote, f"+{source}:{ref}")
        worker.after_push(self.memory, hub.path.as_uri(), [update])

    def pull(self):
        self.git("fetch", "--prune", self.remote)
        self.git("checkout", "-B", "main", f"{self.remote}/main")
