"""The errors that reach a user. Each names its cause and the way to mend it."""

from collections.abc import Mapping


class KybError(Exception):
    """Something failed. `code` is stable, for programs; `hint` says what to do next."""

    exit_code = 1
    code = "failed"

    def __init__(
        self,
        message: str,
        hint: str,
        *,
        code: str | None = None,
        details: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.details = dict(details or {})
        if code:
            self.code = code

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.message, self.hint), self.__dict__


class InvalidInput(KybError):
    """An argument, a field value or a file cannot be understood."""

    exit_code = 2
    code = "invalid"


class NotFound(KybError):
    """No such entry or version."""

    exit_code = 3
    code = "not_found"


class Conflict(KybError):
    """The store is not in the state that the write assumed."""

    exit_code = 4
    code = "conflict"


class Refused(KybError):
    """A rule forbids it; `code` says which (`secret`, `tombstone`, `limit`, `not_allowed`...)."""

    exit_code = 5
    code = "not_allowed"
