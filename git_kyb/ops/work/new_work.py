"""What `decide`, `incident` and `task` share: they are `add` with the fields of a kind as options."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.memory.memory import Memory
from git_kyb.ops.remember.add import add
from git_kyb.ops.remember.single_write import Written
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import NewKey, Overwrite, Revive, Scope
from git_kyb.write.field_options import AllowSecret, CommonOptions

Title: TypeAlias = Annotated[str, Arg("What it is, in one line.", metavar="TITLE")]


def field_option(kind: str, name: str, metavar: str = "TEXT", flags: str = "") -> Arg:
    field = fields_of(kind)[name]
    choices = KINDS[kind].statuses if name == "status" else field.choices
    listing = f": {', '.join(choices)}" if choices else ""
    return Arg(
        f"{field.help[0].upper()}{field.help[1:]}{listing}.", flags, name.upper() if choices else metavar
    )


class OpeningOptions(CommonOptions, total=False):
    key: NewKey
    scope: Scope
    replace: Overwrite
    revive: Revive
    allow_secret: AllowSecret


def add_as(memory: Memory, kind: str, title: str, options: Mapping[str, Any]) -> Written:
    own = {"status", *(field.name for field in KINDS[kind].fields)}
    fields = {
        name: value
        for name, value in options.items()
        if name in own and value is not None and value is not False
    }
    rest = {name: value for name, value in options.items() if name not in own}
    rest.update(kind=kind, fields={**options.get("fields", {}), **fields})
    return add(memory, title, **{**rest, "key": rest.get("key") or None})
