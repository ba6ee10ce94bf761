"""The moments at which an agent is briefed, and what is pinned for each.

The team's pin is the entry's `pin` field: a mode, or a mode for each profile. One user's pin is a
setting, `kyb.pin.KEY.PROFILE`, so that it is in nothing that is shared. It overrides the team's.
"""

from typing import NamedTuple

from git_kyb.entry.fields import Value
from git_kyb.entry.keys import is_key
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput
from git_kyb.git.config import BOOLEANS, Config
from git_kyb.text.plain import quoted

FULL, INDEX, OFF = "full", "index", "off"
OWN_PINS = "kyb.pin."
# The profiles of a pin that names none.
USUAL = ("session-start", "compact")


class Profile(NamedTuple):
    name: str
    tokens: int
    # Whether the brief goes on, past what is pinned or urgent, to the branch and the index.
    lists_the_rest: bool = True


PROFILES = {
    profile.name: profile
    for profile in (Profile("session-start", 2000), Profile("compact", 1000), Profile("turn", 250, False))
}


def profile_named(text: str) -> Profile:
    name = text.strip().lower().replace("_", "-").replace(" ", "-")
    if name not in PROFILES:
        raise InvalidInput(f"{quoted(text)} is not a profile", f"use one of: {', '.join(PROFILES)}")
    return PROFILES[name]


def team_pins(entry: Entry) -> dict[str, str]:
    """Return the mode of the entry's pin in each profile. A hand-written `pin` may be `true` or a list."""
    value = entry.fields.get("pin", OFF)
    if isinstance(value, str):
        value = [value] if value.lower() in PROFILES else dict.fromkeys(USUAL, value)
    stated = value if isinstance(value, dict) else dict.fromkeys(map(str, value), FULL)
    return {name.lower(): mode for name, text in stated.items() if (mode := _mode(str(text))) != OFF}


def as_field(pins: dict[str, str]) -> Value | None:
    modes = set(pins.values())
    if pins.keys() == set(USUAL) and len(modes) == 1:
        return modes.pop()
    return {name: pins[name] for name in sorted(pins)} or None


def own_pins(config: Config, profile: str) -> dict[str, str]:
    """Return the mode of each key that the user has pinned or unpinned (`off`) in this profile."""
    return {
        key: _mode(values[-1])
        for name, values in config.values.items()
        if name.startswith(OWN_PINS)
        and name.endswith(f".{profile}")
        and is_key(key := name[len(OWN_PINS) : -len(profile) - 1])
    }


def _mode(text: str) -> str:
    word = text.strip().lower()
    return INDEX if word == INDEX else OFF if BOOLEANS.get(word) is False else FULL
