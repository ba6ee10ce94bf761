"""The languages that have a grammar, and how to tell a file's language.

The grammars are compiled into their wheels, so nothing is downloaded. The tables name kinds of node and
hold no queries, so a kind that a later grammar lacks does no harm.
"""

from __future__ import annotations

import os
import re
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import tree_sitter
    from pygments.lexer import Lexer


class Grammar(NamedTuple):
    # The module after `tree_sitter_`.
    name: str
    endings: str
    # What starts a comment that ends with its line.
    comment: str
    # The kinds of node that define something wherever they stand.
    definitions: str
    # Those that give a value a name. Inside a function, they count only if the value is a function.
    values: str = ""
    function: str = "language"

    @property
    def is_c(self) -> bool:
        return self.name in ("c", "cpp")


_SCRIPT = (
    "function_declaration generator_function_declaration function_expression generator_function class"
    " class_declaration abstract_class_declaration method_definition field_definition public_field_definition"
    " function_signature method_signature abstract_method_signature interface_declaration enum_declaration"
    " enum_body enum_assignment type_alias_declaration internal_module module"
)
_SCRIPT_VALUES = "variable_declarator assignment_expression pair property_signature for_in_statement"
_C = (
    "function_definition type_definition field_declaration enumerator preproc_def preproc_function_def"
    " struct_specifier union_specifier enum_specifier class_specifier namespace_definition alias_declaration"
    " concept_definition namespace_alias_definition"
)
_TYPES = "class_declaration interface_declaration enum_declaration method_declaration"
# fmt: off
GRAMMARS = (
    Grammar("python", "py pyi pyw", "#", "function_definition class_definition type_alias_statement",
            "assignment pair"),
    Grammar("javascript", "js jsx mjs cjs", "//", _SCRIPT, _SCRIPT_VALUES),
    Grammar("typescript", "ts mts cts", "//", _SCRIPT, _SCRIPT_VALUES, "language_typescript"),
    Grammar("typescript", "tsx", "//", _SCRIPT, _SCRIPT_VALUES, "language_tsx"),
    Grammar("go", "go", "//", "function_declaration method_declaration type_spec type_alias method_elem"
            " field_declaration const_spec", "var_spec"),
    Grammar("rust", "rs", "//", "function_item function_signature_item struct_item enum_item union_item"
            " trait_item impl_item mod_item type_item associated_type const_item static_item enum_variant"
            " field_declaration macro_definition"),
    Grammar("java", "java", "//", f"{_TYPES} record_declaration constructor_declaration enum_constant"
            " compact_constructor_declaration annotation_type_declaration"
            " annotation_type_element_declaration", "variable_declarator"),
    Grammar("c", "c", "//", _C, "declaration"),
    Grammar("cpp", "h cc cpp cxx hh hpp hxx ipp", "//", _C, "declaration"),
    Grammar("c_sharp", "cs", "//", f"{_TYPES} record_declaration struct_declaration constructor_declaration"
            " destructor_declaration property_declaration event_declaration delegate_declaration"
            " enum_member_declaration operator_declaration conversion_operator_declaration"
            " indexer_declaration local_function_statement namespace_declaration"
            " file_scoped_namespace_declaration", "variable_declarator"),
    Grammar("ruby", "rb rake gemspec", "#", "method singleton_method class module alias call",
            "assignment pair"),
    Grammar("php", "php", "//", f"{_TYPES} trait_declaration function_definition namespace_definition"
            " enum_case const_element property_element property_promotion_parameter",
            "assignment_expression", "language_php"),
    Grammar("kotlin", "kt kts", "//", "class_declaration object_declaration function_declaration enum_entry"
            " type_alias class_parameter companion_object", "property_declaration"),
    Grammar("swift", "swift", "//", "class_declaration protocol_declaration function_declaration enum_entry"
            " protocol_function_declaration protocol_property_declaration typealias_declaration"
            " associatedtype_declaration init_declaration deinit_declaration subscript_declaration",
            "property_declaration"),
    Grammar("bash", "sh bash", "#", "function_definition command", "variable_assignment"),
    Grammar("lua", "lua", "--", "function_declaration", "assignment_statement field"),
    Grammar("hcl", "tf tfvars hcl", "#", "block attribute object_elem"),
    Grammar("yaml", "yml yaml", "#", "block_mapping_pair flow_pair"),
    Grammar("toml", "toml", "#", "table table_array_element pair"),
    Grammar("json", "json jsonc", "//", "pair"),
)
# fmt: on
_BY_ENDING = {f".{ending}": grammar for grammar in GRAMMARS for ending in grammar.endings.split()}
_BY_NAME = {grammar.name: grammar for grammar in GRAMMARS}
_INTERPRETERS = {"sh": "bash", "dash": "bash", "node": "javascript"}
# Several lexers claim these endings. Prose has none, since a mark that looks like a comment is text there.
_LEXERS = {".sql": "sql", ".pl": "perl", ".pm": "perl", ".r": "r", ".R": "r", ".m": "objective-c"}
_PROSE = (".md", ".markdown", ".rst", ".txt")


def grammar_of(path: str, text: str = "") -> Grammar | None:
    """By the ending, else by the first line of a script, else by a name such as `Gemfile`."""
    name = os.path.basename(path)
    if grammar := _BY_ENDING.get(os.path.splitext(name)[1]):
        return grammar
    if script := re.match(r"#! ?\S*/(?:env +(?:-\S+ +)*)?([a-z]+)", text):
        return _BY_NAME.get(_INTERPRETERS.get(script[1], script[1]))
    lexer = lexer_of(path)
    return _BY_NAME.get(lexer.aliases[0]) if lexer and lexer.aliases else None


def lexer_of(path: str) -> Lexer | None:
    name = os.path.basename(path)
    return None if name.endswith(_PROSE) and name != "CMakeLists.txt" else _lexer(name)


@lru_cache(1000)
def _lexer(name: str) -> Lexer | None:
    from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename

    chosen = _LEXERS.get(os.path.splitext(name)[1])
    found = find_lexer_class_by_name(chosen) if chosen else find_lexer_class_for_filename(name)
    return found() if found else None


def version_of(grammar: Grammar | None) -> str:
    """A text that differs between versions. Asking for a package's version takes longer than parsing."""
    if grammar:
        return f"{compiled(grammar).node_kind_count} {compiled(grammar).parse_state_count}"
    return str(import_module("pygments").__version__)


@cache
def compiled(grammar: Grammar) -> tree_sitter.Language:
    from tree_sitter import Language

    return Language(getattr(import_module(f"tree_sitter_{grammar.name}"), grammar.function)())


def nodes_of(grammar: Grammar, root: tree_sitter.Node, kinds: str) -> list[tree_sitter.Node]:
    """The nodes of these kinds, each before those inside it."""
    from tree_sitter import QueryCursor

    nodes = QueryCursor(_query(grammar, kinds)).captures(root).get("node", [])
    return sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte))


@cache
def _query(grammar: Grammar, kinds: str) -> tree_sitter.Query:
    from tree_sitter import Query

    language = compiled(grammar)
    known = (f"({kind})" for kind in kinds.split() if language.id_for_node_kind(kind, True))
    return Query(language, f"[{' '.join(known)}] @node")
