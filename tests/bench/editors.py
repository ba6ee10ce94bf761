"""How quick the language server is in a long history, such as curl's, as ratios within one run.

The start is timed until `initialize` is answered. Hovers go through the protocol to a running server, in
source files of over 8 KB that each have an anchored decision. A file's first hover waits for git blame, whose
own time is read from git's trace and taken off, since two runs of it differ by more than the target.
"""

import json
import random
import statistics
import sys
import time
from collections import defaultdict

import git_kyb
from tests.bench.harness import (
    BARE_PYTHON,
    clone_options,
    clone_without_model,
    large_source_files,
    medians,
    report,
    seconds,
    timed,
    workspace,
)
from tests.lsp.client import Client

EMPTY = (sys.executable, "-c", "from pygls.lsp.server import LanguageServer as S; S('empty', '1').start_io()")
LATER_HOVERS = 5


def start(repo, **options):
    began = time.perf_counter()
    client = Client(repo.path, **options)
    taken = time.perf_counter() - began
    client.leave()
    return taken


def blames_in(trace):
    events = [json.loads(line) for line in trace.read_text().splitlines()]
    runs = {one["sid"] for one in events if one["event"] == "start" and "blame" in one["argv"]}
    return [one["t_abs"] for one in events if one["event"] == "exit" and one["sid"] in runs]


def hovers(repo, files, trace):
    client, chance, times = (
        Client(repo.path, env={"GIT_TRACE2_EVENT": str(trace)}),
        random.Random(1),
        defaultdict(list),
    )
    for number, path in enumerate(files):
        file = repo.path / path
        text = file.read_text()
        code = [at for at, line in enumerate(text.split("\n"), 1) if line.endswith(";")]
        first, edited, *later = chance.choices(code, k=2 + LATER_HOVERS)
        trace.write_text("")
        client.open(file)
        taken = timed(client.hover, file, first)
        times["first"].append(taken - sum(blames_in(trace)))
        for line in later:
            # As a person does, which lets the server write the pages that the last hover linked to.
            time.sleep(0.5)
            times["bare"].append(seconds(repo, BARE_PYTHON))
            times["later"].append(timed(client.hover, file, line))
        client.type(file, f"\n{text}")
        times["edited"].append(timed(client.hover, file, edited + 1))
        [blame] = blames_in(trace)
        times["blame"].append(blame)
        client.close(file)
        if not number:
            # The first file pays for the imports.
            times.clear()
    assert not client.messages, client.messages
    client.leave()
    taken = {name: statistics.median(own) for name, own in times.items()}
    report("git blame of a file", taken["blame"], taken["bare"], None)
    report("a file's first hover, beyond that blame", taken["first"], taken["bare"], 3)
    report("a later hover", taken["later"], taken["bare"], 3)
    report(
        "a later hover, 90th percentile", statistics.quantiles(times["later"], n=10)[-1], taken["bare"], None
    )
    report("a hover right after an edit", taken["edited"], taken["bare"], 3)


def main():
    chosen = clone_options(__doc__)
    with workspace(None) as folder:
        repo = clone_without_model(chosen.clone, folder)
        taken = medians(chosen.runs, ours=lambda _: start(repo), empty=lambda _: start(repo, command=EMPTY))
        report("initialize", taken["ours"], taken["empty"], 1.2, "empty pygls")
        files = random.Random(1).sample(large_source_files(repo), chosen.runs + 1)
        for path in files:
            git_kyb.decide(repo.memory, f"Keep the start of {path}", anchors=[f"{path}:40-120"])
        repo.kyb("index")
        hovers(repo, files, folder / "trace")


if __name__ == "__main__":
    main()
