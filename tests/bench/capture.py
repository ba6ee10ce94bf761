"""`capture` and `why` on a history of 10,000 commits, beside the git commands that they stand on.

The commits change 400 files of Python's library. Every third message has a bug report for its body, and
every hundredth a trailer. `why` is the first question about its file, and the time of `git blame` on the
line is taken off.
"""

import random
import shutil
import sysconfig
from itertools import cycle
from pathlib import Path

from tests.bench.harness import (
    BARE_PYTHON,
    documents,
    import_history,
    medians,
    options,
    report,
    seconds,
    workspace,
)
from tests.support import Repo

COMMITS = 10_000
FILES = 400
COLD = {"KYB_WARM": "0"}


def commits(data):
    """Real source files under real prose: every third message has a body, every hundredth a trailer."""
    chance = random.Random(0)
    library = Path(sysconfig.get_path("stdlib"))
    sources = [file for file in sorted(library.glob("*/*.py")) if 4000 < file.stat().st_size < 40_000]
    files = {str(file.relative_to(library)): file.read_bytes().split(b"\n") for file in sources[:FILES]}
    for number, text in zip(range(COMMITS), cycle(documents(data / "hadoop-dups"))):
        body = text["text"][:1500] if number % 3 == 0 else ""
        trailer = f"Kyb-Lesson: {text['title']} ({number})" if number % 100 == 50 else ""
        changed = chance.sample(sorted(files), chance.randint(1, 3)) if number else files
        for name in changed:
            files[name][chance.randrange(len(files[name]))] += b"  # %d" % number
        message = "\n\n".join(filter(None, (text["title"], body, trailer)))
        yield message, {name: b"\n".join(files[name]) for name in changed}


def history(path, data):
    if not path.exists():
        import_history(Repo.create(path), "main", commits(data))
        Repo(path).git("reset", "-q", "--hard")
    return Repo(path)


def main():
    chosen = options(__doc__)
    with workspace(chosen.keep) as folder:
        repo = history(folder / "history", chosen.data)

        def capture(run):
            shutil.rmtree(repo.path / ".git/kyb", ignore_errors=True)
            repo.git("update-ref", "-d", "refs/notes/kyb")
            return seconds(repo, ("git", "kyb", "capture"), COLD)

        taken = medians(3, log=lambda run: seconds(repo, ("git", "log", "--name-only")), capture=capture)
        entries, versions = repo.json("list")["entries"], repo.json("log")["versions"]
        work = f"capture: {len(entries)} entries, {len(versions)} memory commit"
        report(work, taken["capture"], taken["log"], 10, "git log --name-only")

        paths = repo.git("ls-files").split()

        def why(run, env, *, first=True):
            for name in ("paths", "blame") if first else ():
                shutil.rmtree(repo.path / ".git/kyb/index" / name, ignore_errors=True)
            return seconds(repo, ("git-kyb", "why", f"{paths[run]}:40"), env)

        seconds(repo, ("git", "-c", "kyb.model=none", "kyb", "index"))
        taken = medians(
            chosen.runs,
            bare=lambda run: seconds(repo, BARE_PYTHON),
            blame=lambda run: seconds(repo, ("git", "blame", "-L40,40", "--", paths[run])),
            cold=lambda run: why(run, COLD),
            warm=lambda run: why(run + 100, None),
            again=lambda run: why(run + 100, None, first=False),
        )
        report("git blame on one line", taken["blame"], taken["bare"], None)
        for name, limit in (("cold", None), ("warm", 5)):
            report(f"why PATH:LINE less blame, {name}", taken[name] - taken["blame"], taken["bare"], limit)
        report("the same line again, warm", taken["again"], taken["bare"], 5)


if __name__ == "__main__":
    main()
