"""Arguments as models send them, beyond what any JSON caller may do."""

from collections.abc import Mapping
from typing import Any

from git_kyb.entry.keys import key_from_title
from git_kyb.entry.quoted_values import unquoted
from git_kyb.registry.parameters import Parameter
from git_kyb.text.plain import secret_kind

_NOTHING = ("null", "none", "undefined")
# Zero is no possible value of these.
_AMOUNTS = ("limit", "budget")


def as_meant(given: Mapping[str, Any], accepted: Mapping[str, Parameter]) -> dict[str, Any]:
    """Drop the placeholders of a model that fills in every argument, and take a title for its key."""
    meant = {}
    for name, value in given.items():
        parameter = accepted.get(name)
        if parameter and parameter.shape == "list":
            value = unquoted(value, f"the argument {name}")
            value = [one for one in value if not _is_blank(one)] if isinstance(value, list) else value
        if parameter and parameter.required:
            meant[name] = _key_for(value) if name == "key" else value
        elif not _is_placeholder(value, parameter):
            meant[name] = value
    return meant


def _is_blank(value: object) -> bool:
    return value in (None, [], {}) or (isinstance(value, str) and not value.strip())


def _is_placeholder(value: object, parameter: Parameter | None) -> bool:
    if parameter is None or _is_blank(value):
        return _is_blank(value)
    if parameter.name in _AMOUNTS and value in (0, "0"):
        return True
    return parameter.shape != "text" and isinstance(value, str) and value.strip().lower() in _NOTHING


def _key_for(value: object) -> object:
    """The brief names an entry by its title alone where the key was made from that."""
    is_title = isinstance(value, str) and " " in value.strip() and not secret_kind(value)
    return key_from_title(str(value)) if is_title else value
