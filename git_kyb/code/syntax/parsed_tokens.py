"""The tokens of a language that has a grammar. Every character but white space is in one of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from git_kyb.code.syntax.formatting import PUNCTUATION, is_optional, number_form, string_form
from git_kyb.code.syntax.tokens import JOINS, Token, TokenKind

if TYPE_CHECKING:
    from tree_sitter import Node

COMMENTS = "comment line_comment block_comment multiline_comment html_comment documentation_comment"
_COMMENTS = frozenset(COMMENTS.split())
_STRINGS = frozenset(
    (
        *("string", "string_literal", "raw_string", "raw_string_literal", "template_string", "string_lit"),
        *("interpreted_string_literal", "verbatim_string_literal", "interpolated_string_expression"),
        *("line_string_literal", "multi_line_string_literal", "multiline_string_literal", "encapsed_string"),
        *("char_literal", "character_literal", "rune_literal", "regex", "regex_literal", "jsx_text"),
        *("heredoc", "heredoc_body", "heredoc_template", "nowdoc", "quoted_template", "quoted_key"),
        *("ansi_c_string", "translated_string", "concatenation", "expansion", "shell_command_expression"),
        *("bare_string", "bare_symbol", "delimited_symbol", "template_literal_type", "format_specifier"),
        *("single_quote_scalar", "double_quote_scalar", "string_scalar", "block_scalar"),
    )
)
_INTERPOLATIONS = ("interpolation", "template_substitution", "template_type", "command_substitution")
_LISTS_OF_STATEMENTS = frozenset(
    (
        *("module", "program", "source_file", "block", "statement_block", "statements", "statement_list"),
        *("body_statement", "block_body", "then", "else", "do", "compound_statement", "do_group"),
    )
)
_ALIGNED_CLAUSES = ("elif_clause", "else_clause", "except_clause", "finally_clause")
_C_TOKEN = re.compile(
    rb"""(?P<comment>//(?:\\\n|[^\n])*|/\*.*?\*/)
    |(?P<string>(?:u8|[uUL])?(?:R"(?P<end>[^\s(]{0,16})\(.*?\)(?P=end)"
    |"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'))
    |(?P<splice>\\[ \t]*\n)|(?P<newline>\n)
    |\.?\d(?:[eEpP][-+]|'?[\w.])*|[\w$\x80-\xff]+|->|\+\+|--|<<=?|&&|\|\||::|\#\#|[-+*/%&|^<>=!]=|\S""",
    re.VERBOSE | re.DOTALL,
)


def is_docstring(node: Node, parent: Node | None) -> bool:
    """Whether a Python string is a statement of its own, which does nothing."""
    if parent is None or parent.type not in ("expression_statement", "block", "module"):
        return False
    is_alone = parent.type != "expression_statement" or parent.child_count == 1
    return is_alone and all(one.type != "interpolation" for one in node.children)


class TreeReader:
    """Reads the tokens between two offsets, once."""

    def __init__(self, language: str, content: bytes, line_at: Callable[[int], int]) -> None:
        self._language, self._content, self._line_at = language, content, line_at
        self._tokens: list[Token] = []
        self._position = self._level = 0

    def read(self, root: Node, start: int, end: int) -> list[Token]:
        self._position = start
        # A stack of generators stands in for recursion, since a long chain of `else if` is a deep tree.
        stack = [self._children(root, 0, start, end)]
        while stack:
            if inner := next(stack[-1], None):
                stack.append(self._children(*inner, start, end))
            else:
                stack.pop()
        self._skip_to(end, root.has_error)
        return self._tokens

    def _children(self, parent: Node, depth: int, start: int, end: int) -> Iterator[tuple[Node, int]]:
        """Add the tokens among a node's children, and yield the children that have their own."""
        language, siblings, kind = self._language, parent.children, parent.type
        level, in_doubt = 2 * depth + (kind in _LISTS_OF_STATEMENTS), parent.has_error
        is_later = False
        for at, node in enumerate(siblings):
            if node.end_byte <= start or node.start_byte == node.end_byte:
                continue
            if node.start_byte >= end:
                break
            own = node.type
            if own == "line_continuation":
                continue
            if is_later and own not in _COMMENTS:
                self._level = min(self._level, level)
            is_stray = language == "python" and self._is_misaligned(node, parent)
            # Kotlin ends a statement before a line that starts so, which its grammar does not.
            if language == "kotlin" and self._content[node.start_byte] in b"+-*([":
                is_stray = not self._margin(node).strip() and kind.endswith("expression")
            self._skip_to(node.start_byte, is_later and (in_doubt or is_stray))
            is_later = is_later or own not in _COMMENTS
            if own in _COMMENTS or (own == "string" and language == "python" and is_docstring(node, parent)):
                self._add(node.end_byte, "comment")
            elif node.is_named and (own in _STRINGS or (own, language) == ("subshell", "ruby")):
                yield from self._string(node, parent, depth - (kind == "concatenated_string"))
            elif node.child_count:
                yield node, depth + 1
            elif own in PUNCTUATION and not in_doubt and is_optional(language, siblings, at, parent):
                self._add(node.end_byte, "code", lambda _: "")
            elif own in ("number", "float", "integer", "int_literal", "float_literal"):
                self._add(node.end_byte, "code", lambda text: number_form(language, text))
            else:
                self._add(node.end_byte, "code")

    def _string(self, node: Node, parent: Node, depth: int) -> Iterator[tuple[Node, int]]:
        # `f"{a = }"` prints its own spaces.
        holes = [
            one
            for one in node.children
            if one.type in _INTERPOLATIONS and all(part.type != "=" for part in one.children)
        ]
        for at, hole in enumerate([*holes, None]):
            self._add(
                hole.start_byte if hole else node.end_byte,
                "string",
                lambda text: string_form(self._language, node, parent, text, not at, not hole),  # noqa: B023
            )
            if hole:
                self._level = 2 * depth + 2
                yield hole, depth + 2
                self._level = 2 * depth + 2

    def _is_misaligned(self, node: Node, parent: Node) -> bool:
        """The Python grammar forgives a wrong indentation, which Python does not."""
        if node.type in _ALIGNED_CLAUSES or parent.type in ("block", "module", "decorated_definition"):
            # The block of a `match` starts at its colon.
            margin, first = self._margin(node), parent.child(0) if parent.type == "block" else None
            parent = first if first and node.type == "case_clause" and not first.is_extra else parent
            return not (margin.strip() or node.is_extra) and margin != self._margin(parent)
        return False

    def _margin(self, node: Node) -> bytes:
        return self._content[self._content.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]

    def _skip_to(self, offset: int, in_doubt: bool) -> None:
        """Keep what the tree has no node for. Where the grammar is in doubt, white space counts too."""
        gap = self._content[self._position : offset]
        if gap and (in_doubt or gap.replace(b"\\\n", b"").strip()):
            is_blank = not gap.strip()
            self._add(offset, "code", lambda text: re.sub(r"\s*\n", "\n", text) if in_doubt else text.strip())
            if is_blank and offset >= len(self._content):
                self._tokens.pop()
        self._position = max(self._position, offset)

    def _add(self, end: int, kind: TokenKind, form: Callable[[str], str] = str) -> None:
        start, text = self._position, self._content[self._position : end].decode(errors="replace")
        shown = text.rstrip() if kind == "comment" else text
        self._tokens.append(Token(shown, kind, self._line_at(start), form(text), self._level, start))
        self._position = max(start, end)
        if kind != "comment":
            self._level = 1 << 30


def c_tokens(content: bytes, start: int, end: int, line_at: Callable[[int], int]) -> Iterator[Token]:
    """C and C++ are read as their preprocessor reads them, since macros mislead any grammar.

    White space then matters in two places: a directive ends with its line, and `#define A (x)` is not
    `#define A(x)`.
    """
    directive: list[str] | None = None
    starts_line, level = True, 0
    for match in _C_TOKEN.finditer(content, start, end):
        group, text = match.lastgroup, match[0].decode(errors="replace")
        if group == "newline":
            directive, starts_line, level = None, True, level or int(directive is not None)
        elif group == "comment":
            yield Token(text, "comment", line_at(match.start()), text, 0, match.start())
        elif group != "splice":
            form = text.replace("\\\n", "")
            if starts_line and text == "#":
                directive = []
            elif directive is not None:
                is_call = len(directive) == 2 and directive[0] == "define" and content[match.start() - 1] > 32
                form += "\0" * is_call
                directive.append(text)
            form = JOINS + form[1:-1] if group and text[0] == '"' else form
            yield Token(
                text, "string" if group else "code", line_at(match.start()), form, level, match.start()
            )
            starts_line, level = False, 0
