"""The operation table. The command line, HTTP, MCP and the man pages all draw their commands from it.

A row's function lives in `git_kyb/ops/FAMILY/NAME.py`. Its signature gives the arguments, and its
docstring the help. Every command starts by reading this module, so it imports nothing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal


class Operation:
    # Set by the family that lists the row.
    family: str
    heading: str

    def __init__(
        self,
        name: str,
        summary: str,
        *,
        function: str = "",
        writes: bool = False,
        for_agents: bool = True,
        served: "Literal['team', 'owner'] | None" = None,
        warm: bool = False,
        reminds: bool = False,
        copies: bool = False,
        restores: bool = False,
        keeps_verified: bool = False,
        paths_from_top: bool = False,
    ) -> None:
        # A name of several words is a subcommand, as in `git kyb group add`.
        self.name = name
        self.summary = summary
        # Python cannot import a module that is called `import`.
        self.file = "import_" if name == "import" else name.replace(" ", "_").replace("-", "_")
        self.function = function or self.file
        # The operation changes the memory, the repository's set-up or a file of the user's.
        self.writes = writes
        self.for_agents = for_agents
        # Who reaches it over HTTP: every token of a team, or only the owner of the clone, whose settings
        # and remotes it uses. A row that takes a path or changes the set-up is served to nobody.
        self.served = served
        # The warm process may run it. All that such a row changes must go through the write path.
        self.warm = warm
        # Its answer mentions the deadlines that are near.
        self.reminds = reminds
        # It writes entries as some other place had them: nobody has just typed their standing or paths.
        self.copies = copies
        # It brings back earlier versions, each with the standing of its time.
        self.restores = restores
        # When it changes the wording, a verified entry is not lowered to active.
        self.keeps_verified = keeps_verified or copies or restores
        # The anchors that it writes start at the top of the work tree, wherever it is run.
        self.paths_from_top = paths_from_top

    @property
    def module(self) -> str:
        return f"git_kyb.ops.{self.family}.{self.file}"

    def load(self) -> "Callable[..., Any]":
        from importlib import import_module

        loaded: Callable[..., Any] = getattr(import_module(self.module), self.function)
        return loaded


def _family(folder: str, heading: str, *rows: Operation) -> dict[str, Operation]:
    """A family's rows by name.

    `folder` names its ops/ package and cli/render/ module; `heading` is for help.
    """
    for row in rows:
        row.family, row.heading = folder, heading
    return {row.name: row for row in rows}


OPERATIONS = {
    **_family(
        "remember",
        "Write and correct entries",
        Operation(
            "add", "Record a fact, a lesson or a note as a new entry", writes=True, served="team", warm=True
        ),
        Operation("edit", "Change the text or fields of an entry", writes=True, served="team", warm=True),
        Operation("comment", "Add a dated comment to an entry", writes=True, served="team", warm=True),
        Operation(
            "retract",
            "Mark an entry as wrong, and hide it from results",
            writes=True,
            served="team",
            warm=True,
        ),
        Operation(
            "capture",
            "Make entries from commit messages",
            function="capture_commits",
            writes=True,
            paths_from_top=True,
        ),
        Operation(
            "supersede", "Mark an entry as replaced by a newer one", writes=True, served="team", warm=True
        ),
        Operation(
            "undo",
            "Reverse a change to the memory made by mistake",
            writes=True,
            served="team",
            restores=True,
        ),
    ),
    **_family(
        "find",
        "Find and read entries",
        Operation(
            "search", "Search entries, commit messages and docs", served="team", warm=True, reminds=True
        ),
        Operation(
            "list",
            "List the recorded entries, newest first",
            function="list_entries",
            served="team",
            warm=True,
            reminds=True,
        ),
        Operation("show", "Show one entry in full", served="team", warm=True, reminds=True),
        Operation("why", "Show the entries and commits that explain some code", served="team", warm=True),
        Operation("related", "Show an entry's links, subtasks and replacements", served="team", warm=True),
        Operation("similar", "List the entries that say nearly the same", served="team", warm=True),
        Operation("log", "Show who changed what, when and why", served="team", warm=True),
        Operation("diff", "Compare two versions of an entry", served="team", warm=True),
        Operation("graph", "Show how entries are linked", served="team"),
        Operation("activity", "Count the changes by people and by agents", served="team"),
        Operation("moments", "List the tags and versions that --as-of can go back to", served="team"),
    ),
    **_family(
        "work",
        "Track decisions, incidents and tasks",
        Operation(
            "decide",
            "Record a decision, its reasons and the rejected options",
            writes=True,
            served="team",
            warm=True,
        ),
        Operation("incident", "Open an incident", writes=True, served="team", warm=True),
        Operation("task", "Record work to be done", writes=True, served="team", warm=True),
        Operation(
            "mark", "Set the status of an incident, task or question", writes=True, served="team", warm=True
        ),
        Operation("deadlines", "List the tasks that are late or due soon", served="team", warm=True),
        Operation("followups", "List the unticked checklist items of all entries", served="team", warm=True),
        Operation("board", "Show the tasks by status", served="team"),
        Operation("incidents", "Show the timeline of each incident", served="team"),
    ),
    **_family(
        "review",
        "Check what agents and hooks wrote",
        Operation("review", "Approve or reject new and doubtful entries", served="team"),
        Operation(
            "ack", "Approve entries that are waiting for review", writes=True, for_agents=False, served="team"
        ),
        Operation(
            "dismiss",
            "Reject entries or edits that are waiting for review",
            writes=True,
            for_agents=False,
            served="team",
        ),
        Operation(
            "dispute",
            "Flag an entry as doubtful, but keep it in results",
            writes=True,
            served="team",
            warm=True,
        ),
        Operation(
            "consolidate",
            "Merge duplicates and flag entries whose code is gone",
            writes=True,
            served="owner",
            keeps_verified=True,
        ),
    ),
    **_family(
        "agents",
        "Work with coding agents",
        Operation("agent install", "Connect a coding agent, such as Claude Code, to the memory", writes=True),
        Operation("agent uninstall", "Disconnect a coding agent from the memory", writes=True),
        Operation("brief", "Print what an agent should know before it starts", served="team", warm=True),
        Operation(
            "recall", "Show only what is relevant to a prompt, file or error", served="team", warm=True
        ),
        Operation(
            "pin", "Put an entry at the top of every brief", writes=True, for_agents=False, served="team"
        ),
        Operation(
            "unpin",
            "Stop putting an entry at the top of every brief",
            writes=True,
            for_agents=False,
            served="team",
        ),
    ),
    **_family(
        "share",
        "Share with others",
        Operation("sync", "Get your teammates' entries and send yours", writes=True, served="owner"),
        Operation("resolve", "Resolve a conflict between two edits of an entry", writes=True, served="team"),
        Operation(
            "move", "Change who sees an entry, by moving it to another scope", writes=True, served="owner"
        ),
        Operation("scrub", "Erase an unpushed entry and its history for good", writes=True, for_agents=False),
        Operation(
            "group add", "Join a memory that several repositories share", writes=True, for_agents=False
        ),
        Operation("group remove", "Leave a group", writes=True, for_agents=False),
        Operation("group list", "List the groups, and why each applies", served="owner"),
        Operation("freeze", "Make a scope read-only", writes=True, for_agents=False),
        Operation("unfreeze", "Make a frozen scope writable again", writes=True, for_agents=False),
    ),
    **_family(
        "exchange",
        "Import and export",
        Operation(
            "import",
            "Import notes from files or other tools",
            function="import_entries",
            writes=True,
            copies=True,
        ),
        Operation("export", "Export entries to a file or folder", function="export_entries", writes=True),
        Operation("promote", "Copy an entry into a tracked Markdown file", writes=True, for_agents=False),
    ),
    **_family(
        "setup",
        "Set up and repair",
        Operation("init", "Set up git kyb in this clone: its branch, hooks and search", writes=True),
        Operation("uninstall", "Remove the hooks and settings, and keep the memory", writes=True),
        Operation("status", "Show what is recorded, and whether sharing and hooks work", served="team"),
        Operation(
            "index", "Bring the search index up to date", function="update_index", writes=True, served="owner"
        ),
        Operation("doctor", "Check the memory for problems", writes=True, served="owner"),
        Operation(
            "serve token add",
            "Make a token for a team's server",
            function="add_token",
            writes=True,
            for_agents=False,
        ),
        Operation("serve token list", "List who has a token", function="list_tokens"),
        Operation(
            "serve token revoke", "Revoke a token", function="revoke_token", writes=True, for_agents=False
        ),
    ),
    **_family(
        "plumbing",
        "Use it from scripts",
        Operation("ls-entries", "Print the keys of entries, one a line", served="team"),
        Operation("cat-entry", "Print an entry's file", served="team"),
        Operation(
            "write-entries",
            "Write entries from JSON lines, in one commit",
            writes=True,
            served="team",
            copies=True,
        ),
        Operation("schema", "Print the fields, kinds and limits", served="team"),
    ),
}
# What the console needs and nobody would type. These have a route, but no command and no Python name.
ROUTES_ONLY = _family(
    "find",
    "Find and read entries",
    Operation("suggest", "Complete a tag, a key or a path", served="team"),
    Operation("annotate", "Show a file with what is known about each line", served="team"),
    Operation("branches", "List the branches of the code, or judge one", served="team"),
)
# What an editor asks by itself. These have neither a route nor a command.
FOR_EDITORS = _family(
    "find",
    "Find and read entries",
    Operation("line-reasons", "Give the entries and the reason for one line"),
    Operation("edit-warnings", "Give what speaks against the edits in one file"),
)
EVERY_ROW = (*OPERATIONS.values(), *ROUTES_ONLY.values(), *FOR_EDITORS.values())
