"""`git kyb import` of 100,000 JSON lines against 10,000: time, peak memory and the progress bar.

Each size is imported once, into an empty repository. The time covers reading, checking, the commit and the
index of words, but no indexing by meaning.
"""

import itertools
import json
import os
import pty
import re
import subprocess
import sys
import time
import zlib
from collections import namedtuple
from contextlib import suppress

from tests.bench.harness import ENGLISH_SETS, documents, entry_of, options, report, workspace
from tests.support import Repo

GIB = 2**30
Run = namedtuple("Run", "result clock cpu peak_bytes shown longest_silence")


def write_source(path, data, size):
    """Past the 5,302 English texts, they repeat under numbered titles."""
    texts = [document for name in ENGLISH_SETS for document in documents(data / name)]
    # Evenly through the sets, so that both sizes have the same mix of short and long texts.
    texts.sort(key=lambda text: zlib.crc32(text["text"].encode()))
    with open(path, "w", encoding="utf-8") as lines:
        for number, text in zip(range(size), itertools.cycle(texts)):
            entry = entry_of(text, number)
            lines.write(json.dumps(entry | {"title": f"{entry['title'][:280]} ({number})"}) + "\n")


def run_import(repo, path):
    """With stderr on a terminal."""
    ours, theirs = pty.openpty()
    began = time.perf_counter()
    command = ("git-kyb", "import", "--json", "--allow-secret", path)
    process = subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, stderr=theirs)
    os.close(theirs)
    shown, moments = b"", [began]
    with suppress(OSError):
        while chunk := os.read(ours, 65536):
            shown += chunk
            moments.append(time.perf_counter())
    os.close(ours)
    result = json.loads(process.stdout.read())
    usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    moments.append(time.perf_counter())
    silence = max(later - earlier for earlier, later in itertools.pairwise(moments))
    return Run(result, moments[-1] - began, usage.ru_utime + usage.ru_stime, peak, shown.decode(), silence)


def main():
    chosen, runs = options(__doc__), []
    with workspace(None) as folder:
        for size in (10_000, 100_000):
            write_source(path := folder / f"{size}.jsonl", chosen.data, size)
            runs.append(run := run_import(Repo.create(folder / f"repo-{size}"), path))
            assert run.result["created"] == size, run.result
            limit = None if run is runs[0] else 12
            report(f"import {size:,} entries, by the clock", run.clock, runs[0].clock, limit, "10,000")
            report(f"import {size:,} entries, CPU", run.cpu, runs[0].cpu, limit, "10,000")
            verdict = "met" if run.peak_bytes < GIB else "MISSED"
            megabytes = path.stat().st_size >> 20
            print(f"  {megabytes} MiB file; peak {run.peak_bytes >> 20} MiB (under 1 GiB: {verdict})")
            bars = ", ".join(dict.fromkeys(re.findall(r"([A-Z][a-z ]+?)  \[[#-]+\]", run.shown))) or "MISSED"
            print(f"  progress bars: {bars}; longest silence {run.longest_silence:.1f} s", flush=True)


if __name__ == "__main__":
    main()
