"""What a guest of a team's server is not told: where things are on that machine, and its remotes' URLs."""

import os
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import TypeVar, cast

from git_kyb.errors import KybError
from git_kyb.git.repository import Repository
from git_kyb.git.run import without_credentials
from git_kyb.index.meaning.model_files import cache_folder
from git_kyb.store.bare_store import data_folder

Value = TypeVar("Value")

HIDDEN = "(hidden)"
_NAMES_A_PLACE = re.compile(r".*\.(push)?url|kyb\.globalremote|kyb\.model")
_REST = r"[^\s'\"`,;)]*"
_ANY_PLACE = re.compile(rf"(?:(?<![\w/])~?/\w|\b\w+://){_REST}")
# Errors with these codes quote git or the system, and so can name any path.
_CODES_THAT_QUOTE = ("git", "io", "signing", "checked_out")


def without_known_places(repository: Repository, text: str) -> str:
    """Hide this machine's known paths and URLs. Other paths stay, as the text may quote the guest."""
    if "/" not in text:
        return text
    places = sorted({place.rstrip("/") for place in _places(repository)} - {""}, key=len, reverse=True)
    return re.sub(rf"(?<![\w/.])(?:{'|'.join(map(re.escape, places))})(?!\w){_REST}", HIDDEN, text)


def without_any_place(repository: Repository, told: Value) -> Value:
    """Hide every absolute path and URL in a text, or in a result, which is changed in place."""
    if isinstance(told, str):
        return cast(Value, _ANY_PLACE.sub(HIDDEN, without_known_places(repository, told)))
    if isinstance(told, list):
        return cast(Value, [without_any_place(repository, item) for item in told])
    if isinstance(told, dict):
        return cast(Value, {name: without_any_place(repository, item) for name, item in told.items()})
    for field in fields(told) if is_dataclass(told) else ():
        setattr(told, field.name, without_any_place(repository, getattr(told, field.name)))
    return told


def for_a_guest(repository: Repository, error: KybError) -> KybError:
    cleared = without_any_place if error.code in _CODES_THAT_QUOTE else without_known_places
    error.message, error.hint = cleared(repository, error.message), cleared(repository, error.hint)
    error.args = (error.message,)
    return error


def _places(repository: Repository) -> Iterator[str]:
    own = (repository.work_tree, repository.git_dir, repository.common_dir)
    yield from filter(None, (*own, os.path.expanduser("~"), data_folder(), cache_folder()))
    for name, values in repository.config.values.items():
        if _NAMES_A_PLACE.fullmatch(name):
            yield from (without_credentials(value) for value in values if re.match(r"\.*/|.*:", value))
