"""A small memory, and ways to compare answers."""

import git_kyb
from git_kyb.store.layout import entry_path

NOTES = {
    "uploads": ("Uploads time out behind the proxy", "Large files are cut off after sixty seconds."),
    "retries": ("Retries stop after two tries", "A third one doubles the load in an outage."),
    "backups": ("Database backups run nightly", "Restoring one takes about an hour."),
    "fonts": ("The invoice needs embedded fonts", "Otherwise the printer draws empty boxes."),
}
WORDS = ["cache", "proxy", "deploy", "queue", "retry", "index", "billing", "timeout", "disk", "login"]


def write(memory, notes):
    rows = [{"key": key, "title": title, "body": body} for key, (title, body) in notes.items()]
    assert not git_kyb.write_entries(memory, rows, replace=True).skipped
    return memory


def fill(memory):
    return write(memory, NOTES)


def phrase(random, most=8):
    return " ".join(random.choices(WORDS, k=random.randint(1, most)))


def scored(memory, query, **options):
    return [(hit.key, hit.score) for hit in git_kyb.search(memory, query, **options).hits]


def index_files(repo, pattern):
    return sorted((repo.path / ".git/kyb/index").glob(pattern))


def commit_tree(repo, titles, parents, time):
    """A memory commit of exactly these entries, on any parents. The branch stays where it is."""
    files = {entry_path(key): f"---\ntitle: {title}\n---\n" for key, title in titles.items()}
    stream = [
        f"reset refs/scratch\ncommit refs/scratch\ncommitter T <t@example.com> {time} +0000\ndata 2\nx\n"
    ]
    stream += [f"{'merge' if n else 'from'} {parent}\n" for n, parent in enumerate(parents)]
    stream += ["deleteall\n"]
    for path, text in {"FORMAT": "1\n", **files}.items():
        stream += [f"M 100644 inline {path}\ndata {len(text)}\n{text}"]
    repo.git("fast-import", "--quiet", "--force", stdin="".join(stream))
    return repo.tip("refs/scratch")
