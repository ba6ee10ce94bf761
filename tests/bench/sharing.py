"""What the hooks add to git at 10,000 entries, and how a sync grows with the memory.

It uses the git on the PATH: before 2.54 that measures the hook files, from then on the config hooks.

One clone of a small project has had `init`, and the other has five empty scripts for hooks. Each command
finds no worker running, and so pays for starting one, and its output is read through a pipe. The work that
follows in the background is not counted. `sync` uses a remote on the same disk, and `kyb.model=none`.
"""

import shutil
import subprocess
import time
from functools import partial

import git_kyb
from git_kyb.capture.hook_places import HOOKS
from tests.bench.harness import medians, options, report, seconds, store, workspace
from tests.support import BRANCH, eventually
from tests.team import Team

COMMITS = 100


def team_with(folder, data, size):
    shutil.rmtree(folder / f"team-{size}", ignore_errors=True)
    team = Team(folder / f"team-{size}")
    store(folder, data, size).git("push", team.hub.path, BRANCH)
    return team


def with_code(clone):
    """A small project, in which git itself is quick, with two branches that differ in one file each."""
    clone.commit(files={"README": "A project."})
    for branch in ("one", "two"):
        clone.git("checkout", "-q", "-b", branch, "main")
        clone.commit(files={branch: branch})
    clone.git("checkout", "-q", "-b", "long", "one")
    for number in range(COMMITS):
        clone.commit(f"Step {number}", {f"src/{number % 20}.txt": f"{number}\n"})
    return clone


def seconds_through_a_pipe(clone, command):
    """As an agent, an editor or a script runs git: it reads until every holder of the pipe has closed it."""
    began = time.perf_counter()
    subprocess.run(command, cwd=clone.path, check=True, capture_output=True)
    return time.perf_counter() - began


def measure_hooks(team, runs):
    empty, hooked = (with_code(team.clone(name, "--config=kyb.model=none")) for name in ("empty", "hooked"))
    for hook in HOOKS:
        empty.script(f".git/hooks/{hook}", "")
    hooked.kyb("init")

    def timed(clone, *arguments):
        """Each command finds no worker, and so pays for starting one."""
        eventually(lambda: not (hooked.path / ".git/kyb/worker").exists())
        # For the worker to end, and so that both clones start on a processor that has been idle.
        time.sleep(0.3)
        return seconds_through_a_pipe(clone, ("git", *arguments))

    def rebase(clone, run):
        old, new = ("one", "two") if run % 2 == 0 else ("two", "one")
        return timed(clone, "rebase", "--onto", new, old, "long")

    def checkout(clone, run):
        return timed(clone, "checkout", ("one", "two")[run % 2])

    def commit(clone, run):
        (clone.path / "README").write_text(f"{run}\n")
        return timed(clone, "commit", "-a", "-m", f"Change {run}")

    for name, job in (
        (f"git rebase, {COMMITS} commits", rebase),
        ("git checkout", checkout),
        ("git commit", commit),
    ):
        taken = medians(runs, empty=partial(job, empty), hooked=partial(job, hooked))
        report(f"{name}, through a pipe", taken["hooked"], taken["empty"], 1.5, "with an empty hook")


def measure_sync(small, large, runs):
    def pair(team):
        clones = [team.clone(name, "--config=kyb.model=none") for name in ("sender", "receiver")]
        for clone in clones:
            clone.init(no_hooks=True)
        return clones

    def send(clone, run):
        git_kyb.add(clone.memory, f"Lesson {run}", body=f"What run {run} has taught.")
        return receive(clone, run)

    def receive(clone, run):
        return seconds(clone, ("git", "kyb", "sync"))

    jobs = {}
    for size, team in (("small", small), ("large", large)):
        sender, receiver = pair(team)
        jobs |= {f"send {size}": partial(send, sender), f"receive {size}": partial(receive, receiver)}
    taken = medians(runs, **jobs)
    assert receiver.tip() == sender.tip() == large.hub.tip()
    for way in ("send", "receive"):
        work = f"git kyb sync, to {way} one new entry"
        report(work, taken[f"{way} large"], taken[f"{way} small"], 1.5, "the same at 1,000 entries")


def main():
    chosen = options(__doc__)
    with workspace(chosen.keep) as folder:
        small, large = (team_with(folder, chosen.data, size) for size in (1000, 10_000))
        print(large.hub.git("version"))
        measure_hooks(large, chosen.runs)
        measure_sync(small, large, chosen.runs)


if __name__ == "__main__":
    main()
