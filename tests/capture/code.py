"""A little code with a history, for the tests of capture, notes and `why`."""

import git_kyb

POOL = "SIZE = 5\n\n\ndef acquire():\n    return 1\n\n\ndef release():\n    return 2\n"
EXPLAINED = (
    "We take the lock before the read instead of after it, because two workers would"
    " see the same job and both send the invoice."
)
GUESSED = f"Lock before reading\n\n{EXPLAINED}"
MARKED = "Cap the pool\n\nKyb-Lesson: The proxy allows ten connections"
MARKED_TITLE = "The proxy allows ten connections"


def pool(acquire=1, release=2):
    return {
        "src/pool.py": POOL.replace("return 1", f"return {acquire!r}").replace(
            "return 2", f"return {release!r}"
        )
    }


def held(repo, **filters):
    """The scope and standing of each entry, by title."""
    rows = git_kyb.list_entries(repo.memory, **filters).entries
    assert len({row.title for row in rows}) == len(rows)
    return {row.title: f"{row.scope} {row.standing}" for row in rows}


def titled(repo, title):
    [row] = [row for row in git_kyb.list_entries(repo.memory).entries if row.title == title]
    return git_kyb.show(repo.memory, f"{row.scope}/{row.key}")


def note(repo, commit):
    return repo.git("log", "-1", "--notes=kyb", "--format=%N", commit).strip()
