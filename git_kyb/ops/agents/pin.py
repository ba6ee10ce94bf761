"""`pin`: putting an entry at the top of every brief."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, InvalidInput, Refused
from git_kyb.git.locks import locked
from git_kyb.memory.memory import Memory
from git_kyb.ops.agents.brief_profiles import (
    FULL,
    INDEX,
    OFF,
    OWN_PINS,
    PROFILES,
    USUAL,
    as_field,
    own_pins,
    profile_named,
    team_pins,
)
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written, change_one
from git_kyb.read.corpus import Corpus, Located
from git_kyb.registry.parameters import Arg, listed
from git_kyb.registry.shared_arguments import Key
from git_kyb.text.plain import quoted
from git_kyb.write.checks import existing
from git_kyb.write.transaction import Draft

Private: TypeAlias = Annotated[bool, Arg("For you alone, in this clone. Nothing shared changes.")]


@dataclass
class Pinned(Written):
    private: bool = False
    # The entry's mode in each profile for this user, after the change.
    profiles: dict[str, str] | None = None


@operation
def pin(
    memory: Memory,
    key: Key,
    *,
    mode: Annotated[
        str, Arg("`full` shows the title and body (the default); `index` only the title.")
    ] = FULL,
    profiles: Annotated[
        Sequence[str],
        Arg(
            "Which briefs: session-start, compact or turn; by default the first two. Repeat for more.",
            "--profile",
            "P",
        ),
    ] = (),
    private: Private = False,
) -> Pinned:
    """Put an entry at the top of every brief that agents get, for the whole team or for you alone.

    Example:
        git kyb pin never-force-push
        git kyb pin release-steps --mode index --profile session-start --private
    """
    if mode.strip().lower() not in (FULL, INDEX):
        raise InvalidInput(f"{quoted(mode)} is not a mode", f"use one of: {FULL}, {INDEX}")
    located = Corpus(memory).locate(key)
    if not located.is_current:
        raise Conflict(
            f"{located.version.key} is {located.standing}",
            f"pin an entry that still applies; `git kyb show {located.version.key}` says more",
        )
    return set_pins(
        memory,
        located,
        "pin",
        dict.fromkeys(named_profiles(profiles) or USUAL, mode.strip().lower()),
        private,
    )


def named_profiles(profiles: Sequence[str]) -> list[str]:
    return [profile_named(name).name for text in listed(profiles) for name in text.split(",")]


def set_pins(memory: Memory, located: Located, op: str, modes: dict[str, str], private: bool) -> Pinned:
    """Set the entry's mode in these profiles. A change for the team also clears the user's own pin."""
    key, entry = located.version.key, located.entry()

    def pinned(draft: Draft, key: str) -> Entry:
        before = existing(draft, key)
        pins = {name: mode for name, mode in (team_pins(before) | modes).items() if mode != OFF}
        return before if pins == team_pins(before) else before.changed({"pin": as_field(pins)})

    own: dict[str, str | None] = dict.fromkeys(modes)
    if private and memory.guest:
        raise Refused("a server keeps no private pins", "pin it in a clone of your own")
    if private:
        written = Written(key, located.scope, located.version.id, False, op, entry.standing, [])
        own |= {name: mode for name, mode in modes.items() if mode != OFF or name in team_pins(entry)}
    else:
        written = change_one(memory, located.address, op, pinned)
        entry = Corpus(memory).locate(located.address).entry()
    now = team_pins(entry)
    if not memory.guest:
        written.changed |= _set_own(memory, key, own)
        config = memory.repository.config
        now |= {name: mode for name in PROFILES if (mode := own_pins(config, name).get(key))}
    return Pinned(
        **vars(written), private=private, profiles={name: mode for name, mode in now.items() if mode != OFF}
    )


def _set_own(memory: Memory, key: str, modes: dict[str, str | None]) -> bool:
    repository = memory.repository
    changes = {
        name: mode for name, mode in modes.items() if own_pins(repository.config, name).get(key) != mode
    }
    for name, mode in changes.items():
        setting = f"{OWN_PINS}{key}.{name}"
        with locked(repository, "setup"):
            change = ["--replace-all", setting, mode] if mode else ["--unset-all", setting]
            repository.git("config", "--local", *change, check=bool(mode))
    repository.reload_config()
    return bool(changes)
