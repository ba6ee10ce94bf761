"""What the formatters of each language change without changing its meaning. Anything else is a change."""

from __future__ import annotations

import re
from contextlib import suppress
from textwrap import dedent
from typing import TYPE_CHECKING

from git_kyb.code.syntax.tokens import JOINS

if TYPE_CHECKING:
    from tree_sitter import Node

_SCRIPTS = ("javascript", "typescript")
_OPTIONAL_SEMICOLONS = (*_SCRIPTS, "python", "go", "ruby", "kotlin", "swift", "bash", "lua")
_NEEDS_ITS_SEMICOLONS = ("for_statement", "for_clause", "c_style_for_statement")
# In these, the comma after a single item makes it a tuple.
_TUPLES = re.compile(r"tuple|(?:expression|pattern|left_assignment)_list|subscript|expression_statement")
_GROUPS = ("parenthesized_expression", "parenthesized_type")
_PYTHON_GROUPS = ("tuple", "tuple_pattern", "with_clause", "import_from_statement")
_JUMPS = ("return_expression", "break_expression", "continue_expression")
# What makes double quotes mean something else than single ones.
_SPECIAL = {"ruby": r"\\|#[{$@]", "php": r"[\\$]", "toml": r"\\", "yaml": r"\\|''"}
PUNCTUATION = frozenset(",;(){}|")


def is_optional(language: str, siblings: list[Node], at: int, parent: Node) -> bool:
    """Whether a mark of PUNCTUATION may come and go. The shape of the tree shows what a bracket groups."""
    mark, kind = siblings[at].type, parent.type
    if mark == ",":
        return _is_optional_comma(siblings, at, parent)
    if mark == "|":
        return at == 0 and kind in ("union_type", "or_pattern")
    if mark == ";":
        if kind == "empty_statement":
            return parent.parent is not None and parent.parent.type in ("program", "statement_block")
        if language == "rust":
            return kind == "expression_statement" and siblings[0].type in _JUMPS
        return language in _OPTIONAL_SEMICOLONS and kind not in _NEEDS_ITS_SEMICOLONS
    if mark in "{}" and (language, kind) != ("rust", "block"):
        return language in _SCRIPTS and is_jsx_space(parent)
    inner = [one for one in siblings if one.is_named and not one.is_extra]
    around = parent.parent.type if parent.parent else ""
    if mark in "{}":
        is_value = len(inner) == 1 and (not text_of(inner[0]).endswith(";") or _is_jump(inner[0]))
        return is_value and around in ("closure_expression", "match_arm")
    if language in _SCRIPTS:
        if kind == "formal_parameters":
            return around == "arrow_function" and len(inner) == 1 and text_of(inner[0]).isidentifier()
        # `(a?.b).c` fails where `a?.b.c` does not.
        ends_a_chain = around in ("member_expression", "call_expression", "subscript_expression")
        if kind in _GROUPS:
            return not (ends_a_chain and re.fullmatch(r"\(\s*[\w$.]+\?\..*", text_of(parent), re.DOTALL))
        return not inner and around == "new_expression"
    if language == "python" and kind not in _GROUPS:
        return kind in _PYTHON_GROUPS if inner else around == "class_definition"
    return kind in _GROUPS and language in ("python", "go", "rust")


def _is_jump(statement: Node) -> bool:
    return statement.type == "expression_statement" and statement.children[0].type in _JUMPS


def _is_optional_comma(siblings: list[Node], at: int, parent: Node) -> bool:
    if parent.type in ("object_type", "interface_body"):
        return True
    following = next(
        (siblings[one] for one in range(at + 1, len(siblings)) if not siblings[one].is_extra), None
    )
    if following and following.type not in (")", "]", "}", ">", ";"):
        return False
    if at and siblings[at - 1].type in (",", "["):
        return False
    if parent.type == "token_tree" and siblings[0].type == "(":
        # Inside a macro, only the name before a bracket tells a call from a tuple.
        is_tuple = not (parent.prev_sibling and parent.prev_sibling.type in ("identifier", "!"))
    else:
        is_tuple = bool(_TUPLES.match(parent.type)) and not parent.type.startswith("tuple_struct")
    return not is_tuple or sum(one.type == "," for one in siblings) > 1


def is_jsx_space(node: Node) -> bool:
    return node.type == "jsx_expression" and node.text in (b'{" "}', b"{' '}")


def number_form(language: str, text: str) -> str:
    if language not in (*_SCRIPTS, "python", "go"):
        return text
    with suppress(ValueError):
        if "." in text and language != "go":
            return repr(float(text))
    return text.lower()


def string_form(language: str, node: Node, parent: Node, text: str, is_first: bool, is_last: bool) -> str:
    """The form of a string, or of a piece of it between interpolations."""
    whole = text if is_first and is_last else text_of(node)
    if language == "python":
        return _python_string(whole, text, is_first, is_last)
    if node.type == "jsx_text":
        text = re.sub(r"[ \t\n]+", " ", re.sub(r"\A[ \t]*\n[ \t\n]*|[ \t]*\n[ \t\n]*\Z", "", text))
        return JOINS + text if text else ""
    if node.type == "block_scalar":
        header, _, body = text.partition("\n")
        return text if re.search(r"\d", header) else f"{header}\n{dedent(body)}"
    if language == "yaml":
        text = re.sub(r"(?<!\n)\n(?!\n)", " ", re.sub(r"[ \t]*\n[ \t]*", "\n", text))
    if not (is_first and is_last and len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"):
        return text
    inner = text[1:-1]
    if language in _SCRIPTS and is_jsx_space(parent):
        return JOINS + inner
    if language in _SCRIPTS and inner.isidentifier() and parent.child_by_field_name("key") == node:
        return inner
    if language in (*_SCRIPTS, "lua"):
        return '"' + _without_escaped_quotes(inner)
    return '"' + inner if language in _SPECIAL and not re.search(_SPECIAL[language], inner) else text


def _python_string(whole: str, text: str, is_first: bool, is_last: bool) -> str:
    opening = re.match(r"""(\w*)("{3}|'{3}|["'])""", whole)
    if not opening:
        return text
    prefix = opening[1].lower()
    text = text[opening.end() if is_first else 0 : -len(opening[2]) if is_last else None]
    text = text.replace("\\", "\\\\") if "r" in prefix else _without_escaped_quotes(text)
    text = text if "f" in prefix else text.replace("{", "{{").replace("}", "}}")
    # Bytes and templates are marked in each character, so that it does not matter where they are split.
    return JOINS + (re.sub("(?s)|", prefix.strip("fru"), text)[:-1] or "b" if prefix.strip("fru") else text)


def _without_escaped_quotes(text: str) -> str:
    return re.sub(r"""\\(["'])|(\\.)""", r"\1\2", text) if "\\" in text else text


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
