"""The operation table. Every face draws its commands from these rows.

A row names its function without importing it, so that a command pays for its own module alone. The
function's signature gives the arguments, and its docstring the help.
"""

from collections.abc import Callable, Iterator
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
    # Whether its answer mentions the deadlines that are near.
    reminds: bool = False

    def load(self) -> Callable[..., Any]:
        module, _, function = self.target.partition(":")
        loaded: Callable[..., Any] = getattr(import_module(f"git_kyb.ops.{module}"), function)
        return loaded


def _rows(group: str, *rows: tuple[str, ...]) -> Iterator[Operation]:
    """Each row is a name, a target and a summary, then any of: writes, person, reminds."""
    for name, target, summary, *traits in rows:
        yield Operation(
            name, group, target, summary, "writes" in traits, "person" not in traits, "reminds" in traits
        )


# A name of two words is a subcommand, as in `git kyb group add`.
OPERATIONS = {
    row.name: row
    for row in (
        *_rows(
            "Remember",
            ("add", "change:add", "Record a new entry", "writes"),
            ("edit", "change:edit", "Change an entry", "writes"),
            ("comment", "marking:comment", "Add a timed line to an entry", "writes"),
            ("retract", "change:retract", "Withdraw an entry that is wrong", "writes"),
            ("supersede", "relations:supersede", "Replace one entry by another", "writes"),
            ("undo", "undo:undo", "Reverse an operation", "writes"),
        ),
        *_rows(
            "Find",
            ("search", "search:search", "Find entries by words and by meaning", "reminds"),
            ("list", "listing:list_entries", "List entries, newest first", "reminds"),
            ("show", "show:show", "Show one entry", "reminds"),
            ("related", "relations:related", "Trace an entry's links and successors"),
            ("similar", "similar:similar", "List the entries that say nearly the same"),
            ("log", "history:log", "Show who changed what, when and why"),
            ("diff", "history:diff", "Compare two versions of an entry"),
        ),
        *_rows(
            "Track work",
            ("decide", "work:decide", "Record a decision", "writes"),
            ("incident", "work:incident", "Open an incident", "writes"),
            ("task", "work:task", "Record work to be done", "writes"),
            ("mark", "marking:mark", "Set the status of an incident, task or question", "writes"),
            ("deadlines", "deadlines:deadlines", "List the tasks that are late or near"),
            ("followups", "deadlines:followups", "List the unticked follow-ups"),
        ),
        *_rows(
            "Review",
            ("review", "review:review", "Go through what waits for a person"),
            ("ack", "review:ack", "Vouch for entries", "writes", "person"),
            ("dismiss", "review:dismiss", "Turn down unreviewed entries", "writes", "person"),
            ("dispute", "review:dispute", "Flag an entry as doubtful", "writes"),
        ),
        *_rows(
            "Share",
            ("sync", "sync:sync", "Fetch, merge and push the memory", "writes"),
            ("resolve", "resolve:resolve", "Settle a clash that a merge left", "writes"),
            ("move", "moving:move", "Take an entry to another scope", "writes"),
            ("scrub", "scrub:scrub", "Erase an unpublished entry", "writes", "person"),
        ),
        *_rows(
            "Exchange",
            ("import", "transfer:import_entries", "Bring notes in from files or other tools", "writes"),
            ("export", "export:export_entries", "Write entries out", "writes"),
        ),
        *_rows(
            "Look after",
            ("init", "setup:init", "Set up the memory of this repository", "writes"),
            ("uninstall", "setup:uninstall", "Take the hooks and settings out", "writes"),
            ("status", "status:status", "Show the state of the memory"),
            ("index", "indexing:update_index", "Bring the search index up to date", "writes"),
            ("doctor", "doctor:doctor", "Check the memory for problems", "writes"),
        ),
        *_rows(
            "Plumbing",
            ("ls-entries", "plumbing:ls_entries", "Print the keys"),
            ("cat-entry", "plumbing:cat_entry", "Print an entry's file"),
            ("write-entries", "transfer:write_entries", "Write JSON lines in one commit", "writes"),
            ("schema", "plumbing:schema", "Print the fields, kinds and limits"),
        ),
    )
}
