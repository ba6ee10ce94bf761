"""The named tokens of a team's server: `serve token add`, `list` and `revoke`."""

import re
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from git_kyb.entry.text import quoted, secret_kind
from git_kyb.errors import Conflict, InvalidInput, NotFound
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.store import server_tokens

Name: TypeAlias = Annotated[str, Arg("Who holds it. Their commits carry this name.", metavar="NAME")]
ROLES = ("read", "agent", "person")
# What git keeps unchanged in an author's name and address.
_NAME = re.compile(r"[^\W_](?:[\w.+-]{0,62}[^\W_])?")


@dataclass
class Holder:
    name: str
    role: str
    created: str


@dataclass
class NewToken(Result):
    name: str
    role: str
    token: str


@dataclass
class Holders(Result):
    tokens: list[Holder]


@dataclass
class Revoked(Result):
    name: str
    role: str


@operation
def add_token(
    memory: Memory,
    name: Name,
    *,
    role: Annotated[str, Arg("What it may do: read, agent (the default) or person.")] = "agent",
) -> NewToken:
    """Make a token for `git kyb serve --host`. It is shown once; only its hash is kept, outside git.

    With the role `read` nothing can be written. What an `agent` writes waits for review. A `person`
    can review too.

    Example:
        git kyb serve token add ci-bot --role agent
    """
    name, role = name.strip(), role.strip().lower()
    if not _NAME.fullmatch(name) or secret_kind(name):
        raise InvalidInput(
            f"{quoted(name)} cannot name a token", "use up to 64 letters and digits, with . - _ + inside"
        )
    if role not in ROLES:
        raise InvalidInput(f"{quoted(role)} is not a role", f"use one of: {', '.join(ROLES)}")
    with server_tokens.changing(memory.repository) as held:
        if taken := _named(held, name):
            raise Conflict(
                f"there is a token named {taken.name} already",
                f"choose another name, or first run: git kyb serve token revoke {taken.name}",
                code="exists",
            )
        secret = server_tokens.new_secret()
        held.append(server_tokens.Token.of(name, role, secret))
    return NewToken(name, role, secret)


@operation
def list_tokens(memory: Memory) -> Holders:
    """List who holds a token for `git kyb serve --host`, and in which role.

    Example:
        git kyb serve token list
    """
    return Holders([Holder(one.name, one.role, one.created) for one in server_tokens.read(memory.repository)])


@operation
def revoke_token(memory: Memory, name: Name) -> Revoked:
    """Take a token back. A running server refuses it from the next request on.

    Example:
        git kyb serve token revoke ci-bot
    """
    with server_tokens.changing(memory.repository) as held:
        found = _named(held, name.strip())
        if found is None:
            raise NotFound(
                f"there is no token named {quoted(name)}", "`git kyb serve token list` has the names"
            )
        held.remove(found)
    return Revoked(found.name, found.role)


def _named(held: list[server_tokens.Token], name: str) -> server_tokens.Token | None:
    return next((one for one in held if one.name.casefold() == name.casefold()), None)
