"""The entries that answer a prompt."""

from collections.abc import Iterator

from git_kyb.index.meaning.model_files import chosen_model
from git_kyb.index.search.ranking import rank
from git_kyb.read.cues.finding import Finding
from git_kyb.read.filters import Selection
from git_kyb.read.loaded_model import available_model
from git_kyb.read.rows import load


def by_prompt(selection: Selection, text: str, quick: bool) -> Iterator[Finding]:
    memory = selection.corpus.memory
    scopes, parts = list(selection.parts), list(selection.parts.values())
    choice = chosen_model(memory.repository) if available_model(memory, quick) else None
    for one in rank(parts, text, 3, choice, True).best:
        if one.words >= 0.4 if one.cosine is None else one.cosine >= 0.52:
            version = parts[one.part].snapshot.versions([one.doc])[one.doc]
            [found] = load(selection, [(scopes[one.part], version)])
            yield Finding(found, "answer", "close to the prompt", one.score)
