"""The definitions in a syntax tree."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.code.anchors import names_in
from git_kyb.code.syntax.formatting import text_of
from git_kyb.code.syntax.languages import Grammar, nodes_of

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = (
    "function_definition function_declaration function_expression arrow_function generator_function lambda"
    " generator_function_declaration method_definition method_declaration constructor_declaration method"
    " singleton_method func_literal lambda_expression lambda_literal anonymous_function accessor_declaration"
    " anonymous_initializer secondary_constructor init_declaration computed_property getter setter"
)
_IS_FUNCTION = frozenset(_FUNCTIONS.split())
# What stands around or before a definition and belongs to it, such as `export`, a type or a decorator.
_WRAPPERS = (
    *("decorated_definition", "export_statement", "template_declaration", "ambient_declaration"),
    *("lexical_declaration", "variable_declaration", "field_declaration", "event_field_declaration"),
    *("constant_declaration", "const_declaration", "property_declaration", "declaration_command"),
)
_DECORATIONS = ("decorator", "attribute_item")
_NAME_FIELDS = ("name", "declarator", "left", "key", "property")
_NAME_LISTS = re.compile(r"(?:\w+_)?pattern(?:_list)?|variable_list|(?:multi_)?variable_declaration|\w+_list")
_NO_NAMES = ("subscript", "subscript_expression", "element_reference", "computed_property_name", "call")
_FIXED_NAMES = {
    "deinit_declaration": "deinit",
    "subscript_declaration": "subscript",
    "indexer_declaration": "this",
}
_RUBY_DEFINERS = re.compile(rb"attr_(?:accessor|reader|writer)|alias_method|define_method|scope|task")
# Macros that stand where the grammar allows no name: in `class API Pool`, in `int size GUARDED_BY(lock);`,
# in `void f() NO_THROW {`, and alone among a structure's fields.
_C_MACROS = re.compile(
    rb"(?:(?<=\bclass )|(?<=\bstruct ))[A-Z][A-Z\d_]+(?:\([^()\n]*\))?"
    rb"(?= +(?!final\b)\w+\s*(?:final\s*)?[:{])"
    rb"|(?<=[\w)\]])\n? +[A-Z]+_[A-Z\d_]+\([^()\n]*\)(?=\s*[;={])"
    rb"|(?<=\))\n? +[A-Z]+_[A-Z\d_]+(?=\s*\{)|(?<=[{;]\n) +[A-Z]+_[A-Z\d_]+(?=\n +\w)"
)
# The grammar ends a macro at the first comment in it.
_DEFINE = re.compile(rb"#[ \t]*define\b(?:/\*.*?\*/|\\\n|[^\n])*", re.DOTALL)
_INNER_COMMENT = re.compile(rb"/\*(?:(?!\*/).)*\*/(?=[ \t]*\S)", re.DOTALL)


class Definition(NamedTuple):
    # Its own name, after the names of what encloses it.
    names: tuple[str, ...]
    # Its lines, with those of its decorators.
    first: int
    last: int
    # Offsets into the text: in bytes if it was parsed, else in characters.
    start: int
    end: int

    @property
    def symbol(self) -> str:
        return ".".join(self.names)

    @property
    def lines(self) -> range:
        return range(self.first, self.last + 1)


def without_macros(content: bytes) -> bytes:
    """C or C++ with blanks in place of the macros that most often mislead the grammar."""
    content = _DEFINE.sub(lambda macro: _INNER_COMMENT.sub(lambda one: b" " * len(one[0]), macro[0]), content)
    return _C_MACROS.sub(lambda match: re.sub(rb"\S", b" ", match[0]), content)


def parsed_definitions(
    grammar: Grammar, root: Node, line_at: Callable[[int], int], *, with_locals: bool = False
) -> Iterator[tuple[Definition, Node]]:
    """Each definition in the order of the text, with the node that names it."""
    definitions, values = grammar.definitions.split(), grammar.values.split()
    # For each node that is open: its end, the names that lead into it, and whether it is in a function.
    stack: list[tuple[int, list[tuple[str, ...]], bool]] = [(1 << 62, [()], False)]
    for node in nodes_of(grammar, root, f"{grammar.definitions} {grammar.values} {_FUNCTIONS}"):
        while node.start_byte >= stack[-1][0]:
            stack.pop()
        (_, owners, is_local), kind = stack[-1], node.type
        counts = kind in definitions or (
            kind in values and (with_locals or not is_local or _is_a_function(node))
        )
        paths = []
        for names, part in _names(node, grammar) if counts else ():
            # `exports.send = function send() {}` is one definition, and so is `typedef struct a {} a`.
            if kind.endswith(("_expression", "_specifier")) and owners[0][-1:] == names:
                continue
            is_tag = kind.endswith("_specifier") and node.parent and node.parent.type == "type_definition"
            paths += [(*owner, *names) for owner in ([owners[0][:-1]] if is_tag else owners)]
            start, end = _extent(part)
            for path in paths[-1 if is_tag else -len(owners) :]:
                path = (*path[:-1], "impl", path[-1]) if kind == "impl_item" else path
                yield Definition(path, line_at(start), line_at(end - 1), start, end), part
            paths += owners if is_tag else []
        has_members = kind not in ("enum_body", "call", "companion_object") and not _has_named_type(node)
        if kind in _IS_FUNCTION or (paths and has_members):
            stays_local = is_local and kind in values
            stack.append((node.end_byte, paths[:2] or owners, stays_local or kind in _IS_FUNCTION))


def _has_named_type(node: Node) -> bool:
    """In `struct a { int b; } c;`, `b` is a member of `a`."""
    own = node.child_by_field_name("type") if node.type in ("declaration", "field_declaration") else None
    return bool(own and own.type.endswith("_specifier") and own.child_by_field_name("name"))


def _is_a_function(node: Node) -> bool:
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    return value is not None and (value.type in _IS_FUNCTION or value.type == "class")


def _names(node: Node, grammar: Grammar) -> Iterator[tuple[tuple[str, ...], Node]]:
    """Each name that a node defines, after any that qualify it, and the node that is its definition."""
    kind, field = node.type, node.child_by_field_name
    if kind == "enum_body":
        yield from ((names_in(text_of(one)), one) for one in node.children_by_field_name("name"))
        return
    if kind in _FIXED_NAMES:
        texts = [_FIXED_NAMES[kind]]
    elif kind == "call":
        texts = list(_defined_by_call(node))
    elif kind == "field_declaration" and grammar.name == "go" and not field("name"):
        texts = re.findall(r"\w+", text_of(field("type") or node).partition("[")[0])[-1:]
    elif kind == "command":
        texts = re.findall(r"\Aalias +(?:-- +)?([\w-]+)=", text_of(node))
    elif kind == "companion_object":
        texts = [text_of(own) if (own := field("name")) else "Companion"]
    elif kind == "block":
        labels = [text_of(one) for one in node.children if one.type in ("identifier", "string_lit")]
        texts = [".".join(labels)]
    elif kind.endswith("operator_declaration"):
        texts = [f"operator {text_of(field('operator') or field('type') or node)}"]
    elif (kind.endswith("_specifier") and not field("body")) or _is_an_import(node):
        texts = []
    elif kind == "impl_item":
        texts = re.findall(r"\w+", text_of(field("type") or node).partition("<")[0])[-1:]
    else:
        texts = [text_of(one) for one in _name_nodes(node, grammar)]
    if (grammar.name, kind) == ("kotlin", "function_declaration"):
        # An extension goes by its own name, and by that of the type it extends.
        own = field("name")
        extended = (
            own.prev_named_sibling if own and own.prev_sibling and own.prev_sibling.type == "." else None
        )
        texts += [f"{text_of(extended).rstrip('?')}.{texts[0]}"] if extended else []
    # `TEST(Pool, closes) { … }` goes by its arguments too.
    if grammar.is_c and kind == "function_definition" and not field("type") and texts and texts[0].isupper():
        texts += [".".join(re.findall(r"\w+", text_of(field("declarator") or node))[1:])]
    if interface := grammar.name == "c_sharp" and [
        one for one in node.children if one.type.startswith("explicit_i")
    ]:
        texts += [text_of(interface[0]) + text for text in texts]
    receiver = field("receiver") if kind == "method_declaration" else None
    for text in texts:
        if names := names_in(f"{text_of(receiver)}.{text}" if receiver else text):
            yield ((f"~{names[0]}",) if kind == "destructor_declaration" else names), node


def _defined_by_call(node: Node) -> Iterator[str]:
    method, arguments = node.child_by_field_name("method"), node.child_by_field_name("arguments")
    if method and arguments and _RUBY_DEFINERS.fullmatch(method.text or b""):
        name, symbols = text_of(method), [one for one in arguments.children if one.type == "simple_symbol"]
        for symbol in map(text_of, symbols if name.startswith("attr") else symbols[:1]):
            yield from [symbol] * (name != "attr_writer")
            yield from [f"{symbol}="] * (name in ("attr_writer", "attr_accessor"))


def _is_an_import(node: Node) -> bool:
    value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
    return value is not None and value.type == "call_expression" and text_of(value).startswith("require(")


def _name_nodes(node: Node, grammar: Grammar) -> Iterator[Node]:
    found = next(filter(None, map(node.children_by_field_name, _NAME_FIELDS)), [])
    if grammar.name == "swift" and node.type != "enum_entry":
        # This grammar also calls a function's result its name.
        found = found[:1]
    if not found and (grammar.name in ("kotlin", "toml", "hcl", "lua") or node.type == "const_element"):
        kinds = ("identifier", "name", "variable_declaration", "variable_list", "_key")
        found = [one for one in node.named_children if one.type.endswith(kinds)][: node.type != "field"]
    pending = found[::-1]
    while pending:
        name = pending.pop()
        if name.type.endswith("_declarator") and name.type != "variable_declarator":
            inner = name.child_by_field_name("declarator")
            pending += [inner] if inner else name.named_children[-1:]
        elif name.type == "variable_declaration":
            pending += name.named_children[:1]
        elif _NAME_LISTS.fullmatch(name.type) and name.child_count:
            pending += [one for one in name.named_children[::-1] if one.type != "value_binding_pattern"]
        elif name.type not in (*_NO_NAMES, "variable_declarator", ",") and not name.is_extra:
            yield name


def _extent(node: Node) -> tuple[int, int]:
    while (parent := node.parent) and _is_wrapper(parent, node):
        node = parent
    first = last = earlier = node
    while (before := earlier.prev_named_sibling) and (before.type in _DECORATIONS or before.is_extra):
        first, earlier = first if before.is_extra else before, before
    # Ruby's here-document follows the statement that begins it.
    while (later := last.next_named_sibling) and later.type == "heredoc_body":
        last = later
    # Where no mark ends a definition, the grammar gives it the comments above the next one.
    while last.child_count and last.type != "block":
        inner = last.child(last.child_count - 1)
        while inner and (before := inner.prev_sibling) and _is_stray(inner, before):
            inner = before
        if not inner or (inner.end_byte < last.end_byte and not inner.next_sibling):
            break
        last = inner
    return first.start_byte, last.end_byte - ((last.text or b"")[-1:] == b"\n")


def _is_stray(node: Node, before: Node) -> bool:
    """A comment, or the semicolon that starts a line such as `;[a].map(f)`."""
    return node.type.endswith("comment") or (node.type == ";" and node.start_point[0] > before.end_point[0])


def _is_wrapper(parent: Node, node: Node) -> bool:
    """Go's `const ( … )` has several definitions, and so has a field whose type is defined in place."""
    if node.type.endswith("_specifier"):
        return parent.type in ("template_declaration", "type_definition")
    return parent.type in _WRAPPERS and node.type != "const_spec"
