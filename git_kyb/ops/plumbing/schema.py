"""`schema`: the fields, kinds and limits."""

from dataclasses import dataclass

from git_kyb.entry import frontmatter, keys, validation
from git_kyb.entry.fields import COMMON_FIELDS, STANDINGS, Field
from git_kyb.entry.kinds import KINDS
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.search import MAX_QUERY
from git_kyb.registry.results import Result
from git_kyb.store.layout import FORMAT


@dataclass
class FieldSchema:
    name: str
    shape: str
    choices: list[str]
    help: str


@dataclass
class KindSchema:
    name: str
    help: str
    statuses: list[str]
    # For each status that must say why, the field that does.
    needs: dict[str, str]
    fields: list[FieldSchema]
    template: str


@dataclass
class Schema(Result):
    format: int
    fields: list[FieldSchema]
    standings: list[str]
    kinds: list[KindSchema]
    limits: dict[str, int]


@operation
def schema(memory: Memory) -> Schema:
    """Print the fields of an entry, the kinds with their own fields and statuses, and the limits.

    Example:
        git kyb schema --json
    """
    kinds = [
        KindSchema(
            kind.name,
            kind.help,
            list(kind.statuses),
            {one.name: one.needs for one in kind.states if one.needs},
            list(map(_described, kind.fields)),
            kind.template,
        )
        for kind in KINDS.values()
    ]
    limits = {
        "key_characters": keys.MAX_KEY,
        "title_characters": validation.MAX_TITLE,
        "entry_bytes": validation.MAX_ENTRY_BYTES,
        "nesting_levels": frontmatter.MAX_DEPTH,
        "query_characters": MAX_QUERY,
    }
    return Schema(FORMAT, list(map(_described, COMMON_FIELDS.values())), list(STANDINGS), kinds, limits)


def _described(field: Field) -> FieldSchema:
    return FieldSchema(field.name, field.shape, list(field.choices), field.help)
