"""How the cost of an answer grows when a history and its tree are ten times as large.

Two histories are generated, of 40,000 commits with 5,000 files and of 400,000 with 50,000. Their messages
and comments are those of CLONE, repeated. Each commit rewrites one line of a C file, and every 500th reverts
the one before. Searches go by words, since the model's share does not depend on the size.
"""

import argparse
import itertools
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

from tests.bench.harness import BARE_PYTHON, import_history, medians, report, seconds, workspace
from tests.support import Repo

SIZES = (40_000, 400_000)
COMMITS_PER_FILE, FUNCTIONS = 8, 4
COLD = {"KYB_WARM": "0"}


def path_of(number):
    return f"src/{number % 37}/{number % 41}/part_{number}.c"


def history(size, messages):
    chance, files = random.Random(1), {}
    reasons = [line for one in messages for line in one.split("\n") if re.fullmatch(r"[\w ,.]{60,}", line)]

    def function(number):
        call = f"limit_{chance.randrange(9999)}(state, {chance.randrange(10**6)})"
        comment = f"/* {chance.choice(reasons)} */\n" * (number == 0)
        body = f"  if({call})\n    return 1;\n  return 0;\n"
        return f"{comment}int step_{number}(struct state *state)\n{{\n{body}}}\n"

    last = None
    for number, message in zip(range(size), itertools.cycle(messages)):
        if number < size // COMMITS_PER_FILE:
            path, parts = path_of(number), [*map(function, range(FUNCTIONS))]
        elif last and last[1] and number % 500 == 0:
            path, parts, subject = last
            message = f'Revert "{subject}"\n\nIt made the transfer stall.\n'
        else:
            path = path_of(chance.randrange(size // COMMITS_PER_FILE))
            parts, at = [*files[path]], chance.randrange(1, FUNCTIONS)
            parts[at] = function(at)
        last, files[path] = (path, files.get(path), message.partition("\n")[0]), parts
        yield f"{message}\nPart {number}\n", {path: "\n".join(parts).encode()}


def generated(path, size, messages):
    if path.exists():
        return Repo(path)
    subprocess.run(("git", "init", "-q", path), check=True)
    repo = Repo(path)
    import_history(repo, "main", history(size, messages))
    repo.git("reset", "-q", "--hard")
    # As `git gc` leaves it.
    repo.git("commit-graph", "write", "--reachable")
    repo.git("config", "kyb.model", "none")
    return repo


def first_answers(repo, question):
    commands = {
        "search": ("search", question),
        "why": ("why", f"{path_of(7)}:12"),
        "why --diff --check": ("why", "--diff", "HEAD^..HEAD", "--check", "--in", "memory"),
    }
    # A first command leaves a worker behind, which would run beside the next.
    for name, command in commands.items():
        shutil.rmtree(repo.path / ".git/kyb/index", ignore_errors=True)
        print(f"The very first {name:<37}{seconds(repo, ('git-kyb', *command), COLD):8.2f} s", flush=True)
        subprocess.run(("pkill", "-f", f"git_kyb.*{repo.path}"), check=False)
        time.sleep(1)


def warm_answers(repo, questions, runs):
    def warning(run):
        file = repo.path / path_of(run + 100)
        file.write_text(re.sub(r"  if\(.*\n.*\n(?=[^/]*$)", "", file.read_text()))
        taken = seconds(repo, ("git-kyb", "why", "--diff", "HEAD", "--in", "memory"))
        repo.git("checkout", "-q", ".")
        return taken

    for name in ("paths", "blame"):
        shutil.rmtree(repo.path / ".git/kyb/index" / name, ignore_errors=True)
    taken = medians(
        runs,
        bare=lambda run: seconds(repo, BARE_PYTHON),
        search=lambda run: seconds(repo, ("git-kyb", "search", "--", questions[run])),
        blame=lambda run: seconds(repo, ("git", "blame", "-L12,12", "--", path_of(run))),
        why=lambda run: seconds(repo, ("git-kyb", "why", f"{path_of(run)}:12")),
        again=lambda run: seconds(repo, ("git-kyb", "why", f"{path_of(run)}:12")),
        warning=warning,
    )
    report("A warm search", taken["search"], taken["bare"], None)
    report("why PATH:LINE", taken["why"], taken["blame"], None, "its git blame")
    report("    again", taken["again"], taken["bare"], None)
    report("Warnings for an edit", taken["warning"], taken["blame"], None, "one git blame")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a repository with real messages, such as curl")
    parser.add_argument("--keep", type=Path, help="build the histories here and reuse them next time")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", nargs="+", default=["first", "warm"])
    chosen = parser.parse_args()
    with workspace(chosen.keep) as folder:
        log = subprocess.check_output(("git", "log", "--no-merges", "-z", "--format=%B"), cwd=chosen.clone)
        messages = log.decode(errors="replace").split("\0")[:-1]
        questions = [one.partition("\n")[0] for one in messages[::100]]
        for size in SIZES:
            repo = generated(folder / f"history-{size}", size, messages)
            print(f"\n{size:,} commits")
            if "first" in chosen.only:
                first_answers(repo, questions[-1])
            if "warm" in chosen.only:
                report(
                    "Indexing by words",
                    seconds(repo, ("git-kyb", "index")),
                    seconds(repo, ("git", "log", "--name-only")),
                    None,
                    "git log --name-only",
                )
                warm_answers(repo, questions, chosen.runs)


if __name__ == "__main__":
    main()
