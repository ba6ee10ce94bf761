"""Git config, read once."""

import os

from git_kyb.entry.text import quoted
from git_kyb.errors import InvalidInput
from git_kyb.git.run import run_git

BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0", ""), False),
}


class Config:
    def __init__(self, values: dict[str, list[str]]) -> None:
        self.values = values

    @classmethod
    def read(cls, git_dir: str) -> "Config":
        values: dict[str, list[str]] = {}
        for record in run_git(git_dir, ["config", "--null", "--list"]).output.split(b"\0")[:-1]:
            name, has_value, value = os.fsdecode(record).partition("\n")
            values.setdefault(name, []).append(value if has_value else "true")
        return cls(values)

    def all(self, name: str) -> list[str]:
        section, _, rest = name.partition(".")
        subsection, dot, variable = rest.rpartition(".")
        return self.values.get(f"{section.lower()}.{subsection}{dot}{variable.lower()}", [])

    def get(self, name: str) -> str | None:
        values = self.all(name)
        return values[-1] if values else None

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.get(name)
        if value is None:
            return default
        if value.lower() not in BOOLEANS:
            raise InvalidInput(
                f"the setting {name} is {quoted(value)}, which is neither true nor false",
                f"run: git config {name} {str(default).lower()}",
            )
        return BOOLEANS[value.lower()]

    def number(self, name: str, default: int) -> int:
        value = self.get(name)
        if value is None:
            return default
        if not (value.strip().isdecimal() and len(value) < 12):
            raise InvalidInput(
                f"the setting {name} is {quoted(value)}, which is not a whole number",
                f"run: git config {name} {default}",
            )
        return int(value)
