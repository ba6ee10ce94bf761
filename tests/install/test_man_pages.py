import shutil
import subprocess

import pytest

from git_kyb.registry.table import OPERATIONS
from install import man_pages

FOLDER = man_pages.MAN / "man1"


def test_the_pages_are_current():
    written, current = {path.name: path.read_text() for path in FOLDER.iterdir()}, man_pages.pages()
    stale = sorted(name for name in written | current if written.get(name) != current.get(name))
    assert not stale, "regenerate the man pages: .venv/bin/python install/man_pages.py"


def test_each_command_has_a_page_with_an_example_and_a_line_in_the_overview():
    pages = man_pages.pages()
    for name in (words.replace(" ", "-") for words in OPERATIONS):
        assert '.SH "EXAMPLES"' in pages[f"git-kyb-{name}.1"]
        assert man_pages.bold(f"git-kyb-{name}") in pages["git-kyb.1"]


def test_text_is_never_taken_for_roff():
    assert man_pages.prose(".so `a-b` \\n é") == r"\&.so \fBa\-b\fR \en \[u00E9]"


@pytest.mark.skipif(not (shutil.which("man") and shutil.which("groff")), reason="man is not installed")
@pytest.mark.slow
def test_man_has_no_warnings():
    done = subprocess.run(["man", "--warnings", "-l", *FOLDER.iterdir()], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
