"""`unfreeze`: letting a scope take writes again."""

from git_kyb.errors import KybError
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import FROZEN, is_frozen
from git_kyb.ops.decorator import operation
from git_kyb.ops.share.freeze import Frozen, Scope, set_frozen


@operation
def unfreeze(memory: Memory, scope: Scope) -> Frozen:
    """Make a frozen scope writable again.

    Example:
        git kyb unfreeze group:platform
    """
    scope = memory.scope(scope)
    changed = set_frozen(memory, scope, False)
    if is_frozen(memory.repository, scope):
        raise KybError(
            f"{scope} is frozen by a config file that git kyb does not write",
            f"`git config --show-origin --get-all {FROZEN}` names that file",
            code="config",
        )
    return Frozen(scope, False, changed)
