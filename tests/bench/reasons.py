"""Whether an answer prints the reason, and at what length. Exits with 1 if a target is missed.

Each question has a phrase of its reason, which stands in a comment or a commit's message. The data folder has
those on pallets/click. caddy-why.jsonl beside this file has as many on caddyserver/caddy (Apache-2.0, by its
contributors), model-written from comments and commits that were drawn at random. The numbers in the code were
chosen on those alone. --clones has a clone of each project under its name.

The baseline for `why` is `git blame` of the line, and `git show` of that commit for the line's file.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from tests.bench.harness import workspace
from tests.support import Repo

REVISIONS = {
    "click": "2c8cd3ac958a7eb316d67f2d316c27086c4c0369",
    "caddy": "0cf03d32f7d99cf160d5375e8a40fbe3d910d515",
}
LEAST = {"search": 0.70, "why": 0.80}
MOST_BYTES = 1200


def answers(repo, program, case):
    path, _, line = case["place"].partition(":")
    commit = repo.git("blame", "-s", "-l", f"-L{line},{line}", path).split()[0].lstrip("^")
    return {
        "search": repo.run(program, "search", "-n", "3", case["question"]).stdout,
        "why": repo.run(program, "why", case["place"]).stdout,
        "git blame and git show": repo.git("show", commit, "--", path),
    }


def holds(answer, phrase):
    """Marks, comment signs and line breaks may stand within the phrase."""
    plain = (" ".join(re.findall(r"\w+", text.lower())) for text in (answer, phrase))
    return next(plain).find(next(plain)) >= 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the questions")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--keep", type=Path, help="work here, and reuse the indexes next time")
    parser.add_argument("--only", nargs="+", default=list(REVISIONS))
    parser.add_argument("--program", default="git-kyb", help="another release, to compare with")
    parser.add_argument("--show", action="store_true", help="print the answers that miss")
    chosen, missed = parser.parse_args(), False
    with workspace(chosen.keep) as folder:
        for name in chosen.only:
            repo = Repo(folder / name)
            if not repo.path.exists():
                subprocess.run(("git", "clone", "-qns", chosen.clones / name, repo.path), check=True)
            repo.git("checkout", "-q", "--detach", REVISIONS[name])
            subprocess.run((chosen.program, "index"), cwd=repo.path, check=True, stdout=subprocess.DEVNULL)
            file = (chosen.data if name == "click" else Path(__file__).parent) / f"{name}-why.jsonl"
            asked = [(case, answers(repo, chosen.program, case)) for case in map(json.loads, file.open())]
            for way in asked[0][1]:
                share = fmean(holds(own[way], case["needle"]) for case, own in asked)
                size = fmean(len(own[way].encode()) for _, own in asked)
                is_missed = way in LEAST and (share < LEAST[way] or size > MOST_BYTES)
                print(
                    f"{name:<7}{way:<24}{share:5.2f} of {len(asked)}, {size:6,.0f} bytes",
                    "MISSED" * is_missed,
                )
                missed |= is_missed
            doubted = [
                holds(own["search"], case["needle"])
                for case, own in asked
                if "Nothing matches" in own["search"]
            ]
            print(f"{name:<7}right answers under 'Nothing matches this well': {sum(doubted)}")
            for case, own in asked if chosen.show else ():
                for way in (one for one in LEAST if not holds(own[one], case["needle"])):
                    print(f"\n== {way}: {case}\n{own[way]}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
