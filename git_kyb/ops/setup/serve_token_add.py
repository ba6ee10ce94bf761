"""`serve token add`: making a token for a team's server."""

import re
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from git_kyb.errors import Conflict, InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.store import server_tokens
from git_kyb.text.plain import quoted, secret_kind

Name: TypeAlias = Annotated[str, Arg("Who will use it. Their commits carry this name.", metavar="NAME")]
ROLES = ("read", "agent", "person")
# What git keeps unchanged in an author's name and address.
_NAME = re.compile(r"[^\W_](?:[\w.+-]{0,62}[^\W_])?")


@dataclass
class NewToken(Result):
    name: str
    role: str
    token: str


@operation
def add_token(
    memory: Memory,
    name: Name,
    *,
    role: Annotated[str, Arg("What it may do: read, agent (the default) or person.")] = "agent",
) -> NewToken:
    """Make a token for `git kyb serve --host`. It is shown once; only its hash is kept, outside git.

    The role `read` cannot write. What the role `agent` writes waits for review. The role `person` can
    also review.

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
        if taken := token_named(held, name):
            raise Conflict(
                f"there is a token named {taken.name} already",
                f"choose another name, or first run: git kyb serve token revoke {taken.name}",
                code="exists",
            )
        secret = server_tokens.new_secret()
        held.append(server_tokens.Token.of(name, role, secret))
    return NewToken(name, role, secret)


def token_named(held: list[server_tokens.Token], name: str) -> server_tokens.Token | None:
    return next((one for one in held if one.name.casefold() == name.casefold()), None)
