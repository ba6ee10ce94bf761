"""Where a definition has gone that is no longer in its place."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from git_kyb.code.anchors import names_in
from git_kyb.code.code_state import CodeState
from git_kyb.code.comparison import likeness, rough_tokens
from git_kyb.code.source_file import SourceFile
from git_kyb.code.syntax.definitions import Definition

# How alike a new definition must be to succeed one that has vanished: with its name, and with another.
_NAMESAKE, RENAMED = 0.25, 0.7
# A shorter body, such as `return None`, may be the same by chance.
_TOKENS_OF_A_BODY = 10
_MOST_FILES = 40
_MOST_STEPS = 4


def successor(path: str, symbol: str, old: CodeState, new: CodeState) -> tuple[SourceFile, str] | None:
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
    lost = max(before, key=lambda one: one.end - one.start)
    name, text, own = lost.names[-1], then.text_between(lost.start, lost.end), [now] if now else []
    tokens = rough_tokens(path, text, name)

    def least_likeness(one: Definition, is_in_own_file: bool) -> float:
        is_short = len(tokens) < _TOKENS_OF_A_BODY
        if then.is_settings and one.names != lost.names:
            return math.inf
        if _bare(one.names) == _bare(lost.names):
            return 1.0 if is_short and not is_in_own_file and not name.isupper() else _NAMESAKE
        if is_short and not is_in_own_file:
            return math.inf
        # A method's name alone says little, so another owner takes more likeness.
        is_namesake = _bare(one.names[-1:]) == _bare([name])
        return RENAMED if is_namesake or (is_in_own_file and len(tokens) > 3 * _TOKENS_OF_A_BODY) else 1.0

    def candidates(
        files: Sequence[SourceFile], is_namesake: bool
    ) -> Iterator[tuple[float, int, str, Definition]]:
        for file in files:
            for one in file.definitions:
                if (_bare(one.names[-1:]) == _bare([name])) != is_namesake:
                    continue
                if not (is_namesake or 0.4 < (one.end - one.start) / len(text) < 2.5):
                    continue
                texts = (text, file.text_between(one.start, one.end))
                sides = [rough_tokens(path, side, name, one.names[-1]) for side in texts]
                share = likeness(sides[0], sides[1], run=2 if is_namesake else 3)
                if share >= least_likeness(one, file is now) and _is_new(
                    one, then if file is now else earlier_version(file, old, new)
                ):
                    yield -share, distance(file.path, path), file.path, one

    best = min(candidates([*own, *_files_with(name, path, new)], True), default=None)
    if (best is None or best[0] > -1) and len(tokens) > 2:
        others = files_like(tokens, path, new) if len(tokens) >= _TOKENS_OF_A_BODY else []
        renamed = min(candidates([*own, *others], False), default=None)
        best = renamed if best is None or (renamed and renamed[0] == -1) else best
    file = new.file(best[2]) if best else None
    return (file, _spelled(symbol, best[3], file)) if best and file else None


def _bare(names: Sequence[str]) -> list[str]:
    """Making a name private, or changing its style, does not make it another name."""
    return [name.replace("_", "").lower() for name in names]


def _spelled(symbol: str, found: Definition, file: SourceFile) -> str:
    """The symbol as it was written if that still means `found`, else the shortest name that does."""
    start = min(len(names_in(symbol)), len(found.names))
    shorter = (".".join(found.names[-count:]) for count in range(start, len(found.names) + 1))
    return next((one for one in (symbol, *shorter) if found in file.find(one)), ".".join(found.names))


def earlier_version(file: SourceFile, old: CodeState, new: CodeState) -> SourceFile | None:
    return old.file(file.path) or old.file(new.predecessor(file.path, old.tip))


def _is_new(definition: Definition, earlier: SourceFile | None) -> bool:
    return earlier is None or all(one.names != definition.names for one in earlier.definitions)


def _files_with(word: str, like: str, state: CodeState) -> list[SourceFile]:
    paths = sorted(state.mentioning(word, like), key=lambda one: distance(one, like))
    return [file for path in paths[:_MOST_FILES] if (file := state.file(path))]


def files_like(tokens: Sequence[str], like: str, state: CodeState) -> list[SourceFile]:
    """The files that have the three longest words of some code."""
    words = sorted(set(re.findall(r"\w+", " ".join(tokens))), key=lambda one: (-len(one), one))[:3]
    paths = state.mentioning(words[0], like)[: _MOST_FILES * 5] if words else []
    files = (file for path in paths if (file := state.file(path)))
    return [file for file in files if all(word in file.text for word in words)][:_MOST_FILES]


def distance(path: str, other: str) -> int:
    return len({*path.split("/")} ^ {*other.split("/")})
