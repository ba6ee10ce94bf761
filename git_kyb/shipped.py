"""Finding the files that ship with the program: hooks, agent descriptions, completion and the manual."""

import os

# Where each folder is inside an installed package, and where it is in a checkout of the source.
# The wheel's `sources` in pyproject.toml move it from the second place to the first.
_FOLDERS = {
    "agents": ("agents/data", "install/agents"),
    "completion": ("cli/completion_scripts", "install/completion"),
    "hooks": ("hooks", "hooks"),
    "manual": ("manual", "man"),
}


def shipped_folder(folder: str) -> str:
    package = os.path.dirname(os.path.abspath(__file__))
    in_package, in_checkout = _FOLDERS[folder]
    installed = os.path.join(package, in_package)
    return installed if os.path.isdir(installed) else os.path.join(os.path.dirname(package), in_checkout)


def shipped_text(folder: str, name: str) -> str:
    with open(os.path.join(shipped_folder(folder), name), encoding="utf-8") as file:
        return file.read()
