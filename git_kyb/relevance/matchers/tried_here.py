"""The reverted commits that had changed a file, each at the line where it did."""

from collections.abc import Iterator, Sequence

from git_kyb.code.edits import lines_of, texts_at
from git_kyb.code.patches import Hunk, patches_of
from git_kyb.git.line_diff import same_lines
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.question import CodeLocation
from git_kyb.sources.commits import commits_by_id

_MOST, _SECONDS_FOR_PATCHES = 30, 5
# A shorter line, such as a lone bracket, is found anywhere.
_LEAST_TELLING, _FARTHEST = 8, 6


def tried_in(place: CodeLocation, lines: Sequence[str], tip: str, known: Knowledge) -> Iterator[Evidence]:
    """Newest first; `through` is the revert. Where that code is gone from `lines`, the place has no line."""
    repository, reverts, names = known.memory.repository, known.reverts_at(tip), set(place.names)
    own = [one for one in reverts.in_force if names & {*one.paths} and not reverts.is_revert(one.attempt)]
    if len(own) > _MOST or not reverts.is_complete:
        known.memory.notice("only the newest of the reverted commits are shown")
    own = own[:_MOST]
    ids = {commit for one in own for commit in (one.attempt, one.id)}
    patches = patches_of(repository, ids, names, timeout=_SECONDS_FOR_PATCHES)
    attempts = commits_by_id(repository, {one.attempt for one in own})
    for revert in own:
        path = next(name for name in place.names if name in revert.paths)
        done, undone = (dict(patches.get(one, ())).get(path, []) for one in (revert.attempt, revert.id))
        then = lines_of(texts_at(repository, revert.id, [path]).get(path, ""))
        here = _line_now(_taking_back(undone, done), then, lines) if undone else range(0)
        subject = Passage(attempts[revert.attempt].document)
        yield Evidence(subject, "redo", through=revert.id, place=CodeLocation(place.path, lines=here))


def _taking_back(undone: Sequence[Hunk], done: Sequence[Hunk]) -> Hunk:
    """The hunk of a revert that takes back most of the attempt."""
    added, removed = ({line for one in done for line in getattr(one, side)} for side in ("added", "removed"))
    return max(
        undone,
        key=lambda one: sum(map(len, added.intersection(one.removed) | removed.intersection(one.added))),
    )


def _line_now(hunk: Hunk, then: Sequence[str], now: Sequence[str]) -> range:
    """Where a hunk began, going by the nearest line that has outlasted it."""
    kept, start = same_lines(now, then), hunk.new_start + (not hunk.added)
    for old in sorted(range(start - _FARTHEST, start + _FARTHEST), key=lambda one: abs(one - start + 0.1)):
        if old in kept and (then == now or len(then[old - 1].strip()) >= _LEAST_TELLING):
            line = min(kept.get(start) or kept[old] + (old < start), len(now))
            return range(line, line + 1)
    return range(0)
