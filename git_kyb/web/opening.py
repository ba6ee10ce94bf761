"""Opening the console in a browser without putting its token on a command line, which any user can read."""

import html
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from git_kyb.git.files import replace_file
from git_kyb.git.repository import Repository

_SECONDS_TO_OPEN = 60


@contextmanager
def in_a_browser(repository: Repository, link: str) -> Iterator[None]:
    """Open a page that only this user can read, and that leads on to the link. The page is soon deleted."""
    # Not in /tmp or a hidden folder of the home, which a browser installed as a snap cannot read.
    page = Path(repository.state_path(f"console-{os.urandom(4).hex()}.html"))
    is_over = threading.Event()

    def remove() -> None:
        is_over.wait(_SECONDS_TO_OPEN)
        with suppress(OSError):
            page.unlink()

    remover = threading.Thread(target=remove)
    remover.start()
    try:
        # Without a desktop, a text browser would take this terminal.
        if sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))):
            # Where nothing can be written, the printed link has to do.
            with suppress(OSError):
                repository.make_folder(str(page.parent))
                _open(page, link)
        yield
    finally:
        is_over.set()
        remover.join()


def _open(page: Path, link: str) -> None:
    import webbrowser

    text = f'<!doctype html><meta http-equiv="refresh" content="0;url={html.escape(link)}">\n'
    replace_file(str(page), text.encode(), 0o600)
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
