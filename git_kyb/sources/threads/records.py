"""A thread and its posts, in the same form whichever site they came from."""

from typing import Literal, NamedTuple, TypeAlias

State: TypeAlias = Literal["open", "merged", "closed"]
# A `review` comment stands on a diff. A `summary` is what a reviewer wrote about the whole change.
PostKind: TypeAlias = Literal["description", "comment", "review", "summary"]


class Thread(NamedTuple):
    # `#12`, or `!12` for a merge request, since GitLab numbers those apart from issues.
    name: str
    is_pull_request: bool
    url: str
    title: str
    author: str
    state: State
    created: int
    updated: int
    closed: int = 0
    # The site's record of a merge: the commit that it made, and the last one of the merged branch.
    merge_commit: str = ""
    head_commit: str = ""
    # False where the site says that nobody has answered.
    has_posts: bool = True

    @property
    def number(self) -> int:
        return int(self.name[1:])

    @property
    def label(self) -> str:
        noun = "merge request" if self.name[0] == "!" else "pull request" if self.is_pull_request else "issue"
        return f"{noun} {self.name}"

    def at(self, moment: int | None) -> "Thread":
        """With the state that it had then."""
        return self if moment is None or self.closed <= moment else self._replace(state="open", closed=0)


class Post(NamedTuple):
    # Its kind and the site's id, which stay the same when the project is renamed.
    id: str
    thread: str
    kind: PostKind
    url: str
    author: str
    time: int
    text: str
    # Whether the site calls its author a member or a past contributor.
    is_insider: bool = False
    # When it was last edited, where the site tells that apart from other updates.
    edited: int = 0
    # The id of the post that began the exchange, if this is a reply.
    answers: str = ""
    # For a review comment: where it was made, the lines that it is about, and a few above those.
    path: str = ""
    line: int | None = None
    code: str = ""
    above: str = ""

    @property
    def written(self) -> int:
        """Since when it has read as it does now."""
        return max(self.time, self.edited, 1)


class Withdrawn(NamedTuple):
    """A thread that is gone from the site, or has become confidential."""

    name: str
