"""What happens on the host, out of any hook's sight: pull requests are merged, and entries purged."""

import re

from tests.support import BRANCH

REF = f"refs/heads/{BRANCH}"


def merge(hub, branch, message, author, *, squash):
    """Merge a branch whose files are all new, and delete it."""
    files = {row for side in ("main", branch) for row in hub.git("ls-tree", side).splitlines()}
    tree = hub.git("mktree", stdin="".join(f"{row}\n" for row in files))
    parents = ["-p", "main", *([] if squash else ["-p", branch])]
    env = {"GIT_AUTHOR_NAME": author, "GIT_AUTHOR_EMAIL": f"{author}@example.com"}
    commit = hub.git("commit-tree", tree, *parents, "-m", message, env=env)
    hub.git("update-ref", "--stdin", stdin=f"update refs/heads/main {commit}\ndelete refs/heads/{branch}\n")


def stored_text(hub):
    """The text of all objects, reachable or not, but for the code's commits, which hold that of captures."""
    listing = hub.git("cat-file", "--batch-all-objects", "--batch=\1\2%(objecttype)")
    objects = listing.split("\1\2")
    return "".join(one for one in objects if not one.startswith("commit") or "\nKyb-Op: " in one)


def purge(hub, key, *, for_good=False):
    """Rewrite the memory as `git filter-repo --invert-paths` does: commits left empty go too."""
    copies = hub.git("for-each-ref", "--format=delete %(refname)", "refs/kyb", "refs/notes", "refs/remotes")
    hub.git("update-ref", "--no-deref", "--stdin", stdin=copies and f"{copies}\n")
    _, *commits = re.split(f"(?m)^commit {REF}\n", hub.git("fast-export", "--no-data", REF) + "\n")
    stream, replaced, mark = f"reset {REF}\n", {}, None
    for old in commits:
        new = re.sub(f"(?m)^[MD] .*/{key}\\.md\n", "", old)
        new = re.sub(
            r"(?m)^(from|merge) (:\d+)$", lambda row: f"{row[1]} {replaced.get(row[2], row[2])}", new
        )
        mark, parent = re.match(r"mark (:\d+)", new)[1], re.search(r"(?m)^from (:\d+)$", new)
        if parent and f"/{key}.md\n" in old and not re.search(r"(?m)^(M|D|merge) ", new):
            replaced[mark] = parent[1]
        else:
            stream += f"commit {REF}\n{new}"
    stream += f"reset {REF}\nfrom {replaced.get(mark, mark)}\n\n"
    hub.git("fast-import", "--force", "--quiet", stdin=stream)
    if for_good:
        hub.git("gc", "-q", "--prune=now")
