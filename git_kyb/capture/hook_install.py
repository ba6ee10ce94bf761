"""Installing the git hooks, and removing them so that everything is as it was before."""

import os
import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress

from git_kyb.capture.hook_places import HOOKS, SCRIPT, HookPlaces, config_name, is_shim, read_text
from git_kyb.entry.keys import digest
from git_kyb.git.config_changes import OwnSettings
from git_kyb.git.files import replace_file
from git_kyb.git.repository import Repository
from git_kyb.shipped import shipped_text

# The user's earlier hooks move to this folder.
# It lies beside `hooks`, so that their relative links still work.
_BEFORE = "hooks-before-kyb"
# The endings that pre-commit and lefthook give to a hook that is in their way.
_RENAMINGS = ("", ".legacy", ".old")
_MADE_FOLDER = "made-hooks-folder"
# Finding the common dir by built-ins spares each commit a second git process.
_CONFIG_COMMAND = (
    'k() {{ d=${{GIT_DIR:-.git}}; [ ! -f "$d/commondir" ] || d=$d/../..;'
    ' [ -d "$d" ] || d=$(git rev-parse --git-common-dir); [ -f "$d/kyb/{script}" ] || return 0;'
    ' . "$d/kyb/{script}"; kyb_run "$d" {hook} "$@"; }}; k'
)


def install(repository: Repository) -> None:
    """Install config hooks if git supports them, else shim scripts. With both, each hook would run twice."""
    places, settings = HookPlaces(repository), OwnSettings(repository)
    script = shipped_text("hooks", SCRIPT).replace("@PROGRAM@", shlex.quote(_program()))
    repository.write_state(SCRIPT, script)
    if places.has_config_hooks:
        _remove_shims(places)
        for hook in HOOKS:
            settings.set(f"{config_name(hook)}.command", _CONFIG_COMMAND.format(script=SCRIPT, hook=hook))
            settings.set(f"{config_name(hook)}.event", hook)
        return
    settings.take_back(config_name(""))
    for hook in HOOKS:
        if (slot := places.slot(hook)) and (is_shim(slot) or f"kyb/{SCRIPT}" not in read_text(slot)):
            _place_shim(places, hook, slot)


def uninstall(repository: Repository) -> list[str]:
    """Remove the hooks. Returns the paths left for the user: edited shims, and hooks that cannot go back."""
    OwnSettings(repository).take_back(config_name(""))
    repository.write_state(SCRIPT, None)
    return _remove_shims(HookPlaces(repository))


def installed_program(repository: Repository) -> str | None:
    """The program that the hooks would start."""
    line = next(
        (row for row in repository.read_state(SCRIPT).splitlines() if row.startswith("kyb_program=")), ""
    )
    named = "".join(shlex.split(line.partition("=")[2]))
    return named if os.access(named, os.X_OK) else shutil.which("git-kyb")


def _program() -> str:
    if os.path.basename(sys.argv[0]) == "git-kyb":
        return os.path.abspath(sys.argv[0])
    return os.path.join(sysconfig.get_path("scripts"), "git-kyb")


def _shim(places: HookPlaces, hook: str, folder: str) -> str:
    up = os.path.relpath(places.common_dir, os.path.realpath(folder))
    text = shipped_text("hooks", "shim.sh").replace("@HOOK@", hook).replace("@UP@", up)
    return text.replace("@SUM@", digest(text, 8))


def _was_edited(shim: str) -> bool:
    """Whether someone edited a shim. It carries a checksum, so another release's shim counts as unedited."""
    text = read_text(shim)
    stated = text.partition("(")[2][:8]
    return digest(text.replace(stated, "@SUM@", 1), 8) != stated


def _place_shim(places: HookPlaces, hook: str, slot: str) -> None:
    if not os.path.isdir(places.folder):
        os.makedirs(places.folder)
        places.repository.write_state(_MADE_FOLDER, "")
    if is_shim(slot) and _was_edited(slot):
        os.chmod(slot, os.stat(slot).st_mode | 0o111)
        return
    if os.path.lexists(slot) and not is_shim(slot):
        _set_aside(places, hook, slot)
    replace_file(slot, _shim(places, hook, places.folder).encode(), 0o777)


def _set_aside(places: HookPlaces, hook: str, slot: str) -> None:
    folder = os.path.join(places.common_dir, _BEFORE)
    os.makedirs(folder, exist_ok=True)
    target = os.path.join(folder, hook)
    # A hook that was set aside before has been overwritten by this one. It is kept, but does not run.
    if os.path.lexists(target):
        os.rename(target, f"{target}.replaced-{os.urandom(3).hex()}")
    os.rename(slot, target)
    # Hooks look for their helpers beside themselves.
    for name in os.listdir(places.folder):
        link = os.path.join(folder, name)
        if (
            name not in HOOKS
            and not name.endswith((".sample", *_RENAMINGS[1:]))
            and not os.path.lexists(link)
        ):
            os.symlink(os.path.relpath(os.path.join(os.path.realpath(places.folder), name), folder), link)


def _remove_shims(places: HookPlaces) -> list[str]:
    before = os.path.join(places.common_dir, _BEFORE)
    folders = {
        os.path.join(places.common_dir, "hooks"),
        *([os.path.realpath(places.folder)] if places.is_own_folder else []),
    }
    shims = [
        (hook, path)
        for folder in sorted(folders)
        for hook in HOOKS
        for ending in _RENAMINGS
        if is_shim(path := os.path.join(folder, hook + ending))
    ]
    left = [path for _, path in shims if _was_edited(path)]
    for hook, path in shims:
        if path not in left:
            earlier = os.path.join(before, hook)
            if os.path.lexists(earlier):
                os.replace(earlier, path)
            else:
                os.unlink(path)
    if os.path.isdir(before) and not left:
        for name in os.listdir(before):
            path, home = os.path.join(before, name), os.path.join(places.common_dir, "hooks", name)
            if name in HOOKS and not os.path.lexists(home):
                # The shim that replaced this hook was deleted, or never written.
                os.renames(path, home)
            elif os.path.islink(path) and name not in HOOKS and ".replaced-" not in name:
                os.unlink(path)
        with suppress(OSError):
            os.rmdir(before)
    if os.path.exists(places.repository.state_path(_MADE_FOLDER)):
        places.repository.write_state(_MADE_FOLDER, None)
        with suppress(OSError):
            os.rmdir(places.folder)
    return left + ([before] if os.path.isdir(before) and not left else [])
