"""The reverted commits whose work a change does again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from git_kyb.code.edits import Edit, lines_of, texts_at
from git_kyb.code.file_roles import is_product, is_written
from git_kyb.code.patches import FilePatch, Hunk, patches_of
from git_kyb.code.token_runs import (
    Difference,
    Runs,
    code_of,
    difference_of,
    hashes_of,
    runs_of,
    share,
    weight,
)
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.question import CodeLocation, Question
from git_kyb.sources.commits import commits_by_id
from git_kyb.sources.reverts.revert_index import Revert

_COMPARED, _LEAST_SAMPLES = 8, 2
_LINES_COMPARED, _FILES_COMPARED = 2000, 20
# Of an attempt that weighs about a line, two or three lines, and a page: how much must be done again.
_LEAST_SHARE = ((0, 0.8), (150, 0.6), (500, 0.35), (3000, 0.25))
# Less than this is found in other files by chance.
_WEIGHT_ELSEWHERE, _WEIGHT_IF_RENAMED = 500, 120
_STANDS = 0.8


class Attempt(NamedTuple):
    """What a commit did and its revert took back."""

    revert: Revert
    files: dict[str, Difference]

    @property
    def size(self) -> int:
        return sum(map(weight, self.whole))

    @property
    def whole(self) -> Difference:
        return Difference(*(sum((one[side] for one in self.files.values()), Runs()) for side in range(2)))


def redone(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """`through` is the revert."""
    edits = question.edits
    assert edits
    files = [one for one in edits.files if is_written(one.path)]
    if not files:
        return
    reverts = known.reverts_at(edits.base, is_for_change=True)
    sharing = reverts.sharing({one for edit in files for one in hashes_of(edit.hunks)})
    candidates = [
        one for one, count in sharing if count >= _LEAST_SAMPLES and not reverts.is_revert(one.attempt)
    ]
    for attempt in attempts_of(known, candidates[:_COMPARED]):
        if not _share_redone(attempt, files, edits.files):
            continue
        texts = texts_at(edits.repository, edits.base, list(attempt.files))
        # Where its files are gone, they may have been renamed to any of those that the change has.
        is_anywhere = attempt.size >= (_WEIGHT_ELSEWHERE if any(texts.values()) else _WEIGHT_IF_RENAMED)
        own = [one for one in files if is_anywhere or one.old_path in texts]
        before = texts if any(texts.values()) else {one.old_path: "\n".join(one.old) for one in own}
        if strength := not stands(attempt, before) and _share_redone(
            attempt, own, [*edits.files, *edits.others]
        ):
            commit = commits_by_id(edits.repository, [attempt.revert.attempt])[attempt.revert.attempt]
            place = _place_of(attempt, own)
            yield Evidence(Passage(commit.document), "redo", 1 + 2 * strength, "", attempt.revert.id, place)


def attempts_of(known: Knowledge, reverts: Sequence[Revert]) -> Iterator[Attempt]:
    """Tests and documents count only for an attempt that changed nothing else."""
    chosen = []
    for revert in reverts:
        tiers = ([*filter(is_one, revert.paths)] for is_one in (is_product, is_written))
        if paths := next(filter(None, tiers), [])[:_FILES_COMPARED]:
            chosen.append((revert, paths))
    commits = {commit for one, _ in chosen for commit in (one.attempt, one.id)}
    patches = patches_of(known.memory.repository, commits, {path for _, paths in chosen for path in paths})
    for revert, paths in chosen:
        done, undone = (dict(patches.get(commit, ())) for commit in (revert.attempt, revert.id))
        files = {}
        for path in (one for one in paths if one in done and one in undone):
            if sum(len(one.added) + len(one.removed) for one in done[path]) <= _LINES_COMPARED:
                there, back = (difference_of([FilePatch(path, side[path])]) for side in (done, undone))
                files[path] = Difference(there.gained & back.lost, there.lost & back.gained)
        attempt = Attempt(revert, files)
        if any(attempt.whole):
            yield attempt


def stands(attempt: Attempt, texts: Mapping[str, str]) -> bool:
    """Whether the attempt's code is in these files after all, since it landed again."""
    there = sum((runs_of(code_of(path, lines_of(text))) for path, text in texts.items()), Runs())
    gained, lost = attempt.whole
    return share(there, gained) >= _STANDS if gained else share(there, lost) <= 1 - _STANDS


def _share_redone(attempt: Attempt, files: Sequence[Edit], everything: Sequence[Edit]) -> float:
    """0 where that is too little to tell from chance."""
    gained, lost = attempt.whole
    here, whole = (difference_of(one.patch for one in side) for side in (files, everything))
    done = Difference(here.gained & whole.gained & gained, here.lost & whole.lost & lost)
    # Removing what the attempt removed is not enough, if the attempt put something in its place.
    part = share(done.gained, gained) if weight(gained) > weight(lost) / 4 else share(done.lost, lost)
    part = min(part, (weight(done.gained) + weight(done.lost)) / attempt.size * 1.5)
    least = min(least for start, least in _LEAST_SHARE if attempt.size >= start)
    # One test or page is much like another.
    least = least if any(map(is_product, attempt.files)) else _LEAST_SHARE[0][1]
    return part if part >= least else 0.0


def _place_of(attempt: Attempt, files: Sequence[Edit]) -> CodeLocation:
    """The hunk that has the most of the attempt."""
    gained, lost = attempt.whole

    def part(path: str, hunk: Hunk) -> int:
        own = difference_of([FilePatch(path, [hunk])])
        return weight(own.gained & gained) + weight(own.lost & lost)

    edit, hunk = max(
        ((one, hunk) for one in files for hunk in one.hunks), key=lambda pair: part(pair[0].path, pair[1])
    )
    return CodeLocation(edit.path, lines=edit.line_of(hunk))
