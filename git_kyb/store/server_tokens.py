"""The file of a server's tokens. It holds hashes, and lies where no push or clone carries it."""

import hashlib
import hmac
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from git_kyb.errors import KybError
from git_kyb.git.files import replace_file
from git_kyb.git.locks import locked
from git_kyb.git.repository import Repository
from git_kyb.text.times import iso

_FILE = "tokens.json"


class Token(NamedTuple):
    name: str
    role: str
    created: str
    # A slow hash would add nothing: the secret is 256 random bits, not a password.
    sha256: str

    @classmethod
    def of(cls, name: str, role: str, secret: str) -> "Token":
        return cls(name, role, iso(int(time.time())), _hashed(secret))

    def is_opened_by(self, secret: str) -> bool:
        return hmac.compare_digest(self.sha256.encode(), _hashed(secret).encode())


def new_secret() -> str:
    """A new random token, with a prefix by which the secret scanner recognizes it."""
    return f"kybt_{secrets.token_hex(32)}"


def read(repository: Repository) -> list[Token]:
    path = repository.state_path(_FILE)
    try:
        with open(path, "rb") as file:
            return [Token(*(str(row[name]) for name in Token._fields)) for row in json.load(file)]
    except FileNotFoundError:
        return []
    except (OSError, ValueError, TypeError, KeyError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is damaged"
        raise KybError(
            f"cannot read the tokens in {path}: {cause}",
            "fix that file, or delete it and add the tokens again",
            code="tokens",
        ) from None


@contextmanager
def changing(repository: Repository) -> Iterator[list[Token]]:
    """Yield the list of tokens under a lock, and save it when the block ends."""
    with locked(repository, "tokens"):
        held = read(repository)
        yield held
        text = json.dumps([token._asdict() for token in sorted(held)], indent=1)
        replace_file(repository.state_path(_FILE), f"{text}\n".encode(), 0o600)


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
