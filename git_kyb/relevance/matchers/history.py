"""The commits behind a piece of code, and the documents that name it."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from git_kyb.code.commits import OFFLINE, full_ids
from git_kyb.git.objects_plumbing import lines as as_input
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.explaining import Explanation, explain_file, explain_lines, read_documents
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.nearest import sources_by_words
from git_kyb.relevance.question import Question
from git_kyb.sources.table import COMMITS, DOCS, THREADS
from git_kyb.text.decoding import as_text

_COMMITS_OF_A_FOLDER = 200
_DOCUMENTS_READ = 30
# A plain word such as `run` stands in many documents that are not about the function of that name.
_DISTINCTIVE = re.compile(r"[a-z0-9][A-Z_]\w|\w[./]\w")
# For a change: how many of its messages are read, and how many commits on its subject join those of blame.
_MESSAGES_READ, _LONGEST_QUERY = 20, 2000
_CANDIDATES, _MOST_ADDED, _LEAST_SHARE = 100, 3, 0.4
# Such a line cites another commit, and says nothing of the subject.
_CITATION = re.compile(r"^.*\b(?=[a-f]*\d)[0-9a-f]{7,64}\b.*$", re.MULTILINE)


def commits_behind(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """Best first. A commit wrote the `line`, an `overwritten` state of it or lines `nearby`, is in the
    file's `history`, or is the `commit` that was named. `through` is the file.
    """
    for one in _explained(question, known):
        cue = "nearby" if one.is_near else "history" if question.places else "commit"
        cue = "line" if one.is_last else "overwritten" if one.wrote_them else cue
        yield Evidence(Passage(one.document), cue, one.score, through=as_text(os.fsencode(one.path)))


def had_commit(known: Knowledge, commit: str) -> bool:
    """Whether the code had this commit at the moment that is asked about."""
    if not (known.is_past and known.view):
        return True
    doc = known.memory.sources.numbers_of([commit]).get(commit)
    return doc is not None and known.view.holds(doc)


def mentioning(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """The sections and changelog items that name the symbol, or else the file. `through` is that name."""
    if DOCS not in known.sources or question.change or not question.places or not known.view:
        return
    [place] = question.places
    names = place.symbols or ([] if question.lines else [posixpath.basename(place.path)])
    if name := next(filter(_DISTINCTIVE.search, names), None):
        part, whole_word = known.source_part([DOCS]), re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        for one in sources_by_words(known, part, name, _DOCUMENTS_READ):
            found = Evidence(known.subject(part, one.doc), "mention", one.score, through=name)
            document = found.passage.document
            if document.id != place.path and whole_word.search(f"{document.title} {document.text}"):
                yield found


def _explained(question: Question, known: Knowledge) -> list[Explanation]:
    # The way to a thread leads through a commit.
    repository, has_commits = known.memory.repository, {COMMITS, THREADS} & {*known.sources} and known.view
    if question.lines or question.change:
        in_depth = not question.change
        found = explain_lines(
            repository,
            question.lines,
            in_depth=in_depth,
            counts=lambda one: had_commit(known, one),
            looks_behind=known.effort.traces_lines,
        )
        if question.change and has_commits:
            found = _with_same_subject(question, known, found)
        if question.lines and repository.promisor and not any(one.wrote_them or one.is_near for one in found):
            known.memory.notice(
                "this partial clone lacks the earlier versions of these lines; `git blame` fetches them"
            )
        # Lines that are not committed yet have no commit, but their file may.
        if found or question.change:
            return found
    if not (has_commits and known.view):
        return []
    if not question.places:
        named = read_documents(repository, set(full_ids(repository, question.commits).values()))
        return [Explanation(document, 1.0, "") for document in named.values()]
    [place] = question.places
    history = [touch.commit for touch in place.history or ()]
    if place.history is None:
        newest = (
            "rev-list",
            "--no-merges",
            f"-{_COMMITS_OF_A_FOLDER}",
            known.view.tip,
            "--",
            place.path or ".",
        )
        history = repository.git(
            "--literal-pathspecs", *newest, check=False, environment=OFFLINE
        ).text.split()
    cut = repository.shallow_commits()
    history = [commit for commit in history if commit not in cut]
    return explain_file(repository, place.path, history, is_whole=place.history is not None and not cut)


def _with_same_subject(
    question: Question, known: Knowledge, blamed: Sequence[Explanation]
) -> list[Explanation]:
    """Rank again what blame found for a change, and add to it, by the messages of the change's commits.

    Blame alone misses a commit whose lines the change does not touch, such as the one that made a new
    option necessary.
    """
    index, changed = known.memory.sources, question.lines
    own = read_documents(index.repository, question.commits[:_MESSAGES_READ]).values()
    query = _CITATION.sub("", "\n".join(f"{one.title}\n{one.text}" for one in own))[:_LONGEST_QUERY]
    if not (query.strip() and changed):
        return list(blamed)
    newest, paths = max(one.time for one in own), {one.path for one in changed}
    later = set(index.numbers_of(question.commits).values())
    ranked = sources_by_words(known, known.source_part([COMMITS]), query, 3 * _CANDIDATES)
    earlier = [one for one in ranked if one.doc not in later and index.times[one.doc] <= newest][:_CANDIDATES]
    documents = index.documents([one.doc for one in earlier])
    shares = {documents[one.doc].id: one.score / earlier[0].score for one in earlier}
    best = max((one.score for one in blamed), default=0) or 1
    found = [one._replace(score=one.score / best + shares.get(one.document.id, 0)) for one in blamed]
    known_ids = {one.document.id for one in blamed}
    added = [
        Explanation(one, shares[one.id], min(paths.intersection(one.paths)))
        for one in (documents[hit.doc] for hit in earlier)
        if one.id not in known_ids and shares[one.id] >= _LEAST_SHARE and not paths.isdisjoint(one.paths)
    ][:_MOST_ADDED]
    if added:
        # The view is that of HEAD, which may have commits that the change was not built on.
        asked = as_input([*(one.document.id for one in added), f"^{changed[0].revision}"])
        beside = index.repository.git(
            "rev-list", "--stdin", stdin=asked, check=False, environment=OFFLINE
        ).text
        found += [one for one in added if one.document.id not in beside]
    return sorted(found, key=lambda one: (-one.score, one.document.id))
