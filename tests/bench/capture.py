"""`capture` and `why` on a history of 10,000 commits, beside the git commands that they stand on."""

import random
import shutil
import subprocess
import sysconfig
from pathlib import Path

from tests.bench.harness import BARE_PYTHON, documents, medians, options, report, seconds, workspace
from tests.support import Repo

COMMITS = 10_000
FILES = 400
COLD = {"KYB_WARM": "0"}


def history(path, data):
    """Real source files under real prose: every third message has a body, every hundredth a trailer."""
    if path.exists():
        return Repo(path)
    chance = random.Random(0)
    library = Path(sysconfig.get_path("stdlib"))
    sources = (file for file in sorted(library.glob("*/*.py")) if 4000 < file.stat().st_size < 40_000)
    files = {
        str(file.relative_to(library)): file.read_bytes().split(b"\n")
        for _, file in zip(range(FILES), sources, strict=False)
    }
    reports = documents(data / "hadoop-dups")
    repo = Repo.create(path)
    with subprocess.Popen(("git", "fast-import", "--quiet"), cwd=path, stdin=subprocess.PIPE) as importer:
        for number in range(COMMITS):
            text = reports[number % len(reports)]
            body = text["text"][:1500] if number % 3 == 0 else ""
            trailer = f"Kyb-Lesson: {text['title']} ({number})" if number % 100 == 50 else ""
            message = "\n\n".join(filter(None, (text["title"], body, trailer))).encode()
            stamp = f"committer Bench <bench@example.com> {1_600_000_000 + number * 3600} +0000"
            importer.stdin.write(b"commit refs/heads/main\n%b\n%b" % (stamp.encode(), chunk(message)))
            for name in chance.sample(sorted(files), chance.randint(1, 3)) if number else files:
                files[name][chance.randrange(len(files[name]))] += b"  # %d" % number
                content = chunk(b"\n".join(files[name]))
                importer.stdin.write(b"M 644 inline %b\n%b" % (name.encode(), content))
    repo.git("repack", "-adfq")
    repo.git("reset", "-q", "--hard")
    return repo


def chunk(content):
    return b"data %d\n%b\n" % (len(content), content)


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

        def why(run, first):
            if first:
                shutil.rmtree(repo.path / ".git/kyb/index/paths", ignore_errors=True)
            return seconds(repo, ("git", "kyb", "why", f"{paths[run]}:40"), COLD)

        taken = medians(
            chosen.runs,
            bare=lambda run: seconds(repo, BARE_PYTHON),
            blame=lambda run: seconds(repo, ("git", "blame", "-L40,40", "--", paths[run])),
            first=lambda run: why(run, first=True),
            again=lambda run: why(run, first=False),
        )
        report("git blame on one line", taken["blame"], taken["bare"], None)
        for work, name in (("a file's first", "first"), ("again", "again")):
            report(f"why PATH:LINE less blame, {work}", taken[name] - taken["blame"], taken["bare"], 10)


if __name__ == "__main__":
    main()
