"""A local copy of threads, written without a download."""

from contextlib import closing
from itertools import count

from git_kyb.sources.threads.copy_writer import CopyWriter
from git_kyb.sources.threads.records import Post, Thread
from git_kyb.text.times import iso_seconds

PROJECT = "https://github.com/acme/shop"
_ids = count(1)


def day(text):
    return iso_seconds(f"{text}T12:00:00Z")


def thread(number, title, text="", *, state="merged", is_pull_request=True, author="member", **more):
    """It is opened on 1 March 2024, and unless it stays open, closed on the 20th."""
    url = f"{PROJECT}/{'pull' if is_pull_request else 'issues'}/{number}"
    times = (day("2024-03-01"), day("2024-03-20"), 0 if state == "open" else day("2024-03-20"))
    one = Thread(f"#{number}", is_pull_request, url, title, author, state, *times)._replace(**more)
    is_insider = author == "member"
    return [
        one,
        Post(f"description {one.name}", one.name, "description", url, author, one.created, text, is_insider),
    ]


def post(number, text, *, author="maintainer", on="2024-03-10", **more):
    own, kind = next(_ids), "review" if "path" in more else "comment"
    url = f"{PROJECT}/pull/{number}#{'discussion_r' if kind == 'review' else 'issuecomment-'}{own}"
    is_insider = author in ("maintainer", "member")
    return Post(f"{kind} {own}", f"#{number}", kind, url, author, day(on), text, is_insider, **more)


def save(repo, *records):
    repo.git("config", "kyb.threads", "true")
    with closing(CopyWriter(repo.memory.repository, "github.com/acme/shop")) as writer, writer.writing():
        writer.put(records)
