"""Git's settings, which git is asked for again only when their files have changed."""

import os

from git_kyb.entry.text import quoted
from git_kyb.errors import InvalidInput
from git_kyb.git.remembered import Remembered
from git_kyb.git.run import run_git

BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0", ""), False),
}
_settings: Remembered[dict[str, list[str]]] = Remembered()


class Config:
    def __init__(self, values: dict[str, list[str]]) -> None:
        self.values = values

    @classmethod
    def read(cls, git_dir: str, common_dir: str) -> "Config":
        files = usual_files(git_dir, common_dir)
        return cls(_settings.get(git_dir, lambda: _ask_git(git_dir, files), files))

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


def usual_files(git_dir: str, common_dir: str) -> list[str]:
    """The files that git would read settings from, whether or not they exist."""
    home, variables = os.path.expanduser("~"), os.environ
    return [
        variables.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        f"{variables.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config",
        variables.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig",
        f"{common_dir}/config",
        f"{git_dir}/config.worktree",
    ]


def _ask_git(git_dir: str, usual: list[str]) -> tuple[dict[str, list[str]], list[str] | None]:
    """The settings, and every file that they come from or could come from."""
    listing = run_git(git_dir, ["config", "--null", "--list", "--show-origin"]).output
    parts = os.fsdecode(listing).split("\0")[:-1]
    values: dict[str, list[str]] = {}
    files, depends_on_more = dict.fromkeys(usual), False
    for origin, record in zip(parts[::2], parts[1::2], strict=True):
        name, has_value, value = record.partition("\n")
        values.setdefault(name, []).append(value if has_value else "true")
        source = origin.removeprefix("file:") if origin.startswith("file:") else ""
        files[source] = None
        if name.startswith(("include.", "includeif.")):
            files[os.path.join(os.path.dirname(source), os.path.expanduser(value))] = None
            depends_on_more |= name.startswith("includeif.onbranch:") or value.startswith("%(")
    return values, None if depends_on_more else [*filter(None, files)]
