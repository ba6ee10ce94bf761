"""`serve token revoke`: taking a token back."""

from dataclasses import dataclass

from git_kyb.errors import NotFound
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.setup.serve_token_add import Name, token_named
from git_kyb.registry.results import Result
from git_kyb.store import server_tokens
from git_kyb.text.plain import quoted


@dataclass
class Revoked(Result):
    name: str
    role: str


@operation
def revoke_token(memory: Memory, name: Name) -> Revoked:
    """Revoke a token. A running server refuses it from the next request on.

    Example:
        git kyb serve token revoke ci-bot
    """
    with server_tokens.changing(memory.repository) as held:
        found = token_named(held, name.strip())
        if found is None:
            raise NotFound(
                f"there is no token named {quoted(name)}", "`git kyb serve token list` has the names"
            )
        held.remove(found)
    return Revoked(found.name, found.role)
