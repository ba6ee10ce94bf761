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
from git_kyb.mcp.model_arguments import as_meant
from git_kyb.mcp.short_answers import FEW_HITS
from git_kyb.registry.json_arguments import arguments_schema, checked_arguments
from git_kyb.registry.parameters import Arg, Parameter, parameters
from git_kyb.registry.table import OPERATIONS, Operation

PREFIX = "kyb_"
_FIELDS = {
    name: field for kind in KINDS for name, field in fields_of(kind).items() if name not in BOOKKEEPING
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
        if "kind" in self.offered:
            schema["properties"]["kind"]["enum"] = list(KINDS)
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


def tools(read_only: bool) -> dict[str, Tool]:
    return {tool.name: tool for tool in _TOOLS if tool.row.for_agents and not (read_only and tool.row.writes)}


@cache
def _accepted(operation: str) -> dict[str, Parameter]:
    own = {parameter.name: parameter for parameter in parameters(OPERATIONS[operation].load())}
    fields = {name: _as_parameter(field) for name, field in _FIELDS.items()} if "fields" in own else {}
    return fields | own


def _as_parameter(field: Field) -> Parameter:
    return Parameter(field.name, "list" if field.shape == "set" else "text", _FIELD, False, False)


def _plain(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "")


_TOOLS = (
    Tool(
        "search",
        "Search the team's memory, commits and docs by words and meaning.",
        _plain("query kinds as_of limit"),
        {"limit": FEW_HITS},
    ),
    Tool("show", "Read an entry or source whole.", _plain("key")),
    Tool(
        "list",
        "List entries, newest first.",
        {**_plain("kinds tags"), "where": "Field values"},
        {"limit": 30},
    ),
    Tool(
        "why",
        "What explains a piece of code.",
        {"path": "PATH or PATH:LINE", "diff": "Or revisions; HEAD warns about uncommitted work"},
        {"limit": FEW_HITS},
    ),
    Tool(
        "recall", "Only what is relevant to a plan, an error or files; often nothing.", _plain("text files")
    ),
    Tool("brief", "What to know before you start.", {}, is_prose=True),
    Tool("log", "Who changed what, and why.", _plain("key"), {"limit": 20}),
    Tool("related", "An entry's links and replacements.", _plain("key")),
    Tool("deadlines", "Tasks that are late or due soon.", {}, {"limit": 30}),
    Tool(
        "add",
        "Record what the user asks you to remember. Search first. No secrets.",
        {
            "title": "The statement, in one line",
            "body": "Why, and the evidence",
            "kind": "",
            "anchors": "The code it is about: path[:symbol or :lines]",
            "fields": "Such as when, rejected, severity, due",
        },
    ),
    Tool("edit", "Change an entry; what you leave out stays.", _plain("key title body anchors fields unset")),
    Tool("mark", "Set the status of an incident, task or question.", _plain("key status text")),
    Tool("comment", "Note progress on an entry.", _plain("key text")),
    Tool("dispute", "Flag an entry that seems wrong.", _plain("key reason")),
)
