"""`git-kyb hook ...`: the entry point of the git hooks. People never type it, so it loads no click."""

import os
import sys
from contextlib import suppress

from git_kyb.cli.output import Answer
from git_kyb.git.config import Config

# A hook inherits the author of the commit that fired it, and nobody is there to answer a prompt.
_DROPPED = (
    "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_DATE",
    "GIT_COMMITTER_DATE",
    "GIT_REFLOG_ACTION",
    "GPG_TTY",
)


def run_hook(arguments: list[str]) -> Answer:
    from git_kyb.capture.pushes import parse_updates
    from git_kyb.errors import KybError, Refused
    from git_kyb.git.repository import Repository
    from git_kyb.memory.memory import Memory

    url = os.environ.pop("kyb_push_url", "")
    job = arguments[0] if arguments else ""
    try:
        updates = [] if job == "drain" else parse_updates(os.fsdecode(sys.stdin.buffer.read()))
        if job != "guard":
            _detach()
        # The queue holds everyone's events, so it does not matter whose commit started its worker.
        memory = Memory(Repository.discover()) if job == "drain" else Memory.open()
        if job == "guard":
            from git_kyb.ops.hooks.pre_push import check_push

            check_push(memory, arguments[2], updates, int(arguments[1]))
            return Answer()
        from git_kyb.ops.hooks import worker

        _fall_back_on_committer(memory.repository.config)
        if job == "pushed":
            worker.after_push(memory, url, updates, int(arguments[1]))
        elif job == "drain":
            worker.drain(memory)
    except Refused as error:
        from git_kyb.text.plain import disarmed

        return Answer("", disarmed(f"git kyb: {error.message}\nhint: {error.hint}\n"), error.exit_code)
    except (KybError, OSError, LookupError, ValueError):
        return Answer(status=1)
    return Answer()


def _fall_back_on_committer(config: Config) -> None:
    """Where the identity is in the environment alone, as in CI, the committer stands in for the author."""
    for part in ("NAME", "EMAIL"):
        is_configured = any(config.get(f"{section}.{part.lower()}") for section in ("author", "user"))
        if not is_configured and (value := os.environ.get(f"GIT_COMMITTER_{part}")):
            os.environ[f"GIT_AUTHOR_{part}"] = value


def _detach() -> None:
    """Detach from the terminal and lower the priority, so that the user is not disturbed."""
    for name in _DROPPED:
        os.environ.pop(name, None)
    os.environ.update(GIT_ASKPASS="", SSH_ASKPASS_REQUIRE="never")
    # A hook inherits git's pipes and its caller's locks, and either may be waited for.
    os.closerange(3, 256)
    with suppress(OSError):
        os.setsid()
    os.nice(10)
