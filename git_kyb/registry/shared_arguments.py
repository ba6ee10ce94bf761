"""Arguments that several operations take, each described once."""

from typing import Annotated, TypeAlias

from git_kyb.registry.parameters import Arg

Key: TypeAlias = Annotated[str, Arg("The entry's key.", metavar="KEY")]


Expect: TypeAlias = Annotated[
    str | None, Arg("Write only if the entry is still as it was in this version.", metavar="VERSION")
]
NewKey: TypeAlias = Annotated[str | None, Arg("The entry's name; by default made from the title.")]
Overwrite: TypeAlias = Annotated[bool, Arg("Overwrite the entry that has this key.")]
Revive: TypeAlias = Annotated[bool, Arg("Bring back what was retracted.")]
Scope: TypeAlias = Annotated[str | None, Arg("Where to write: repo, private, global or group:NAME.")]


GroupName: TypeAlias = Annotated[
    str, Arg("What the group is called here; its scope is group:GROUP.", metavar="GROUP")
]
