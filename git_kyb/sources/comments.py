"""The comments and docstrings of a tracked file that explain something."""

import posixpath
import re
from collections.abc import Iterator

from git_kyb.code.checkout import code_text
from git_kyb.code.file_roles import says_it_is_generated
from git_kyb.code.source_file import SourceFile
from git_kyb.code.syntax.comments import Comment
from git_kyb.sources.document import Document, masked
from git_kyb.sources.table import COMMENT
from git_kyb.text.reasons import gives_a_reason
from git_kyb.text.sections import HASH, SLASHES, without_installed

_LARGEST_FILE, _LONGEST_MEAN_LINE, _LONGEST_COMMENT = 600_000, 200, 4800
# A question may name the code under a comment, and not its words.
_LINES_UNDER_IT, _LONGEST_CONTEXT = 4, 240
# Fewer words are a label, unless they give a reason.
_LEAST_WORDS, _LEAST_WORDS_OF_A_REASON = 10, 4
_LICENCE = re.compile(
    r"spdx-license|\bcopyright\b(?:\W*\(c\)|\W*©|\W+\d{4})|all rights reserved|without warrant"
    r"|\blicensed (?:under|to|as)\b|permission is hereby granted|general public licen[cs]e",
    re.IGNORECASE,
)
# What a tool reads. An explanation that follows it on its line is kept.
_DIRECTIVE = re.compile(
    r"^[ \t]*(?:!/|-\*-|go:\w+|\+build|nolint|noqa|nosec|type: |pylint:|pyright:|mypy:|ruff:|fmt: |pragma\b"
    r"|vim?: |eslint-|prettier-|biome-|@ts-|istanbul |c8 |clang-format |shellcheck |rubocop:|yamllint "
    r"|#?(?:end)?region\b|<reference )(?:.*?(?: -- | // | # | - )|.*)",
    re.IGNORECASE | re.MULTILINE,
)
_CODE = re.compile(
    r"(?:[;{}]|\w\([^()]*\):?|[\])],?)$|^[\w.\[\]]+ ?[-+:|]?= ?\S|^(?:#|import \S+$|from \S+ import )"
)
_WORD = re.compile(r"(?<!\S)[(\"'`]?[^\W\d_]+['’]?\w?[)\"'`]?[,.:;?!]?(?!\S)|[\u3040-\u9fff]{2}")


def documents_of(path: str, content: bytes) -> Iterator[tuple[int, Document]]:
    """Each with the line where it starts. A binary, minified or generated file has none."""
    if len(content) > min(_LARGEST_FILE, _LONGEST_MEAN_LINE * (content.count(b"\n") + 10)):
        return
    text = without_installed(code_text(content), comment=HASH if path.endswith(".toml") else SLASHES)
    if "\0" not in text and not says_it_is_generated(text):
        file = SourceFile(path, text)
        for comment in file.comments:
            if document := document_of(path, comment):
                code = "\n".join(file.lines[comment.last :][: _LINES_UNDER_IT * (not comment.documents)])
                yield comment.first, document._replace(context=masked(code[:2000])[:_LONGEST_CONTEXT])


def document_of(path: str, comment: Comment) -> Document | None:
    """None for a licence, a directive, code that was commented out, or a label."""
    text = comment.text[: 2 * _LONGEST_COMMENT]
    if text.count(" ") < _LEAST_WORDS_OF_A_REASON - 1 and text.isascii():
        return None
    text = _DIRECTIVE.sub("", text).strip()
    words = len(_WORD.findall("\n".join(line for line in text.split("\n") if not _looks_like_code(line))))
    if words < (_LEAST_WORDS_OF_A_REASON if gives_a_reason(text) else _LEAST_WORDS) or _LICENCE.search(text):
        return None
    symbol = masked(comment.symbol)
    return Document(
        COMMENT,
        path,
        symbol or posixpath.basename(path),
        masked(text)[:_LONGEST_COMMENT],
        symbol=symbol,
        is_reference=comment.documents,
    )


def _looks_like_code(line: str) -> bool:
    """A sentence may end in a bracket too, but most of it is plain words."""
    return bool(_CODE.search(line.strip())) and len(_WORD.findall(line)) <= 0.6 * len(line.split())
