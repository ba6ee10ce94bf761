"""What a user would pick instead, on the same entries: `git grep`, and basic-memory if it is given."""

import json
import os
import shutil
import time
from pathlib import Path

from mcp import StdioServerParameters

from git_kyb.index.words.tokenizer import query_terms
from tests.bench.building import NO_MODEL, timed
from tests.bench.harness import (
    entries_of,
    medians,
    options,
    search_questions,
    seconds,
    store,
    workspace,
)
from tests.mcp.client import connected, on_stdio
from tests.support import BRANCH

SLOW_RUNS = 3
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


def main():
    chosen = options(__doc__, basic_memory={"type": Path, "help": "its `bm` program"})
    questions = search_questions(chosen.data)
    with workspace(chosen.keep) as folder:
        git_grep(folder, chosen, questions)
        if chosen.basic_memory:
            basic_memory(folder, chosen, questions)
        else:
            print("basic-memory was not run; --basic-memory names its program")


if __name__ == "__main__":
    main()
