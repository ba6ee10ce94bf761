"""Choosing colour and the pager as git does, and keeping users' text from driving the terminal."""

import os
import time

from git_kyb.cli.output import Terminal
from git_kyb.git.config import BOOLEANS, Config
from git_kyb.text.plain import disarmed

_CODES = {
    "key": "33",
    "title": "1",
    "faint": "2",
    "match": "1;31",
    "good": "32",
    "warning": "35",
    "bad": "31",
    "hunk": "36",
}
# Stands for our own escapes until all others have been disarmed. Random, so that no text can hold it.
_OUR_ESCAPE = f"\0{os.urandom(8).hex()}"


class Style:
    def __init__(self, terminal: Terminal, colour: bool) -> None:
        self.terminal = terminal
        self.colour = colour
        self.now = int(time.time())

    def __call__(self, text: str, role: str) -> str:
        return f"{_OUR_ESCAPE}[{_CODES[role]}m{text}{_OUR_ESCAPE}[m" if self.colour and text else text

    def finish(self, text: str) -> str:
        return "\x1b".join(map(disarmed, text.split(_OUR_ESCAPE)))

    def ago(self, iso_time: str) -> str:
        from git_kyb.text.times import iso_seconds, relative

        return relative(iso_seconds(iso_time), self.now)


def wants_colour(config: Config, terminal: Terminal) -> bool:
    setting = (config.get("color.kyb") or config.get("color.ui") or "auto").lower()
    if setting == "always":
        return True
    if setting == "never" or BOOLEANS.get(setting) is False or os.environ.get("NO_COLOR"):
        return False
    if pager_command(config, terminal) and not config.flag("color.pager", True):
        return False
    reaches_screen = terminal.is_tty or bool(os.environ.get("GIT_PAGER_IN_USE"))
    return reaches_screen and os.environ.get("TERM", "dumb") != "dumb"


def pager_command(config: Config, terminal: Terminal) -> str | None:
    own = config.get("pager.kyb")
    if not terminal.is_tty or (own is not None and BOOLEANS.get(own.lower()) is False):
        return None
    choices = (os.environ.get("GIT_PAGER"), config.get("core.pager"), os.environ.get("PAGER"))
    pager = next((choice for choice in choices if choice is not None), None)
    if pager is None:
        import shutil

        pager = "less" if shutil.which("less") else ""
    return pager if pager not in ("", "cat") else None
