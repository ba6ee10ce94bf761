"""What became of an anchor's code between two states of the repository."""

import math
import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from git_kyb.code.checkout import defines
from git_kyb.code.code_state import CannotTell, CodeState, CodeStates
from git_kyb.code.definitions import Definition, SourceFile, fingerprint_of, names_in
from git_kyb.code.tokens import fingerprint, likeness
from git_kyb.code.verdict import Verdict
from git_kyb.git.repository import Repository

# A file has changed when less than this share of it is as it was.
_MUCH_OF_A_FILE = 0.5
# How alike a new definition must be to succeed one that has vanished: with its name, and with another.
_NAMESAKE, _RENAMED = 0.25, 0.7
# A shorter body, such as `return None`, may be the same by chance.
_TOKENS_OF_A_BODY = 10
_MOST_FILES = 40
_MOST_STEPS = 4


def anchor_change(
    repository: Repository, anchor: str, old: str, new: str | None, states: CodeStates | None = None
) -> Verdict:
    """Judge an anchor from the commit `old` to the commit `new`, or to the work tree if that is None.

    Calls that share `states` read and parse each file once.
    """
    states = states or CodeStates(repository)
    try:
        return _change(anchor, states.at(old), states.at(new))
    except CannotTell:
        return Verdict(anchor, "unknown", anchor)


def parts_of(anchor: str, state: CodeState) -> tuple[str, str]:
    """An anchor's real path and its symbol. The path is empty if it leads out of the repository."""
    path, symbol = _parts_as_written(anchor, state)
    return state.real(path), symbol


def _parts_as_written(anchor: str, state: CodeState) -> tuple[str, str]:
    path, _, symbol = anchor.partition(":")
    if os.path.isabs(path) or ".." in anchor.split("/") or "\0" in anchor:
        return "", ""
    if symbol and not state.file(path) and state.has(anchor):
        return anchor, ""
    # A line number says nothing once the lines above it change, so it stands for its file.
    return path.rstrip("/"), "" if symbol[:1].isdigit() else symbol


def fingerprint_at(state: CodeState, anchor: str) -> str:
    """The fingerprint of the anchored code; empty if it has no text that can be found."""
    path, symbol = parts_of(anchor, state)
    file = state.file(path) if path else None
    if file and symbol:
        return fingerprint_of(found) if (found := file.find(symbol)) else ""
    return fingerprint(file.tokens) if file else ""


def _change(anchor: str, old: CodeState, new: CodeState) -> Verdict:
    written, symbol = _parts_as_written(anchor, old)
    path, ending = old.real(written), anchor[len(written) :]
    unknown = Verdict(anchor, "unknown", anchor)
    if not path or not ((then := old.file(path)) or old.has(path)):
        return unknown
    # The anchor stays as it is for as long as it leads somewhere.
    stays = bool(new.file(here := new.real(written))) or new.has(here) or new.is_in_submodule(here)
    target = here if stays else new.successor(path, old.tip)
    now = new.file(target) if target else None
    place = anchor if stays else target and target + ending
    if target and not (then and now):
        return unknown if stays else Verdict(anchor, "moved", place)
    if then is None:
        return Verdict(anchor, "gone", None)
    if not symbol:
        return _file_change(anchor, ending, then, now, place, old, new)
    before = then.find(symbol)
    if now and (after := now.find(symbol)):
        return _compared(anchor, place, before, after) if before else Verdict(anchor, "unknown", place)
    is_mentioned = bool(now and defines(now.text, symbol))
    if not before:
        if not defines(then.text, symbol):
            return unknown
        return Verdict(anchor, "unknown", place) if is_mentioned else Verdict(anchor, "gone", None)
    if successor := _successor(path, symbol, old, new):
        file, name = successor
        return _compared(anchor, f"{file.path}:{name}", before, file.find(name))
    if now and is_mentioned and not now.is_understood:
        return Verdict(anchor, "unknown", place)
    return Verdict(anchor, "gone", None, _joined(before))


def _file_change(
    anchor: str,
    ending: str,
    then: SourceFile,
    now: SourceFile | None,
    place: str | None,
    old: CodeState,
    new: CodeState,
) -> Verdict:
    if now is None:
        # Git sees no rename where a file was reformatted as it moved.
        others = (one for one in _files_like(then.tokens, then.path, new) if not old.has(one.path))
        now = next((one for one in others if likeness(then.tokens, one.tokens) >= _RENAMED), None)
        if now is None:
            return Verdict(anchor, "gone", None, then.text)
        place = now.path + ending
    if then is now or likeness(then.tokens, now.tokens) >= _MUCH_OF_A_FILE:
        return Verdict(anchor, "same" if place == anchor else "moved", place)
    return Verdict(anchor, "changed", place, then.text, now.text)


def _compared(anchor: str, place: str | None, before: list[Definition], after: list[Definition]) -> Verdict:
    kept = [
        any(fingerprint(a) == fingerprint(b) for a, b in (_comparable(one, other) for other in after))
        for one in before
    ]
    if all(kept):
        return Verdict(anchor, "same" if place == anchor else "moved", place)
    # Of the namesakes in several classes, nothing tells which one the entry is about.
    if any(kept) and len({one.names for one in before}) > 1:
        return Verdict(anchor, "unknown", place)
    return Verdict(anchor, "changed", place, _joined(before), _joined(after))


def _successor(path: str, symbol: str, old: CodeState, new: CodeState) -> tuple[SourceFile, str] | None:
    """The file and name of a symbol that is no longer where it was."""
    for _ in range(_MOST_STEPS):
        if found := _heir(path, symbol, old, new):
            return found
        # It may have changed too much to be recognised, but will not have in the commit that moved it.
        step = _vanishing(path, symbol, old, new)
        found = step and _heir(step[0], symbol, step[1], step[2])
        if not (step and found):
            return None
        old, path, symbol = step[2], found[0].path, found[1]
        if (file := new.file(new.successor(path, old.tip) or path)) and file.find(symbol):
            return file, symbol
    return None


def _vanishing(
    path: str, symbol: str, old: CodeState, new: CodeState
) -> tuple[str, CodeState, CodeState] | None:
    """The symbol's last path, and the states just before and after it left that."""
    paths = list(dict.fromkeys([path, new.successor(path, old.tip) or path]))

    def holder(state: CodeState) -> str | None:
        return next((one for one in paths if (file := state.file(one)) and file.find(symbol)), None)

    steps = new.steps_since(old, paths)
    at = bisect_left(steps, True, key=lambda step: holder(step[1]) is None)
    last = holder(steps[at][0]) if at < len(steps) else None
    return (last, *steps[at]) if last else None


def _heir(path: str, symbol: str, old: CodeState, new: CodeState) -> tuple[SourceFile, str] | None:
    """The definition that is new in `new` and most like the symbol: by its name, or else by its body."""
    then, now = old.file(path), new.file(new.successor(path, old.tip) or path)
    if not (then and (before := then.find(symbol))):
        return None
    lost = max(before, key=lambda one: len(one.text))
    name, tokens, own = lost.names[-1], lost.tokens, [now] if now else []

    def least_likeness(one: Definition, is_in_own_file: bool) -> float:
        is_short = len(tokens) < _TOKENS_OF_A_BODY
        if _bare(one.names) == _bare(lost.names):
            return 1.0 if is_short and not is_in_own_file and not name.isupper() else _NAMESAKE
        if is_short and not is_in_own_file:
            return math.inf
        # A method's name alone says little, so another owner takes more likeness.
        is_namesake = _bare(one.names[-1:]) == _bare([name])
        return _RENAMED if is_namesake or (is_in_own_file and len(tokens) > 3 * _TOKENS_OF_A_BODY) else 1.0

    def candidates(
        files: Sequence[SourceFile], is_namesake: bool
    ) -> Iterator[tuple[float, int, str, Definition]]:
        for file in files:
            for one in file.definitions:
                if (_bare(one.names[-1:]) == _bare([name])) != is_namesake:
                    continue
                if not (is_namesake or 0.4 < len(one.text) / len(lost.text) < 2.5):
                    continue
                share = likeness(*_comparable(lost, one), run=2 if is_namesake else 3)
                if share >= least_likeness(one, file is now) and _is_new(
                    one, then if file is now else _earlier(file, old, new)
                ):
                    yield -share, _distance(file.path, path), file.path, one

    best = min(candidates([*own, *_files_with(name, path, new)], True), default=None)
    if (best is None or best[0] > -1) and len(tokens) > 2:
        others = _files_like(tokens, path, new) if len(tokens) >= _TOKENS_OF_A_BODY else []
        renamed = min(candidates([*own, *others], False), default=None)
        best = renamed if best is None or (renamed and renamed[0] == -1) else best
    file = new.file(best[2]) if best else None
    return (file, _spelled(symbol, best[3], file)) if best and file else None


def _bare(names: Sequence[str]) -> list[str]:
    """Making a name private, or changing its style, does not make it another name."""
    return [name.replace("_", "").lower() for name in names]


def _comparable(one: Definition, other: Definition) -> tuple[list[str], list[str]]:
    """The tokens of two definitions, in which the names of both are masked."""
    names = {one.names[-1], other.names[-1]}
    first, second = (["\0" if token in names else token for token in side.tokens] for side in (one, other))
    return first, second


def _spelled(symbol: str, found: Definition, file: SourceFile) -> str:
    """The symbol as it was written if that still means `found`, else the shortest name that does."""
    start = min(len(names_in(symbol)), len(found.names))
    shorter = (".".join(found.names[-count:]) for count in range(start, len(found.names) + 1))
    return next((one for one in (symbol, *shorter) if found in file.find(one)), ".".join(found.names))


def _earlier(file: SourceFile, old: CodeState, new: CodeState) -> SourceFile | None:
    return old.file(file.path) or old.file(new.predecessor(file.path, old.tip))


def _is_new(definition: Definition, earlier: SourceFile | None) -> bool:
    return earlier is None or all(one.names != definition.names for one in earlier.definitions)


def _files_with(word: str, like: str, state: CodeState) -> list[SourceFile]:
    paths = sorted(state.mentioning(word, like), key=lambda one: _distance(one, like))
    return [file for path in paths[:_MOST_FILES] if (file := state.file(path))]


def _files_like(tokens: Sequence[str], like: str, state: CodeState) -> list[SourceFile]:
    """The files that have the three longest words of some code."""
    words = sorted({one for one in tokens if one.isidentifier()}, key=lambda one: (-len(one), one))[:3]
    paths = state.mentioning(words[0], like)[: _MOST_FILES * 5] if words else []
    files = (file for path in paths if (file := state.file(path)))
    return [file for file in files if all(word in file.text for word in words)][:_MOST_FILES]


def _distance(path: str, other: str) -> int:
    return len({*path.split("/")} ^ {*other.split("/")})


def _joined(definitions: Sequence[Definition]) -> str:
    return "\n\n".join(one.text for one in definitions)
