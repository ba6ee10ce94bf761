"""`agent install`: setting a coding agent up to use the memory."""

import os
import shutil
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from git_kyb.agents.adapters import Adapter, adapter_named
from git_kyb.agents.files import Action, Files, read_ledger
from git_kyb.agents.installation import Installation
from git_kyb.agents.settings import PROGRAM
from git_kyb.errors import InvalidInput
from git_kyb.git.locks import locked
from git_kyb.git.repository import Repository
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import GLOBAL, REPO
from git_kyb.ops.agents.brief import brief
from git_kyb.ops.decorator import operation
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.store.bare_store import data_folder

Name: TypeAlias = Annotated[
    str, Arg("claude, codex, cursor, gemini, copilot, opencode or generic.", metavar="AGENT")
]
User: TypeAlias = Annotated[
    bool, Arg("Use your own settings, which apply to every repository, instead of this project's.")
]
DryRun: TypeAlias = Annotated[bool, Arg("List what would change; write nothing.")]
_LEDGER = "agents.json"


@dataclass
class AgentFile:
    path: str
    action: Action
    parts: list[str]


@dataclass
class AgentSetUp(Result):
    agent: str
    # `install` or `uninstall`.
    op: str
    user: bool
    files: list[AgentFile]
    changed: bool
    dry_run: bool
    hints: list[str]


@operation
def agent_install(
    memory: Memory,
    name: Name,
    *,
    user: User = False,
    with_brief: Annotated[
        bool, Arg("Copy the brief into the agent's instruction file; run this again to refresh it.")
    ] = False,
    each_turn: Annotated[bool, Arg("Also add a short brief (the profile `turn`) to every prompt.")] = False,
    no_recall: Annotated[
        bool, Arg("Leave out the hooks that recall entries for each prompt, file and failed command.")
    ] = False,
    dry_run: DryRun = False,
) -> AgentSetUp:
    """Give a coding agent the MCP server, a skill, hooks and a block in its instruction file.

    The agent then starts each conversation with a summary of the memory (`git kyb brief`), is told what
    is relevant to each prompt, file and failed command, and proposes what it learned for your review.
    Everything else in its files stays as it is. Repeat the command to upgrade an older set-up.

    Example:
        git kyb agent install claude
        git kyb agent install generic --with-brief
    """
    adapter = adapter_named(name)
    if each_turn and "turn" not in adapter.hooks.events:
        raise InvalidInput(f"{adapter.name} has no hook that adds to a prompt", "leave out --each-turn")
    if with_brief and user and not adapter.user.instructions:
        raise InvalidInput(
            f"{adapter.name} has no instruction file for a user", "leave out --with-brief or --user"
        )
    result = apply_set_up(
        memory,
        adapter,
        "install",
        lambda one: one.put_in(with_brief=with_brief, each_turn=each_turn, with_recall=not no_recall),
        user,
        dry_run,
    )
    if not shutil.which(PROGRAM):
        memory.notice(f"{PROGRAM} is not on the PATH, where the agent will look for it")
    if result.changed and not dry_run:
        result.hints = [adapter.next, *([] if user else ["Commit these files to set up the whole team."])]
    return result


def was_set_up_here(repository: Repository) -> bool:
    """Whether `agent install` was run in this very clone, and not in one that it is a copy of."""
    return os.path.realpath(repository.common_dir) in read_ledger(repository.state_path(_LEDGER))


def apply_set_up(
    memory: Memory, adapter: Adapter, op: str, plan: Callable[[Installation], None], user: bool, dry_run: bool
) -> AgentSetUp:
    """Run `plan` on the agent's files and, unless this is a dry run, write them."""
    repository = memory.repository
    if not (user or repository.work_tree):
        raise InvalidInput("there is no work tree here", "run this in a project's checkout, or give --user")

    def text_of_brief() -> str:
        # A project's file is read by the whole team, and the user's own in every project.
        return brief(memory, scope=GLOBAL if user else REPO, is_for_others=True).text

    with nullcontext() if user or dry_run else locked(repository, "setup"):
        ledger = os.path.join(data_folder(), _LEDGER) if user else repository.state_path(_LEDGER)
        files = Files(None if user else repository.work_tree, ledger)
        plan(Installation(adapter, files, text_of_brief, memory.notice))
        if not user:
            here, entry = (
                files.notes_on(os.path.realpath(repository.common_dir)),
                f"{adapter.name} in {files.top}",
            )
            here.pop(entry, None)
            here.update({entry: "installed"} if op == "install" else {})
        if not dry_run:
            files.write()
    rows = [AgentFile(file.name, file.action, file.parts) for file in files]
    changed = any(row.action != "unchanged" for row in rows)
    return AgentSetUp(adapter.name, op, user, rows, changed, dry_run, [])
