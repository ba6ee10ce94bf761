"""When `recall` speaks and when it keeps silent, on public sets. Exits with 1 if a target is missed.

The data folder is that of the retrieval sets; the folds are read from `recall` beside it.

Each of two folds of hadoop-dups (300 entries) and stackfaq (60) becomes a memory. Right is the share of
answerable queries whose entry is given. Noise is the share of queries on the same subject, with their
answers left out, for which anything is given.

The weights and the threshold were fitted on fold 1, and fold 2 was in view when choosing among settings
that tied there. The lines of small talk are model-written, and were known when the list of everyday words
was made.
"""

import json
import sys
from pathlib import Path
from statistics import fmean

import git_kyb
from git_kyb.index.meaning.model_files import DEFAULT_MODEL
from tests.bench.harness import documents, entry_of, options, queries, workspace
from tests.support import Repo

SETS = ("hadoop-dups", "stackfaq")
LEAST_RIGHT, MOST_NOISE, MOST_SMALL_TALK = 0.80, 0.25, 1


def memory_of(path, data, fold, history):
    """A memory of the fold's documents, in a clone of `history` if one is given, and each document's key."""
    held = set(fold["memory"])
    rows = [(row, document) for row, document in enumerate(documents(data)) if document["_id"] in held]
    if not path.exists():
        repo = Repo.create(path)
        if history:
            repo.git("pull", "-q", "--no-tags", str(history.resolve()), "HEAD")
        git_kyb.write_entries(repo.memory, [entry_of(one, row) for row, one in rows], allow_secret=True)
    repo = Repo(path)
    repo.git("config", "kyb.model", DEFAULT_MODEL)
    state = git_kyb.update_index(repo.memory)
    if state.model_problem or not state.model:
        sys.exit(f"The benchmark needs the default model: {state.model_problem}")
    return repo, {document["_id"]: f"doc-{row}" for row, document in rows}


def measure(memory, keys, fold, texts, small_talk):
    """The share answered rightly, the share of noise, and how many lines of small talk got an answer."""
    right = fmean(
        keys[document] in [entry.key for entry in git_kyb.recall(memory, texts[query]).entries]
        for query, document in fold["answerable"].items()
    )
    noise = fmean(bool(git_kyb.recall(memory, texts[query]).text) for query in fold["unanswerable"])
    return right, noise, sum(bool(git_kyb.recall(memory, line).text) for line in small_talk)


def main():
    chosen = options(__doc__, history={"type": Path, "help": "a repository whose history the memories get"})
    folds = chosen.data.resolve().parent / "recall"
    small_talk = (folds / "small-talk.txt").read_text(encoding="utf-8").splitlines()
    figures = {"model": {}, "words alone": {}}
    with workspace(chosen.keep) as folder:
        for name in SETS:
            texts = {query["_id"]: query["text"] for query in queries(chosen.data / name)}
            for number, fold in enumerate(json.loads((folds / f"{name}.json").read_bytes()), 1):
                place = "-".join(
                    ["recall", name, str(number), *([chosen.history.name] if chosen.history else [])]
                )
                repo, keys = memory_of(folder / place, chosen.data / name, fold, chosen.history)
                figures["model"][name, number] = measure(repo.memory, keys, fold, texts, small_talk)
                repo.git("config", "kyb.model", "none")
                figures["words alone"][name, number] = measure(repo.memory, keys, fold, texts, small_talk)
    means = {}
    for mode, own in figures.items():
        rows = {f"{name}, fold {number}": row for (name, number), row in own.items()}
        for label, wanted in (("fold 1", (1,)), ("fold 2", (2,)), ("both folds", (1, 2))):
            right, noise, talk = zip(
                *(row for (_, number), row in own.items() if number in wanted), strict=True
            )
            rows[f"mean, {label}"] = means[mode] = (fmean(right), fmean(noise), max(talk))
        print(f"\n{mode:<24}{'right':>8}{'noise':>8}{'small talk':>12}")
        for label, (right, noise, talk) in rows.items():
            print(f"{label:<24}{right:8.3f}{noise:8.3f}{talk:12}")
    right, noise, talk = means["model"]
    is_met = right >= LEAST_RIGHT and noise <= MOST_NOISE and talk <= MOST_SMALL_TALK
    print(
        f"\nRight at least {LEAST_RIGHT:.2f}, noise at most {MOST_NOISE:.2f},"
        f" small talk at most {MOST_SMALL_TALK}: {'met' if is_met else 'MISSED'}"
    )
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
