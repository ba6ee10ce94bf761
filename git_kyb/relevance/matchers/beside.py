"""The comments that stand at some lines, as the file has them now."""

import re
from collections.abc import Iterator

from git_kyb.code.source_file import SourceFile
from git_kyb.code.syntax.comments import Comment
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.question import Question
from git_kyb.sources.comments import document_of
from git_kyb.text.reasons import gives_a_reason

# A comment is about the paragraph of code under it, and less surely about what follows that.
_PARAGRAPH, _FARTHEST = 12, 30
AT_THE_LINES, ABOVE_THEM, OF_THE_DEFINITION = 1.0, 0.6, 0.3


def comments_beside(question: Question) -> Iterator[Evidence]:
    """`through` is the file."""
    for place in question.places if not question.change else ():
        for file, extent in ((file, one) for file, extents in place.parts for one in extents):
            around = {one.symbol for one in file.around(extent[0], extent[-1])[:1]}
            before = [one for one in file.comments if extent[0] - _FARTHEST <= one.last < extent[0]]
            for comment in file.comments:
                strength = AT_THE_LINES * (comment.first <= extent[-1] and extent[0] <= comment.last)
                strength = strength or (comment in before and _above(file, comment, extent[0], before))
                strength = strength or OF_THE_DEFINITION * (comment.documents and comment.symbol in around)
                if strength and (document := document_of(place.path, comment)):
                    # Of those above the lines, the nearest comes first.
                    strength += 0.1 * gives_a_reason(document.text) - abs(extent[0] - comment.last) / 1000
                    yield Evidence(
                        Passage(document, line=comment.first), "beside", strength, through=place.path
                    )


def _above(file: SourceFile, comment: Comment, line: int, before: list[Comment]) -> float:
    """How surely a comment is about a later line, which must be within the block that it stands in."""
    if re.match(r"\s*\w\w", file.lines[comment.first - 1]):
        # It follows code on its line.
        return 0.0
    between, margin = file.lines[comment.last : line], _margin(file.lines[comment.first - 1])
    if any(one.strip() and _margin(one) < margin and not one.startswith("#") for one in between):
        return 0.0
    later = [one for one in before if one.first > comment.last]
    if comment.documents and not later:
        return AT_THE_LINES if len(between) <= 2 else 0.0
    is_paragraph = len(between) <= _PARAGRAPH and all(map(str.strip, between[1:]))
    if is_paragraph and not later:
        return AT_THE_LINES
    # Another comment at its depth begins another subject.
    is_replaced = any(
        _margin(file.lines[one.first - 1]) <= margin and one.first > comment.last + 2 for one in later
    )
    is_inside = all(_margin(one) > margin for one in between[2:] if one.strip())
    return ABOVE_THEM * (
        not comment.documents and not is_replaced and (is_inside or len(between) <= _PARAGRAPH)
    )


def _margin(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())
