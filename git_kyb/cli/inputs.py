"""Reading what the user points a command at."""

import sys

import click

from git_kyb.entry.validation import MAX_ENTRY_BYTES, check_size
from git_kyb.errors import InvalidInput

# Room for an entry of the largest size in UTF-32; reading on would only delay the refusal.
_MOST_FOR_AN_ENTRY = 4 * MAX_ENTRY_BYTES + 4


def read_input(path: str, *, is_entry: bool = False) -> bytes:
    """Return the bytes of a file, or of standard input for `-`."""
    click.get_current_context().obj.host.require_own_process()
    most = _MOST_FOR_AN_ENTRY if is_entry else -1
    try:
        if path == "-":
            data = sys.stdin.buffer.read(most) if sys.stdin else b""
        else:
            with open(path, "rb") as file:
                data = file.read(most)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}", "check the path") from None
    if len(data) == most:
        check_size(most)
    return data
