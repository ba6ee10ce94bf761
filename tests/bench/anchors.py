"""What judging anchors adds to `search` and `list`: 2,000 entries on a history of 10,000 commits.

Run it with `python -m tests.bench.anchors`. It needs no data.

The yardstick is the same entries without anchors.
"""

import json

from tests.bench.harness import import_history, medians, report, seconds, workspace
from tests.support import Repo

ENTRIES, COMMITS, FILES, FUNCTIONS = 2000, 10_000, 200, 10
WRITTEN = f"@{1_600_000_000 + (COMMITS - 600) * 3600} +0000"


def history():
    """Each commit changes one function. The last deletes some and renames others."""
    values = [[0] * FUNCTIONS for _ in range(FILES)]

    def source(file, names):
        bodies = (
            f"def {name}(request):\n    limit = {value} + request.size_{file}_{at}\n"
            "    return send(request, limit)\n"
            for at, (name, value) in enumerate(zip(names, values[file], strict=True))
            if name
        )
        return "\n\n".join(bodies).encode()

    names = [f"step_{at}" for at in range(FUNCTIONS)]
    for number in range(COMMITS - 1):
        file = number % FILES
        values[file][number // FILES % FUNCTIONS] = number
        yield f"Tune {number}", {f"src/part_{file}.py": source(file, names)}
    yield "Tidy", {f"src/part_{at}.py": source(at, ["", "renamed", *names[2:]]) for at in range(0, FILES, 10)}


def project(folder, anchored):
    repo = Repo.create(folder)
    import_history(repo, "main", history())
    repo.git("reset", "-q", "--hard")
    records = [
        {"key": f"rule-{at}", "title": f"Requests of kind {at} stay under their limit", "kind": "constraint"}
        | ({"anchors": [f"src/part_{at // FUNCTIONS}.py:step_{at % FUNCTIONS}"]} if anchored else {})
        for at in range(ENTRIES)
    ]
    dates = {"GIT_AUTHOR_DATE": WRITTEN, "GIT_COMMITTER_DATE": WRITTEN}
    repo.kyb("write-entries", stdin="\n".join(map(json.dumps, records)), env=dates)
    # Otherwise the vectors would be made in the background while the commands are timed.
    repo.kyb("index")
    return repo


def main():
    with workspace(None) as folder:
        plain, anchored = project(folder / "plain", False), project(folder / "anchored", True)
        for words in (("list", "-n", "20"), ("search", "requests limit")):
            command = ("git", "kyb", *words)
            first = [seconds(repo, command) for repo in (plain, anchored)]
            print(f"first {words[0]}: {first[1]:.2f} s, and {first[0]:.2f} s with no anchors")
            taken = medians(
                21,
                plain=lambda _, command=command: seconds(plain, command),
                anchored=lambda _, command=command: seconds(anchored, command),
            )
            report(f"warm {words[0]}", taken["anchored"], taken["plain"], 1.3, "no anchors")
        rows = anchored.json("list", "-n", "20")["entries"]
        assert all(any(row[name] for row in rows) for name in ("gone", "code_changed", "moved"))
        print(f"first list of all: {seconds(anchored, ('git', 'kyb', 'list', '-n', str(ENTRIES))):.2f} s")


if __name__ == "__main__":
    main()
