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
            ("add", "remember.add:add", "Record a new entry", "writes", "team"),
            ("edit", "remember.add:edit", "Change an entry", "writes", "team"),
            ("comment", "work.mark:comment", "Add a timed line to an entry", "writes", "team"),
            ("retract", "remember.add:retract", "Withdraw an entry that is wrong", "writes", "team"),
            ("capture", "remember.capture:capture_commits", "Take entries from commit messages", "writes"),
            ("supersede", "find.related:supersede", "Replace one entry by another", "writes", "team"),
            ("undo", "remember.undo:undo", "Reverse an operation", "writes", "team"),
        ),
        *_rows(
            "Find",
            ("search", "find.search:search", "Find entries by words and by meaning", "reminds", "team"),
            ("list", ".rows:list_entries", "List entries, newest first", "reminds", "team"),
            ("show", "find.show:show", "Show one entry", "reminds", "team"),
            ("why", "find.why:why", "Show what is known about a file, line or change", "team"),
            ("related", "find.related:related", "Trace an entry's links and successors", "team"),
            ("similar", "find.similar:similar", "List the entries that say nearly the same", "team"),
            ("log", "find.log:log", "Show who changed what, when and why", "team"),
            ("diff", "find.log:diff", "Compare two versions of an entry", "team"),
        ),
        *_rows(
            "Track work",
            ("decide", "work.new_work:decide", "Record a decision", "writes", "team"),
            ("incident", "work.new_work:incident", "Open an incident", "writes", "team"),
            ("task", "work.new_work:task", "Record work to be done", "writes", "team"),
            ("mark", "work.mark:mark", "Set the status of an incident, task or question", "writes", "team"),
            ("deadlines", "work.deadlines:deadlines", "List the tasks that are late or near", "team"),
            ("followups", "work.deadlines:followups", "List the unticked follow-ups", "team"),
        ),
        *_rows(
            "Review",
            ("review", "review.review:review", "Go through what waits for a person", "team"),
            ("ack", "review.review:ack", "Vouch for entries", "writes", "person", "team"),
            ("dismiss", "review.review:dismiss", "Turn down unreviewed entries", "writes", "person", "team"),
            ("dispute", "review.review:dispute", "Flag an entry as doubtful", "writes", "team"),
            (
                "consolidate",
                "review.consolidate:consolidate",
                "Merge duplicates and mark what is stale",
                "writes",
                "owner",
            ),
        ),
        *_rows(
            "Agents",
            (
                "agent install",
                "agents.agent_install:agent_install",
                "Set a coding agent up to use the memory",
                "writes",
            ),
            (
                "agent uninstall",
                "agents.agent_install:agent_uninstall",
                "Take that set-up out again",
                "writes",
            ),
            ("brief", "agents.brief:brief", "Print what an agent should know before it starts", "team"),
            ("pin", "agents.pin:pin", "Put an entry at the top of every brief", "writes", "person", "team"),
            ("unpin", "agents.pin:unpin", "Take an entry's pin away", "writes", "person", "team"),
        ),
        *_rows(
            "Share",
            ("sync", "share.sync:sync", "Fetch, merge and push the memory", "writes", "owner"),
            ("resolve", "share.resolve:resolve", "Settle a clash that a merge left", "writes", "team"),
            ("move", "share.move:move", "Take an entry to another scope", "writes", "owner"),
            ("scrub", "share.scrub:scrub", "Erase an unpublished entry", "writes", "person"),
        ),
        *_rows(
            "Share wider",
            (
                "group add",
                "share.group_add:group_add",
                "Join a memory that repositories share",
                "writes",
                "person",
            ),
            ("group remove", "share.group_add:group_remove", "Leave a group", "writes", "person"),
            ("group list", "share.group_add:group_list", "List the groups, and why each applies", "owner"),
            ("freeze", "share.freeze:freeze", "Make a scope refuse writes", "writes", "person"),
            ("unfreeze", "share.freeze:unfreeze", "Let a scope take writes again", "writes", "person"),
            (
                "promote",
                "exchange.promote:promote",
                "Keep an entry in a tracked Markdown file",
                "writes",
                "person",
            ),
        ),
        *_rows(
            "Exchange",
            (
                "import",
                "exchange.import_:import_entries",
                "Bring notes in from files or other tools",
                "writes",
            ),
            ("export", "exchange.export:export_entries", "Write entries out", "writes"),
        ),
        *_rows(
            "Look after",
            ("init", "setup.init:init", "Set up the memory of this repository", "writes"),
            ("uninstall", "setup.init:uninstall", "Take the hooks and settings out", "writes"),
            ("status", "setup.status:status", "Show the state of the memory", "team"),
            ("index", "setup.index:update_index", "Bring the search index up to date", "writes", "owner"),
            ("doctor", "setup.doctor:doctor", "Check the memory for problems", "writes", "owner"),
        ),
        *_rows(
            "Look over",
            ("board", "work.incidents:board", "Show the tasks by status", "team"),
            ("incidents", "work.incidents:incidents", "Show the timeline of each incident", "team"),
            ("graph", "find.graph:graph", "Show how entries are tied together", "team"),
            ("activity", "find.activity:activity", "Count the changes by people and by agents", "team"),
            ("moments", "find.activity:moments", "List the tags and writes to go back to", "team"),
        ),
        *_rows(
            "Admit a team",
            (
                "serve token add",
                "setup.serve_token_add:add_token",
                "Make a token for a team's server",
                "writes",
                "person",
            ),
            ("serve token list", "setup.serve_token_add:list_tokens", "List who holds a token"),
            (
                "serve token revoke",
                "setup.serve_token_add:revoke_token",
                "Take a token back",
                "writes",
                "person",
            ),
        ),
        *_rows(
            "Plumbing",
            ("ls-entries", "plumbing.schema:ls_entries", "Print the keys", "team"),
            ("cat-entry", "plumbing.schema:cat_entry", "Print an entry's file", "team"),
            (
                "write-entries",
                "exchange.import_:write_entries",
                "Write JSON lines in one commit",
                "writes",
                "team",
            ),
            ("schema", "plumbing.schema:schema", "Print the fields, kinds and limits", "team"),
        ),
    )
}
