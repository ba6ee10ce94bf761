"""Search and `why` over a real history: how often they find the commit that a fix names, and how fast.

The cases are JSON lines with `fix`, `cause`, `words` and `base`. The clone is left at `base`.

The manual's figures are from a clone of curl/curl. Each of its 150 cases is a commit whose message, written
by curl's maintainers, names an earlier one as what it fixes. `search` gets the fix's message without its
ids, and `why --diff` gets the fix. The baseline for `why` blames the changed lines and three on each side,
one file after another.

The weights were chosen among a few dozen settings on these cases and on 100 like them from openvswitch/ovs,
so no case is held out. The clone has no hooks, so a search on a new branch reads the changed documents
itself.
"""

import argparse
import json
import os
import re
import resource
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import git_kyb
from git_kyb.code.file_history import file_changes
from git_kyb.sources.source_index import discard_sources
from tests.bench.harness import BARE_PYTHON, medians, report, seconds, workspace
from tests.support import Repo


def share(work, found, least=None):
    figure = sum(found) / len(found)
    verdict = "" if least is None else f"  (at least {least}: {'met' if figure >= least else 'MISSED'})"
    print(f"{work:<52}{figure:8.2f}{verdict}", flush=True)


def indexing(repo, cases, runs):
    def build(*settings):
        discard_sources(repo.memory.repository)
        return seconds(repo, ("git", "-c", "kyb.model=none", *settings, "kyb", "index"))

    taken = medians(
        1,
        commits=lambda run: build("-c", "kyb.docs=no-such-folder"),
        both=lambda run: build(),
        log=lambda run: seconds(repo, ("git", "log", "--name-only")),
    )
    report("Indexing all commits by words", taken["commits"], taken["log"], 4, "git log --name-only")
    report("    with the documents", taken["both"], taken["log"], None, "git log --name-only")
    print(f"    at most {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024} MiB in one process")


def cost(repo, cases, runs):
    """The CPU time of `index`, with an empty vector cache and then as in a second clone."""

    def cpu(program, cache):
        shutil.rmtree(repo.path / ".git/kyb/index", ignore_errors=True)
        before = sum(os.times()[2:4])
        seconds(repo, (program, "index"), {"XDG_CACHE_HOME": cache, "KYB_MODEL_CACHE": models})
        return sum(os.times()[2:4]) - before

    models = os.environ.get("KYB_MODEL_CACHE") or os.path.expanduser("~/.cache/git-kyb/models")
    with tempfile.TemporaryDirectory() as cache:
        release = cpu(chosen.release, cache) if chosen.release else None
        for work, limit in (("CPU time of index", 0.4), ("    in a second clone", 0.1)):
            taken = cpu("git-kyb", cache)
            report(work, taken, release or taken, release and limit, "the release")


def first_search(repo, cases, runs):
    """With no index at all. The vectors are put aside meanwhile, since they take minutes to make."""
    folder = repo.path / ".git/kyb/index/sources"
    kept = folder.rename(folder.with_name("kept")) if folder.exists() else None
    taken = seconds(repo, ("git-kyb", "search", cases[0]["words"]), {"KYB_WARM": "0"})
    print(f"{'The very first search':<52}{taken:8.2f} s", flush=True)
    while not repo.json("status")["sources"]["complete"]:
        time.sleep(1)
    if kept:
        shutil.rmtree(folder)
        kept.rename(folder)


def words(repo, cases, runs):
    git_kyb.update_index(repo.memory)
    for name, options, least in (("", {}, 0.42), (", by words alone", {"lexical": True}, None)):
        answers = [
            git_kyb.search(repo.memory, case["words"], look_in=["commits"], **options) for case in cases
        ]
        found = [
            case["cause"] in [one.id for one in own.sources] for case, own in zip(cases, answers, strict=True)
        ]
        share(f"Words task, top 10{name}", found, least)


def blamed(repo, fix):
    """The baseline: the commits of the changed lines and three on each side, most lines first."""
    counts, taken = Counter(), 0
    for change in file_changes(repo.memory.repository, [f"{fix}^", fix]):
        length = repo.git("cat-file", "blob", change.old_blob, status=None).count("\n") + 1
        ranges = [
            f"-L{max(1, first - 3 + (not count))},{min(length, first + max(count, 1) + 2)}"
            for first, count in change.removed
        ]
        if ranges and change.old_blob.strip("0"):
            began = time.perf_counter()
            output = repo.git("blame", "--porcelain", *ranges, f"{fix}^", "--", change.old_path, status=None)
            taken += time.perf_counter() - began
            counts.update(re.findall(r"^([0-9a-f]{40}) \d+ \d+", output, re.MULTILINE))
    return [commit for commit, _ in counts.most_common(3)], taken


def change(repo, cases, runs):
    repo.git("checkout", "-q", "--detach", "origin/HEAD")
    ours, theirs, our_time, their_time = [], [], 0, 0
    git_kyb.update_index(repo.memory)
    repo.kyb("search", "warm up")
    for case in cases:
        began = time.perf_counter()
        answer = repo.json("why", "--diff", f"{case['fix']}^..{case['fix']}", "-n", "3")
        our_time += time.perf_counter() - began
        best, taken = blamed(repo, case["fix"])
        their_time += taken
        ours.append(case["cause"] in [one["id"] for one in answer["sources"]])
        theirs.append(case["cause"] in best)
    repo.git("checkout", "-q", "--detach", cases[0]["base"])
    share("Change task, top 3", ours, 0.56)
    share("    blame", theirs)
    report("    mean time", our_time / len(cases), their_time / len(cases), 1.5, "blame")


def speed(repo, cases, runs):
    questions = [" ".join(case["words"].split()[:8]) for case in cases]
    base = repo.tip("HEAD")

    def search(run):
        return seconds(repo, ("git-kyb", "search", "--", questions[run % len(questions)]))

    unasked = iter(range(runs + 1, 10**6))

    def after(*command):
        def job(run):
            repo.git(*(word.format(back=20 * (run + 1), run=run) for word in command))
            taken = search(next(unasked))
            # What is left to the background would slow the next measurement.
            repo.kyb("index", env={"KYB_WARM": "0"})
            return taken

        return job

    repo.kyb("index")
    # Loads the model. Each later question is new, so its best candidates may need vectors.
    search(-1)
    time.sleep(5)
    taken = medians(
        runs,
        bare=lambda run: seconds(repo, BARE_PYTHON),
        usual=search,
        known=after("checkout", "-q", "--detach", base),
        switch=after("checkout", "-q", "--detach", f"{base}~{{back}}"),
        commit=after("commit", "-q", "--allow-empty", "-m", "Explain the cache, take {run}"),
    )
    repo.git("checkout", "-q", "--detach", base)
    report("A warm hybrid search", taken["usual"], taken["bare"], 5)
    report("The first search after a commit", taken["commit"], taken["usual"], 1.5, "the usual")
    report(
        "The first search after a switch to a known branch", taken["known"], taken["usual"], 1.5, "the usual"
    )
    report(
        "The same to a branch 20 commits away, never seen", taken["switch"], taken["usual"], 1.5, "the usual"
    )


PARTS = {part.__name__: part for part in (first_search, indexing, cost, words, change, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--release", help="an earlier git-kyb, whose `index` is the yardstick for `cost`")
    chosen = parser.parse_args()
    every = [json.loads(line) for line in chosen.cases.read_text(encoding="utf-8").splitlines()]
    with workspace(None):
        clone = Repo(chosen.clone.resolve())
        clone.git("checkout", "-q", "--detach", every[0]["base"])
        for name in chosen.only:
            PARTS[name](clone, every, chosen.runs)
