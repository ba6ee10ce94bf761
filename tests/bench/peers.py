"""What a user would pick instead, on the same entries: `git grep`, and basic-memory and qmd if given.

qmd is compared by words alone. Its models could not be run, so its search by meaning is unmeasured.
`qmd search` gives no hit for most whole-sentence questions; its other commands are meant for those.

qmd gets 2,500 Markdown notes, and is also asked the questions of the English sets. basic-memory runs
offline on 1,000 entries, so its times include a failed attempt to load its model. `git grep -il` looks for
one word, where git kyb gets a whole query.
"""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from statistics import fmean

from mcp import StdioServerParameters

from git_kyb.text.tokenizer import query_terms
from tests.bench.building import NO_MODEL
from tests.bench.harness import (
    ENGLISH_SETS,
    entries_of,
    entry_of,
    medians,
    options,
    search_questions,
    seconds,
    store,
    timed,
    workspace,
)
from tests.bench.quality import CUT, RetrievalSet, by_product, filled, ndcg
from tests.mcp.client import connected, on_stdio
from tests.support import BRANCH, Repo

SLOW_RUNS = 3
NOTES = 2500
OFFLINE = {
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    "BASIC_MEMORY_NO_PROMOS": "1",
    "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_SHOW_SERVER_BANNER": "false",
    "HF_HUB_OFFLINE": "1",
}


def compare(work, taken, least=None):
    ours, theirs = taken["ours"], taken["theirs"]
    verdict = f"  (at least {least}x: {'met' if theirs / ours >= least else 'MISSED'})" if least else ""
    print(f"{work:<44}{ours * 1000:8.1f} ms against {theirs * 1000:9.1f}: {theirs / ours:6.1f}x{verdict}")


def searching(repo, questions):
    return lambda run: seconds(repo, ("git", "kyb", "search", "--lexical", "--", questions[run]))


def git_grep(folder, chosen, questions):
    """It is asked for less: the names of the files that hold the query's longest word, unranked."""
    repo = store(folder, chosen.data, 10_000)

    def grep(run):
        word = max(query_terms(questions[run]), key=len)
        return timed(lambda: repo.git("grep", "-ilF", "-e", word, BRANCH, status=None))

    taken = medians(chosen.runs, ours=searching(repo, questions), theirs=grep)
    compare("search beside git grep, 10,000 entries", taken)


def basic_memory(folder, chosen, questions):
    repo, program = store(folder, chosen.data, 1000), str(chosen.basic_memory)
    home = folder / "basic-memory-home"
    shutil.rmtree(home, ignore_errors=True)
    (notes := home / "basic-memory").mkdir(parents=True)
    for entry in entries_of(chosen.data, 1000):
        text = f"---\ntitle: {json.dumps(entry['title'])}\n---\n\n{entry['body']}\n"
        (notes / f"{entry['key']}.md").write_text(text)
    theirs = {**OFFLINE, "HOME": str(home)}

    def peer(*arguments):
        return seconds(repo, (program, *arguments), theirs)

    def index(run):
        for path in (repo.path / ".git/kyb/index").glob("words.sqlite*"):
            path.unlink()
        return seconds(repo, ("git", "kyb", "index"), NO_MODEL)

    taken = {**medians(SLOW_RUNS, ours=index), "theirs": peer("reindex", "--search")}
    compare("a full index by words beside basic-memory", taken, 50)
    taken = medians(
        SLOW_RUNS,
        ours=searching(repo, questions),
        theirs=lambda run: peer("tool", "search-notes", questions[run]),
    )
    compare("search", taken, 50)

    def title():
        return f"Lesson {time.time_ns()}"

    taken = medians(
        SLOW_RUNS,
        ours=lambda run: seconds(repo, ("git", "kyb", "add", title(), "-m", questions[run])),
        theirs=lambda run: peer(
            "tool", "write-note", "--title", title(), "--folder", "new", "--content", questions[run]
        ),
    )
    compare("add", taken, 50)

    repo.kyb("index")
    server = StdioServerParameters(command=program, args=["mcp"], env={**os.environ, **theirs})
    with connected(on_stdio(repo.path)) as ours, connected(server) as other:

        def asking(client, tool):
            def job(run):
                began = time.perf_counter()
                result = client.result(tool, query=questions[run])
                taken = time.perf_counter() - began
                assert not result.is_error and "Search Failed" not in result.content[0].text, result
                return taken

            return job

        taken = medians(chosen.runs, ours=asking(ours, "kyb_search"), theirs=asking(other, "search_notes"))
    compare("search over MCP, ours hybrid", taken, 5)


class Qmd:
    """qmd with a home of its own, and a folder of notes to index."""

    def __init__(self, folder, program, entries):
        self.program, self.home, self.notes = str(program), folder / "qmd-home", folder / "qmd-notes"
        self.env = {"HOME": str(self.home)} | {
            f"XDG_{name}_HOME": str(self.home) for name in ("CACHE", "CONFIG")
        }
        shutil.rmtree(self.notes, ignore_errors=True)
        self.notes.mkdir(parents=True)
        for entry in entries:
            text = f"# {entry['title']}\n\n{entry['body']}\n"
            (self.notes / f"{entry['key']}.md").write_text(text, encoding="utf-8")

    def run(self, *arguments):
        env = os.environ | self.env
        return subprocess.run((self.program, *arguments), env=env, check=True, capture_output=True).stdout

    def index(self):
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir()
        return timed(lambda: self.run("collection", "add", self.notes, "--name", "notes"))

    def search(self, question, limit=CUT):
        """The keys of its hits."""
        hits = json.loads(self.run("search", "--json", "-n", str(limit), "--", question))
        return [Path(hit["file"]).stem for hit in hits]


def qmd_times(folder, chosen, questions):
    peer, path = Qmd(folder, chosen.qmd, entries_of(chosen.data, NOTES)), folder / "imported"

    def ours(run):
        shutil.rmtree(path, ignore_errors=True)
        # A few of the bug reports hold passwords. Every note is still checked for them.
        return seconds(Repo.create(path), ("git", "kyb", "import", "--allow-secret", peer.notes))

    taken = medians(min(chosen.runs, 7), ours=ours, theirs=lambda run: peer.index())
    compare(f"importing {NOTES:,} notes beside qmd", taken, 2)
    repo = Repo(path)
    assert repo.json("status")["entries"] == NOTES
    taken = medians(
        chosen.runs,
        ours=searching(repo, questions),
        theirs=lambda run: timed(lambda: peer.search(questions[run])),
    )
    compare("search by words beside qmd", taken)


def qmd_quality(folder, chosen, questions):
    print(f"{'nDCG@10 by words':<26}{'git kyb':>10}{'qmd':>10}{'qmd gives no hit':>20}")
    for data in (RetrievalSet(chosen.data / name) for name in ENGLISH_SETS):
        peer = Qmd(folder, chosen.qmd, [entry_of(text, row) for row, text in enumerate(data.documents)])
        peer.index()
        found = (peer.search(question, CUT + 1) for question in data.questions)
        theirs = data.without_own([[int(key.removeprefix("doc-")) for key in keys] for keys in found])
        ours = data.without_own(by_product(filled(folder, data).memory, data, "lexical"))
        scores = "".join(f"{fmean(map(ndcg, ranking, data.gains)):10.3f}" for ranking in (ours, theirs))
        print(f"{data.name:<26}{scores}{fmean(not rows for rows in theirs):20.0%}", flush=True)


def main():
    # Each part, and the option that names its peer's program.
    parts = {
        "git-grep": (git_grep, None),
        "basic-memory": (basic_memory, "basic-memory"),
        "qmd-times": (qmd_times, "qmd"),
        "qmd-quality": (qmd_quality, "qmd"),
    }
    chosen = options(
        __doc__,
        only={"choices": parts},
        basic_memory={"type": Path, "help": "its `bm` program"},
        qmd={"type": Path, "help": "its program, which needs Node.js 22 on the PATH"},
    )
    questions = search_questions(chosen.data)
    with workspace(chosen.keep) as folder:
        for name in [chosen.only] if chosen.only else parts:
            compare_with, option = parts[name]
            if option and not getattr(chosen, option.replace("-", "_")):
                print(f"{name} was not run; --{option} names its program")
            else:
                compare_with(folder, chosen, questions)
        if chosen.qmd:
            print("qmd's models could not be run, so only its search by words is compared")


if __name__ == "__main__":
    main()
