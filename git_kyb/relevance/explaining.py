"""Choosing the commits that explain some lines or a file: those that say why before the latest."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from git_kyb.code.blame import NEARBY, Lines, Origin, blame, ignored_revisions
from git_kyb.code.line_writers import moved_in_blocks
from git_kyb.entry.work import DAY
from git_kyb.git.lasting import Lasting
from git_kyb.git.repository import Repository
from git_kyb.sources.commits import commits_by_id
from git_kyb.sources.document import Document
from git_kyb.sources.table import SILENT

_MECHANICAL = re.compile(
    r"^(?:style|chore\((?:format|lint|style)\w*\))[:(!]"
    r"|(?:^|[:\]] )(?:re-?format|format(?:ted|ting)? (?:the |all )?(?:code|files|sources?|with|using)"
    r"|(?:re-?)?indent|re-?wrap|renam(?:e[sd]?|ing) |delint|lint\b|tidy"
    r"|(?:run|ran|apply|applied|use|switch to) (?:\S+ )?"
    r"(?:black|ruff|prettier|pyupgrade|isort|\S*fmt|\S*format)\b)"
    r"|\b(?:white ?spaces?|(?:code|coding) style|pep ?8|(?:fix\w*|code) (?:formatting|indent\w*|style)|typos?"
    r"|spelling|copyright|line endings|flake8|type (?:annotations|hints)|(?:add|more) typing)\b",
    re.I,
)
_WORDS_OF_A_REASON = 10
_FILES_OF_A_SWEEP = 100
# What a commit's lines count for if it is mechanical, if it has only a subject, and if it gives a reason.
_WORTH = (0.1, 0.7, 1.0)
# One line gives a mechanical commit no more than this score.
LEAST_WORTH = 2 * _WORTH[0]
# What is left of a line's weight for the commit before one that has only a subject.
_EARLIER = 0.75
# Of two commits that say equally little, the one that wrote the very lines comes first.
_NOT_LAST = 0.75
# A very old commit loses this share of its score, half of it within _HALF_AGE.
_AGE_WEIGHT, _HALF_AGE = 0.3, 2 * 365 * DAY
_MOST_READ, _JUDGED_BY_DIFF = 200, 12
# In each round, so many commits are looked through: for a diff, and in depth.
_LOOKED_THROUGH = (2, 4)
_documents: Lasting[Document] = Lasting(1000)


class Explanation(NamedTuple):
    document: Document
    score: float
    # The file in which it counts most, and whether it wrote one of the very lines that were asked about.
    path: str
    wrote_them: bool = False
    is_near: bool = False
    # Whether it was the last to change one of those lines, mechanical commits aside.
    is_last: bool = False


def explain_lines(
    repository: Repository,
    asked: Sequence[Lines],
    *,
    in_depth: bool,
    counts: Callable[[str], bool],
    looks_behind: bool = True,
) -> list[Explanation]:
    """The commits behind some lines, the best first.

    Mechanical commits are looked through, and so are those that moved the lines and those for which `counts`
    is false. `in_depth` also looks behind a commit that gives no reason, which is worth its time for a few
    lines but not for a diff. Without `looks_behind` no commit is looked through, and whole files are blamed.
    """
    ignored, documents = ignored_revisions(repository), dict[str, Document]()

    moved: set[Origin] = set()

    def grade(origin: Origin) -> int:
        is_passed = origin.commit in ignored or origin in moved or not counts(origin.commit)
        return 0 if is_passed else _grade(documents[origin.commit])

    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(4) as pool:
        found = [
            origin
            for origins in pool.map(
                lambda lines: blame(repository, lines, whole_file=not looks_behind), asked
            )
            for origin in origins
        ]
        direct = {origin.commit for origin in found if origin.weight == 1}
        latest = found
        for rounds_left in range((3 if in_depth else 1) * looks_behind, -1, -1):
            documents |= read_documents(repository, _heaviest(latest, _MOST_READ) - documents.keys())
            judged = _heaviest(latest, _JUDGED_BY_DIFF) & documents.keys()
            narrow = {one for one in judged if documents[one].path_count < _FILES_OF_A_SWEEP}
            moved |= moved_in_blocks(repository, [one for one in latest if one.commit in narrow])
            opaque = [
                origin
                for origin in latest
                if rounds_left
                and origin.commit in documents
                and (origin.commit in direct or origin in moved)
                and grade(origin) <= in_depth
            ]
            earlier = pool.map(
                lambda lines: blame(repository, lines, behind=True),
                _behind(opaque, grade, _LOOKED_THROUGH[in_depth]),
            )
            seen = {origin.commit for origin in opaque}
            latest = [origin for origins in earlier for origin in origins if origin.commit not in seen]
            direct |= {origin.commit for origin in latest if origin.weight > NEARBY}
            found += latest
    last = {origin.commit for origin in found if origin.weight == 1 and origin not in moved}
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for origin in found:
        if origin.commit in documents and origin.commit not in ignored:
            weights[origin.commit][origin.path] += origin.weight * _WORTH[grade(origin)] ** 2
    # By the root, so that one long passage does not outweigh a commit that had a hand in every file.
    return _in_order(
        Explanation(
            documents[commit],
            sum(weight**0.5 for weight in files.values())
            * (1 if commit in direct else 0.7)
            * (_NOT_LAST if in_depth and commit not in last and _grade(documents[commit]) < 2 else 1),
            max(files, key=files.__getitem__),
            wrote_them=commit in direct,
            is_near=commit not in direct,
            is_last=commit in last,
        )
        for commit, files in weights.items()
    )


def explain_file(
    repository: Repository, path: str, history: Sequence[str], *, is_whole: bool
) -> list[Explanation]:
    """The commits of a file or folder, newest first in `history`, with those first that are about it."""
    documents = read_documents(repository, {*history[:_MOST_READ], *history[-1:]})
    ignored = ignored_revisions(repository)
    return _in_order(
        # The commit that made it tells what it is for.
        Explanation(
            one,
            _WORTH[_grade(one)]
            * (2 if is_whole and commit == history[-1] else max(one.path_count, 3) ** -0.25),
            path,
        )
        for commit, one in documents.items()
        if commit not in ignored
    )


def read_documents(repository: Repository, ids: Collection[str]) -> dict[str, Document]:
    def read(new: list[str]) -> dict[str, Document]:
        return {commit: one.document for commit, one in commits_by_id(repository, new).items()}

    return _documents.get(repository, ids, read)


def _grade(document: Document) -> int:
    """0 for a mechanical commit, 1 for one with only a subject, 2 for one that gives a reason."""
    has_reason = len(document.text.split()) >= _WORDS_OF_A_REASON
    is_sweep = document.path_count >= _FILES_OF_A_SWEEP
    if document.kind == SILENT or (
        _MECHANICAL.search(document.title) and (is_sweep or not has_reason or document.path_count > 1)
    ):
        return 0
    return 2 if has_reason and not is_sweep else 1


def _heaviest(origins: Iterable[Origin], count: int) -> set[str]:
    totals: dict[str, float] = defaultdict(float)
    for origin in origins:
        totals[origin.commit] += origin.weight
    return set(sorted(totals, key=lambda commit: (-totals[commit], commit))[:count])


def _behind(origins: Sequence[Origin], grade: Callable[[Origin], int], most: int) -> list[Lines]:
    """The lines of the weightiest commits, as those commits had them."""
    chosen = _heaviest(origins, most)
    weights: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for origin in origins:
        if origin.commit in chosen:
            weights[origin.path, origin.commit][origin.line] = origin.weight * (
                _EARLIER if grade(origin) else 1
            )
    heaviest = sorted(weights, key=lambda place: -sum(weights[place].values()))[:most]
    return [Lines(path, commit, weights[path, commit]) for path, commit in heaviest]


def _in_order(explanations: Iterable[Explanation]) -> list[Explanation]:
    found = list(explanations)
    now = max((one.document.time for one in found), default=0)

    def aged(one: Explanation) -> Explanation:
        age = now - one.document.time
        return one._replace(score=one.score * (1 - _AGE_WEIGHT * age / (age + _HALF_AGE)))

    return sorted(map(aged, found), key=lambda one: (-one.score, -one.document.time, one.document.id))
