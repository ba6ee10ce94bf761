"""Whole `git kyb` processes on real text, as ratios to a bare Python start in the same run.

Entries are the 5,302 texts of the English retrieval sets, repeated under numbered titles, and the queries
are those of hadoop-dups. Each figure is a median, and the sides of a ratio take turns. The longer history
only changes tags, so that no new text is indexed by meaning.
"""

import os
import time
from itertools import cycle

from git_kyb.entry import file
from git_kyb.entry.model import Entry
from git_kyb.store.layout import ROOT_FILES, entry_path
from tests.bench.harness import (
    BARE_PYTHON,
    entries_of,
    import_history,
    medians,
    options,
    report,
    search_questions,
    seconds,
    store,
    workspace,
)
from tests.bench.large import warm_mebibytes
from tests.support import BRANCH, Repo

COLD = {"KYB_WARM": "0"}
LONG_LIVED_ENTRIES = 2000


class Bench:
    def __init__(self, chosen, folder):
        self.chosen, self.folder = chosen, folder
        self.questions = search_questions(chosen.data)
        self.usual = store(folder, chosen.data, 10_000)

    def ready(self, *repos, vectors=True):
        for repo in repos:
            repo.kyb("index" if vectors else "status")
            answer = repo.json("search", "warm up", *([] if vectors else ["--lexical"]))
            assert answer["mode"] == ("hybrid" if vectors else "lexical")

    def search(self, repo, *more, env=None):
        return lambda run: seconds(repo, ("git", "kyb", "search", *more, "--", self.questions[run]), env)

    def add(self, repo):
        def job(run):
            title = f"{self.questions[-run][:200]} {time.time_ns()}"
            return seconds(repo, ("git", "kyb", "add", "-m", self.questions[run], "--", title), COLD)

        return job

    def medians(self, **jobs):
        return medians(self.chosen.runs, bare=lambda run: seconds(self.usual, BARE_PYTHON), **jobs)

    def reads(self):
        repo = self.usual
        # A moment that is not the present, which would be no journey at all.
        self.add(repo)(0)
        self.ready(repo)
        past = repo.git("rev-list", "--max-parents=0", BRANCH)

        def show(env=None):
            return lambda run: seconds(repo, ("git", "kyb", "show", f"doc-{run}"), env)

        taken = self.medians(
            hybrid=self.search(repo),
            past=self.search(repo, "--as-of", past),
            lexical=self.search(repo, "--lexical", env=COLD),
            show=show(COLD),
            warm_show=show(),
        )
        bare = taken["bare"]
        report("python -c pass", bare, bare, None)
        report("search, hybrid, warm", taken["hybrid"], bare, 4)
        report("search --as-of, hybrid, warm", taken["past"], taken["hybrid"], 1.5, "today's search")
        report("search --lexical, no warm process", taken["lexical"], bare, 12)
        report("show, warm", taken["warm_show"], bare, 8)
        report("show, no warm process", taken["show"], bare, 8)
        print(f"{'the warm process':<52}{warm_mebibytes():8.0f} MiB (under 400)")

    def growth(self):
        huge = store(self.folder, self.chosen.data, 100_000)
        self.ready(self.usual, huge, vectors=False)
        taken = self.medians(
            add=self.add(self.usual),
            search=self.search(self.usual, "--lexical"),
            huge_add=self.add(huge),
            huge_search=self.search(huge, "--lexical"),
        )
        for work, name in (("add, no warm process", "add"), ("the next search --lexical", "search")):
            report(f"{work}, 100,000 entries", taken[f"huge_{name}"], taken[name], 1.5, "at 10,000")

    def history(self):
        short, long = (self.long_lived(commits) for commits in (2000, 20_000))
        self.ready(short, long)
        taken = self.medians(short=self.search(short), long=self.search(long))
        report("search, hybrid, warm, 20,000 commits", taken["long"], taken["short"], 1.5, "with 2,000")

    def long_lived(self, count):
        """The same entries, a commit for each; any further commits give them new tags in turn."""

        def commits():
            for number, row in zip(range(count), cycle(entries_of(self.chosen.data, LONG_LIVED_ENTRIES))):
                fields = {"title": row["title"], "tags": [f"round-{number // LONG_LIVED_ENTRIES}"]}
                content = file.render(Entry.of(row["key"], fields, row["body"])).encode()
                yield "Write an entry", {entry_path(row["key"]): content, **({} if number else ROOT_FILES)}

        path = self.folder / f"commits-{count}"
        if not path.exists():
            import_history(Repo.create(path), BRANCH, commits())
        return Repo(path)


def main():
    parts = ("reads", "growth", "history")
    chosen = options(__doc__, only={"choices": parts})
    with workspace(chosen.keep) as folder:
        os.environ["KYB_WARM_IDLE"] = "3600"
        bench = Bench(chosen, folder)
        for part in [chosen.only] if chosen.only else parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
