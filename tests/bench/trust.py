"""`review`, `deadlines` and `related` at 10,000 entries against 1,000, and the hint on a paraphrase.

Of every 20 entries, one is unreviewed, two are dated tasks, two are superseded or superseding, and ten have
a link. For the hint, the 125 questions of StackFAQ (Karan and Šnajder 2018) are retracted, each with its
first answer, and 250 of that set's rewordings are written. The threshold was chosen on this set.
"""

import itertools
from datetime import date, timedelta

import git_kyb as kyb
from git_kyb.warm import client as warm_client
from tests.bench.harness import (
    ENGLISH_SETS,
    documents,
    entry_of,
    medians,
    options,
    queries,
    report,
    seconds,
    workspace,
)
from tests.support import Repo

ANSWER = 20
LIMIT = 1.5
# Each command, and the rows that it gives at 1,000 and at 10,000 entries.
WORK = {
    "review --tag urgent": (ANSWER, ANSWER),
    f"review -n {ANSWER}": (ANSWER, ANSWER),
    "review": (50, 500),
    "deadlines": (ANSWER, ANSWER),
    "related doc-10": (2 * ANSWER, 2 * ANSWER),
}


def traits(number):
    """Of every 20 entries one is unreviewed, two are dated tasks, two are in a chain and ten have a link."""
    group, place = divmod(number, 20)
    is_in_answer = group < ANSWER
    if place == 0:
        return {"standing": "unreviewed", "tags": ["urgent"] if is_in_answer else []}
    if place in (1, 2):
        due = (
            date.today() + timedelta(group - ANSWER if is_in_answer and place == 1 else 30 + group)
        ).isoformat()
        return {"kind": "task", "due": due, **({"parent": "doc-10"} if is_in_answer and place == 2 else {})}
    if place == 3:
        return {"standing": "superseded", "superseded_by": f"doc-{number + 1}"}
    if place == 4:
        return {"supersedes": [f"doc-{number - 1}"]}
    if place == 5 and is_in_answer:
        return {"link": "doc-10"}
    return {"link": f"doc-{number - 5}"} if place >= 10 and number not in (10, 15) else {}


def store(folder, data, size):
    path = folder / f"trust-{size}-{date.today()}"
    if path.exists():
        return Repo(path)
    texts = itertools.cycle(document for name in ENGLISH_SETS for document in documents(data / name))
    entries = [
        entry_of(text, number) | traits(number) for number, text in zip(range(size), texts, strict=False)
    ]
    for entry in entries:
        entry["body"] += f"\n\nSee [[{entry.pop('link')}]]." if "link" in entry else ""
    repo = Repo.create(path)
    assert kyb.write_entries(repo.memory, entries, allow_secret=True).created == size
    return repo


def timed(repo, work, warm):
    return lambda run: seconds(repo, ("git", "kyb", *work.split()), {"KYB_WARM": str(int(warm))})


def scaling(folder, chosen):
    small, large = repos = [store(folder, chosen.data, size) for size in (1000, 10_000)]
    small.kyb("search", "--lexical", "start the warm process")
    for (work, rows), warm in itertools.product(WORK.items(), (False, True)):
        if warm and work.split()[0] not in warm_client.COMMANDS:
            continue
        assert tuple(len(repo.json(*work.split())["entries"]) for repo in repos) == rows, work
        taken = medians(chosen.runs, small=timed(small, work, warm), large=timed(large, work, warm))
        name = f"{work}, {rows[0]} and {rows[1]} rows{', warm' if warm else ''}"
        report(name, taken["large"], taken["small"], LIMIT, f"{taken['small'] * 1000:.0f} ms at 1,000")


def paraphrases(folder, data):
    """Each StackFAQ question is retracted with its first answer; then its rewordings are written."""
    originals = {one["_id"][:4]: one for one in reversed(documents(data / "stackfaq"))}
    reworded = queries(data / "stackfaq")
    memory = Repo.create(folder / "paraphrases").memory
    records = [{"key": key, "title": one["title"], "body": one["text"]} for key, one in originals.items()]
    kyb.write_entries(memory, records, replace=True, allow_secret=True)
    kyb.write_entries(
        memory, [one | {"standing": "retracted", "reason": "Wrong."} for one in records], replace=True
    )
    kyb.write_entries(memory, [{"key": one["_id"], "title": one["text"]} for one in reworded], replace=True)
    kyb.update_index(memory)
    right = wrong = 0
    for one in reworded:
        named = {row.key for row in kyb.similar(memory, one["_id"]).entries if row.standing == "retracted"}
        right += one["_id"][:4] in named
        wrong += bool(named - {one["_id"][:4]})
    print(f"of {len(reworded)} rewordings, {right} are linked to their tombstone and {wrong} to another")


def main():
    chosen = options(__doc__)
    with workspace(chosen.keep) as folder:
        scaling(folder, chosen)
    with workspace(None) as folder:
        paraphrases(folder, chosen.data)


if __name__ == "__main__":
    main()
