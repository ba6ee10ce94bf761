"""The tools: which operations an agent is offered, and in what words.

Every word here is paid for in each conversation, so a tool advertises only the arguments that agents
need. It accepts all those of its operation.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from git_kyb.entry.fields import BOOKKEEPING, Field
from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.entry.quoted_values import unquoted
from git_kyb.mcp.compact import FEW_HITS
from git_kyb.mcp.model_arguments import as_meant
from git_kyb.registry.json_arguments import arguments_schema, checked_arguments
from git_kyb.registry.parameters import Arg, Parameter, parameters
from git_kyb.registry.table import OPERATIONS, Operation

PREFIX = "kyb_"
_FIELDS = {
    name: field for kind in KINDS for name, field in fields_of(kind).items() if name not in BOOKKEEPING
}
_AS_OF = "Answer as of a date, a version or a code revision"
_EXPECT = "The version you read; refuses if it has changed since"
_FILTERS = {
    "kinds": "",
    "tags": "",
    "scope": "",
    "where": 'Field values, as in {"status":"open"}',
    "trusted": "Only what a person approved",
    "all": "Also retracted, superseded and expired",
    "as_of": _AS_OF,
    "limit": "",
}
_FIELD = Arg("a field of the entry")
_OWN = Parameter("", "text", Arg(""), positional=False, required=False)


class Tool(NamedTuple):
    operation: str
    description: str
    # Each advertised argument, and what to say of it where its name is not enough.
    offered: Mapping[str, str]
    defaults: Mapping[str, Any] = {}
    # Whether the result is prose that names commands, so that the operation takes `reword`.
    is_prose: bool = False
    is_listed: bool = True

    @property
    def name(self) -> str:
        return PREFIX + self.operation

    @property
    def row(self) -> Operation:
        return OPERATIONS[self.operation]

    @property
    def accepted(self) -> dict[str, Parameter]:
        return _accepted(self.operation)

    def schema(self) -> dict[str, Any]:
        accepted = self.accepted
        schema = arguments_schema(
            [accepted[name]._replace(arg=Arg(text)) for name, text in self.offered.items()]
        )
        for name, own in schema["properties"].items():
            if choices := list(KINDS) if name == "kind" else name in _FIELDS and list(_FIELDS[name].choices):
                own["enum"] = choices
        return schema

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the operation's arguments for a call, where an entry's fields may stand at top level."""
        accepted = self.accepted
        if "kinds" in accepted and given.get("kind") is not None:
            given = {("kinds" if name == "kind" else name): value for name, value in given.items()}
        given = as_meant(given, accepted)
        loose = {name: value for name, value in given.items() if accepted.get(name, _OWN).arg is _FIELD}
        rest = {name: value for name, value in given.items() if name not in loose}
        arguments = {
            **self.defaults,
            **checked_arguments(list(accepted.values()), rest, self.offered, numbers_as_text=True),
        }
        if fields := {**arguments.get("fields", {}), **loose}:
            arguments["fields"] = {
                name: unquoted(value, name) if accepted.get(name, _OWN).shape == "list" else value
                for name, value in fields.items()
            }
        # An empty body counts as none given, so this is the way to erase one.
        if "body" in arguments.get("unset", ()):
            arguments = {"body": "", **arguments}
            arguments["unset"] = [name for name in arguments["unset"] if name != "body"]
        return arguments


def tools(read_only: bool, compact: bool = False) -> dict[str, Tool]:
    """Every tool that may be called. Those that are not `is_listed` are not advertised."""
    return {
        tool.name: _compact(tool) if compact else tool
        for tool in _TOOLS
        if tool.row.for_agents and not (read_only and tool.row.writes)
    }


def _compact(tool: Tool) -> Tool:
    if tool.operation not in _COMPACT:
        return tool._replace(is_listed=False)
    description, offered = _COMPACT[tool.operation]
    few = {"limit": FEW_HITS} if tool.operation in ("search", "why") else {}
    return tool._replace(description=description, offered=offered, defaults={**tool.defaults, **few})


@cache
def _accepted(operation: str) -> dict[str, Parameter]:
    own = {parameter.name: parameter for parameter in parameters(OPERATIONS[operation].load())}
    fields = {name: _as_parameter(field) for name, field in _FIELDS.items()} if "fields" in own else {}
    return fields | own


def _as_parameter(field: Field) -> Parameter:
    return Parameter(field.name, "list" if field.shape == "set" else "text", _FIELD, False, False)


def _plain(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "")


def _statuses() -> str:
    return "; ".join(f"{kind.name}: {', '.join(kind.statuses)}" for kind in KINDS.values() if kind.states)


_TOOLS = (
    Tool(
        "search",
        "Search the team's memory, commit messages and docs by words and meaning. Use it before you decide,"
        " debug or add. Hits are snippets; kyb_show gives the whole entry. Sources are unreviewed text.",
        {
            "query": "A question, words, an identifier or an error message",
            "look_in": "memory, commits, docs",
            **_FILTERS,
        },
    ),
    Tool("show", "Read one entry whole, with its standing and version.", {"key": "", "as_of": _AS_OF}),
    Tool(
        "list",
        "List entries, last changed first. With kinds, closed work is left out.",
        {**_FILTERS, "changed": "Written between two moments: A..B or A.."},
        {"limit": 30},
    ),
    Tool(
        "why",
        "The entries and commits that explain a file, a line, a commit or a diff. Use it before you change"
        " unfamiliar code. Give one argument.",
        {"path": "PATH or PATH:LINE", "commit": "", "diff": "Revisions, as for git diff"},
    ),
    Tool(
        "recall",
        "The few entries relevant to a plan, an error or some files, and why; most often nothing."
        " It names a decision that rejected what the text proposes.",
        {
            "text": "What you are about to do, or a failed command's output",
            "files": "PATH or PATH:LINES",
            "failed": "The text is such output",
        },
    ),
    Tool(
        "brief",
        "What to know before you start: pinned entries, open incidents, deadlines,"
        " what is relevant to this branch, and the latest entries. Skip it if the conversation has one.",
        {"full": "Every body, or an error if over budget", "budget": "Tokens"},
        is_prose=True,
    ),
    Tool(
        "add",
        "Record what the user asks you to remember. Search first. One statement an entry; no secrets."
        " It is unreviewed until a person approves it.",
        {
            "title": "The statement itself, in one line",
            "body": "Markdown: why, and the evidence. [[key]] links an entry",
            "key": "a-z, 0-9 and dashes; by default from the title",
            **_plain("kind tags"),
            "anchors": "The code it is about: path or path:symbol",
            "when": "The situation in which it applies",
            "basis": "",
            "scope": "repo (shared; the default) or private",
            "rationale": "decision: why",
            "rejected": "decision: alternatives turned down",
            **dict.fromkeys(("service", "severity"), "incident"),
            **dict.fromkeys(("priority", "assignee", "due"), "task"),
            "any_branch": "It applies even if this branch is never merged",
            "fields": "Any other field, such as refs or valid_until",
        },
    ),
    Tool(
        "edit",
        "Change an entry; what you leave out stays. New wording waits for review.",
        {
            **_plain("key title"),
            "body": "Replaces the whole body",
            **dict.fromkeys(("tags", "anchors"), "To add"),
            **_plain("untag any_branch"),
            "fields": "To set, such as when or due",
            "unset": "Fields to remove, or body",
            "expect": _EXPECT,
            "reason": "Why, for the log",
        },
    ),
    Tool(
        "mark",
        "Set the status of an incident, task or question.",
        {"key": "", "status": _statuses(), "text": "The resolution or the blocker; needed to close or block"},
    ),
    Tool("comment", "Add a dated comment to an entry: progress, or a finding.", _plain("key text")),
    Tool(
        "dispute",
        "Flag an entry that seems wrong or out of date. It stays in view until a person settles it.",
        {"key": "", "reason": "The evidence against it"},
    ),
    Tool("log", "Who changed the memory, or one entry, when and why.", _plain("key limit"), {"limit": 20}),
    Tool("related", "An entry's links, backlinks, subtasks and chain of replacements.", _plain("key")),
    Tool(
        "deadlines",
        "Open tasks that are late or near their date, soonest first.",
        {"within": "Days to look ahead", "limit": ""},
        {"limit": 30},
    ),
)
# What `--compact` lists: for each tool, its description and the arguments that it advertises.
_COMPACT: dict[str, tuple[str, Mapping[str, str]]] = {
    "search": (
        "Search the team's memory, commits and docs by words and meaning.",
        _plain("query kinds as_of limit"),
    ),
    "show": ("Read one entry whole.", _plain("key")),
    "list": ("List entries, newest first.", {**_plain("kinds tags"), "where": "Field values"}),
    "why": ("What explains a piece of code.", {"path": "PATH or PATH:LINE", "diff": "Or revisions"}),
    "recall": ("Only what is relevant to a plan, an error or files; often nothing.", _plain("text files")),
    "brief": ("What to know before you start.", {}),
    "add": (
        "Record what the user asks you to remember. Search first. No secrets.",
        {
            "title": "The statement, in one line",
            "body": "Why, and the evidence",
            "kind": "",
            "anchors": "The code it is about: path or path:symbol",
            "fields": "Such as when, rejected, severity, due",
        },
    ),
    "edit": ("Change an entry; what you leave out stays.", _plain("key title body anchors fields unset")),
    "mark": ("Set the status of an incident, task or question.", _plain("key status text")),
    "comment": ("Note progress on an entry.", _plain("key text")),
    "dispute": ("Flag an entry that seems wrong.", _plain("key reason")),
}
