"""GitHub's REST API, which lists a whole project's comments at a hundred a request."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from git_kyb.sources.document import masked
from git_kyb.sources.threads.cleaning import is_bot
from git_kyb.sources.threads.client import Client
from git_kyb.sources.threads.records import Post, PostKind, State, Thread
from git_kyb.sources.threads.site import LINES_ABOVE, Listing, seconds

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR")
# Review summaries cost a request for each pull request, and most pull requests have none that says much.
_MOST_ASKED_FOR_SUMMARIES = 200
# A pull request that was turned down counts as much as one with so many comments on its diff.
_REVIEWS_THAT_COUNT, _FOR_A_REFUSAL = 3, 2


class GitHub:
    def __init__(self, client: Client, path: str) -> None:
        self.client, self._root = client, f"repos/{path}"
        by_update = {"sort": "updated"}
        every = {"state": "all", **by_update}
        self.listings = {
            "pulls": Listing(f"{self._root}/pulls", every, "direction", None),
            "issues": Listing(f"{self._root}/issues", every, "direction", "since"),
            "comments": Listing(f"{self._root}/issues/comments", by_update, "direction", "since"),
            "reviews": Listing(f"{self._root}/pulls/comments", by_update, "direction", "since"),
        }

    def records(self, listing: str, item: Any) -> Iterator[Thread | Post]:
        if listing == "comments":
            yield from _posts("comment", f"#{item['issue_url'].rpartition('/')[2]}", [item])
        elif listing == "reviews":
            yield from _posts("review", f"#{item['pull_request_url'].rpartition('/')[2]}", [item])
        # The issues include the pull requests, but not their commits.
        elif listing == "pulls" or not item.get("pull_request"):
            yield (thread := _thread(item, is_pull_request=listing == "pulls"))
            yield from _posts("description", thread.name, [item])

    def unlisted_posts(self, thread: Thread, held: Sequence[Post]) -> tuple[Collection[str], list[Post]]:
        paths: dict[PostKind, str] = {
            "summary": f"pulls/{thread.number}/reviews",
            "comment": f"issues/{thread.number}/comments",
            "review": f"pulls/{thread.number}/comments",
        }
        wanted = {post.kind for post in held} | ({"summary"} if thread.is_pull_request else set())
        kinds = [kind for kind in paths if kind in wanted]
        return kinds, [
            post
            for kind in kinds
            for post in _posts(kind, thread.name, [*self.client.every(f"{self._root}/{paths[kind]}")])
        ]

    def worth_asking(self, new: Sequence[Thread], review_counts: Mapping[str, int]) -> Sequence[Thread]:
        def promise(one: Thread) -> tuple[int, int]:
            reviews = min(review_counts.get(one.name, 0), _REVIEWS_THAT_COUNT)
            return reviews + _FOR_A_REFUSAL * (one.state == "closed"), one.updated

        pulls = sorted((one for one in new if one.is_pull_request), key=promise, reverse=True)
        return pulls[:_MOST_ASKED_FOR_SUMMARIES]

    def members(self) -> list[str]:
        return []

    def parent(self) -> str | None:
        name: str | None = (self.client.get(self._root).items.get("parent") or {}).get("full_name")
        return name


def _thread(item: Any, *, is_pull_request: bool) -> Thread:
    state: State = "merged" if item.get("merged_at") else "open" if item["state"] == "open" else "closed"
    ended = item.get("merged_at") or item.get("closed_at") or item["updated_at"]
    thread = Thread(
        *(
            f"#{int(item['number'])}",
            is_pull_request,
            item["html_url"],
            item["title"] or "",
            _login(item),
            state,
        ),
        *(seconds(item["created_at"]), seconds(item["updated_at"]), 0 if state == "open" else seconds(ended)),
    )
    if state != "merged":
        # Until then its merge commit is only a trial.
        return thread
    head = (item.get("head") or {}).get("sha") or ""
    return thread._replace(merge_commit=item.get("merge_commit_sha") or "", head_commit=head)


def _posts(kind: PostKind, name: str, items: Sequence[Any]) -> Iterator[Post]:
    for item in items:
        # A review that is pending is the user's own draft.
        if (
            (item.get("user") or {}).get("type") == "Bot"
            or is_bot(_login(item))
            or item.get("state") == "PENDING"
        ):
            continue
        post = Post(
            *(
                f"{kind} {name if kind == 'description' else item['id']}",
                name,
                kind,
                item["html_url"],
                _login(item),
            ),
            time=seconds(item.get("submitted_at") or item.get("created_at")),
            text=item.get("body") or "",
            is_insider=item.get("author_association") in _INSIDERS,
            # Of the other kinds, a push or a label changes this time too.
            edited=seconds(item.get("updated_at")) if kind == "comment" else 0,
        )
        yield _placed(post, item) if kind == "review" else post


def _placed(post: Post, item: Any) -> Post:
    """The hunk ends with the commented lines. A comment on removed lines has only those above it."""
    rows = (item.get("diff_hunk") or "").replace("\r\n", "\n").split("\n")[1:]
    rows = [row for row in rows if row and not row.startswith("\\")]
    # Masked before it is cut, since the last lines may be the end of a key.
    lines = masked("\n".join(row[1:] for row in rows if not row.startswith("-"))).split("\n")
    last = item.get("original_line") or 0
    count = 0 if rows and rows[-1][0] == "-" else max(last - (item.get("original_start_line") or last), 0) + 1
    start = max(len(lines) - count, 0)
    return post._replace(
        answers=f"review {item['in_reply_to_id']}" if item.get("in_reply_to_id") else "",
        path=item.get("path") or "",
        line=item.get("line") or item.get("original_line"),
        code="\n".join(lines[start:]),
        above="\n".join(lines[max(start - LINES_ABOVE, 0) : start]),
    )


def _login(item: Any) -> str:
    """Empty for a deleted account, since all of those share one name."""
    login: str = (item.get("user") or {}).get("login") or ""
    return "" if login == "ghost" else login
