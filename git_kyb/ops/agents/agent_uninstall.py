"""`agent uninstall`: taking a coding agent's set-up out again."""

from git_kyb.agents.adapters import adapter_named
from git_kyb.agents.installation import Installation
from git_kyb.memory.memory import Memory
from git_kyb.ops.agents.agent_install import AgentSetUp, DryRun, Name, User, apply_set_up
from git_kyb.ops.decorator import operation


@operation
def agent_uninstall(memory: Memory, name: Name, *, user: User = False, dry_run: DryRun = False) -> AgentSetUp:
    """Remove what `agent install` added, and leave each file as it was before. The memory stays.

    Example:
        git kyb agent uninstall claude
    """
    result = apply_set_up(memory, adapter_named(name), "uninstall", Installation.take_out, user, dry_run)
    result.files = [file for file in result.files if file.action != "unchanged"]
    return result
