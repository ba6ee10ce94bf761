"""Writes through every face at 10,000 entries, and the diff of a long body, as ratios within one run.

The memory is published, every write is flushed to disk, and the servers have the model loaded. MCP is
reached through the SDK's client. For `diff` and `review`, every other line of a body is changed, at 1,600
and at 16,000 lines.
"""

import json
import shutil
import subprocess
import time

import git_kyb
from tests.bench.harness import (
    BARE_PYTHON,
    medians,
    options,
    report,
    search_questions,
    seconds,
    store,
    timed,
    workspace,
)
from tests.mcp.client import connected, on_stdio
from tests.support import Repo
from tests.web.serving import Client, as_a_command

COLD = {"KYB_WARM": "0"}
# A server loads the model and its vectors in its first idle moments.
SECONDS_TO_SETTLE = 5


def shared_copy(plain, folder):
    """The same memory, published, as a team has it: a write then also finds out what is still unsent."""
    for name in ("writes", "writes.git"):
        shutil.rmtree(folder / name, ignore_errors=True)
    repo = Repo(shutil.copytree(plain.path, folder / "writes"))
    repo.git("remote", "add", "origin", Repo.create(folder / "writes.git", "--bare").path)
    repo.kyb("sync", "--publish")
    return repo


def three_writes(questions):
    """For each command, the arguments of its next run. No text comes twice."""

    def fresh(run):
        return f"{questions[-run][:200]} {time.time_ns()}"

    return {
        "add": lambda run: {"title": fresh(run), "body": questions[run]},
        "edit": lambda run: {"key": f"doc-{run}", "body": fresh(run)},
        "comment": lambda run: {"key": f"doc-{run + 100}", "text": fresh(run)},
    }


def measure(repo, runs, writes, face, limit, write):
    jobs = {name: lambda run, name=name: timed(write, name, **writes[name](run)) for name in writes}
    taken = medians(runs, bare=lambda run: seconds(repo, BARE_PYTHON), **jobs)
    for name in writes:
        report(f"{name}, {face}", taken[name], taken["bare"], limit)


def through_each_face(repo, runs, questions):
    writes = three_writes(questions)

    def command(env):
        def run(name, body=None, **rest):
            seconds(repo, ("git", "kyb", name, *(["-m", body] if body else []), "--", *rest.values()), env)

        return run

    def settle(search):
        assert search(query="warm up")["mode"] == "hybrid"
        time.sleep(SECONDS_TO_SETTLE)

    measure(repo, runs, writes, "no warm process", None, command(COLD))
    measure(repo, runs, writes, "warm, no model loaded", 8, command(None))
    repo.kyb("index")
    settle(lambda query: repo.json("search", query))
    measure(repo, runs, writes, "warm", 8, command(None))
    with connected(on_stdio(repo.path)) as agent:
        settle(lambda query: agent.call("kyb_search", query=query))
        measure(repo, runs, writes, "over MCP", 3, lambda name, **given: agent.call(f"kyb_{name}", **given))
    with as_a_command(repo, "--json", stderr=subprocess.DEVNULL) as (_, line):
        client = Client(*map(json.loads(line).get, ("url", "token")))
        settle(lambda query: client.read("search", query=query))
        measure(repo, runs, writes, "over HTTP", 3, client.write)


def long_diffs(folder, runs):
    """An agent changes every other line of a body, so that `review` shows the diff too."""
    repos = {}
    for count in (1600, 16_000):
        shutil.rmtree(path := folder / f"lines-{count}", ignore_errors=True)
        repo = repos[count] = Repo.create(path)
        old, new = ("\n".join(f"line {n} {word * (n % 2)}" for n in range(count)) for word in ("old", "new"))
        git_kyb.add(repo.memory, "A long body", key="long", body=old)
        git_kyb.edit(git_kyb.Memory.open(path, agent="bench"), "long", body=new)
    for command in (("diff", "long"), ("review", "--json")):
        assert "+line 15999 new" in repos[16_000].kyb(*command, env=COLD).stdout
        line = ("git", "kyb", *command)
        jobs = {str(n): lambda run, n=n, line=line: seconds(repos[n], line, COLD) for n in repos}
        taken = medians(runs, **jobs)
        report(f"{command[0]}, 16,000 lines", taken["16000"], taken["1600"], 5, "at 1,600")


def main():
    chosen = options(__doc__)
    with workspace(chosen.keep) as folder:
        plain = store(folder, chosen.data, 10_000)
        git_kyb.update_index(plain.memory)
        through_each_face(shared_copy(plain, folder), chosen.runs, search_questions(chosen.data))
        long_diffs(folder, chosen.runs)


if __name__ == "__main__":
    main()
