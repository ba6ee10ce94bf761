"""Whether `search` finds the thread that answers a question, and what the download costs.

It runs on a clone of bitcoin-core/secp256k1, with a gh whose settings point it at a replay of that project's
threads (from bitcoin-data/github-metadata-backup-bitcoin-core-secp256k1). The replay logs each request in the
file `requests` of that folder. It exits with 1 if a target is missed.

secp256k1-threads.jsonl beside this file has more questions, model-written from comments that were drawn at
random; the phrases in it are their authors'. The numbers in the code were chosen on those alone. A thread
counts as found if it is one of the first three sources, or is named in the `also` of one.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from statistics import fmean

from tests.bench.harness import BARE_PYTHON, medians, report, seconds, workspace
from tests.support import Repo

REVISION = "687155df6b76f1da1639a6f0923b69e6beaa3a09"
MOST_REQUESTS, LEAST_FOUND = {"first download": 400, "nothing new": 10}, 0.80


def download(repo, log):
    """Whether each download stayed within its number of requests."""
    for name, most in MOST_REQUESTS.items():
        log.write_text("")
        # The model has its turn later, so that this is the time of the download and the words.
        taken = seconds(repo, ("git", "-c", "kyb.model=none", "kyb", "index", "--threads"))
        count = len(log.read_text().splitlines())
        print(f"{name:<20}{count:5} requests (at most {most}) in {taken:.0f} s", flush=True)
        yield count <= most


def score(repo, file, *options):
    rows = []
    for case in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        command = ("search", case["question"], "-n", "3", *options)
        sources, text = repo.json(*command)["sources"], repo.kyb(*command).stdout
        wanted = {str(one["number"]) for one in case["answers"]}

        def has_thread(found, wanted=wanted):
            return any(one["id"].partition("#")[0].rpartition("/")[2] in wanted for one in found)

        shown = " ".join(text.translate({ord("«"): None, ord("»"): None}).split())
        named = [*sources, *(other for one in sources for other in one["also"])]
        rows.append((has_thread(named), has_thread(sources), case["needle"] in shown, len(text.encode())))
    found, itself, printed, size = map(fmean, zip(*rows, strict=True))
    print(
        f"{' '.join([file.name, *options]):<36}{len(rows)} questions: found {found:.2f}"
        f" (itself {itself:.2f}), phrase printed {printed:.2f}, {size:.0f} bytes"
    )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("replay", type=Path, help="the folder with gh's settings for the replay")
    parser.add_argument("questions", type=Path, nargs="*", help="files of questions that were not tuned on")
    parser.add_argument("--keep", type=Path, help="download and index here, and reuse that next time")
    chosen = parser.parse_args()
    if "http_unix_socket: /" not in (chosen.replay / "config.yml").read_text():
        parser.error("those settings would send gh to the real site")
    os.environ["GH_CONFIG_DIR"] = str(chosen.replay.resolve())
    with workspace(chosen.keep) as folder:
        repo, met = Repo(folder / "secp256k1"), []
        if not repo.path.exists():
            Repo(chosen.clone).git("clone", "-q", "--shared", ".", repo.path)
            repo.git("checkout", "-q", "--detach", REVISION)
            repo.git("remote", "set-url", "origin", "https://github.com/bitcoin-core/secp256k1")
            met += download(repo, chosen.replay / "requests")
        print(f"indexing by meaning took {seconds(repo, ('git', 'kyb', 'index')):.0f} s", flush=True)
        for file in (Path(__file__).with_name("secp256k1-threads.jsonl"), *chosen.questions):
            met.append(score(repo, file) >= LEAST_FOUND)
            score(repo, file, "--lexical")
        search = ("git", "kyb", "search", "why is there no function that adds two points")
        taken = medians(11, bare=lambda _: seconds(repo, BARE_PYTHON), search=lambda _: seconds(repo, search))
        report("a warm search in all sources", taken["search"], taken["bare"], None)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
