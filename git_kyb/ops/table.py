"""The operation table. Every face draws its commands from these rows.

A row names its function without importing it, so that a command pays for its own module alone. The
function's signature gives the arguments, and its docstring the help.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple


class Operation(NamedTuple):
    name: str
    group: str
    target: str
    summary: str
    # Whether it changes the memory, the repository's set-up or a file of the user's.
    writes: bool = False
    for_agents: bool = True

    def load(self) -> Callable[..., Any]:
        module, _, function = self.target.partition(":")
        loaded: Callable[..., Any] = getattr(import_module(f"git_kyb.ops.{module}"), function)
        return loaded


OPERATIONS = {
    row.name: row
    for row in (
        Operation("add", "Remember", "change:add", "Record a new entry", writes=True),
        Operation("edit", "Remember", "change:edit", "Change an entry", writes=True),
        Operation("retract", "Remember", "change:retract", "Withdraw an entry that is wrong", writes=True),
        Operation("search", "Find", "search:search", "Find entries by words and by meaning"),
        Operation("list", "Find", "listing:list_entries", "List entries, newest first"),
        Operation("show", "Find", "show:show", "Show one entry"),
        Operation("log", "Find", "history:log", "Show who changed what, when and why"),
        Operation("diff", "Find", "history:diff", "Compare two versions of an entry"),
        Operation("sync", "Share", "sync:sync", "Fetch, merge and push the memory", writes=True),
        Operation("resolve", "Share", "resolve:resolve", "Settle a clash that a merge left", writes=True),
        Operation(
            "scrub", "Share", "scrub:scrub", "Erase an unpublished entry", writes=True, for_agents=False
        ),
        Operation(
            "import", "Exchange", "transfer:import_entries", "Bring entries in from a file", writes=True
        ),
        Operation("export", "Exchange", "transfer:export_entries", "Write entries out", writes=True),
        Operation("init", "Look after", "setup:init", "Set up the memory of this repository", writes=True),
        Operation(
            "uninstall", "Look after", "setup:uninstall", "Take the hooks and settings out", writes=True
        ),
        Operation("status", "Look after", "status:status", "Show the state of the memory"),
        Operation(
            "index", "Look after", "indexing:update_index", "Bring the search index up to date", writes=True
        ),
        Operation("doctor", "Look after", "doctor:doctor", "Check the memory for problems", writes=True),
        Operation("ls-entries", "Plumbing", "plumbing:ls_entries", "Print the keys"),
        Operation("cat-entry", "Plumbing", "plumbing:cat_entry", "Print an entry's file"),
        Operation(
            "write-entries",
            "Plumbing",
            "transfer:write_entries",
            "Write JSON lines in one commit",
            writes=True,
        ),
        Operation("schema", "Plumbing", "plumbing:schema", "Print the fields, kinds and limits"),
    )
}
