"""Real servers on loopback, and a plain HTTP client for them."""

import json
import subprocess
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPSConnection
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from git_kyb.web.server import Server


class Answer(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def refusal(self):
        error = self.json["error"]
        assert error["message"] and error["hint"]
        return self.status, error["code"]


class Client(NamedTuple):
    url: str
    token: str | None
    # The SSLContext for an https URL.
    tls: object = None

    def holding(self, token):
        return self._replace(token=token)

    def connect(self):
        place = urlsplit(self.url).netloc
        if self.tls:
            return HTTPSConnection(place, timeout=120, context=self.tls)
        return HTTPConnection(place, timeout=120)

    def send(self, method, path, body=None, headers=None):
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with closing(self.connect()) as connection:
            connection.request(method, path, body, {**bearer, **(headers or {})})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def get(self, command, **arguments):
        return self.send("GET", f"/api/{command.replace(' ', '/')}?{urlencode(arguments, doseq=True)}")

    def post(self, command, **arguments):
        return self.send("POST", f"/api/{command.replace(' ', '/')}", json.dumps(arguments))

    def read(self, command, **arguments):
        return _result(self.get(command, **arguments))

    def write(self, command, **arguments):
        return _result(self.post(command, **arguments))


def _result(answer):
    assert answer.status == 200, answer.body
    return answer.json


@contextmanager
def on_a_thread(memory, **options):
    """The whole server, without the second that a new process takes to import it."""
    server = Server(memory, **{"port": 0, **options})
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield Client(server.url, server.token)
    finally:
        server.stop()
        thread.join()


@contextmanager
def as_a_command(repo, *options, stderr=subprocess.PIPE):
    """`git-kyb serve`, and the first line that it prints."""
    command = ["git-kyb", "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, cwd=repo.path, stdout=subprocess.PIPE, stderr=stderr, text=True
    ) as process:
        try:
            yield process, process.stdout.readline()
        finally:
            process.terminate()
