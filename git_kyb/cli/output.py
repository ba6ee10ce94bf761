"""Printing an answer. Every command loads this module, so it imports next to nothing."""

import os
import sys

# The exit code that a shell reports for a program killed by SIGPIPE.
PIPE_CLOSED = 141


class Terminal:
    """Whether standard output is a terminal, how wide that is, and whether standard input is one."""

    def __init__(self, is_tty: bool = False, columns: int = 0, has_keyboard: bool = False) -> None:
        self.is_tty = is_tty
        self.columns = columns
        self.has_keyboard = has_keyboard


def this_terminal() -> Terminal:
    try:
        return Terminal(True, os.get_terminal_size(1).columns, os.isatty(0))
    except OSError:
        return Terminal(has_keyboard=os.isatty(0))


class Answer:
    """What a command has to print, with its exit code."""

    def __init__(self, text: str = "", notices: str = "", status: int = 0, pager: str | None = None) -> None:
        self.text = text
        self.notices = notices
        self.status = status
        self.pager = pager

    def deliver(self) -> int:
        """Print the text, then the notices, so that they are seen. Return the exit code."""
        try:
            if not (self.pager and self.text and _page(self.pager, self.text)):
                write(1, self.text)
        except BrokenPipeError:
            return PIPE_CLOSED
        except OSError as error:
            self.notices += f"error: cannot write the output: {error.strerror}\n"
            self.status = 1
        try:
            write(2, self.notices)
        except OSError:
            return self.status
        return self.status


def write(descriptor: int, text: str) -> None:
    """Write all of the text to a file descriptor, as UTF-8 whatever the locale, as git does."""
    data = memoryview(text.encode(errors="surrogateescape"))
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:
            import select

            select.select([], [descriptor], [])


def flush_quietly() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            continue


def _page(pager: str, text: str) -> bool:
    """Show the text in the pager. Return False if the pager is not installed."""
    import signal
    import subprocess

    environment = {"LESS": "FRX", "LV": "-c", **os.environ}
    process = subprocess.Popen(pager, shell=True, stdin=subprocess.PIPE, env=environment)
    # Ctrl-C now belongs to the pager.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    process.communicate(text.encode(errors="surrogateescape"))
    return process.returncode != 127
