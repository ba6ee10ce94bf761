"""What a version of `git kyb` offers, as lines of text, and the comparison of two such records.

A line is `SUBJECT` or `SUBJECT: FACT`. A line `SUBJECT: requires X` is a demand on the caller, so it may go
and may not be added to a released subject. Any other line may be added and may not go.
"""

import sys

from tests.released.program import Clone

_REQUIRES = ": requires "


def describe(program):
    """The sorted lines of a program's interface. They are gathered in a process that imports its source."""
    command = [sys.executable, "-P", "-m", "tests.released.recorder", program.folder, program.tree]
    return Clone(program, program.folder).run(*command).stdout.splitlines()


def breaks(released, today):
    """The differences that would break a caller of the release."""
    released, today = set(released), set(today)
    gone = [f"gone: {line}" for line in released - today if _REQUIRES not in line]
    demanded = [
        f"new: {line}"
        for line in today - released
        if _REQUIRES in line and line.partition(_REQUIRES)[0] in released
    ]
    return sorted(gone + demanded)


def json_paths(value, path=""):
    """The path of each field in a JSON value, such as `hits[].key`."""
    if isinstance(value, dict):
        for name, item in value.items():
            inner = f"{path}.{name}" if path else name
            yield inner
            yield from json_paths(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from json_paths(item, f"{path}[]")
