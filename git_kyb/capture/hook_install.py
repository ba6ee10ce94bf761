"""Installing the git hooks, and removing them so that everything is as it was before."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress

from git_kyb.capture.hook_places import HOOKS, SCRIPT, HookPlaces, config_name, is_shim, read_script
from git_kyb.entry.keys import digest
from git_kyb.git.config_changes import OwnSettings
from git_kyb.git.files import replace_file
from git_kyb.git.repository import Repository
from git_kyb.shipped import shipped_text

# The user's earlier hooks move to this folder.
# It lies beside `hooks`, so that their relative links still work.
_EARLIER_HOOKS = "hooks-before-kyb"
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
    repository.write_state(SCRIPT, _script(_program()))
    if places.has_config_hooks:
        _remove_shims(places)
        for hook in HOOKS:
            settings.set(f"{config_name(hook)}.command", _CONFIG_COMMAND.format(script=SCRIPT, hook=hook))
            settings.set(f"{config_name(hook)}.event", hook)
        return
    settings.take_back(config_name(""))
    for hook in HOOKS:
        if (slot := places.slot(hook)) and (is_shim(slot) or f"kyb/{SCRIPT}" not in read_script(slot)):
            _place_shim(places, hook, slot)


def uninstall(repository: Repository) -> list[str]:
    """Remove the hooks. Returns the paths left for the user: edited shims, and hooks that cannot go back."""
    OwnSettings(repository).take_back(config_name(""))
    repository.write_state(SCRIPT, None)
    return _remove_shims(HookPlaces(repository))


def is_installed(repository: Repository) -> bool:
    return os.path.isfile(repository.state_path(SCRIPT))


def outdated_files(repository: Repository) -> dict[str, str]:
    """The installed scripts that this version would write differently, each with its new text.

    A shim that someone edited is among them only if the rest of it is another version's.
    """
    if not is_installed(repository):
        return {}
    places, named = HookPlaces(repository), _named_program(repository)
    script = _script(named if _can_start(named) or not _can_start(_program()) else _program())
    found = {} if script == repository.read_state(SCRIPT) else {repository.state_path(SCRIPT): script}
    for hook in HOOKS:
        if (slot := places.slot(hook)) and is_shim(slot):
            shim = _shim(places, hook, places.folder)
            if _stated_sum(shim) != _stated_sum(read_script(slot)):
                found[slot] = shim
    return found


def upgrade(repository: Repository) -> None:
    """Rewrite the outdated scripts, except edited shims. No hook is added, moved or switched on."""
    for path, text in outdated_files(repository).items():
        if path == repository.state_path(SCRIPT):
            repository.write_state(SCRIPT, text)
        elif os.access(path, os.X_OK) and not was_edited(path):
            replace_file(path, text.encode(), 0o777)


def installed_program(repository: Repository) -> str | None:
    """The program that the hooks would start; None if there is none, or it would not run."""
    named = _named_program(repository)
    program = named if os.access(named, os.X_OK) else shutil.which("git-kyb")
    return program if program and _can_start(program) else None


def _named_program(repository: Repository) -> str:
    line = next(
        (row for row in repository.read_state(SCRIPT).splitlines() if row.startswith("kyb_program=")), ""
    )
    try:
        return "".join(shlex.split(line.partition("=")[2]))
    except ValueError:
        return ""


def _can_start(program: str) -> bool:
    """Whether a program and its interpreter exist. A moved virtual environment has lost the latter."""
    interpreter = re.match(r"#!\s*(/\S+)", read_script(program))
    return os.access(program, os.X_OK) and (not interpreter or os.access(interpreter[1], os.X_OK))


def _script(program: str) -> str:
    return shipped_text("hooks", SCRIPT).replace("@PROGRAM@", shlex.quote(program))


def _program() -> str:
    if os.path.basename(sys.argv[0]) == "git-kyb":
        return os.path.abspath(sys.argv[0])
    return os.path.join(sysconfig.get_path("scripts"), "git-kyb")


def _shim(places: HookPlaces, hook: str, folder: str) -> str:
    up = os.path.relpath(places.common_dir, os.path.realpath(folder))
    text = shipped_text("hooks", "shim.sh").replace("@HOOK@", hook).replace("@UP@", up)
    down = os.path.relpath(os.path.realpath(folder), places.common_dir)
    text = text.replace("@HOOKS@", " | ".join(HOOKS)).replace("@FOLDER@", shlex.quote(down))
    return text.replace("@SUM@", digest(text, 8))


def _stated_sum(shim_text: str) -> str:
    return shim_text.partition("(")[2][:8]


def was_edited(shim: str) -> bool:
    """Whether someone edited a shim. It carries a checksum, so another release's shim counts as unedited."""
    text = read_script(shim)
    stated = _stated_sum(text)
    return digest(text.replace(stated, "@SUM@", 1), 8) != stated


def _place_shim(places: HookPlaces, hook: str, slot: str) -> None:
    if not os.path.isdir(places.folder):
        os.makedirs(places.folder)
        places.repository.write_state(_MADE_FOLDER, "")
    if is_shim(slot) and was_edited(slot):
        os.chmod(slot, os.stat(slot).st_mode | 0o111)
        return
    if os.path.lexists(slot) and not is_shim(slot):
        _set_aside(places, hook, slot)
    replace_file(slot, _shim(places, hook, places.folder).encode(), 0o777)


def _set_aside(places: HookPlaces, hook: str, slot: str) -> None:
    folder = os.path.join(places.common_dir, _EARLIER_HOOKS)
    places.repository.make_folder(folder)
    target = os.path.join(folder, hook)
    # A hook that was set aside before has been overwritten by this one. It is kept, but does not run.
    if os.path.lexists(target):
        os.rename(target, f"{target}.replaced-{os.urandom(3).hex()}")
    os.rename(slot, target)


def _remove_shims(places: HookPlaces) -> list[str]:
    before = os.path.join(places.common_dir, _EARLIER_HOOKS)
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
    left = [path for _, path in shims if was_edited(path)]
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
