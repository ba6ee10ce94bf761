"""`serve token list`: who holds a token."""

from dataclasses import dataclass

from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.registry.results import Result
from git_kyb.store import server_tokens


@dataclass
class Holder:
    name: str
    role: str
    created: str


@dataclass
class Holders(Result):
    tokens: list[Holder]


@operation
def list_tokens(memory: Memory) -> Holders:
    """List who has a token for `git kyb serve --host`, and in which role.

    Example:
        git kyb serve token list
    """
    return Holders([Holder(one.name, one.role, one.created) for one in server_tokens.read(memory.repository)])
