"""`git kyb serve` at 10,000 entries: a search over HTTP against one in process, then clients at once.

Each request opens a new connection on loopback, and its time includes parsing the answer. Eight clients on
the same cores then search without a pause: first for ten seconds, and then while another adds 50 entries,
which are afterwards looked up with git.
"""

import itertools
import json
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import git_kyb
from tests.bench.harness import medians, options, report, search_questions, store, timed, workspace
from tests.web.serving import Client, as_a_command

SEARCHERS = 8
WRITES = 50
SECONDS_OF_SEARCHING = 10


def one_at_a_time(client, memory, questions, runs):
    """Each request opens a connection of its own, and its time includes parsing the answer."""
    for mode, more in {"hybrid": {}, "lexical": {"lexical": True}}.items():
        over_http = client.read("search", query=questions[0], **more)
        in_process = git_kyb.search(memory, questions[0], **more)
        assert over_http["mode"] == in_process.mode == mode
        assert [hit["key"] for hit in over_http["hits"]] == [hit.key for hit in in_process.hits]
        taken = medians(
            runs,
            process=lambda run, more=more: timed(git_kyb.search, memory, questions[run], **more),
            http=lambda run, more=more: timed(client.read, "search", query=questions[run], **more),
        )
        report(f"search, {mode}, in process", taken["process"], taken["process"], None, "in process")
        report(f"search, {mode}, over HTTP", taken["http"], taken["process"], 2, "in process")


def all_at_once(client, repo, questions, with_a_writer):
    done, stamp, refused = threading.Event(), time.time_ns(), []

    def ask(send, command, **arguments):
        if (answer := send(command, **arguments)).status != 200:
            refused.append(answer)

    def search(number):
        own = itertools.takewhile(lambda _: not done.is_set(), itertools.cycle(questions[number::SEARCHERS]))
        return [timed(ask, client.get, "search", query=question) for question in own]

    keys = [f"load-{stamp}-{number}" for number in range(WRITES * with_a_writer)]
    began = time.perf_counter()
    with ThreadPoolExecutor(SEARCHERS) as pool:
        searchers = [pool.submit(search, number) for number in range(SEARCHERS)]
        try:
            writes = [timed(ask, client.post, "add", title=f"Lesson {key}", key=key) for key in keys]
            time.sleep(0 if keys else SECONDS_OF_SEARCHING)
        finally:
            done.set()
    searches = [taken for searcher in searchers for taken in searcher.result()]
    rate = len(searches) / (time.perf_counter() - began)
    stored = repo.git("ls-tree", "-r", "--name-only", "kyb-memory")
    lost = [key for key in keys if f"/{key}.md" not in stored]
    print(
        f"{SEARCHERS} clients searching, {len(keys)} writes: {len(refused)} errors, {len(lost)} writes lost"
    )
    for name, times in {"searches": searches, **({"writes": writes} if keys else {})}.items():
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"  {len(times):,} {name}: median {median * 1000:.0f} ms, 95th percentile {slow * 1000:.0f} ms")
    print(f"  {rate:.0f} searches a second")
    assert not (refused or lost), (refused[:3], lost)


def main():
    chosen = options(__doc__)
    questions = search_questions(chosen.data)
    with workspace(chosen.keep) as folder:
        repo = store(folder, chosen.data, 10_000)
        git_kyb.update_index(repo.memory)
        with as_a_command(repo, "--json", stderr=subprocess.DEVNULL) as (_, line):
            told = json.loads(line)
            client = Client(told["url"], told["token"])
            one_at_a_time(client, repo.memory, questions, chosen.runs)
            for with_a_writer in (False, True):
                all_at_once(client, repo, questions, with_a_writer)


if __name__ == "__main__":
    main()
