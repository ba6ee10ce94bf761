"""Who is asking, from where, and what they may reach."""

import hmac
import ipaddress
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.requests import Request

from git_kyb.errors import KybError, Refused
from git_kyb.git.repository import Repository
from git_kyb.memory.memory import Memory
from git_kyb.registry.table import EVERY_ROW, Operation
from git_kyb.store import server_tokens


class Caller(NamedTuple):
    # The name of the caller's token; None for the owner of the clone, who writes under git's identity.
    guest: str | None
    agent: str | None
    # Why the caller may not write; None if they may.
    read_only: str | None

    @property
    def operations(self) -> list[Operation]:
        """The operations that the console should offer to this caller."""
        return [
            row
            for row in served_rows(to_team=self.guest is not None)
            if not (row.writes and self.read_only) and (row.for_agents or not self.agent)
        ]


def served_rows(*, to_team: bool) -> list[Operation]:
    return [row for row in EVERY_ROW if row.served == "team" or (row.served and not to_team)]


@dataclass(frozen=True)
class Access:
    repository: Repository
    # The one token of a console on loopback. None on a team's server, which takes named tokens.
    owner_token: str | None
    # Set if an agent started the server, which must not get a person's rights that way.
    owner_agent: str | None = None
    read_only: bool = False
    # The names of this machine, and those under which a proxy passes requests on.
    own_names: Collection[str] = ()
    proxy_names: Collection[str] = ()
    # Whether guests see the text of commits and documents. The owner always does.
    shares_sources: bool = False

    def check_source(self, request: Request) -> None:
        """Refuse a request with a foreign Host or Origin.

        Another site can aim a browser here, also by pointing a name of its own at this address.
        """
        host = request.headers.get("host", "").lower()
        name = _host_name(f"//{host}")
        is_ours = name in ("localhost", *self.own_names, *self.proxy_names)
        if not (is_ours or _is_own_address(name, request)):
            raise Refused(
                "this server does not answer to that Host",
                "use the address that `git kyb serve` printed, or start it with --allow-host NAME",
                code="host",
            )
        origin = request.headers.get("origin", f"http://{host}").lower()
        if origin not in (f"http://{host}", f"https://{host}") and _host_name(origin) not in self.proxy_names:
            raise Refused(
                "pages of another origin may not use this server",
                "open its own console; behind a proxy, start it with --allow-host NAME",
                code="origin",
            )

    def caller(self, request: Request) -> Caller:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        read_only = "this server is read-only" if self.read_only else None
        if secret and self.owner_token and hmac.compare_digest(secret.encode(), self.owner_token.encode()):
            return Caller(None, self.owner_agent, read_only)
        for token in self._named_tokens() if secret and not self.owner_token else ():
            if token.is_opened_by(secret):
                if token.role not in ("agent", "person"):
                    read_only = read_only or f"the token of {token.name} may only read"
                return Caller(token.name, token.name if token.role == "agent" else None, read_only)
        source = "`git kyb serve` printed" if self.owner_token else "`git kyb serve token add` made"
        raise KybError(
            "this token is not known here" if secret else "this request has no token",
            f"send `Authorization: Bearer TOKEN` with the one that {source}",
            code="unauthorized",
        )

    def memory(self, caller: Caller) -> Memory:
        """Make a Memory for one request, since threads may share neither a Memory nor its Repository."""
        own = self.repository
        memory = Memory(
            Repository(own.git_dir, own.common_dir, own.work_tree),
            caller.agent,
            guest=caller.guest,
            sees_sources=self.shares_sources or caller.guest is None,
        )
        memory.has_helper = True
        return memory

    def _named_tokens(self) -> list[server_tokens.Token]:
        """Read the tokens anew for each request, so that a revocation holds at once."""
        try:
            return server_tokens.read(self.repository)
        except KybError:
            raise KybError(
                "the server cannot read its tokens",
                "`git kyb serve token list` in its clone tells why",
                code="tokens",
            ) from None


def _host_name(url: str) -> str:
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 (raises if it is no number)
    except ValueError:
        return ""
    return "" if "@" in parts.netloc or parts.path else (parts.hostname or "").removesuffix(".")


def _is_own_address(name: str, request: Request) -> bool:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return False
    return address.is_loopback or str(address) == request.scope["server"][0].removeprefix("::ffff:")
