"""Whole `git kyb` processes at 10,000 entries, as ratios to a bare Python start in the same run."""

import time

from tests.bench.harness import BARE_PYTHON, medians, options, queries, report, seconds, store, workspace

COLD = {"KYB_WARM": "0"}


def main():
    chosen = options(__doc__)
    questions = [query["text"] for query in queries(chosen.data / "hadoop-dups")]
    with workspace(chosen.keep) as folder:
        small, large = (store(folder, chosen.data, size) for size in (1000, 10_000))
        for repo in (small, large):
            repo.kyb("index")
            assert repo.json("search", "warm up")["mode"] == "hybrid"
            repo.kyb("search", "warm up")
        past = large.git("rev-list", "--max-parents=0", "kyb-memory")

        def kyb(repo, *arguments, env=None):
            return seconds(repo, ("git", "kyb", *arguments), env)

        def add(repo, run):
            return kyb(repo, "add", f"Lesson {time.time_ns()}", "-m", f"{questions[run]} {time.time_ns()}")

        def search(run, *more, repo=large, env=None):
            return kyb(repo, "search", *more, "--", questions[run], env=env)

        taken = medians(
            chosen.runs,
            bare=lambda run: seconds(large, BARE_PYTHON),
            hybrid=search,
            past=lambda run: search(run, "--as-of", past),
            lexical=lambda run: search(run, "--lexical", env=COLD),
            show=lambda run: kyb(large, "show", f"doc-{run}", env=COLD),
            warm_show=lambda run: kyb(large, "show", f"doc-{run}"),
        )
        bare = taken["bare"]
        report("python -c pass", bare, bare, None)
        report("search, hybrid, warm", taken["hybrid"], bare, 6)
        report("search --as-of, hybrid, warm", taken["past"], bare, None)
        report("search --lexical, no warm process", taken["lexical"], bare, None)
        report("show, no warm process", taken["show"], bare, 8)
        report("show, warm", taken["warm_show"], bare, 8)

        taken = medians(
            chosen.runs,
            bare=lambda run: seconds(large, BARE_PYTHON),
            add=lambda run: add(large, run),
            search=search,
            small_add=lambda run: add(small, run),
            small_search=lambda run: search(run, repo=small),
        )
        report("add", taken["add"], taken["bare"], 20)
        both, small_both = taken["add"] + taken["search"], taken["small_add"] + taken["small_search"]
        report("add, then search", both, small_both, None, "the same at 1,000 entries")


if __name__ == "__main__":
    main()
