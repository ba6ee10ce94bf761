"""The reverted commits that a prompt comes close to, and those of them that changed an opened file."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from git_kyb.code.file_roles import is_product
from git_kyb.index.docset import DocSet
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.measures import Words, cosine
from git_kyb.relevance.parsing.wording import all_words, passages, subject_words
from git_kyb.relevance.question import CodeLocation, Question
from git_kyb.sources.reverts.revert_index import Revert
from git_kyb.sources.table import COMMITS
from git_kyb.text.tokenizer import query_terms, terms

_PASSAGES, _JUDGED = 3, 3
# Each sentence of a long prompt is one more chance of a stray match.
_OF_A_SENTENCE = 0.7
# Any change is described with these.
_SAID_OF_ANY_CHANGE = (
    "add fix make use change update remove handle support allow let new code file function should"
)


class Near(NamedTuple):
    attempt: str
    # The share of the prompt's words that the attempt holds, and of its subject's that the prompt holds.
    words: float
    title: float
    # The first of those shares against that of the best other commit.
    lead: float
    # With the subject; None without a model.
    cosine: float | None


def near_prompt(question: Question, known: Knowledge, tip: str) -> Iterator[Near]:
    """The few attempts with most of the prompt's words: at least two, and not only the names of files."""
    asked = passages(question.text)[:_PASSAGES]
    reverts = known.reverts_at(tip) if asked else None
    attempts = (
        {one.attempt: one for one in reverts.in_force if not reverts.is_revert(one.attempt)}
        if reverts
        else {}
    )
    if not attempts:
        return
    index, view = known.memory.sources, known.view_with_new_commits(tip)
    commits, numbers = index.part(view, [COMMITS]), index.numbers_of(list(attempts))
    # A revert repeats the subject of its attempt, and is no rival to it.
    takers = index.numbers_of([one.id for one in attempts.values()]).values()
    tried = commits.candidates & DocSet.of(numbers.values(), index.size)
    others = commits.candidates - tried - DocSet.of(takers, index.size)
    for number, passage in enumerate(asked):
        words = Words([commits], passage)
        rival = max(words.best(1, among=others).values(), default=0.0)
        said = all_words(passage).keys() - set(query_terms(_SAID_OF_ANY_CHANGE))
        for (_, doc), share in words.best(_JUDGED, among=tried).items():
            document = index.documents([doc])[doc]
            shared = said & set(terms(f"{document.title}\n{document.text}"))
            paths = attempts[document.id].paths
            if (
                len(shared) > 1
                and shared & subject_words(passage).keys()
                and shared - set(terms(" ".join(paths)))
            ):
                meaning = cosine(known.model, passage, document.title) if known.model else None
                yield Near(
                    document.id,
                    share,
                    words.share_of(document.title),
                    share / (rival or share) * (_OF_A_SENTENCE if number else 1),
                    meaning,
                )


def in_places(
    question: Question, known: Knowledge, tip: str, told: Sequence[str], is_close: Callable[[str], bool]
) -> Iterator[Evidence]:
    """The attempts in `told`, and the close ones that changed one of the places. `through` is the revert."""
    opened = {posixpath.basename(place.path): place.path for place in question.places}
    found: dict[str, tuple[Revert, str]] = {}
    for revert in known.reverts_at(tip).in_force if told or opened else ():
        if revert.attempt in told or is_close(revert.attempt):
            # A file that has since moved to another folder is known by its name.
            names = {posixpath.basename(path): path for path in revert.paths if is_product(path)}
            shared = [
                path
                for name, path in opened.items()
                if name in names and (path in revert.paths or not known.corpus.checkout.has_path(names[name]))
            ]
            if shared or revert.attempt in told:
                found.setdefault(revert.attempt, (revert, min(shared, default="")))
    if not found:
        return
    from git_kyb.code.edits import texts_at
    from git_kyb.relevance.matchers.redo import attempts_of, stands
    from git_kyb.sources.commits import commits_by_id

    attempts = [
        one
        for one in attempts_of(known, [revert for revert, _ in found.values()])
        if not stands(one, texts_at(known.memory.repository, tip, list(one.files)))
    ]
    commits = commits_by_id(known.memory.repository, [one.revert.attempt for one in attempts])
    for revert, files in attempts:
        place = CodeLocation(found[revert.attempt][1] or next(iter(files)))
        yield Evidence(Passage(commits[revert.attempt].document), "redo", 1.0, through=revert.id, place=place)
