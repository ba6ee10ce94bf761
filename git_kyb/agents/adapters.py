"""What git kyb knows about each coding agent, read from one file for each in install/agents."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from git_kyb.errors import InvalidInput
from git_kyb.shipped import shipped_folder, shipped_text

# The events that `--no-recall` leaves out.
RECALL_EVENTS = ("prompt", "tool", "failure", "compact")
_VARIABLE = re.compile(r"\$\{(\w+):-([^}]*)\}")


class Server(NamedTuple):
    file: str
    key: str = "mcpServers"
    # What the server's entry holds besides the command.
    entry: Mapping[str, Any] = {}
    # The variables to pass on, for an agent that starts its servers with next to none.
    env_vars: Sequence[str] = ()
    # OpenCode's form: the program and its arguments are one list, and `env` is called `environment`.
    has_command_list: bool = False


class AgentPaths(NamedTuple):
    """Paths from the top of the work tree, or ones that start with `~` or `${VARIABLE:-DEFAULT}`."""

    servers: Sequence[Server]
    skills: str
    hooks: str = ""
    # The instruction files. The first that exists is used; if none does, the first is created.
    instructions: Sequence[str] = ()
    # Files that the agent reads in place of those, unless they are empty.
    overrides: Sequence[str] = ()
    # Other agents' instruction files that it reads as well.
    also_reads: Sequence[str] = ()


class Hooks(NamedTuple):
    # The vendor's name for each of `start`, `stop`, `turn` and the RECALL_EVENTS that it has.
    events: Mapping[str, str] = {}
    # For an event, the tools or triggers to which its hook is limited.
    matchers: Mapping[str, str] = {}
    # The shipped JavaScript file, for an agent that takes its hooks in that form.
    plugin: str = ""
    # Whether a hook can tell from its input that a command failed.
    tells_failure: bool = True
    # The entry of one hook. An empty text in it is replaced by the command.
    entry: Mapping[str, Any] = {}
    # Whether the agent shows what a hook wrote to standard error, even though the hook succeeded.
    shows_errors: bool = False
    # Whether an event lists groups, each with `hooks` of its own.
    is_grouped: bool = True
    version: int | None = None
    # The keys of a hook's answer that carry text for the model.
    context: Sequence[str] = ("hookSpecificOutput",)
    # The agent cuts text for the model that is longer than this.
    most_tokens: int | None = None
    shows_messages: bool = True
    # The other agents that run these hooks too, and the keys of a hook's input that identify this agent.
    also_run_by: Sequence[str] = ()
    signs: Sequence[str] = ()


class Rules(NamedTuple):
    """The rule files, and folders of them, that the agent loads by itself."""

    # From the top of the work tree down to the folder in which it works.
    at_start: Sequence[str] = ()
    # There too, but only if none of its own instruction files is there.
    otherwise: Sequence[str] = ()
    # There, and in any folder above a file that it reads.
    on_touch: Sequence[str] = ()
    # Whether `@path` in one of them loads that file too.
    follows_imports: bool = False


class Adapter(NamedTuple):
    name: str
    title: str
    # What is left for the user to do.
    next: str
    project: AgentPaths
    user: AgentPaths
    hooks: Hooks
    rules: Rules
    # A file that the agent stops reading once it has its own, so that one created by us must import it.
    imports: str = ""
    # The agent reads no more of an instruction file than this.
    instruction_bytes: int | None = None
    # The setting in the agent's hooks file that renames the instruction file.
    instructions_setting: Sequence[str] = ()


def agent_names() -> list[str]:
    files = os.listdir(shipped_folder("agents"))
    return sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml"))


@cache
def adapter_named(text: str) -> Adapter:
    name = text.strip().lower()
    if name not in agent_names():
        from git_kyb.text.plain import quoted

        raise InvalidInput(f"{quoted(text)} is not a known agent", f"use one of: {', '.join(agent_names())}")
    data = tomllib.loads(shipped_text("agents", f"{name}.toml"))
    passed = data.pop("env_vars", ())
    for level in ("project", "user"):
        servers = [Server(**one, env_vars=passed) for one in data[level]["servers"]]
        data[level] = AgentPaths(**data[level] | {"servers": servers})
    return Adapter(name, hooks=Hooks(**data.pop("hooks", {})), rules=Rules(**data.pop("rules", {})), **data)


def expanded(path: str) -> str:
    return os.path.expanduser(_VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[2], path))
