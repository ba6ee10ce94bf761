"""Where some lines of a file are in another version of it, and whether they are still the same.

Lines are known by their tokens, so a formatter may join or split them. Of several places that have those
tokens, each goes to the old place whose surroundings it shares.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from git_kyb.code.comparison import is_newly_broken
from git_kyb.code.source_file import SourceFile
from git_kyb.code.syntax.definitions import Definition
from git_kyb.code.syntax.tokens import Token, form_of

# How many tokens around a place are compared, and how many of them show that it has not moved.
_SURROUNDINGS, _IN_PLACE = 200, 8
# Fewer tokens, such as `return None`, may turn up anywhere by chance.
_DISTINCTIVE = 5
_MOST_PLACES = 20
_SIMILAR = 0.6
_UNBOUND = 1 << 30


class Followed(NamedTuple):
    lines: range
    is_same: bool


class Pieces:
    """The tokens of a file that have a form, cut so that each lies on one line."""

    def __init__(self, file: SourceFile) -> None:
        self.file, self.tokens = file, list(_cut(file.tokens_between()))
        self.forms, self._numbers = [one.form for one in self.tokens], [one.line for one in self.tokens]

    def on(self, lines: range) -> range:
        return range(bisect_left(self._numbers, lines.start), bisect_left(self._numbers, lines.stop))

    def lines_of(self, span: range) -> range:
        return range(self._numbers[span[0]], self._numbers[span[-1]] + 1)

    def form(self, span: range) -> list[str]:
        return form_of(self.tokens[span.start : span.stop])

    def places_of(self, forms: Sequence[str]) -> list[range]:
        starts = (at for at, form in enumerate(self.forms) if form == forms[0])
        return [range(at, at + len(forms)) for at in starts if self.forms[at : at + len(forms)] == forms]

    def sought(self, lines: range) -> list[str]:
        """The forms on these lines. A comma at the end counts or not, according to what follows it."""
        span = self.on(lines)
        forms = self.forms[span.start : span.stop]
        return forms[:-1] if forms[1:][-1:] == [","] else forms


pieces_of = lru_cache(16)(Pieces)


def _cut(tokens: Sequence[Token]) -> Iterator[Token]:
    level = _UNBOUND
    for token in tokens:
        if token.kind == "comment":
            for line, text in enumerate(token.text.split("\n"), token.line):
                for word in re.findall(r"\w+", text):
                    yield Token(word, "code", line, f"#{word}", _UNBOUND, token.start)
            continue
        level, breaks = min(level, token.level), token.text.count("\n")
        if token.form and not breaks and level == token.level:
            yield token
            level = _UNBOUND
            continue
        parts = token.form.rsplit("\n", breaks) if token.form else []
        if parts and len(parts) <= breaks:
            parts = [part.strip() for part in token.text.split("\n")]
        for line, part in enumerate(parts, token.line):
            yield token._replace(line=line, form=part or "\n", level=level)
            level = _UNBOUND


def followed(
    then: SourceFile, lines: range, now: SourceFile, parts: tuple[range, range] | None = None
) -> Followed | None:
    """The lines that have the same tokens, else those that took their place. None if they were removed.

    `parts` are the lines of each file that correspond, if the files as a whole do not.
    """
    old, new = pieces_of(then), pieces_of(now)
    forms = old.sought(lines)
    own = range(old.on(lines).start, old.on(lines).start + len(forms))
    span = _counterpart(old, own, new)
    is_in_place = span is not None and _shared(old, own, new, span) >= _IN_PLACE
    replacement = None if is_in_place else _replacement(then, lines, now, parts)
    if span is None:
        return Followed(replacement, False) if replacement else None
    found = new.lines_of(span)
    if replacement and not (replacement.start <= found[-1] and found.start <= replacement[-1]):
        # A copy elsewhere does not make up for an edit here.
        is_edited = _similarity(then.lines_at(lines), now.lines_at(replacement)) >= _SIMILAR
    else:
        is_edited = False
    is_known = is_in_place or len(forms) >= _DISTINCTIVE or _owner(then, lines) == _owner(now, found)
    if is_edited or not is_known:
        return Followed(replacement, False) if replacement else None
    is_same = _has_same_tokens(old, lines, new, span) and _is_nested_alike(
        then, lines, now, found, is_in_place
    )
    if is_same and not (is_in_place and then.lines_at(old.lines_of(own)) == now.lines_at(found)):
        is_same = not (is_newly_broken(then, now) or _has_left_its_block(then, old.lines_of(own), now, found))
    # Blank lines at the edges stay part of the anchor, so that lines which did not move keep their numbers.
    inner = old.lines_of(own)
    whole = range(found.start - (inner.start - lines.start), found.stop + (lines.stop - inner.stop))
    return Followed(whole if now.lines_at(whole) == then.lines_at(lines) else found, is_same)


def arrived(then: SourceFile, lines: range, other: SourceFile, earlier: SourceFile | None) -> range | None:
    """Where another file has newly got these lines."""
    old, new = pieces_of(then), pieces_of(other)
    forms = old.sought(lines)
    places = new.places_of(forms) if len(forms) >= _DISTINCTIVE else []
    if not places or (earlier and len(pieces_of(earlier).places_of(forms)) >= len(places)):
        return None
    places.sort(key=lambda span: -_shared(old, old.on(lines), new, span))
    return next((new.lines_of(span) for span in places if _has_same_tokens(old, lines, new, span)), None)


def _counterpart(old: Pieces, own: range, new: Pieces) -> range | None:
    """The new place of the same tokens that has most of their surroundings, and belongs to no other."""
    forms = old.forms[own.start : own.stop]
    rivals, places = [one for one in old.places_of(forms) if one != own], new.places_of(forms)
    # If there are fewer than before and it is not clear which has gone, it may be this one.
    are_fewer = len(places) <= len(rivals)

    def is_taken(place: range, score: int) -> bool:
        claims = ((one, _shared(old, one, new, place)) for one in rivals)
        return any(
            (are_fewer and claim > score)
            or (claim > score / (1 + are_fewer) and all(_shared(old, one, new, it) <= claim for it in places))
            for one, claim in claims
        )

    def has_twin(span: range, others: Sequence[range]) -> bool:
        return any(one.stop == span.start or one.start == span.stop for one in others)

    # Of two like lines in a row, nothing tells which one was dropped.
    if has_twin(own, rivals):
        places = [one for one in places if has_twin(one, places)]
    scores = {place: _shared(old, own, new, place) for place in places}
    best = sorted(places, key=lambda one: (-scores[one], abs(one.start - own.start)))[:_MOST_PLACES]
    return next((place for place in best if not is_taken(place, scores[place])), None)


def _shared(old: Pieces, one: range, new: Pieces, other: range) -> int:
    """How many tokens before and after two places are the same. The edge of the file is as good as many."""
    total = 0
    for here, there, step in ((one.start - 1, other.start - 1, -1), (one.stop, other.stop, 1)):
        count = 0
        while count < _SURROUNDINGS and 0 <= here < len(old.forms) and 0 <= there < len(new.forms):
            if old.forms[here] != new.forms[there]:
                break
            count, here, there = count + 1, here + step, there + step
        total += count + _IN_PLACE * (here in (-1, len(old.forms)) and there in (-1, len(new.forms)))
    return total


def _has_same_tokens(old: Pieces, lines: range, new: Pieces, span: range) -> bool:
    own, found = old.on(lines), new.lines_of(span)
    if old.form(own[: len(span)]) != new.form(span):
        return False
    whole = new.on(found)
    texts = (old.file.lines_at(old.lines_of(own)), new.file.lines_at(found))
    if texts[0].split() == texts[1].split() and texts[0].rstrip().endswith(",") and whole.start == span.start:
        return True
    # Whatever else is on the new lines must have been next to the old ones.
    start = own.start - (span.start - whole.start)
    return (
        len(whole) >= len(own)
        and old.forms[max(start, 0) : start + len(whole)] == new.forms[whole.start : whole.stop]
        and (len(whole) == len(own) or old.form(range(start, start + len(whole))) == new.form(whole))
    )


def _is_nested_alike(
    then: SourceFile, lines: range, now: SourceFile, found: range, is_in_place: bool
) -> bool:
    """Where indentation has a meaning, it is part of the lines, unless they moved with their definition."""
    if then.is_settings:
        return _owner(then, lines) == _owner(now, found) and _nesting(then, lines) == _nesting(now, found)
    (old, old_base), (new, new_base) = _nesting(then, lines), _nesting(now, found)
    if _owner(then, lines)[-1:] == _owner(now, found)[-1:]:
        return old - old_base == new - new_base
    return old == new or not is_in_place


def _has_left_its_block(then: SourceFile, lines: range, now: SourceFile, found: range) -> bool:
    """Whether the lines were indented otherwise than the line below, which stayed as it was."""
    steps, below = set(), set()
    for file, own in ((then, lines), (now, found)):
        following = next((line for line in file.lines[own[-1] :] if line.strip()), "")
        first, second = (len(line) - len(line.lstrip()) for line in (file.lines[own[-1] - 1], following))
        steps.add((first < second, first > second))
        below.add(following)
    is_indented = then.grammar and then.grammar.name in ("python", "yaml")
    is_only_indented = then.lines_at(lines).split() == now.lines_at(found).split() and len(lines) == len(
        found
    )
    return bool(is_indented and is_only_indented) and len(below) < len(steps)


def _nesting(file: SourceFile, lines: range) -> tuple[int, int]:
    """How many indented blocks are around the lines, and around the definition that they are in."""
    pieces = pieces_of(file)
    tokens = pieces.tokens[pieces.on(lines).start : pieces.on(lines).stop]
    code = next((one for one in tokens if not one.form.startswith("#")), None)
    owner = _around(file, lines)
    return (
        (file.blocks_around(code.start), file.blocks_around(owner.start) if owner else 0) if code else (0, 0)
    )


def _owner(file: SourceFile, lines: range) -> tuple[str, ...]:
    return owner.names if (owner := _around(file, lines)) else ()


def _around(file: SourceFile, lines: range) -> Definition | None:
    """The innermost definition that begins above the lines and has them all."""
    pieces = pieces_of(file)
    inner = pieces.lines_of(pieces.on(lines))
    return next(
        (one for one in file.around(inner.start) if one.first < inner.start and one.last >= inner[-1]), None
    )


def _replacement(
    then: SourceFile, lines: range, now: SourceFile, parts: tuple[range, range] | None
) -> range | None:
    """The new lines that a diff puts in the place of these."""
    old, new = ([line.strip() for line in file.lines] for file in (then, now))
    if parts:
        old, new = (
            [text * (at in part) for at, text in enumerate(side, 1)]
            for side, part in zip((old, new), parts, strict=True)
        )
    found: list[int] = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        inside = range(max(start, lines.start - 1), min(end, lines.stop - 1))
        if not inside or new_start == new_end:
            continue
        if old[start:end] == new[new_start:new_end]:
            found += (at + new_start - start for at in inside)
        elif len(inside) == end - start and new_end - new_start <= 2 * len(inside) + 2:
            found += range(new_start, new_end)
        else:
            # More than these lines was rewritten, so take the part that is most like them.
            text, count = "\n".join(old[inside.start : inside.stop]), min(len(inside), new_end - new_start)
            starts = range(new_start, new_end - count + 1)
            best = max(starts, key=lambda at: _similarity(text, "\n".join(new[at : at + count])))
            found += range(best, best + count)
    found = [at for at in found if new[at]]
    return range(found[0] + 1, found[-1] + 2) if found else None


def _similarity(one: str, other: str) -> float:
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(" ".join(one[:2000].split()), " ".join(other[:2000].split()))
