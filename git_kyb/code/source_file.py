"""The one reader of source text: its tokens, its comments, and where a symbol is defined.

It reads the text that it is given, so that a commit's blob and an editor's buffer are read like a file.
Nothing is parsed until it is asked for. Lines count from 1.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from git_kyb.code.anchors import may_define, names_in
from git_kyb.code.syntax.comments import Comment, comments_of
from git_kyb.code.syntax.definitions import Definition, parsed_definitions, without_macros
from git_kyb.code.syntax.languages import Grammar, compiled, grammar_of, lexer_of, nodes_of
from git_kyb.code.syntax.lexed_tokens import lexed_tokens
from git_kyb.code.syntax.parsed_tokens import COMMENTS, TreeReader, c_tokens, is_docstring
from git_kyb.code.syntax.tokens import Token
from git_kyb.text.plain import quoted

if TYPE_CHECKING:
    from tree_sitter import Node

_PACKAGE = r"(?m)^[ \t]*(?:package|namespace|module)[ \t]+([\w.\\:]+)"
# Terraform refers to a block by other words than those that declare it.
_TERRAFORM = {"var": "variable", "local": "locals"}
_SETTINGS, _SETTINGS_ENDINGS = (
    ("yaml", "toml", "json", "hcl"),
    (".ini", ".cfg", ".conf", ".env", ".properties"),
)
_INDENTED = {"python": ("block",), "yaml": ("block_mapping", "block_sequence")}
_NEAREST = 3


class SourceFile:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text.removeprefix("\ufeff").replace("\r\n", "\n")
        self.as_given = text

    @cached_property
    def grammar(self) -> Grammar | None:
        return grammar_of(self.path, self.text)

    @property
    def is_settings(self) -> bool:
        """Whether a name is itself data, so that another name or parent makes another setting."""
        return self.grammar.name in _SETTINGS if self.grammar else self.path.endswith(_SETTINGS_ENDINGS)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def tokens(self) -> list[Token]:
        return [
            one
            for one in self.tokens_between(0, self._offsets[-1])
            if one.text.strip() or one.kind == "string"
        ]

    @cached_property
    def comments(self) -> list[Comment]:
        if not self.grammar:
            found = [(one.line, one.text) for one in self.tokens if one.kind == "comment"]
        else:
            nodes = nodes_of(self.grammar, self._root, COMMENTS + " string" * (self.grammar.name == "python"))
            found = [
                (self._line_at(node.start_byte), self.text_between(node.start_byte, node.end_byte).rstrip())
                for node in nodes
                if node.type != "string" or is_docstring(node, node.parent)
            ]
        return list(comments_of(found, self.lines, self.definitions)) if found else []

    @cached_property
    def definitions(self) -> list[Definition]:
        """In the order of the text, so each comes before those inside it."""
        return (
            sorted(self._nodes, key=lambda one: (one.first, -one.last)) if self.grammar else self._by_layout
        )

    def around(self, first: int, last: int | None = None) -> list[Definition]:
        """The definitions that have any of these lines, the innermost first."""
        found = (one for one in self.definitions if one.first <= (last or first) and first <= one.last)
        return sorted(found, key=lambda one: (one.end - one.start, -len(one.names)))

    def find(self, symbol: str) -> list[Definition]:
        """The outermost definitions that a symbol may mean. Overloads and namesakes make several."""
        names = names_in(symbol)
        if not (names and may_define(self.text, names[-1])):
            return []
        found = self._named(names, self.definitions)
        depth = min((len(one.names) for one in found), default=0)
        found = [one for one in found if len(one.names) == depth] or self._named(names, self._with_locals)
        if self.is_understood or (found and not any(self._is_in_doubt(one) for one in found)):
            return found
        # The grammar may have missed the definition, or ended it early.
        others = self._named(names, self._by_layout) if self.grammar else []
        ends = {one.first: one for one in others}
        longer = (
            max([one, *(ends[at] for at in one.lines[:9] if at in ends)], key=lambda it: it.last)
            for one in found
        )
        return [
            one._replace(last=end.last, end=end.end) for one, end in zip(found, longer, strict=True)
        ] or others

    def doubt_about(self, symbol: str) -> str | None:
        """Why a symbol does not name one definition, with the names that would. None if it does."""
        meant = list(dict.fromkeys(one.symbol for one in self.find(symbol)))
        if len(meant) > 1:
            more = f" and {len(meant) - _NEAREST} more" * (len(meant) > _NEAREST)
            return f"{self.path} defines {quoted(symbol)} as {', '.join(meant[:_NEAREST])}{more}"
        nearest = "" if meant else ", ".join(self.nearest(symbol))
        return (
            None
            if meant
            else f"{self.path} has no {quoted(symbol)}" + f" (nearest: {nearest})" * bool(nearest)
        )

    def nearest(self, symbol: str) -> list[str]:
        """The symbols that were most likely meant by one that is not found."""
        from difflib import SequenceMatcher

        names = [name.lower() for name in names_in(symbol)] or [""]

        def likeness(other: Sequence[str]) -> float:
            own = SequenceMatcher(None, names[-1], other[-1].lower()).ratio()
            return own + SequenceMatcher(None, ".".join(names), ".".join(other).lower()).ratio() / 9

        scores = {one.names: likeness(one.names[-len(names) - 1 :]) for one in self.definitions[:5000]}
        best = sorted(scores, key=lambda one: -scores[one])[:_NEAREST]
        return [".".join(one[-max(len(names), 2) :]) for one in best if scores[one] >= 0.6]

    @property
    def is_understood(self) -> bool:
        """Whether a definition that is not found is surely not there."""
        if not self.grammar or self._root.has_error:
            return False
        # Kotlin's grammar takes some annotated classes for expressions.
        return self.grammar.name != "kotlin" or not nodes_of(self.grammar, self._root, "annotated_expression")

    def is_misread(self, definition: Definition) -> bool:
        """Whether the grammar failed on a definition, so that its tokens cannot be relied on."""
        if self.is_understood or not self.grammar or self.grammar.is_c:
            return False
        node = self.node_of(definition)
        return node is None or node.has_error

    def lines_at(self, lines: range) -> str:
        return "\n".join(self.lines[max(lines.start - 1, 0) : max(lines.stop - 1, 0)])

    def blocks_around(self, offset: int) -> int:
        """How deep an offset lies in blocks that only indentation marks."""
        kinds = _INDENTED.get(self.grammar.name, ()) if self.grammar else ()
        node, count = self._root.descendant_for_byte_range(offset, offset + 1) if kinds else None, 0
        while node:
            count += node.type in kinds
            node = node.parent
        return count

    def text_between(self, start: int, end: int) -> str:
        return self._content[start:end].decode(errors="replace") if self.grammar else self.text[start:end]

    def tokens_between(self, start: int = 0, end: int | None = None) -> list[Token]:
        """The tokens between two offsets, with those that only stand for white space that matters."""
        end = self._offsets[-1] if end is None else end
        if not self.grammar:
            starts = [one.start for one in self._lexed]
            return self._lexed[bisect_left(starts, start) : bisect_left(starts, end)]
        if self.grammar.is_c:
            return list(c_tokens(self._content, start, end, self._line_at))
        return TreeReader(self.grammar.name, self._content, self._line_at).read(self._root, start, end)

    def node_of(self, definition: Definition) -> Node | None:
        return self._nodes.get(definition) or self._with_locals.get(definition)

    @cached_property
    def _nodes(self) -> dict[Definition, Node]:
        return dict(parsed_definitions(self.grammar, self._root, self._line_at)) if self.grammar else {}

    def _named(self, names: tuple[str, ...], definitions: Collection[Definition]) -> list[Definition]:
        if self.grammar and self.grammar.name == "hcl":
            block = (_TERRAFORM[names[0]],) if names[0] in _TERRAFORM else ("resource", names[0])
            names = next((one.names for one in definitions if one.names == (*block, *names[1:])), names)
        named = [one for one in definitions if one.names[-1] == names[-1]]
        found = [one for one in named if one.names[-len(names) :] == names]
        # The first names may be those of the file's package or module.
        for cut in range(1, len(names)):
            if found or names[cut - 1] not in self._packages:
                break
            found = [one for one in named if one.names == names[cut:]]
        found.sort(key=lambda one: (one.start, -len(one.names)))
        return list({one.start: one for one in found}.values())

    @cached_property
    def _packages(self) -> set[str]:
        declared = " ".join(re.findall(_PACKAGE, self.text))
        return {"crate", *re.findall(r"[\w-]+", f"{self.path} {declared}")}

    def _is_in_doubt(self, definition: Definition) -> bool:
        return definition in self._nodes and self._nodes[definition].has_error

    @cached_property
    def _with_locals(self) -> dict[Definition, Node]:
        """With the variables of functions, which a symbol means only if it can mean nothing else."""
        if not self.grammar:
            return {}
        return dict(parsed_definitions(self.grammar, self._root, self._line_at, with_locals=True))

    @cached_property
    def _by_layout(self) -> list[Definition]:
        from git_kyb.code.syntax.layout_definitions import layout_definitions

        # A grammar that has failed may have taken code for a string.
        tokens = self.tokens if self.grammar and self.grammar.is_c else self._lexed
        return list(layout_definitions(self.text, tokens, self._offsets))

    @cached_property
    def _lexed(self) -> list[Token]:
        return list(lexed_tokens(lexer_of(self.path), self.text))

    @cached_property
    def _content(self) -> bytes:
        return self.text.encode(errors="replace")

    @cached_property
    def _root(self) -> Node:
        from tree_sitter import Parser

        assert self.grammar
        content = without_macros(self._content) if self.grammar.is_c else self._content
        return Parser(compiled(self.grammar)).parse(content).root_node

    @cached_property
    def _offsets(self) -> list[int]:
        """Where each line starts, and where the text ends."""
        lines = self._content.split(b"\n") if self.grammar else self.text.split("\n")
        offsets = list(accumulate((len(line) + 1 for line in lines), initial=0))
        return [*offsets[:-1], offsets[-1] - 1]

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._offsets, offset, hi=len(self._offsets) - 1)


@lru_cache(16)
def source_file(path: str, text: str) -> SourceFile:
    """A file that is asked about again, as by one hook after another, is parsed once."""
    return SourceFile(path, text)
