"""The definitions in a file, found by tree-sitter where it has a grammar and by patterns elsewhere.

The grammars are compiled into their wheels, so nothing is downloaded.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.code.indentation import SOURCE_ENDINGS, extent_of, symbols_around
from git_kyb.code.tokens import fingerprint, tokens_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

# For each ending, the module after `tree_sitter_` and its function.
_GRAMMARS = {
    ending: (module, function)
    for endings, module, function in (
        ("py pyi", "python", "language"),
        ("js jsx mjs cjs", "javascript", "language"),
        ("ts mts cts", "typescript", "language_typescript"),
        ("tsx", "typescript", "language_tsx"),
        ("go", "go", "language"),
        ("rs", "rust", "language"),
        ("java", "java", "language"),
        ("c", "c", "language"),
        ("h cc cpp cxx hpp", "cpp", "language"),
        ("rb", "ruby", "language"),
        ("cs", "c_sharp", "language"),
    )
    for ending in endings.split()
}
_NAMED = re.compile(
    r"\w+_(?:definition|declaration|item|spec)|(?:singleton_)?method|class|module|enum_variant"
    r"|(?:struct|enum|union|class)_specifier|preproc_(?:function_)?def|function_expression|type_alias"
)
# Nodes that give a value a name, and the field that has the name.
_BINDINGS = {
    "assignment": "left",
    "assignment_expression": "left",
    "variable_declarator": "name",
    "init_declarator": "declarator",
    "pair": "key",
    "field_definition": "property",
}
_NO_DEFINITIONS = re.compile(r".*(?:parameter|import|comment|string).*|use_declaration|token_tree")
_DECORATIONS = ("decorator", "attribute_item")
_CALLABLE = re.compile(r"function|method|lambda|func_literal|constructor")
_WORD = re.compile(r"[\w$]+")


class Definition(NamedTuple):
    # Its own name, after the names of what encloses it.
    names: tuple[str, ...]
    text: str

    @property
    def tokens(self) -> list[str]:
        return _tokens(self.text, self.names[-1])


_tokens = lru_cache(maxsize=2000)(tokens_of)


def names_in(symbol: str) -> tuple[str, ...]:
    """`Pool.acquire`, `Pool#acquire` and `Pool::acquire()` all name `acquire` in `Pool`."""
    return tuple(re.split(r"\.|::|#", symbol.removesuffix("()")))


def fingerprint_of(definitions: Sequence[Definition]) -> str:
    return fingerprint(sorted(fingerprint(one.tokens) for one in definitions))


class SourceFile:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self._grammar = _GRAMMARS.get(path.rpartition(".")[2])
        self._has_errors = False

    @cached_property
    def tokens(self) -> list[str]:
        return tokens_of(self.text)

    @property
    def is_understood(self) -> bool:
        """Whether a definition that is not found is surely not there."""
        return bool(self._grammar and self.definitions is not None and not self._has_errors)

    @cached_property
    def definitions(self) -> list[Definition]:
        if self._grammar:
            from tree_sitter import Parser

            content = self.text.encode(errors="replace")
            root = Parser(_language(*self._grammar)).parse(content).root_node
            self._has_errors = root.has_error
            return list(_parsed(root, content))
        return list(_matched(self.text.split("\n"))) if self.path.endswith(SOURCE_ENDINGS) else []

    def find(self, symbol: str) -> list[Definition]:
        """The outermost definitions that a symbol may mean. Overloads and namesakes make several."""
        *owners, name = names_in(symbol)
        if not name or name not in self.text:
            return []
        named = [one for one in self.definitions if one.names[-1] == name]
        # A qualifier that names nothing in the file, such as its module, does not narrow the choice.
        known = {part for one in self.definitions for part in one.names} if owners else set()
        found = [one for one in named if {*owners} & known <= {*one.names}]
        if owners and owners[-1] not in known:
            found = [one for one in found if len(one.names) == 1 or not owners[-1][:1].isupper()]
        if not named and not self._grammar:
            return self._setting(name)
        depth = min((len(one.names) for one in found), default=0)
        return [one for one in found if len(one.names) == depth]

    def _setting(self, name: str) -> list[Definition]:
        """The one line that gives `name` a value, with what is indented under it."""
        start = re.compile(rf"""\s*(?:[a-z]+ )*["']?{re.escape(name)}["']?\s*[:=]""")
        lines = self.text.split("\n")
        starts = [at for at, line in enumerate(lines) if name in line and start.match(line)]
        return [_definition_at(lines, starts[0], (name,))] if len(starts) == 1 else []


@cache
def _language(module: str, function: str) -> Language:
    from tree_sitter import Language

    return Language(getattr(import_module(f"tree_sitter_{module}"), function)())


def _matched(lines: Sequence[str]) -> Iterator[Definition]:
    for at, line in enumerate(lines):
        # With the next line made blank and deeper, this line alone decides whether it defines something.
        if line.strip() and (own := symbols_around([line.lstrip(), " x"], 2)):
            around = symbols_around(lines, at + 1)
            yield _definition_at(lines, at, (*reversed([one for one in around if one != own[0]]), own[0]))


def _definition_at(lines: Sequence[str], at: int, names: tuple[str, ...]) -> Definition:
    following = lines[at : at + 2000]
    extent = extent_of([following[0], *(one.replace(names[-1], "_") for one in following[1:])], names[-1:])
    return Definition(names, "\n".join(following[: max(len(extent), 1)]))


def _parsed(root: Node, content: bytes) -> Iterator[Definition]:
    stack: list[tuple[Node, tuple[str, ...], bool]] = [(root, (), False)]
    while stack:
        node, owners, is_local = stack.pop()
        is_skipped, is_named, is_callable = _traits(node.type)
        if is_skipped:
            continue
        names = _names(node, is_named, is_local) if is_named or node.type in _BINDINGS else ()
        # `exports.send = function send() {}` is one definition.
        if (names and owners[-1:] != names[-1:]) or (names and node.type != "function_expression"):
            owners = (*owners, *names)
            if node.type != "impl_item":
                yield Definition(owners, _text(node, content))
        inside = is_local or is_callable
        stack += [(child, owners, inside) for child in reversed(node.named_children) if child.child_count]


@cache
def _traits(kind: str) -> tuple[bool, bool, bool]:
    return bool(_NO_DEFINITIONS.fullmatch(kind)), bool(_NAMED.fullmatch(kind)), bool(_CALLABLE.search(kind))


def _names(node: Node, is_named: bool, is_local: bool) -> tuple[str, ...]:
    """The name that a node defines, after any that qualify it; none for a variable inside a function."""
    field = node.child_by_field_name
    if is_named:
        if node.type.endswith("_specifier") and not field("body"):
            return ()
        is_c = node.type in ("function_definition", "type_definition", "field_declaration")
        name = field("type") if node.type == "impl_item" else field("name")
        name = name or (field("declarator") if is_c else None)
    else:
        value = field("value") or field("right")
        if is_local and not (value and _CALLABLE.search(value.type)):
            return ()
        if node.type == "variable_declarator" and value and (value.text or b"").startswith(b"require("):
            return ()
        name = field(_BINDINGS[node.type])
    while name and (inner := name.child_by_field_name("declarator")):
        name = inner
    if name is None or re.search("pattern|subscript|list|variable_declarator", name.type):
        return ()
    words = _words(name)
    if receiver := field("receiver"):
        return (*_words(receiver)[-1:], *words)
    return words[-1:] if node.type == "impl_item" else words


def _words(node: Node) -> tuple[str, ...]:
    text = re.split(r"[<\[]", (node.text or b"").decode(errors="replace"))[0]
    return tuple(word for word in _WORD.findall(text) if word != "prototype")


def _text(node: Node, content: bytes) -> str:
    """A definition's text with its decorators, and with the indentation of its first line."""
    first = node
    while (earlier := first.prev_named_sibling) and earlier.type in _DECORATIONS:
        first = earlier
    line = content[content.rfind(b"\n", 0, first.start_byte) + 1 : first.start_byte]
    indent = line[: len(line) - len(line.lstrip())]
    return (indent + content[first.start_byte : node.end_byte]).decode(errors="replace")
