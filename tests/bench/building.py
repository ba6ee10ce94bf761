"""Building the index: the postings beside bm25s, and the vectors beside fastembed's own rate.

Our rebuild reads from git and runs two workers beside the main process, whereas bm25s gets the texts in
memory and uses one core. fastembed runs with its default threads, at the better of the batch sizes 1 and
32.
"""

import os
import shutil
import subprocess

import bm25s
import Stemmer

import git_kyb
from git_kyb.entry.model import Entry
from git_kyb.index.index import index_folder
from git_kyb.index.meaning.model import chunks, open_embedding
from git_kyb.index.meaning.model_files import chosen_model
from git_kyb.index.meaning.vectors import discard_vectors
from git_kyb.index.searched_text import meaning_text
from tests.bench.harness import entries_of, medians, options, report, store, timed, workspace

NO_MODEL = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "kyb.model", "GIT_CONFIG_VALUE_0": "none"}


def postings(folder, data, runs):
    repo = store(folder, data, 100_000)
    texts = [f"{entry['title']} {entry['body']}" for entry in entries_of(data, 100_000)]
    peaks = []

    def ours():
        for path in (repo.path / ".git/kyb/index").glob("words.sqlite*"):
            path.unlink()
        environment = {**os.environ, **NO_MODEL}
        process = subprocess.Popen(
            ("git-kyb", "index"), cwd=repo.path, env=environment, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        peaks.append(usage.ru_maxrss / 1024)

    def theirs():
        tokens = bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False)
        peer = bm25s.BM25()
        peer.index(tokens, show_progress=False)
        peer.save(folder / "bm25s", show_progress=False)
        shutil.rmtree(folder / "bm25s")

    taken = medians(runs, ours=lambda run: timed(ours), theirs=lambda run: timed(theirs))
    report("rebuilding the postings, 100,000 entries", taken["ours"], taken["theirs"], 2, "bm25s")
    # The first, since a child's peak is never under that of its parent, which bm25s then raises.
    print(f"{'  the peak memory of its largest process':<52}{peaks[0]:8.0f} MiB (under 1,024)")


def vectors(folder, data, runs):
    repo = store(folder, data, 1000)
    repo.kyb("index")
    memory = repo.memory
    embedding = open_embedding(chosen_model(memory.repository).files())
    entries = (Entry.of(row["key"], {"title": row["title"]}, row["body"]) for row in entries_of(data, 1000))
    texts = [chunk for entry in entries for chunk in chunks(meaning_text(entry))]

    def ours(run):
        discard_vectors(index_folder(memory.stores["repo"]))
        return timed(lambda: git_kyb.update_index(memory))

    def theirs(batch):
        return lambda run: timed(lambda: list(embedding.embed(texts, batch_size=batch)))

    taken = medians(runs, ours=ours, **{f"batch{size}": theirs(size) for size in (1, 32)})
    own = taken.pop("ours")
    print(
        f"{'making vectors':<52}{len(texts) / own:8.0f} chunks/s"
        f" {min(taken.values()) / own:.2f} of fastembed's rate at its better batch size (at least 0.9)"
    )


def main():
    parts = {"postings": postings, "vectors": vectors}
    chosen = options(__doc__, only={"choices": parts})
    with workspace(chosen.keep) as folder:
        for name in [chosen.only] if chosen.only else parts:
            parts[name](folder, chosen.data, min(chosen.runs, 3))


if __name__ == "__main__":
    main()
