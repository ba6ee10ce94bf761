"""The bug fixes whose work a change removes or reverses."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_kyb.code.edits import Edit, Edits
from git_kyb.code.file_roles import is_product
from git_kyb.code.line_writers import Written, writers_of
from git_kyb.code.patches import FilePatch, Hunk, patches_of
from git_kyb.code.source_file import source_file
from git_kyb.code.token_runs import Difference, Runs, code_of, difference_of, share, weight
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.question import CodeLocation, Question
from git_kyb.sources.commits import commits_by_id
from git_kyb.sources.fixes import FIX, how_surely_a_fix
from git_kyb.text.plain import counted

_MOST_HUNKS, _LONGEST_HUNK = 60, 300
_A_GOOD_PART, _MOST_OF_IT, _NEARLY_ALL = 0.3, 0.6, 0.85
# A commit that changes more files is no fix, whatever it is called.
_FILES_OF_A_FIX = 30
# In so many added lines, any one guard may be the fix. In the larger number, only in a change that does
# little else, since a rework often says the same thing in another way.
_LINES_OF_A_SMALL_FIX, _LINES_OF_A_FIX = 25, 120
_GUARD = re.compile(r"if|elif|unless|when|guard|\w*(?i:assert)\w*|try|except|catch|finally|&&|\|\||and|or|\?")
_NAME = re.compile(
    rf"(?!(?:{_GUARD.pattern}|else|not|for|in|is|while|return|raise|throw|break|continue)$)[^\W\d]\w*"
)
_WORD, _NAME_OR_VALUE = re.compile(r"\w+"), re.compile(r"[\w\"'`]")


class _Suspect(NamedTuple):
    """A hunk of the change that takes away lines of one earlier commit."""

    edit: Edit
    hunk: Hunk
    lines: dict[int, Written]

    @property
    def patch(self) -> FilePatch:
        return FilePatch(self.edit.path, [self.hunk])

    @property
    def written(self) -> FilePatch:
        """The commit's hunks that had these lines."""
        hunks = {one.hunk.new_start: one.hunk for one in self.lines.values()}
        return FilePatch(next(iter(self.lines.values())).patch.path, list(hunks.values()))


def undone(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """`because` says whether the change `removes` or `reverses` the fix."""
    edits = question.edits
    assert edits
    suspects = _suspects(edits, known)
    commits = commits_by_id(edits.repository, suspects)
    sureness = {name: how_surely_a_fix(one.message) for name, one in commits.items()}
    fixes = [name for name, one in commits.items() if sureness[name] and len(one.paths) <= _FILES_OF_A_FIX]
    for name, patches in patches_of(edits.repository, fixes).items():
        fix = _Fix([one for one in patches if is_product(one.path)], sureness[name], suspects[name])
        # The rest of the work tree is read only if there is something to tell.
        if fix.undone_by(edits.files) and (found := fix.undone_by([*edits.files, *edits.others])):
            strength, (edit, hunk, _) = found
            how = "reverses" if code_of(edit.path, hunk.added) else "removes"
            place = CodeLocation(edit.path, lines=edit.line_of(hunk))
            yield Evidence(Passage(commits[name].document), "undo", strength, how, place=place)


def _suspects(edits: Edits, known: Knowledge) -> dict[str, list[_Suspect]]:
    """By the commit that wrote the lines. A file that goes away takes its bugs with it."""
    from concurrent.futures import ThreadPoolExecutor

    whole = difference_of(one.patch for one in edits.files)
    asked = [(one, _losing(one, whole)) for one in edits.files if one.new and is_product(one.path)]
    deadline = time.monotonic() + known.effort.seconds_for_blame

    def traced(edit: Edit, hunks: list[Hunk]) -> dict[int, list[Written]] | None:
        numbers = [
            at for one in hunks for at, line in enumerate(one.removed, one.old_start) if _WORD.search(line)
        ]
        if not numbers or time.monotonic() > deadline:
            return None if numbers else {}
        return writers_of(edits.repository, edits.base, edit.old_path, numbers, deadline)

    with ThreadPoolExecutor(4) as pool:
        writers = list(pool.map(lambda pair: traced(*pair), asked))
    if missed := writers.count(None):
        known.not_examined(f"git blame gave no answer for {counted(missed, 'changed file')}")
    found = defaultdict(list)
    for (edit, hunks), own in zip(asked, writers, strict=True):
        for hunk in hunks if own else ():
            lines: dict[str, dict[int, Written]] = defaultdict(dict)
            for number in range(hunk.old_start, hunk.old_start + len(hunk.removed)):
                for written in (own or {}).get(number, ()):
                    lines[written.commit][number] = written
            for commit, part in lines.items():
                suspect = _Suspect(edit, hunk, part)
                if difference_of([suspect.written]).gained & difference_of([suspect.patch]).lost:
                    found[commit].append(suspect)
    return found


def _losing(edit: Edit, whole: Difference) -> list[Hunk]:
    """The hunks that lose code, which no other part of the change gains."""
    hunks = (one for one in edit.hunks if 0 < len(one.removed) <= _LONGEST_HUNK)
    losses = ((one, difference_of([FilePatch(edit.path, [one])]).lost) for one in hunks)
    return [one for one, lost in losses if share(whole.lost, lost) >= _A_GOOD_PART][:_MOST_HUNKS]


class _Fix:
    def __init__(self, patches: Sequence[FilePatch], sureness: int, suspects: Sequence[_Suspect]) -> None:
        self._patches, self._is_sure, self._suspects = patches, sureness == FIX, suspects
        self._did = difference_of(patches)
        self._lines = sum(
            bool(code_of(path, [line])) for path, own in patches for one in own for line in one.added
        )

    def undone_by(self, edits: Sequence[Edit]) -> tuple[float, _Suspect] | None:
        """How surely the change undoes the fix, and the hunk that takes the most of it."""
        change = difference_of(one.patch for one in edits)
        judged = [
            (strength, weight(lost & self._did.gained), at)
            for at, one in enumerate(self._suspects)
            if (lost := difference_of([one.patch]).lost & change.lost) & self._did.gained
            and (strength := self._strength(one, lost, change))
            and not self._goes_with_more(one)
        ]
        return (max(judged)[0], self._suspects[max(judged)[2]]) if judged else None

    def _strength(self, suspect: _Suspect, lost: Runs, change: Difference) -> float:
        did, (edit, hunk, _) = self._did, suspect
        before, after = (Counter(code_of(edit.path, side)) for side in (hunk.removed, hunk.added))
        # The hunk puts something in their place, which did not stand there before the fix.
        gained = difference_of([suspect.patch]).gained
        is_replaced = any(map(_NAME_OR_VALUE.match, after - before)) and share(did.lost, gained) < _MOST_OF_IT
        # An agent undoes a fix one file at a time.
        in_file = difference_of(one for one in self._patches if one.path == suspect.written.path)
        is_only_that = share(in_file.gained, change.lost) >= _NEARLY_ALL
        for part in (
            (did, in_file) if is_only_that or share(in_file.gained, did.gained) >= _A_GOOD_PART else (did,)
        ):
            is_own = part.lost or (share(did.gained, lost) >= _MOST_OF_IT and not is_replaced)
            if is_own and _is_reversed(part, change):
                return 1.5 + self._is_sure / 2
        if is_replaced or share(difference_of([suspect.written]).gained, lost) < _MOST_OF_IT:
            return 0.0
        part_of_fix = share(lost, did.gained)
        if not (any(map(_GUARD.fullmatch, before - after)) or part_of_fix >= _MOST_OF_IT):
            return 0.0
        if _is_all_that_changes(suspect):
            return 1.0 * (self._lines <= (_LINES_OF_A_FIX if self._is_sure else 2 * _LINES_OF_A_SMALL_FIX))
        return 0.8 * (self._is_sure and self._lines <= _LINES_OF_A_SMALL_FIX and part_of_fix >= _A_GOOD_PART)

    def _goes_with_more(self, suspect: _Suspect) -> bool:
        """Whether the lines go with their function, or with a name that the file had apart from the fix.

        That name was changed, or its feature goes away.
        """
        (edit, hunk, lines), new = suspect, "\n".join(suspect.edit.new)
        put = Counter(
            token for path, own in self._patches for one in own for token in code_of(path, one.added)
        )
        gone = Counter(token for one in edit.hunks for token in code_of(edit.path, one.removed)) - put
        names = {name for name in code_of(edit.path, hunk.removed) if name in gone and _NAME.fullmatch(name)}
        if not names <= {*_WORD.findall(new)}:
            return True
        others = {*range(hunk.old_start, hunk.old_start + len(hunk.removed))} - lines.keys()
        around = source_file(edit.old_path, "\n".join(edit.old)).around(min(lines)) if others else []
        return any(
            one.first in others and not source_file(edit.path, new).find(".".join(one.names))
            for one in around
        )


def _is_reversed(did: Difference, change: Difference) -> bool:
    is_back = not did.lost or share(change.gained, did.lost) >= _NEARLY_ALL
    return is_back and share(change.lost, did.gained) >= _NEARLY_ALL


def _is_all_that_changes(suspect: _Suspect) -> bool:
    """Whether the file loses little else, and gains too little to have the same logic in another form."""
    own, in_file = difference_of([suspect.patch]), difference_of([suspect.edit.patch])
    return share(own.lost, in_file.lost) >= _MOST_OF_IT and weight(in_file.gained - own.gained) < weight(
        own.lost
    )
