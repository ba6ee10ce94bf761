"""Where things lie on the memory branch."""

from git_kyb.entry.keys import digest, is_key, key_from_title
from git_kyb.errors import KybError

DEFAULT_BRANCH = "kyb-memory"
FORMAT = 1
FORMAT_PATH = "FORMAT"
README_PATH = "README.md"
ENTRIES_FOLDER = "entries"

ROOT_FILES = {
    FORMAT_PATH: f"{FORMAT}\n".encode(),
    README_PATH: b"""\
# Team memory

This branch holds what the team has learned: one Markdown file for each entry, under `entries/`.
It shares no history with the code, so do not merge it into a code branch.

Read and write it with `git kyb`, which needs no checkout of this branch:

    git kyb search "why do we retry twice"
    git kyb add "Retries stop after two tries" -m "A third one doubles the load in an outage."

You may also edit a file by hand. Keep its `title:` line, and run `git kyb doctor` afterwards.
""",
}


def entry_path(key: str) -> str:
    return f"{ENTRIES_FOLDER}/{digest(key, 2)}/{key}.md"


def key_at(path: str) -> str | None:
    """The key of the entry that a file holds, also when it is misplaced; None if it holds none."""
    stem, _, ending = path.rpartition("/")[2].rpartition(".")
    if ending.lower() != "md" or not stem or path == README_PATH or "/." in f"/{path}":
        return None
    return stem if is_key(stem) else key_from_title(stem)


def check_format(content: bytes | None, has_entries: bool, where: str) -> None:
    """Refuse a tree that is no memory, or one that this release would misread."""
    if content is None and not has_entries:
        raise KybError(
            f"{where} is not a memory: it has neither FORMAT nor {ENTRIES_FOLDER}/",
            "give the memory a branch of its own: git config kyb.branch NAME",
            code="not_a_memory",
        )
    number = (content or b"").decode("utf-8-sig", errors="replace").strip() or str(FORMAT)
    if number != str(FORMAT):
        raise KybError(
            f"{where} has format {number[:20]!r}, and this release reads format {FORMAT}: upgrade git kyb",
            "install the latest git kyb; nothing was changed",
            code="format",
        )
