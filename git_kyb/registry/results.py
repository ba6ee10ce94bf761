"""What operations return, and its one spelling as JSON."""

from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any

from git_kyb.entry.model import Entry
from git_kyb.entry.record import to_record
from git_kyb.errors import KybError
from git_kyb.text.plain import legible

_PLAIN = (type(None), bool, int, float)


class ExactText(str):
    """Text whose bytes a caller must be able to recover, so that JSON keeps its surrogate escapes."""


class Advice(str):
    """A hint that teaches something, so that a person needs it only the first few times."""

    name = ""

    @classmethod
    def named(cls, name: str, text: str) -> "Advice":
        advice = cls(text)
        advice.name = name
        return advice


@dataclass(kw_only=True)
class Result:
    notices: list[str] = field(default_factory=list)

    @property
    def has_problems(self) -> bool:
        """Whether the work was done but found something wrong, which a command reports with exit code 1."""
        return False

    @property
    def exit_code(self) -> int:
        return int(self.has_problems)


def to_json(value: Any) -> Any:
    """A result as plain data. An entry's fields stand beside those of the result that holds it."""
    if type(value) in _PLAIN or (type(value) is str and value.isascii()):
        return value
    if isinstance(value, str):
        # Strict parsers refuse the lone surrogates that stand for the bytes of a name that is not UTF-8.
        return value if isinstance(value, ExactText) else legible(value)
    if isinstance(value, int | float | None):
        return value
    if isinstance(value, dict):
        return {to_json(name): to_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple) or not is_dataclass(value):
        return [to_json(item) for item in value]
    data: dict[str, Any] = {}
    for name in _field_names(value.__class__):
        item = getattr(value, name)
        if isinstance(item, Entry):
            data.update(to_record(item, complete=True))
        else:
            data[name] = to_json(item)
    return data


@cache
def _field_names(kind: Any) -> list[str]:
    return sorted((member.name for member in fields(kind)), key=lambda name: name == "notices")


def error_json(error: KybError) -> dict[str, Any]:
    """An error as plain data. Its message may quote the input, so secrets are redacted."""
    from git_kyb.text.secrets import redact

    message, hint = (legible(redact(text)) for text in (error.message, error.hint))
    return {"code": error.code, "message": message, "hint": hint, **error.details}
