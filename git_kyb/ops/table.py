"""The operation table. Every face draws its commands from these rows.

A row names its function without importing it, so that a command pays for its own module alone. The
function's signature gives the arguments, and its docstring the help.
"""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, Literal, NamedTuple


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
    # Who reaches it over HTTP: every token of a `team`, or only the `owner` of the clone, whose settings
    # and remotes it uses. A row that takes a path or changes the set-up is served to nobody.
    served: Literal["team", "owner"] | None = None

    def load(self) -> Callable[..., Any]:
        module, _, function = self.target.partition(":")
        loaded: Callable[..., Any] = getattr(import_module(f"git_kyb.ops.{module}"), function)
        return loaded


def _rows(group: str, *rows: tuple[str, ...]) -> Iterator[Operation]:
    """Each row is a name, a target and a summary, then any of: writes, person, reminds, team, owner."""
    for name, target, summary, *traits in rows:
        yield Operation(
            name,
            group,
            target,
            summary,
            "writes" in traits,
            "person" not in traits,
            "reminds" in traits,
            served="team" if "team" in traits else "owner" if "owner" in traits else None,
        )


# A name of two words is a subcommand, as in `git kyb group add`.
OPERATIONS = {
    row.name: row
    for row in (
        *_rows(
            "Remember",
            ("add", "change:add", "Record a new entry", "writes", "team"),
            ("edit", "change:edit", "Change an entry", "writes", "team"),
            ("comment", "marking:comment", "Add a timed line to an entry", "writes", "team"),
            ("retract", "change:retract", "Withdraw an entry that is wrong", "writes", "team"),
            ("capture", "capture:capture_commits", "Take entries from commit messages", "writes"),
            ("supersede", "relations:supersede", "Replace one entry by another", "writes", "team"),
            ("undo", "undo:undo", "Reverse an operation", "writes", "team"),
        ),
        *_rows(
            "Find",
            ("search", "search:search", "Find entries by words and by meaning", "reminds", "team"),
            ("list", "listing:list_entries", "List entries, newest first", "reminds", "team"),
            ("show", "show:show", "Show one entry", "reminds", "team"),
            ("why", "why:why", "Show what is known about a file, line or change", "team"),
            ("related", "relations:related", "Trace an entry's links and successors", "team"),
            ("similar", "similar:similar", "List the entries that say nearly the same", "team"),
            ("log", "history:log", "Show who changed what, when and why", "team"),
            ("diff", "history:diff", "Compare two versions of an entry", "team"),
        ),
        *_rows(
            "Track work",
            ("decide", "work:decide", "Record a decision", "writes", "team"),
            ("incident", "work:incident", "Open an incident", "writes", "team"),
            ("task", "work:task", "Record work to be done", "writes", "team"),
            ("mark", "marking:mark", "Set the status of an incident, task or question", "writes", "team"),
            ("deadlines", "deadlines:deadlines", "List the tasks that are late or near", "team"),
            ("followups", "deadlines:followups", "List the unticked follow-ups", "team"),
        ),
        *_rows(
            "Review",
            ("review", "review:review", "Go through what waits for a person", "team"),
            ("ack", "review:ack", "Vouch for entries", "writes", "person", "team"),
            ("dismiss", "review:dismiss", "Turn down unreviewed entries", "writes", "person", "team"),
            ("dispute", "review:dispute", "Flag an entry as doubtful", "writes", "team"),
            (
                "consolidate",
                "consolidate:consolidate",
                "Merge duplicates and mark what is stale",
                "writes",
                "owner",
            ),
        ),
        *_rows(
            "Agents",
            (
                "agent install",
                "agent_setup:agent_install",
                "Set a coding agent up to use the memory",
                "writes",
            ),
            ("agent uninstall", "agent_setup:agent_uninstall", "Take that set-up out again", "writes"),
            ("brief", "brief:brief", "Print what an agent should know before it starts", "team"),
            ("pin", "pins:pin", "Put an entry at the top of every brief", "writes", "person", "team"),
            ("unpin", "pins:unpin", "Take an entry's pin away", "writes", "person", "team"),
        ),
        *_rows(
            "Share",
            ("sync", "sync:sync", "Fetch, merge and push the memory", "writes", "owner"),
            ("resolve", "resolve:resolve", "Settle a clash that a merge left", "writes", "team"),
            ("move", "moving:move", "Take an entry to another scope", "writes", "owner"),
            ("scrub", "scrub:scrub", "Erase an unpublished entry", "writes", "person"),
        ),
        *_rows(
            "Share wider",
            ("group add", "groups:group_add", "Join a memory that repositories share", "writes", "person"),
            ("group remove", "groups:group_remove", "Leave a group", "writes", "person"),
            ("group list", "groups:group_list", "List the groups, and why each applies", "owner"),
            ("freeze", "freezing:freeze", "Make a scope refuse writes", "writes", "person"),
            ("unfreeze", "freezing:unfreeze", "Let a scope take writes again", "writes", "person"),
            ("promote", "promote:promote", "Keep an entry in a tracked Markdown file", "writes", "person"),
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
            ("status", "status:status", "Show the state of the memory", "team"),
            ("index", "indexing:update_index", "Bring the search index up to date", "writes", "owner"),
            ("doctor", "doctor:doctor", "Check the memory for problems", "writes", "owner"),
        ),
        *_rows(
            "Look over",
            ("board", "boards:board", "Show the tasks by status", "team"),
            ("incidents", "boards:incidents", "Show the timeline of each incident", "team"),
            ("graph", "link_graph:graph", "Show how entries are tied together", "team"),
            ("activity", "activity:activity", "Count the changes by people and by agents", "team"),
            ("moments", "activity:moments", "List the tags and writes to go back to", "team"),
        ),
        *_rows(
            "Admit a team",
            ("serve token add", "tokens:add_token", "Make a token for a team's server", "writes", "person"),
            ("serve token list", "tokens:list_tokens", "List who holds a token"),
            ("serve token revoke", "tokens:revoke_token", "Take a token back", "writes", "person"),
        ),
        *_rows(
            "Plumbing",
            ("ls-entries", "plumbing:ls_entries", "Print the keys", "team"),
            ("cat-entry", "plumbing:cat_entry", "Print an entry's file", "team"),
            ("write-entries", "transfer:write_entries", "Write JSON lines in one commit", "writes", "team"),
            ("schema", "plumbing:schema", "Print the fields, kinds and limits", "team"),
        ),
    )
}
