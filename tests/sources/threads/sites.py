"""Small stand-ins for GitHub and GitLab on this machine, which the real gh and glab are set up to ask."""

import base64
import json
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from itertools import count
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from git_kyb.text.times import iso

START = 1_710_000_000


class Site:
    """`answer` may be replaced. A path that is in `failures` gets their statuses and headers first."""

    page_size = 100

    def __init__(self, host, project="acme/shop"):
        self.host, self.project = host, project
        self.threads, self.posts, self.facts = [], [], {}
        self.requests, self.failures, self.headers = [], {}, {}
        self._clock, self._ids = count(START, 60), count(1)

    def now(self):
        return iso(next(self._clock))

    def touch(self, item, **changes):
        item.update(changes, updated_at=self.now())
        for thread in self.threads:
            if thread is item.get("_thread"):
                self.touch(thread)

    def delete(self, post):
        self.posts.remove(post)
        self.touch(post["_thread"])

    def asked(self):
        """The paths that were asked for since the last call, without the project and the query."""
        requests, self.requests = self.requests, []
        return [self.route(request) for request in requests]

    def route(self, address):
        return unquote(urlsplit(address).path).partition(self.project)[2].lstrip("/")

    def answer(self, address):
        """A status, headers and a body."""
        self.requests.append(address)
        route, query = self.route(address), dict(parse_qsl(urlsplit(address).query))
        if self.failures.get(route):
            return *self.failures[route].pop(0), {"message": "Refused"}
        found = self.find(route, query) if self.project in unquote(address) else None
        if not isinstance(found, list):
            return (404, {}, {"message": "Not Found"}) if found is None else (200, self.headers, found)
        since = query.get("since") or query.get("updated_after", "")
        found = [one for one in found if one.get("updated_at", since) >= since]
        if direction := query.get("direction") or query.get("sort"):
            found.sort(key=lambda one: one["updated_at"], reverse=direction == "desc")
        size, page = min(int(query.get("per_page", 30)), self.page_size), int(query.get("page", 1))
        link = f'<https://elsewhere.invalid/1?{urlencode({**query, "page": page + 1})}>; rel="next"'
        shown = [{k: v for k, v in one.items() if k[0] != "_"} for one in found[(page - 1) * size :][:size]]
        return 200, self.headers | ({"Link": link} if page * size < len(found) else {}), shown

    def _add(self, items, item):
        items.append(item)
        self.touch(item, created_at=self.now())
        item["updated_at"] = item["created_at"]
        return item


class GitHub(Site):
    def thread(self, title, body="", *, kind="pull", state="merged", user="member", **more):
        number, ended = len(self.threads) + 1, None if state == "open" else self.now()
        item = {
            "number": number,
            "title": title,
            "body": body,
            "_kind": kind,
            **self._by(user),
            "state": "open" if state == "open" else "closed",
            "closed_at": ended,
            "html_url": f"https://{self.host}/{self.project}/{kind}/{number}",
            "merged_at": ended if (state, kind) == ("merged", "pull") else None,
        }
        return self._add(self.threads, item | more)

    def post(self, thread, body, *, kind="comment", user="member", **more):
        own, api = next(self._ids), f"https://api.{self.host}/repos/{self.project}"
        item = {
            "id": own,
            "body": body,
            "_thread": thread,
            "_kind": kind,
            **self._by(user),
            "html_url": f"{thread['html_url']}#{kind}-{own}",
            "issue_url": f"{api}/issues/{thread['number']}",
            "pull_request_url": f"{api}/pulls/{thread['number']}",
        }
        return self._add(self.posts, item | more)

    def _by(self, user):
        association = {"member": "MEMBER", "contributor": "CONTRIBUTOR"}.get(user, "NONE")
        account = user and {"login": user, "type": "Bot" if user == "Reviewer" else "User"}
        return {"user": account, "author_association": association}

    def find(self, route, query):
        if route in ("pulls", "issues"):
            pulls = [one for one in self.threads if one["_kind"] == "pull"]
            issues = [one | {"pull_request": {"url": ""}} if one in pulls else one for one in self.threads]
            return pulls if route == "pulls" else issues
        if not route:
            return self.facts
        listing, *number, what = route.split("/")
        kind = "summary" if what == "reviews" else "review" if listing == "pulls" else "comment"
        threads = [one for one in self.threads if number in ([], [str(one["number"])])]
        posts = [one for one in self.posts if one["_kind"] == kind and one["_thread"] in threads]
        return posts if threads or not number else None


class GitLab(Site):
    def thread(self, title, body="", *, kind="merge_requests", state="merged", user="member", **more):
        number = sum(one["_kind"] == kind for one in self.threads) + 1
        item = {
            "iid": number,
            "title": title,
            "description": body,
            "_kind": kind,
            "state": state,
            "author": {"username": user},
            f"{state}_at": self.now(),
            "user_notes_count": 0,
            "web_url": f"https://{self.host}/{self.project}/-/{kind}/{number}",
        }
        return self._add(self.threads, item | more)

    def post(self, thread, body, *, user="member", **more):
        thread["user_notes_count"] += 1
        item = {"id": next(self._ids), "body": body, "_thread": thread, "author": {"username": user}}
        return self._add(self.posts, item | more)

    def find(self, route, query):
        match route.split("/"):
            case [""]:
                return self.facts
            case ["members", "all"]:
                return [{"username": "member"}]
            case ["repository", "files", *path]:
                text = self.facts.get(f"{query['ref']}:{'/'.join(path)}")
                return text and {"content": base64.b64encode(text.encode()).decode()}
            case [kind]:
                return [one for one in self.threads if one["_kind"] == kind]
            case [kind, number, "discussions"]:
                notes = {}
                for one in self.posts:
                    if (one["_thread"]["_kind"], str(one["_thread"]["iid"])) == (kind, number):
                        notes.setdefault(one.get("_answers", one["id"]), []).append(one | {"_thread": None})
                return [{"notes": own} for own in notes.values()]


@contextmanager
def serving(site, socket=None):
    """On that socket, or else on a port of the loopback, which is yielded."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = site.answer(self.path)
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(content),
                **headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        def parse_request(self):
            """Any other method, such as that of telemetry, shows among the requests too."""
            is_sound = super().parse_request()
            site.requests += [] if self.command == "GET" else [f"/{site.project}/{self.command} {self.path}"]
            return is_sound

        def log_message(self, *_):
            pass

    kind, place = (
        (socketserver.UnixStreamServer, socket) if socket else (socketserver.TCPServer, ("127.0.0.1", 0))
    )
    with kind(place, Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
