"""Hybrid search, and the writes that can start a dispute, at 100,000 entries with all their vectors.

Embedding 100,000 texts takes most of an hour. So unless --real-vectors is given, only the 5,302 distinct
texts go through the model, and each repeat gets its first copy's vector with some seeded noise.

The noise leaves a cosine of 0.98, as a real repeat has. The write with a link and the merge are timed
within one process, in a memory where 5% of the entries are superseded, 2% are retracted and 3% have a
parent.
"""

import os
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np

import git_kyb
from git_kyb.index.database import sealed
from git_kyb.index.docset import DocSet
from git_kyb.index.meaning.model import load_model
from git_kyb.index.meaning.model_files import chosen_model
from git_kyb.index.meaning.vectors import Vectors
from git_kyb.index.progress import no_progress
from git_kyb.index.snapshot import Snapshot
from git_kyb.warm.client import socket_path
from tests.bench.harness import (
    BARE_PYTHON,
    ENGLISH_SETS,
    documents,
    entries_of,
    medians,
    options,
    report,
    search_questions,
    seconds,
    store,
    timed,
    workspace,
)
from tests.support import BRANCH, Repo

ENTRIES = 100_000
# In steps of a vector's bytes. A copy's cosine with the first is then about 0.98, as a real copy's is.
NOISE = 8


def repeat_vectors(memory, data):
    distinct = sum(len(documents(data / name)) for name in ENGLISH_SETS)
    model, snapshot = load_model(chosen_model(memory.repository)), Snapshot(memory.index("repo"))
    keys = snapshot.keys(list(snapshot.docs))
    docs = {int(key[4:]): doc for doc, key in keys.items() if key.startswith("doc-")}
    with closing(Vectors(snapshot.index, model.identity)) as vectors:
        firsts = [docs[number] for number in range(distinct)]
        vectors.embed(model, DocSet.of(firsts, snapshot.index.size), no_progress, lambda: True, threads=2)
        real, embedded = [np.frombuffer(one, np.int8) for one in vectors.read(firsts)], vectors.embedded()
        hashes = dict(snapshot.index.database.execute("SELECT doc, text_hash FROM docs"))

        def made_up(number):
            first = real[number % distinct]
            noisy = first + np.random.default_rng(number).normal(0, NOISE, len(first))
            return hashes[docs[number]], sealed(np.rint(noisy).clip(-127, 127).astype(np.int8).tobytes())

        with vectors.database.writing():
            rows = (made_up(number) for number, doc in docs.items() if doc not in embedded)
            vectors.database.execute_many("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)


def warm_mebibytes():
    """The most that the warm process has held."""
    process = subprocess.check_output(["pgrep", "-f", socket_path()], text=True).split()[0]
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def searches(folder, chosen):
    # Made-up vectors must never get into the store of another benchmark.
    repo = store(folder if chosen.real_vectors else folder / "made-up", chosen.data, ENTRIES)
    if not chosen.real_vectors:
        print("The vectors of repeated texts are made up: their first copy's, with seeded noise.")
        repeat_vectors(repo.memory, chosen.data)
    git_kyb.update_index(repo.memory)
    questions = search_questions(chosen.data)
    answer = repo.json("search", "warm up")
    assert answer["mode"] == "hybrid", answer
    # The first search only starts the warm process, which then loads the model and the graph.
    time.sleep(10)

    def search(*more):
        return lambda run: seconds(repo, ("git", "kyb", "search", *more, "--", questions[run]))

    bare = lambda run: seconds(repo, BARE_PYTHON)  # noqa: E731
    taken = medians(chosen.runs, bare=bare, hybrid=search(), lexical=search("--lexical"))
    how = "exact scan" if answer["exact"] else "hnswlib"
    report("python -c pass", taken["bare"], taken["bare"], None)
    report(f"search, hybrid, warm, 100,000 entries ({how})", taken["hybrid"], taken["bare"], 4)
    report("search --lexical, warm, 100,000 entries", taken["lexical"], taken["bare"], 5)
    peak = warm_mebibytes()
    print(f"{'the warm process':<52}{peak:8.0f} MiB (under 600: {'met' if peak < 600 else 'MISSED'})")


def linked(folder, data):
    """The same entries, of which 5% are superseded, 2% retracted and 3% tasks with a parent. No vectors."""
    if (path := folder / "linked").exists():
        return Repo(path)
    rows = entries_of(data, ENTRIES)
    for number, row in enumerate(rows):
        if number % 20 == 0:
            row |= {"standing": "superseded", "superseded_by": f"doc-{number + 1}"}
        elif number % 50 == 7:
            row |= {"standing": "retracted", "reason": "It was wrong.", "body": f"Claim {number}"}
        elif number % 100 in (2, 3, 4):
            row |= {"kind": "task", "parent": f"doc-{number + 1}"}
    repo = Repo.create(path)
    repo.git("config", "kyb.model", "none")
    git_kyb.write_entries(repo.memory, rows, allow_secret=True)
    return repo


def writes(folder, chosen):
    """In one process, so that the work on the memory is all that differs."""
    repo = linked(folder, chosen.data)
    memory = repo.memory

    def add(**fields):
        row = {"key": (key := f"new-{time.time_ns()}"), "title": f"Note {key}", **fields}
        return timed(lambda: git_kyb.write_entries(memory, [row]))

    def merge(run):
        """Times the first read after a merge of two writes."""
        before = repo.tip()
        add()
        side = repo.git("commit-tree", "-p", before, "-m", f"Nothing {run}", f"{before}^{{tree}}")
        merged = repo.git("commit-tree", "-p", BRANCH, "-p", side, "-m", "Merge", f"{BRANCH}^{{tree}}")
        repo.git("update-ref", f"refs/heads/{BRANCH}", merged)
        return timed(lambda: git_kyb.show(memory, "doc-1"))

    taken = medians(
        chosen.runs, plain=lambda run: add(), link=lambda run: add(kind="task", parent="doc-2"), merge=merge
    )
    report("a write, 100,000 entries", taken["plain"], taken["plain"], None, "itself")
    report("a write with a link", taken["link"], taken["plain"], 1.5, "a plain write")
    report("taking in a merge", taken["merge"], taken["plain"], 1.5, "a plain write")


def main():
    parts = {"searches": searches, "writes": writes}
    chosen = options(
        __doc__, only={"choices": parts}, real_vectors={"action": "store_true", "help": "embed every entry"}
    )
    with workspace(chosen.keep) as folder:
        os.environ["KYB_WARM_IDLE"] = "60"
        for name in [chosen.only] if chosen.only else parts:
            parts[name](folder, chosen)


if __name__ == "__main__":
    main()
