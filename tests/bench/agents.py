"""What an agent waits for at 10,000 entries, as ratios to a bare Python start in the same run.

For a brief with every section, the memory also has 3 pins, 3 incidents, 5 late tasks, 80 anchored entries
and a private one, on a branch with 5 changed files. The search goes from the MCP SDK's client to a running
`git kyb mcp`, with a new query each time. The hooks are run through pipes, as an agent runs them.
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
    workspace,
)
from tests.mcp.client import Wire, connected, on_stdio
from tests.support import Repo, eventually

COLD = {"KYB_WARM": "0"}


def busy_project(plain, path):
    """The same memory with something for every section of the brief, on a branch with changes."""
    shutil.rmtree(path, ignore_errors=True)
    repo = Repo(shutil.copytree(plain.path, path))
    files = [f"src/part_{number}.py" for number in range(40)]
    repo.commit(files=dict.fromkeys(files, ""))
    repo.git("switch", "-qc", "feature")
    repo.commit(files=dict.fromkeys(files[:5], "changed\n"))
    kinds = (
        (3, lambda number: {"pin": "full", "body": "Read this before anything else. " * 5}),
        (3, lambda number: {"kind": "incident", "severity": "high"}),
        (5, lambda number: {"kind": "task", "due": "2020-01-01"}),
        (80, lambda number: {"anchors": [files[number % len(files)]]}),
    )
    entries = [
        {"title": f"Entry {number} of group {group}", **fields(number)}
        for group, (count, fields) in enumerate(kinds)
        for number in range(count)
    ]
    git_kyb.write_entries(repo.memory, entries)
    git_kyb.capture_commits(repo.memory, proposals=json.dumps([{"title": "A private proposal"}]))
    assert len({one.section for one in git_kyb.brief(repo.memory).entries}) == 5
    return repo


def until_the_tool_list(repo):
    began = time.perf_counter()
    wire = Wire(repo.path).greet()
    wire.request("tools/list")
    assert wire.reply()["result"]["tools"]
    taken = time.perf_counter() - began
    wire.close()
    return taken


def recall_hooks(repo, questions, runs):
    """The hooks as an agent runs them, through pipes, with the warm process ready."""

    def hook(event, **given):
        began = time.perf_counter()
        done = subprocess.run(
            ("git-kyb", "agent-hook", "claude", event),
            input=json.dumps({"cwd": str(repo.path), **given}).encode(),
            cwd=repo.path,
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - began, json.loads(done.stdout)

    def read(name, session, speaks):
        taken, answer = hook("tool", session_id=session, tool_name="Read", tool_input={"file_path": name})
        assert bool(answer) == speaks
        return taken

    git_kyb.add(repo.memory, "Parts never import each other", kind="constraint", anchors=["src/part_0.py"])
    git_kyb.update_index(repo.memory)
    hook("prompt", prompt=questions[-1])
    eventually(lambda: repo.json("search", questions[-1])["mode"] == "hybrid", 60)
    # The warm process finishes loading in its first idle moment.
    time.sleep(5)
    return medians(
        runs,
        bare=lambda run: seconds(repo, BARE_PYTHON),
        prompt=lambda run: hook("prompt", session_id="one", prompt=questions[run])[0],
        silent=lambda run: read("README.md", "one", False),
        speaking=lambda run: read("src/part_0.py", f"{time.time()}", True),
    )


def main():
    chosen = options(__doc__)
    questions = search_questions(chosen.data)
    with workspace(chosen.keep) as folder:
        plain = store(folder, chosen.data, 10_000)
        git_kyb.update_index(plain.memory)
        busy = busy_project(plain, folder / "busy")
        with connected(on_stdio(plain.path)) as agent:

            def search(run):
                began = time.perf_counter()
                answer = agent.call("kyb_search", query=questions[run])
                taken = time.perf_counter() - began
                assert answer["mode"] == "hybrid"
                return taken

            def hook(event):
                return seconds(busy, ("sh", "-c", f"exec git-kyb agent-hook claude {event} </dev/null"))

            taken = medians(
                chosen.runs,
                bare=lambda run: seconds(plain, BARE_PYTHON),
                plain=lambda run: seconds(plain, ("git", "kyb", "brief"), COLD),
                busy=lambda run: seconds(busy, ("git", "kyb", "brief"), COLD),
                tools=lambda run: until_the_tool_list(plain),
                start=lambda run: hook("start"),
                stop=lambda run: hook("stop"),
                search=search,
            )
        hooks = recall_hooks(busy, questions, chosen.runs)
    bare = taken["bare"]
    report("python -c pass", bare, bare, None)
    report("brief, index alone", taken["plain"], bare, 10)
    report("brief, every section", taken["busy"], bare, 10)
    report("git kyb mcp, from its start to the tool list", taken["tools"], bare, 12)
    report("start hook, every section", taken["start"], bare, None)
    report("stop hook, nothing proposed", taken["stop"], bare, None)
    report("kyb_search, hybrid, through the SDK's client", taken["search"], bare, 0.6)
    report("prompt hook, warm", hooks["prompt"], hooks["bare"], 4)
    report("file hook, warm, nothing to say", hooks["silent"], hooks["bare"], 2.5)
    report("file hook, warm, an entry to give", hooks["speaking"], hooks["bare"], None)


if __name__ == "__main__":
    main()
