"""`write-entries`: writing JSON lines in one commit."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypeAlias

from git_kyb.exchange.formats import jsonl
from git_kyb.exchange.incoming import incoming
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Scope
from git_kyb.write.entry_change import Overrides
from git_kyb.write.field_options import AllowSecret
from git_kyb.write.importing.bulk import Imported, always, finish_import, never, put_all, with_keys_by_title
from git_kyb.write.own_scope import scoped
from git_kyb.write.transaction import Draft, write

Replace: TypeAlias = Annotated[bool, Arg("Overwrite the entries whose keys are taken.")]


@operation
def write_entries(
    memory: Memory,
    entries: Annotated[bytes | Sequence[Mapping[str, object]], Arg("JSON lines.")],
    *,
    replace: Replace = False,
    scope: Scope = None,
    allow_secret: AllowSecret = False,
) -> Imported:
    """Write the entries on standard input, one JSON object a line, in one commit.

    The field names are those of `show --json`. A line that cannot be written is reported with its
    cause, the others go in, and the exit code is 1. Without --scope, records that all name one `scope`
    go there, and no record goes to a wider scope than its own.

    Example:
        echo '{"title": "Deploys stop on Fridays", "tags": ["deploy"]}' | git kyb write-entries
    """
    if isinstance(entries, bytes):
        items = list(jsonl.read(entries))
    else:
        items = [incoming(f"entry {number}", record) for number, record in enumerate(entries, 1)]
    scope, items = scoped(memory, scope, items, memory.scopes)

    def plan(draft: Draft) -> Imported:
        keyed = list(with_keys_by_title(draft, items))
        return put_all(draft, keyed, always if replace else never, Imported(draft.scope))

    return finish_import(
        memory, write(memory, scope, "write-entries", plan, overrides=Overrides(allow_secret))
    )
