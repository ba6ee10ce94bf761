"""Finding a group by the name that the user typed."""

import re

from git_kyb.errors import InvalidInput, NotFound
from git_kyb.git.run import without_credentials
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import GROUP, GROUP_NAME, Group, known_groups
from git_kyb.text.plain import quoted


def find_group(memory: Memory, name: str) -> Group | None:
    return next((group for group in known_groups(memory.repository) if group.name == name), None)


def required_group(memory: Memory, name: str) -> Group:
    if group := find_group(memory, name):
        return group
    raise NotFound(f"there is no group {name}", "`git kyb group list` shows the groups")


def checked_group_name(text: str) -> str:
    name = text.strip().lower().removeprefix(GROUP)
    if not re.fullmatch(GROUP_NAME, name):
        # A URL in its place is the likely slip, and may hold a password.
        raise InvalidInput(
            f"{'that' if '@' in text else quoted(without_credentials(text))} is not a name for a group",
            "use up to 50 of a-z, 0-9, dots, dashes and underscores: git kyb group add NAME URL",
        )
    return name
