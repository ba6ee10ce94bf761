"""Search quality on public sets: `git kyb` through its Python API, beside its peers.

Needs the `bench` extra. Exits with 1 if a target is missed.

The peers are bm25s with English stems and stop words, SQLite FTS5 with its Porter tokenizer, the default
model on a title and the first 1,200 characters, and a fusion of bm25s and that model by reciprocal ranks (k
= 60, 24 a side, vectors weighted 0.6).

Every second question is held out. The weights were searched on the others, and the last few candidates were
compared on all. A half has 64 to 125 questions. The targets, over the whole sets, are a mean of 0.59, 0.90
in every xquad language, no set more than 0.03 below words or vectors alone, and `--lexical` at least as
good as bm25s on every set.

The sets are samples of these, with their numbers of entries and questions:

- hadoop-dups (2,503 and 129): GitBugs (Patil 2025), from Apache's tracker. The 200 identifier questions are
  made here: each is in five or fewer texts, which are found by substring.
- stackfaq (719 and 250): Karan and Šnajder 2018, from Stack Exchange posts.
- qmsum-meetings (1,840 and 165): QMSum (Zhong et al. 2021), from the ICSI meetings.
- xquad (240 and 200 in each language): XQuAD (Artetxe, Ruder and Yogatama 2019).

`--only no-vectors` asks each question of a clone that has no vectors yet. Every fifteenth is timed, with
the model loaded. For the others the model's answers are replayed, since a text always gets the same vector.
How much such a search embeds was chosen on the four English sets.
"""

import copy
import csv
import itertools
import math
import re
import shutil
import sqlite3
import sys
import time
from collections import Counter, defaultdict
from contextlib import closing
from random import Random
from statistics import fmean, median
from unittest.mock import patch

import bm25s
import numpy as np
import Stemmer

import git_kyb
from git_kyb.index.index import index_folder
from git_kyb.index.meaning.model import load_model, open_embedding
from git_kyb.index.meaning.model_files import chosen_model
from git_kyb.index.meaning.vectors import Vectors, discard_vectors
from tests.bench.harness import ENGLISH_SETS, documents, entry_of, options, queries, store, workspace
from tests.support import Repo

MAIN_SETS = ("hadoop-dups", "stackfaq", "qmsum-meetings")
LANGUAGE_SETS = ("xquad-en", "xquad-de", "xquad-es", "xquad-ru", "xquad-zh")
MEAN = "mean of the first three"
CUT = 10
# Tune on the other half of the questions.
HELD_OUT = slice(1, None, 2)
# KYB's recipe for rank fusion.
FUSED_A_SIDE, FUSION_K, FUSION_VECTOR_WEIGHT = 24, 60, 0.6
EMBEDDED_CHARACTERS = 1200
IDENTIFIER = re.compile(r"\b(?:[A-Za-z][a-z]+(?:[A-Z][a-z]+)+|\w+_\w+|[A-Z]+-\d+)\b")
LOOK_UPS, MOST_HOLDERS = 200, 5
GRAPH_ENTRIES = 10_000
TIMED_EVERY = 15


class RetrievalSet:
    """Documents go by their row numbers. A ranking is a list of those for each question."""

    def __init__(self, folder):
        self.name = self.corpus = folder.name
        self.documents = documents(folder)
        self.texts = [f"{document['title']} {document['text']}" for document in self.documents]
        rows = {document["_id"]: row for row, document in enumerate(self.documents)}
        judged = defaultdict(dict)
        with open(folder / "qrels.tsv", encoding="utf-8", newline="") as lines:
            for line in csv.DictReader(lines, delimiter="\t"):
                if int(line["score"]) > 0:
                    judged[line["query-id"]][rows[line["corpus-id"]]] = int(line["score"])
        asked = [query for query in queries(folder) if query["_id"] in judged]
        self.questions = [query["text"] for query in asked]
        self.gains = [judged[query["_id"]] for query in asked]
        self._own_rows = [rows.get(query["_id"]) for query in asked]

    def look_ups(self):
        """A second set on the same documents: an identifier, to the few documents that hold it."""
        folded = [text.lower() for text in self.texts]
        names = sorted({name for text in self.texts for name in IDENTIFIER.findall(text)})
        Random(0).shuffle(names)
        held = ((name, [row for row, text in enumerate(folded) if name.lower() in text]) for name in names)
        rare = ((name, rows) for name, rows in held if len(rows) <= MOST_HOLDERS)
        chosen = dict(itertools.islice(rare, LOOK_UPS))
        derived = copy.copy(self)
        derived.name = f"{self.name}, identifiers"
        derived.questions = list(chosen)
        derived.gains = [dict.fromkeys(rows, 1) for rows in chosen.values()]
        derived._own_rows = [None] * len(chosen)
        return derived

    def without_own(self, ranking):
        """A question that was taken from a document does not count that document."""
        return [
            [row for row in rows if row != own] for rows, own in zip(ranking, self._own_rows, strict=True)
        ]


def ndcg(rows, gains):
    def discounted(values):
        return sum(value / math.log2(place + 2) for place, value in enumerate(values[:CUT]))

    return discounted([gains.get(row, 0) for row in rows]) / discounted(sorted(gains.values(), reverse=True))


def recall(rows, gains):
    return len(gains.keys() & rows[:CUT]) / len(gains)


def by_product(memory, data, mode):
    answers = [
        git_kyb.search(memory, text, limit=CUT + 1, lexical=mode == "lexical") for text in data.questions
    ]
    assert {answer.mode for answer in answers} == {mode}
    return list(map(rows_of, answers))


def rows_of(answer):
    return [int(hit.key.removeprefix("doc-")) for hit in answer.hits]


def without_vectors(repo, data):
    """Each question meets a clone with no vector at all. Gives the ranking, and the times of a sample.

    A text always gets the same vector, so outside the sample the model's answers are replayed from `repo`.
    """
    path = repo.path.with_name(f"{repo.path.name}-clone")
    shutil.rmtree(path, ignore_errors=True)
    repo.git("clone", "-q", "--bare", ".", str(path / ".git"))
    memory = Repo(path).memory
    git_kyb.search(memory, "the index of words is made first", lexical=True)
    model = load_model(chosen_model(memory.repository))
    known, embed = vectors_by_text(repo.memory, model), model.embed_text

    def replayed(text):
        return known[text] if text in known else known.setdefault(text, embed(text))

    ranking, clock, cpu = [], [], []
    for number, text in enumerate(data.questions):
        discard_vectors(index_folder(memory.stores["repo"]))
        model.embed_title.cache_clear()
        is_timed = number % TIMED_EVERY == 0
        with patch.object(model, "embed_text", embed if is_timed else replayed):
            began = time.perf_counter(), time.process_time()
            answer = git_kyb.search(memory, text, limit=CUT + 1)
        if is_timed:
            clock.append(time.perf_counter() - began[0])
            cpu.append(time.process_time() - began[1])
        assert answer.mode == "partial"
        ranking.append(rows_of(answer))
    shutil.rmtree(path)
    return ranking, clock, cpu


def vectors_by_text(memory, model):
    with closing(Vectors(memory.index("repo"), model.identity)) as vectors:
        texts = vectors.index.meaning_texts(list(vectors.embedded()))
        rows = (
            np.frombuffer(one, np.int8).reshape(-1, model.dimensions) for one in vectors.read(list(texts))
        )
        return dict(zip(texts.values(), rows, strict=True))


def by_bm25s(data):
    def tokens(texts):
        stemmer = Stemmer.Stemmer("english")
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, return_ids=False, show_progress=False)

    index = bm25s.BM25()
    index.index(tokens(data.texts), show_progress=False)
    rows, scores = index.retrieve(tokens(data.questions), k=FUSED_A_SIDE + 1, show_progress=False)
    return [own[matched].tolist() for own, matched in zip(rows, scores > 0, strict=True)]


def by_fts5(data):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61')")
        database.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(data.texts))
        select = f"SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT {CUT + 1}"
        matches = (" OR ".join(f'"{word}"' for word in re.findall(r"\w+", text)) for text in data.questions)
        return [[row for (row,) in database.execute(select, [match])] for match in matches]


def by_vectors(data, embedding, saved):
    if not saved.exists():
        openings = [f"{one['title']} {one['text'][:EMBEDDED_CHARACTERS]}" for one in data.documents]
        np.save(saved, list(embedding.embed(openings, batch_size=1)))
    cosines = np.array(list(embedding.embed(data.questions, batch_size=1))) @ np.load(saved).T
    return np.argsort(-cosines, kind="stable")[:, : FUSED_A_SIDE + 1].tolist()


def by_rank_fusion(words, vectors):
    def fused(*sides):
        scores = Counter()
        for rows, weight in zip(sides, (1, FUSION_VECTOR_WEIGHT), strict=True):
            for place, row in enumerate(rows[:FUSED_A_SIDE], 1):
                scores[row] += weight / (FUSION_K + place)
        return [row for row, _ in scores.most_common()]

    return list(map(fused, words, vectors))


def indexed(repo):
    state = git_kyb.update_index(repo.memory)
    if state.model_problem or not state.model:
        sys.exit(f"The benchmark needs the default model: {state.model_problem}")
    return repo.memory


def filled(folder, data):
    path = folder / f"quality-{data.corpus}"
    repo = Repo(path) if path.exists() else Repo.create(path)
    entries = [entry_of(document, row) for row, document in enumerate(data.documents)]
    git_kyb.write_entries(repo.memory, entries, allow_secret=True, replace=True)
    return repo


def rankings(folder, data):
    repo = filled(folder, data)
    memory = indexed(repo)
    model = chosen_model(memory.repository).files()
    saved = folder / f"vectors-{data.corpus}-{model.identity}.npy"
    words = data.without_own(by_bm25s(data))
    vectors = data.without_own(by_vectors(data, open_embedding(model), saved))
    return {
        "git kyb": data.without_own(by_product(memory, data, "hybrid")),
        "--lexical": data.without_own(by_product(memory, data, "lexical")),
        "bm25s": words,
        "SQLite FTS5": data.without_own(by_fts5(data)),
        "Vectors": vectors,
        "Rank fusion": by_rank_fusion(words, vectors),
    }


def table(measure, sets, ranked, among=slice(None)):
    """For each set, each system's mean over the questions."""
    rows = {
        data.name: {
            system: fmean(list(map(measure, ranking, data.gains))[among])
            for system, ranking in ranked[data.name].items()
        }
        for data in sets
    }
    main = {name: rows[name] for name in MAIN_SETS}
    mean = {system: fmean(row[system] for row in main.values()) for system in rows[MAIN_SETS[0]]}
    return main | {MEAN: mean} | rows


def show(heading, rows):
    systems = list(next(iter(rows.values())))
    print(f"\n{heading:<26}" + "".join(f"{system:>13}" for system in systems))
    for name, row in rows.items():
        print(f"{name:<26}" + "".join(f"{row[system]:13.3f}" for system in systems), flush=True)


def graph_share(folder, data_folder):
    """How much of the exact scan's top ten a search through the hnswlib file gives."""
    memory = indexed(store(folder, data_folder, GRAPH_ENTRIES))
    shares = []
    for query in (query for name in ENGLISH_SETS for query in queries(data_folder / name)):
        proposed = git_kyb.search(memory, query["text"], limit=CUT)
        with patch("git_kyb.index.search.fusion.MIN_ENTRIES", math.inf):
            scanned = git_kyb.search(memory, query["text"], limit=CUT)
        assert scanned.exact and not proposed.exact
        shares.append(len({hit.key for hit in proposed.hits} & {hit.key for hit in scanned.hits}) / CUT)
    return fmean(shares)


def targets(scores):
    """What was measured, its figure, and the least that it should be."""
    yield MEAN, scores[MEAN]["git kyb"], 0.59
    for name, row in scores.items():
        if name == MEAN:
            continue
        better_side = max(row["--lexical"], row["bm25s"], row["Vectors"])
        yield f"{name}, against words or vectors alone", row["git kyb"], better_side - 0.03
        yield f"{name} --lexical, against bm25s", row["--lexical"], row["bm25s"]
    for name in LANGUAGE_SETS:
        yield name, scores[name]["git kyb"], 0.90


def is_met(what, figure, least):
    print(
        f"{what:<60}{figure:7.4f}  (at least {least:.3f}: {'met' if figure >= least else 'MISSED'})",
        flush=True,
    )
    return figure >= least


def beside_peers(folder, chosen, sets):
    ranked = {}
    for data in sets:
        print(f"Scoring {data.name}…", file=sys.stderr)
        ranked[data.name] = rankings(folder, data)
    scores = table(ndcg, sets, ranked)
    show("nDCG@10", scores)
    show("recall@10", table(recall, sets, ranked))
    show("nDCG@10, held-out half", table(ndcg, sets, ranked, HELD_OUT))
    print()
    verdicts = [is_met(*target) for target in targets(scores)]
    return [*verdicts, is_met("hnswlib's share of the exact top ten", graph_share(folder, chosen.data), 0.99)]


def before_the_vectors(folder, chosen, sets):
    print(f"\n{'nDCG@10':<26}{'All vectors':>12}{'None yet':>10}{'--lexical':>11}   median, slowest; CPU")
    verdicts = []
    for data in sets:
        repo = filled(folder, data)
        memory, (ranking, clock, cpu) = indexed(repo), without_vectors(repo, data)
        full, bare, words = (
            fmean(map(ndcg, data.without_own(rows), data.gains))
            for rows in (by_product(memory, data, "hybrid"), ranking, by_product(memory, data, "lexical"))
        )
        verdicts.append(bare >= full - 0.03 and max(clock) < 1)
        print(
            f"{data.name:<26}{full:12.3f}{bare:10.3f}{words:11.3f}"
            f"   {median(clock):.2f} s, {max(clock):.2f} s; {median(cpu):.2f} s"
            f"  (within 0.03, under 1 s: {'met' if verdicts[-1] else 'MISSED'})",
            flush=True,
        )
    return verdicts


def main():
    parts = {"peers": beside_peers, "no-vectors": before_the_vectors}
    chosen = options(__doc__, only={"choices": parts})
    sets = [RetrievalSet(chosen.data / name) for name in (*MAIN_SETS, *LANGUAGE_SETS)]
    sets.append(sets[0].look_ups())
    with workspace(chosen.keep) as folder:
        names = [chosen.only] if chosen.only else parts
        verdicts = [verdict for name in names for verdict in parts[name](folder, chosen, sets)]
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
