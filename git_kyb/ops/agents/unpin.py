"""`unpin`: taking an entry's pin away."""

from collections.abc import Sequence
from typing import Annotated

from git_kyb.memory.memory import Memory
from git_kyb.ops.agents.brief_profiles import (
    OFF,
    PROFILES,
)
from git_kyb.ops.agents.pin import Pinned, Private, named_profiles, set_pins
from git_kyb.ops.decorator import operation
from git_kyb.read.corpus import Corpus
from git_kyb.registry.parameters import Arg
from git_kyb.registry.shared_arguments import Key


@operation
def unpin(
    memory: Memory,
    key: Key,
    *,
    profiles: Annotated[Sequence[str], Arg("Only in this profile. Repeat for more.", "--profile", "P")] = (),
    private: Private = False,
) -> Pinned:
    """Remove an entry's pin. With --private, the team's pin stays for everyone else.

    Example:
        git kyb unpin never-force-push --profile compact
    """
    located = Corpus(memory).locate(key)
    return set_pins(
        memory, located, "unpin", dict.fromkeys(named_profiles(profiles) or PROFILES, OFF), private
    )
