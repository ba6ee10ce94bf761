"""What the download needs of a hosting site."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from git_kyb.sources.threads.client import Client
from git_kyb.sources.threads.records import Post, Thread, Withdrawn
from git_kyb.text.times import iso_seconds

# A commented line is found again by these few lines above it.
LINES_ABOVE = 3


class Listing(NamedTuple):
    """A list of the whole project, which the site can order by the time of the last update."""

    path: str
    query: Mapping[str, str]
    # The parameters for `asc` or `desc`, and for the earliest update, if it has one.
    direction: str
    since: str | None


class Site(Protocol):
    client: Client

    @property
    def listings(self) -> Mapping[str, Listing]:
        """The first is that of the pull requests."""

    def records(self, listing: str, item: Any) -> Iterator[Thread | Post | Withdrawn]: ...

    def unlisted_posts(self, thread: Thread, held: Sequence[Post]) -> tuple[Collection[str], list[Post]]:
        """Some kinds of post, and all the thread's posts of those kinds.

        They cover what no listing has, and whatever of `held` may have been deleted.
        """

    def worth_asking(self, new: Sequence[Thread], review_counts: Mapping[str, int]) -> Sequence[Thread]:
        """Those of the new threads whose unlisted posts are worth their requests."""

    def members(self) -> list[str]:
        """The project's members, where posts do not say who is one."""

    def parent(self) -> str | None:
        """The project that this one was forked from."""


def seconds(time: str | None) -> int:
    return min(max(iso_seconds(time), 0), 2**32 - 1) if time else 0
