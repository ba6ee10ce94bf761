"""Commands that a fault may strike, each with the state before it, and what must hold afterwards."""

import json
import os
import shutil
from contextlib import chdir, contextmanager

import git_kyb
from git_kyb.cli.main import run
from git_kyb.cli.output import Terminal
from tests.index.sample import fill
from tests.support import BRANCH
from tests.team import Team


def first_write(team):
    return team.clone("ann"), ["add", "The very first entry"]


def write(team):
    """With a link to the code, so that the notes are written too."""
    ann = team.founder()
    fill(ann.memory)
    return ann, ["edit", "first", "-m", "Other words.", "--commit", "HEAD"]


def move(team):
    """Two commits, and the private store is made on the way."""
    ann = team.founder()
    ann.add("second")
    return ann, ["move", "second", "--scope", "private"]


def sync(team):
    """A fetch, a merge of one body from both sides, and a push."""
    ann = team.founder()
    ann.edit("first", body="One\n\nTwo\n\nThree")
    ann.sync()
    bob = team.clone("bob")
    ann.edit("first", body="One by ann\n\nTwo\n\nThree")
    ann.add("hers")
    ann.sync()
    bob.edit("first", body="One\n\nTwo\n\nThree by bob")
    bob.add("his")
    # A server does not share the fate of its client.
    bob.git("config", "remote.origin.receivepack", "env -u LD_PRELOAD setsid -w git receive-pack")
    return bob, ["sync"]


def bulk_import(team):
    """Enough entries to be written as a pack."""
    source = team.folder / "notes.jsonl"
    rows = ({"key": f"note-{number}", "title": f"Note {number}"} for number in range(120))
    source.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return team.founder(), ["import", source]


def index_build(team):
    ann = team.founder()
    fill(ann.memory)
    ann.edit("fonts", commits=["HEAD"])
    ann.git("config", "kyb.model", "none")
    ann.git("update-ref", "-d", "refs/notes/kyb")
    return ann, ["index", "--rebuild"]


class Scene:
    """One command, to be run again and again from the same state."""

    def __init__(self, folder, prepare):
        self.team = Team(folder / "live")
        self.clone, self.arguments = prepare(self.team)
        self.command = ["git-kyb", *self.arguments]
        self.before = contents(self.clone)
        self._saved = shutil.copytree(self.team.folder, folder / "saved")
        self.clone.run(*self.command)
        self.after, self._outcome = contents(self.clone), self._trees()

    @contextmanager
    def trial(self, name):
        shutil.rmtree(self.team.folder)
        shutil.copytree(self._saved, self.team.folder)
        try:
            yield self.clone
        except BaseException as error:
            error.add_note(f"in the trial {name}")
            raise

    def steps(self, tripwire, command=None):
        with self.trial("without a fault"):
            return tripwire.steps(self.clone, command or self.command)

    def check(self, *, is_acknowledged):
        """It happened wholly or not at all, git is sound, and a repeat ends where it should have."""
        clone = self.clone
        check_git(clone)
        assert contents(clone) in ([self.after] if is_acknowledged else [self.before, self.after])
        succeed(clone, *self.arguments)
        assert contents(clone) == self.after
        assert self._trees() == self._outcome
        succeed(clone, "add", "Afterwards", "--commit", "HEAD")
        assert "Afterwards" in clone.git("notes", "--ref=kyb", "show")
        succeed(clone, "doctor")
        check_git(self.team.hub)

    def _trees(self):
        return [repo.tip(f"{BRANCH}^{{tree}}") for repo in (self.clone, self.team.hub)]


def contents(repo):
    """What a reader sees, by way of the index."""
    memory = repo.memory
    rows = git_kyb.list_entries(memory, all=True).entries
    hits = git_kyb.search(memory, "first words proxy note", lexical=True).hits
    listed = {row.key: (row.scope, row.standing, row.title, row.snippet) for row in rows}
    return listed, [(hit.key, hit.score) for hit in hits]


def check_git(repo):
    for store in repo.memory.stores.values():
        done = repo.run("git", f"--git-dir={store.repository.git_dir}", "fsck", "--strict", "--no-dangling")
        assert [line for line in (done.stdout + done.stderr).splitlines() if "notice:" not in line] == []


def answer(repo, *arguments):
    """A command line, run in this process to spare the start of another."""
    with chdir(repo.path):
        return run([os.fspath(argument) for argument in arguments], Terminal())


def succeed(repo, *arguments):
    done = answer(repo, *arguments)
    assert done.status == 0, done.text + done.notices
    return done
