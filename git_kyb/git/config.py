"""Git's settings, which git is asked for again only when their files have changed."""

import os
from functools import cache

from git_kyb.errors import InvalidInput
from git_kyb.git.remembered import Remembered
from git_kyb.git.run import run_git
from git_kyb.text.plain import quoted

BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0", ""), False),
}
_settings: Remembered[dict[str, list[str]]] = Remembered()


class Config:
    def __init__(self, values: dict[str, list[str]]) -> None:
        self.values = values

    @classmethod
    def read(cls, git_dir: str, common_dir: str, work_tree: str | None) -> "Config":
        files = usual_files(git_dir, common_dir)
        return cls(_settings.get((git_dir, work_tree), lambda: _ask_git(git_dir, work_tree, files), files))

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
        system_file(),
        f"{variables.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config",
        variables.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig",
        f"{common_dir}/config",
        f"{git_dir}/config.worktree",
    ]


def system_file() -> str:
    named = os.environ.get("GIT_CONFIG_SYSTEM")
    return named or _system_file(*map(os.environ.get, ("PATH", "GIT_CONFIG_NOSYSTEM")))


@cache
def _system_file(path_variable: str | None, is_unread: str | None) -> str:
    """Where the git on this PATH looks for the system's settings, which depends on how it was built."""
    if BOOLEANS.get((is_unread or "").lower()):
        return os.devnull
    found = run_git(None, ["var", "GIT_CONFIG_SYSTEM"], check=False, cwd="/")
    if not found.ok:
        # Git before 2.42 names the file only to an editor.
        as_editor = {"GIT_EDITOR": "echo"}
        found = run_git(None, ["config", "--system", "--edit"], check=False, cwd="/", environment=as_editor)
    return found.text or "/etc/gitconfig"


def _ask_git(
    git_dir: str, work_tree: str | None, usual: list[str]
) -> tuple[dict[str, list[str]], list[str] | None]:
    """The settings, and every file that they come from or could come from."""
    # Given a git folder, git takes the current folder for the work tree that `includeIf` asks about.
    top = work_tree if work_tree and os.path.isdir(work_tree) else None
    listing = run_git(git_dir, ["config", "--null", "--list", "--show-origin"], cwd=top).output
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
