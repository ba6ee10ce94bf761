"""GitLab's REST API, which gives the notes of one thread at a time."""

from base64 import b64decode
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from git_kyb.code.commits import OFFLINE
from git_kyb.errors import KybError
from git_kyb.git.repository import Repository
from git_kyb.sources.document import masked
from git_kyb.sources.threads.cleaning import is_bot
from git_kyb.sources.threads.client import Client
from git_kyb.sources.threads.records import Post, PostKind, State, Thread, Withdrawn
from git_kyb.sources.threads.site import LINES_ABOVE, Listing, seconds
from git_kyb.text.decoding import as_text

_SIGNS = {"merge_requests": "!", "issues": "#"}
_STATES: dict[str, State] = {"merged": "merged", "closed": "closed"}


class GitLab:
    def __init__(self, client: Client, path: str, repository: Repository) -> None:
        self.client, self._root, self._repository = client, f"projects/{quote(path, safe='')}", repository
        every = {"scope": "all", "order_by": "updated_at"}
        self.listings = {
            name: Listing(f"{self._root}/{name}", every, "sort", "updated_after") for name in _SIGNS
        }
        self._lines_of = lru_cache(32)(self._read_lines)

    def records(self, listing: str, item: Any) -> Iterator[Thread | Post | Withdrawn]:
        name, state = f"{_SIGNS[listing]}{int(item['iid'])}", _STATES.get(item["state"], "open")
        # Answers are pasted into public places, such as a comment on a merge request.
        if item.get("confidential"):
            yield Withdrawn(name)
            return
        ended = 0 if state == "open" else seconds(item.get(f"{state}_at") or item["updated_at"])
        thread = Thread(
            *(name, listing == "merge_requests", item["web_url"], item["title"] or "", _login(item), state),
            *(seconds(item["created_at"]), seconds(item["updated_at"]), ended),
            has_posts=item.get("user_notes_count") != 0,
        )
        if state == "merged":
            head = item.get("squash_commit_sha") or item.get("sha") or ""
            thread = thread._replace(merge_commit=item.get("merge_commit_sha") or "", head_commit=head)
        yield thread
        if not _is_by_bot(item):
            text = item.get("description") or ""
            yield Post(
                f"description {name}", name, "description", thread.url, thread.author, thread.created, text
            )

    def unlisted_posts(self, thread: Thread, held: Sequence[Post]) -> tuple[Collection[str], list[Post]]:
        listing = "merge_requests" if thread.is_pull_request else "issues"
        path, known = f"{self._root}/{listing}/{thread.number}/discussions", {post.id: post for post in held}
        discussions = self.client.every(path) if thread.has_posts else ()
        return ("comment", "review"), [
            post for one in discussions for post in self._posts(thread, one, known)
        ]

    def worth_asking(self, new: Sequence[Thread], review_counts: Mapping[str, int]) -> Sequence[Thread]:
        return [one for one in new if one.has_posts]

    def members(self) -> list[str]:
        return [one["username"] for one in self.client.every(f"{self._root}/members/all")]

    def parent(self) -> str | None:
        origin = self.client.get(self._root).items.get("forked_from_project") or {}
        name: str | None = origin.get("path_with_namespace")
        return name

    def _posts(self, thread: Thread, discussion: Any, known: Mapping[str, Post]) -> Iterator[Post]:
        first = None
        for note in discussion["notes"]:
            if note.get("system") or note.get("internal") or note.get("confidential") or _is_by_bot(note):
                continue
            position = note.get("position") or {}
            kind: PostKind = "review" if position.get("new_path") else "comment"
            post = Post(
                *(f"note {note['id']}", thread.name, kind, f"{thread.url}#note_{note['id']}", _login(note)),
                time=seconds(note["created_at"]),
                text=note.get("body") or "",
                # Resolving a note changes this time too.
                edited=0 if note.get("resolved") else seconds(note.get("updated_at")),
                answers=first or "",
            )
            first = first or post.id
            yield self._placed(post, position, known.get(post.id)) if kind == "review" else post

    def _placed(self, post: Post, position: Any, earlier: Post | None) -> Post:
        """A note gives only a line's number, so its text is read from the version that was reviewed."""
        post = post._replace(path=position["new_path"], line=position.get("new_line"))
        if earlier and earlier.code:
            return post._replace(code=earlier.code, above=earlier.above)
        if not (post.line and str(position.get("head_sha")).isalnum()):
            return post
        lines = self._lines_of(position["head_sha"], post.path)[: post.line]
        first = ((position.get("line_range") or {}).get("start") or {}).get("new_line") or post.line
        start = max(min(first, post.line) - 1, 0)
        return post._replace(code="\n".join(lines[start:]), above="\n".join(lines[:start][-LINES_ABOVE:]))

    def _read_lines(self, commit: str, path: str) -> list[str]:
        local = self._repository.git("cat-file", "blob", f"{commit}:{path}", check=False, environment=OFFLINE)
        content = local.output
        if not local.ok:
            try:
                page = self.client.get(
                    f"{self._root}/repository/files/{quote(path, safe='')}", {"ref": commit}
                )
                content = b64decode(page.items["content"])
            except KybError as error:
                if error.code not in ("not_found", "forbidden"):
                    raise
        return masked(as_text(content)).replace("\r\n", "\n").split("\n")


def _login(item: Any) -> str:
    """Empty for a deleted account, since all of those share one name."""
    login: str = (item.get("author") or {}).get("username") or ""
    return "" if login.rstrip("0123456789") == "ghost" else login


def _is_by_bot(item: Any) -> bool:
    return bool((item.get("author") or {}).get("bot")) or is_bot(_login(item))
