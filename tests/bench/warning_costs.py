"""What warnings cost in a long history, such as curl's, as ratios within one run.

An edit takes out a line in the middle of a source file. The first edit of a line waits for git blame.
"""

import json
import shutil
import subprocess
import time

import git_kyb
from tests.bench.harness import (
    BARE_PYTHON,
    clone_options,
    clone_without_model,
    large_source_files,
    medians,
    report,
    seconds,
    timed,
    workspace,
)
from tests.support import Repo

PROMPTS = ("Make the resolver time out sooner on Windows", "Why does the upload stall over HTTP/2?")
COMMENT = ("git", "kyb", "why", "--markdown", "--check", "--in", "memory", "--diff")
COLD = {"KYB_WARM": "0"}


def hook(repo, event, number, **given):
    stdin = json.dumps({"session_id": f"s{number}", "cwd": str(repo.path), **given}).encode()
    command = ("git-kyb", "agent-hook", "claude", event)
    return timed(subprocess.run, command, input=stdin, cwd=repo.path, capture_output=True, check=True)


def edit(repo, path, *, only_adds=False):
    """Returns the number of the line."""
    lines = repo.git("show", f"HEAD:{path}").split("\n")
    at = next(at for at in range(len(lines) // 2, len(lines)) if lines[at].endswith(";"))
    lines[at : at + (not only_adds)] = ["  count_calls(data);"] * only_adds
    (repo.path / path).write_text("\n".join([*lines, ""]))
    return at + 1


def hooks(repo, files, runs):
    def after_edit(path, number, **how):
        edit(repo, path, **how)
        return hook(repo, "tool", number, tool_name="Edit", tool_input={"file_path": str(repo.path / path)})

    hook(repo, "prompt", 0, prompt=PROMPTS[0])
    time.sleep(5)
    taken = medians(
        runs,
        bare=lambda _: seconds(repo, BARE_PYTHON),
        prompt=lambda run: hook(repo, "prompt", run, prompt=PROMPTS[run % 2]),
        adds=lambda run: after_edit(files[run], run, only_adds=True),
        first=lambda run: after_edit(files[run], run),
        again=lambda run: after_edit(files[run], run + 1000),
    )
    report("prompt hook", taken["prompt"], taken["bare"], 4)
    report("hook after an edit that only adds", taken["adds"], taken["bare"], 6)
    report("hook after the first edit of a line", taken["first"], taken["bare"], 6)
    report("hook after a later edit of it", taken["again"], taken["bare"], 6)
    repo.git("checkout", "-q", ".")


def ten_files(repo, files):
    blames = 0.0
    for path in files:
        line = edit(repo, path)
        blames += seconds(repo, ("git", "blame", "-w", f"-L{line},{line}", "HEAD", "--", path))
    shutil.rmtree(repo.path / ".git/kyb/index/blame", ignore_errors=True)
    report(
        "warnings for ten files",
        timed(git_kyb.why, repo.memory, diff="HEAD", look_in=["memory"]),
        blames,
        1.5,
        "git blame",
    )
    repo.git("commit", "-qam", "Change")


def main():
    chosen = clone_options(__doc__)
    with workspace(None) as folder:
        repo = clone_without_model(chosen.clone, folder)
        repo.kyb("index")
        files = large_source_files(repo)
        hooks(repo, files, chosen.runs)
        ten_files(repo, files[-10:])
        subprocess.run(("git", "clone", "-q", "--shared", repo.path, folder / "fresh"), check=True)
        repo = Repo(folder / "fresh")
        log = seconds(repo, ("git", "log", "--name-only"))
        report(
            "the comment in a fresh clone", seconds(repo, (*COMMENT, "HEAD^..HEAD"), COLD), log, 3, "git log"
        )
        for number in range(5000):
            (repo.path / f"made_{number}.c").write_text(
                f"int made_{number}(void) {{ return {number}; }}\n" * 20
            )
        repo.git("add", ".")
        repo.git("commit", "-qm", "Add many files")
        report(
            "a change of 5,000 files", seconds(repo, (*COMMENT, "HEAD^..HEAD"), COLD), log, None, "git log"
        )
        edit(repo, files[0])
        repo.git(
            "commit", "-qaF-", stdin="Revert it all\n\n" + "This line is one of very many.\n" * 3_300_000
        )
        report("a message of 100 MB", seconds(repo, (*COMMENT, "HEAD^..HEAD"), COLD), log, None, "git log")
        report(
            "the same with the sources",
            seconds(repo, ("git", "kyb", "why", "--diff", "HEAD^..HEAD"), COLD),
            log,
            None,
            "git log",
        )


if __name__ == "__main__":
    main()
