"""The agents' rule files that govern a place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from git_kyb.read.source_choice import code_at
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.question import Question
from git_kyb.sources.rule_places import EVERYTHING, folders_above, place_of, places_over
from git_kyb.sources.table import DOCS

if TYPE_CHECKING:
    from git_kyb.sources.document import Document

_MOST_PLACES = 40
# A longer rule is not shown whole, so its section that names the place is worth more.
_SHORT_RULE, _LONGEST_RULE = 600, 20_000


def governing(question: Question, known: Knowledge) -> list[Evidence]:
    """The narrowest first. `through` is the pattern; the strength of a rule for everything is 0."""
    paths = _paths(question, known)
    places = places_over(paths)
    # Most repositories have none, and the work tree tells that without a call of git.
    if known.memory.repository.work_tree and not known.is_past:
        places = [one for one in places if known.corpus.checkout.has(one)]
    return _governing(known, paths, places, {})


def not_loaded(question: Question, known: Knowledge) -> list[Evidence]:
    """Those of `governing` that the calling agent does not load by itself."""
    paths = _paths(question, known)
    places = [one for one in places_over(paths) if known.corpus.checkout.has_path(one)]
    loaded = _loaded(known, paths) if places else {}
    return _governing(known, paths, places, loaded) if set(places) - loaded.keys() else []


def has_loaded(known: Knowledge, path: str) -> bool:
    """Whether the calling agent has this file from its start."""
    return bool(known.memory.agent and _loaded(known, []).get(path))


def _paths(question: Question, known: Knowledge) -> list[str]:
    """A folder ends with a slash."""
    paths = dict.fromkeys(place.path for place in question.places[:_MOST_PLACES] if DOCS in known.sources)
    return [path + "/" * known.corpus.checkout.has_path(f"{path}/") for path in paths]


def _loaded(known: Knowledge, paths: Sequence[str]) -> dict[str, str]:
    from git_kyb.agents.loaded_rules import LoadedRules

    folders = dict.fromkeys(folder for path in paths for folder in folders_above(path))
    return LoadedRules(known.memory.agent, known.memory.repository, known.corpus.checkout).texts(folders)


def _governing(
    known: Knowledge, paths: Sequence[str], places: Sequence[str], loaded: Mapping[str, str]
) -> list[Evidence]:
    if not (places and (tip := code_at(known.memory, known.corpus.moment))):
        return []
    from git_kyb.sources.rule_files import rules_in

    reached = []
    for rule in rules_in(known.memory.repository, tip, places):
        reaches = [(*reach, path) for path in paths if (reach := rule.reach(path))]
        if reaches and rule.path not in paths:
            is_loaded = rule.path in loaded or "".join(place_of(rule.path) or ()) in loaded
            reached.append((is_loaded, max(reaches), rule))
    # Teams keep one rule in the files of several agents, so a text counts only where it is first met.
    said, found = " ".join(" ".join(loaded.values()).split()), list[Evidence]()
    for is_loaded, narrowest, rule in sorted(reached, key=lambda one: (not one[0], -one[1][0], one[2].path)):
        if not loaded.get(rule.path):
            new = [one for one in rule.sections if " ".join(one[1].text.split()) not in said]
            said += " ".join(" ".join(one.text for _, one in new).split())
            found += [] if is_loaded else _evidence(new, *narrowest)
    return sorted(found, key=lambda one: -one.strength)


def _evidence(
    sections: Sequence[tuple[int, "Document"]], strength: float, pattern: str, path: str
) -> Iterator[Evidence]:
    """One for a file: its section that names the place, or else all of it."""
    if not sections:
        return
    line, first = sections[0]
    title = [*first.headings, first.title][0]
    parts = (one.text if one.title == title else f"# {one.title}\n{one.text}" for _, one in sections)
    document = first._replace(title=title, headings=[], text="\n\n".join(parts)[:_LONGEST_RULE])
    # A name such as `index.js` needs its folder.
    name = "/".join(path.rstrip("/").split("/")[-2:]) + "/" * path.endswith("/")
    whole_name = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-])")
    is_distinct = len(name) > 1 and re.search("[./]", name)
    if naming := next((one for one in sections if is_distinct and whole_name.search(one[1].text)), None):
        line, document = naming if len(document.text) > _SHORT_RULE else (line, document)
        strength, pattern = strength + 1, pattern if strength else path
    because = "a rule for every file" if pattern == EVERYTHING else f"a rule for {pattern}"
    yield Evidence(Passage(document, line=line), "rule", strength, because, pattern)
