"""Arguments that several operations take, each described once."""

from typing import Annotated, TypeAlias

from git_kyb.registry.parameters import Arg

Key: TypeAlias = Annotated[str, Arg("The entry's key, or its start.", metavar="KEY")]


Expect: TypeAlias = Annotated[
    str | None, Arg("Write only if the entry has not changed since this version.", metavar="VERSION")
]
NewKey: TypeAlias = Annotated[str | None, Arg("The entry's name; by default made from the title.")]
Overwrite: TypeAlias = Annotated[bool, Arg("Overwrite the entry that has this key.")]
Revive: TypeAlias = Annotated[bool, Arg("Write it although this key or statement was retracted.")]
Scope: TypeAlias = Annotated[
    str | None,
    Arg(
        "Who sees it: repo (the team), private (only this clone), global (you,"
        " in every repository) or group:NAME (several repositories)."
    ),
]


GroupName: TypeAlias = Annotated[
    str, Arg("What the group is called here; its scope is group:GROUP.", metavar="GROUP")
]
