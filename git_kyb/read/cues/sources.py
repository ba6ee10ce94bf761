"""The commit or part of a document that a prompt or an error calls up.

Nobody chose to keep these, and a long history has something like any prompt. So words and meaning must
both agree, and plainly.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.index.docset import DocSet
from git_kyb.memory.memory import Memory
from git_kyb.read.cues.error_lines import BEYOND_DOUBT, ErrorLine, quotation
from git_kyb.read.cues.evidence import Words, cosine
from git_kyb.read.cues.finding import WORDS_NAMED, Cue
from git_kyb.read.cues.wording import passages, subject_words
from git_kyb.read.source_choice import COMMITS, DOCS, why_no_sources
from git_kyb.read.source_rows import Source, SourceRows
from git_kyb.read.source_search import hurried_view
from git_kyb.sources.background import finish_in_background
from git_kyb.sources.document import Document
from git_kyb.sources.ranking import SourcePart, part_of
from git_kyb.sources.source_index import View, sources_folder
from git_kyb.sources.views import view_of
from git_kyb.text.tokenizer import query_terms, terms

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

_JUDGED, _BACKGROUND_RANK = 2, 10
_LEAST_SHARED_WORDS = 3
# Shares of the prompt's words, and how far above the background they must stand.
_LEAST_SHARE, _LEAST_LEAD = 0.45, 0.1
_LEAST_SHARE_ALONE, _LEAST_LEAD_ALONE = 0.6, 0.2
_LEAST_COSINE = 0.65
_EMBEDDED_CHARACTERS = 400
_SECONDS_IN_A_HURRY = 0.05
_LAST_ASKED = "index/sources-asked"


class SourceFinding(NamedTuple):
    source: Source
    cue: Cue
    because: str
    strength: float

    @property
    def item(self) -> str:
        return repr((self.source.id, self.source.headings, self.source.title, self.source.status))


class _Match(NamedTuple):
    strength: float
    doc: int
    document: Document
    cue: Cue
    because: str


def best_source(
    memory: Memory, prompt: str, errors: Sequence[ErrorLine], model: "Model | None", quick: bool
) -> SourceFinding | None:
    asked = [one for one in passages(prompt) if len(subject_words(one)) >= _LEAST_SHARED_WORDS]
    if not (asked or errors) or why_no_sources(memory):
        return None
    if quick:
        is_promising = _is_promising(memory, asked, errors)
        _have_indexed(memory)
        if not is_promising:
            return None
    view = _view(memory, quick)
    if view is None:
        return None
    part = part_of(memory.sources, view, [COMMITS, DOCS])
    matches = [
        *_holding(part, errors),
        *(one for passage in asked for one in _answering(part, passage, model)),
    ]
    best = max(matches, key=lambda one: (one.strength, one.document.time, one.document.id), default=None)
    if best is None:
        return None
    wanted = query_terms(" ".join([*asked, *(line.query for line in errors)]))
    row = SourceRows(memory.sources, view, is_head=True).row(best.doc, best.document, wanted)
    return SourceFinding(row, best.cue, best.because, best.strength)


def _have_indexed(memory: Memory) -> None:
    """Have another process index what HEAD has gained, since a fresh clone may never be searched."""
    repository, tip = memory.repository, memory.repository.commit_id("HEAD")
    # A repository without a memory is left as it was found.
    if tip and os.path.isdir(repository.state_path()) and repository.read_state(_LAST_ASKED) != tip:
        with suppress(OSError):
            repository.write_state(_LAST_ASKED, tip)
            finish_in_background(memory.sources, tip)


def _is_promising(memory: Memory, asked: Sequence[str], errors: Sequence[ErrorLine]) -> bool:
    """Whether anything indexed so far, on any branch, comes near. Telling that takes no call of git."""
    if not (os.path.isdir(sources_folder(memory.repository)) and memory.sources.size):
        return False
    everything = DocSet(b"\1" * memory.sources.size)
    part = SourcePart(memory.sources, everything, everything)
    shares = (share for passage in asked for share in Words([part], passage).best(1).values())
    return bool(errors) or any(share >= _LEAST_SHARE - _LEAST_LEAD / 2 for share in shares)


def _view(memory: Memory, quick: bool) -> View | None:
    """With `quick`, only what has been indexed already."""
    tip = memory.repository.commit_id("HEAD")
    if tip is None:
        return None
    if quick:
        return view_of(memory.sources, tip, seconds=_SECONDS_IN_A_HURRY, may_add=False)
    return hurried_view(memory, tip, [COMMITS, DOCS])


def _holding(part: SourcePart, errors: Sequence[ErrorLine]) -> Iterator[_Match]:
    for line in errors:
        docs = [doc for _, doc in Words([part], line.query).best(_JUDGED)]
        for doc, document in part.searchable.documents(docs).items():
            held = quotation(line, document.title, document.text)
            if held and held.telling_words >= BEYOND_DOUBT and not document.is_outdated:
                yield _Match(held.telling_words, doc, document, "error", f'has the same error: "{held.text}"')


def _answering(part: SourcePart, passage: str, model: "Model | None") -> Iterator[_Match]:
    best = [(doc, share) for (_, doc), share in Words([part], passage).best(_BACKGROUND_RANK).items()]
    background = sum(share for _, share in best[_JUDGED:]) / (_BACKGROUND_RANK - _JUDGED)
    least, lead = (_LEAST_SHARE, _LEAST_LEAD) if model else (_LEAST_SHARE_ALONE, _LEAST_LEAD_ALONE)
    for doc, share in best[:_JUDGED]:
        if share < max(least, background + lead):
            continue
        document = part.searchable.documents([doc])[doc]
        text = f"{document.title}\n{document.text}"
        held = set(terms(text))
        shared = [word for term, word in subject_words(passage).items() if term in held]
        if len(shared) < _LEAST_SHARED_WORDS or document.is_outdated:
            continue
        openings = (document.title, text[:_EMBEDDED_CHARACTERS])
        if model is None or any(cosine(model, passage, one) >= _LEAST_COSINE for one in openings):
            named = ", ".join(list(dict.fromkeys(shared))[:WORDS_NAMED])
            yield _Match(share, doc, document, "answer", f"also mentions {named}")
