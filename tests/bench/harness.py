"""What the benchmarks share: stores of real text, and timing against a yardstick in the same run."""

import argparse
import compileall
import gzip
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import git_kyb
from tests.support import Repo

BARE_PYTHON = (sys.executable, "-c", "pass")
ENGLISH_SETS = ("hadoop-dups", "stackfaq", "qmsum-meetings", "xquad-en")


def options(description, **more):
    """Each of `more` is an option of this benchmark alone, with argparse's settings for it."""
    parser = argparse.ArgumentParser(description=description)
    for name, settings in more.items():
        parser.add_argument(f"--{name.replace('_', '-')}", **settings)
    parser.add_argument("data", type=Path, help="the folder that holds the retrieval sets")
    parser.add_argument("--keep", type=Path, help="build the stores here and reuse them next time")
    parser.add_argument("--runs", type=int, default=21)
    return parser.parse_args()


@contextmanager
def workspace(keep):
    """A folder for stores, with git's default settings and a warm process of its own."""
    with tempfile.TemporaryDirectory(prefix="kyb") as scratch:
        for name in ("PYTHONDONTWRITEBYTECODE", "KYB_WARM", "KYB_AGENT"):
            os.environ.pop(name, None)
        settings = Path(scratch, "gitconfig")
        settings.write_text("[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n")
        os.environ.update(
            XDG_RUNTIME_DIR=scratch,
            GIT_CONFIG_GLOBAL=str(settings),
            PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        )
        compileall.compile_dir(Path(git_kyb.__file__).parent, quiet=1)
        yield Path(keep or scratch).resolve()


def clone_options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("clone", type=Path, help="a repository with C or TypeScript files")
    parser.add_argument("--runs", type=int, default=21)
    return parser.parse_args()


def clone_without_model(source, folder):
    subprocess.run(("git", "clone", "-q", "--shared", source, folder / "clone"), check=True)
    repo = Repo(folder / "clone")
    repo.git("config", "kyb.model", "none")
    return repo


def large_source_files(repo):
    listed = repo.git("ls-files", "lib/*.c", "src/*.c", "src/*.ts").split()
    return [one for one in listed if (repo.path / one).stat().st_size > 8000]


def documents(folder):
    with gzip.open(folder / "corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def queries(folder):
    return [json.loads(line) for line in (folder / "queries.jsonl").read_text(encoding="utf-8").splitlines()]


def search_questions(data):
    return [query["text"] for query in queries(data / "hadoop-dups")]


def entry_of(document, number):
    title = document["title"] or " ".join(document["text"].split()[:8])
    return {"key": f"doc-{number}", "title": title[:300], "body": document["text"]}


def entries_of(data, size):
    """Past the 5,302 English texts, they repeat under numbered titles."""
    texts = [document for name in ENGLISH_SETS for document in documents(data / name)]
    entries = [entry_of(text, number) for number, text in zip(range(size), itertools.cycle(texts))]
    for number, entry in enumerate(entries[len(texts) :], len(texts)):
        entry["title"] = f"{entry['title'][:280]} ({number})"
    return entries


def store(folder, data, size):
    path = folder / f"store-{size}"
    if path.exists():
        return Repo(path)
    repo = Repo.create(path)
    git_kyb.write_entries(repo.memory, entries_of(data, size), allow_secret=True)
    return repo


def import_history(repo, branch, commits):
    """Each commit is a message and its files' contents by path. They lie an hour apart."""

    def sized(content):
        return b"data %d\n%b\n" % (len(content), content)

    with subprocess.Popen(("git", "fast-import", "--quiet"), cwd=repo.path, stdin=subprocess.PIPE) as git:
        for number, (message, files) in enumerate(commits):
            stamp = f"committer Bench <bench@example.com> {1_600_000_000 + number * 3600} +0000"
            git.stdin.write(f"commit refs/heads/{branch}\n{stamp}\n".encode() + sized(message.encode()))
            for path, content in files.items():
                git.stdin.write(f"M 644 inline {path}\n".encode() + sized(content))
    repo.git("repack", "-adfq")


def seconds(repo, command, env=None):
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    subprocess.run(
        command, cwd=repo.path, check=True, stdout=quiet, stderr=quiet, env={**os.environ, **(env or {})}
    )
    return time.perf_counter() - began


def timed(work, /, *arguments, **more):
    began = time.perf_counter()
    work(*arguments, **more)
    return time.perf_counter() - began


def medians(runs, **jobs):
    """Each job's median. The jobs take turns, so that a busy moment slows them all alike."""
    times = {name: [] for name in jobs}
    for run in range(runs + 1):
        for name, job in jobs.items():
            times[name].append(job(run))
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def report(work, taken, yardstick, limit, unit="bare Python"):
    ratio = taken / yardstick
    verdict = "" if limit is None else f"  (at most {limit}x: {'met' if ratio <= limit else 'MISSED'})"
    print(f"{work:<52}{taken * 1000:8.1f} ms {ratio:6.2f}x {unit}{verdict}", flush=True)
