"""Telling a coding agent from a person, and giving each agent one name."""

import os
import re
from collections.abc import Mapping

_OWN = "KYB_AGENT"
# Several agents set this one, each to a name of its own.
_SHARED = "AI_AGENT"
# Claude's IDE extensions set this one in a person's terminal too.
_DOUBTFUL = "CLAUDECODE"
# The first that is set gives the name. hooks/hook.sh lists them too.
KNOWN_AGENTS = {
    "CODEX_SANDBOX": "codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "codex",
    "CODEX_THREAD_ID": "codex",
    "CURSOR_AGENT": "cursor",
    "GEMINI_CLI": "gemini",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT": "copilot",
    "OPENCODE": "opencode",
    "ANTIGRAVITY_AGENT": "antigravity",
    "CLAUDE_CODE_CHILD_SESSION": "claude",
    _SHARED: "agent",
    _DOUBTFUL: "claude",
}
# What an agent calls itself holds one of these.
_SPELLINGS = {name: name for name in KNOWN_AGENTS.values() if name != "agent"} | {
    "visual studio code": "copilot"
}
# What editors call themselves. Tools for agents borrow VS Code's name, so its extension vouches for it.
_EDITORS = r"(?i)(?:neovim|helix|eglot|emacs|zed|sublime text|vim|coc\.nvim|kate|kakoune)\b"


def usual_name(name: str) -> str:
    """The one name of an agent that has several, as `codex` for `codex-mcp-client`."""
    return next((usual for part, usual in _SPELLINGS.items() if part in name.lower()), name)


def agent_variables() -> list[str]:
    """The variables that mark this process as an agent's; none for a person's."""
    found = _marks_in(os.environ)
    return _marks_in(as_with_a_terminal(os.environ)) if found and os.isatty(0) else found


def as_with_a_terminal(environment: Mapping[str, str]) -> dict[str, str]:
    """Drop the mark that a person's terminal may have too. Claude Code gives its own commands no terminal."""
    is_person = _marks_in(environment) == [_DOUBTFUL]
    return {name: value for name, value in environment.items() if not (is_person and name == _DOUBTFUL)}


def _marks_in(environment: Mapping[str, str]) -> list[str]:
    return [variable for variable in (_OWN, *KNOWN_AGENTS) if environment.get(variable, "").strip()]


def agent_from_environment() -> str | None:
    for variable in agent_variables():
        value = os.environ[variable].strip()[:100]
        if variable == _SHARED and value[0].isalpha() and value.isprintable() and value.lower() != "true":
            return usual_name(value)
        return KNOWN_AGENTS.get(variable, value)
    return None


def agent_behind(client: str) -> str:
    """The name for an MCP client. A known client says more than variables that it may only have inherited."""
    if client in _SPELLINGS.values() and _OWN not in agent_variables():
        return client
    return agent_from_environment() or client


def agent_behind_editor(client: str, *, says_it_is_one: bool = False) -> str | None:
    """The name for a language server's client; None for a person's editor. Agents start such servers too."""
    if not (says_it_is_one or re.match(_EDITORS, client)):
        return agent_behind(usual_name(client))
    # An editor is no less a person's than the terminal that it was started in.
    return agent_from_environment() if _marks_in(as_with_a_terminal(os.environ)) else None


def way_for_a_person(variables: list[str]) -> str:
    """Why the caller counts as an agent, and what a person who was taken for one can do."""
    if variables == [_DOUBTFUL]:
        return (
            f"{_DOUBTFUL} is set and the input is not a terminal, so you were taken for an agent;"
            f" if you are a person, put `env -u {_DOUBTFUL}` before the command"
        )
    return (
        f"you were taken for an agent because of {', '.join(variables)}; if you are a person,"
        " use a terminal where that is not set"
    )
