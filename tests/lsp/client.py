"""A client that speaks the protocol itself, so that a test decides every byte."""

import itertools
import json
import os
import queue
import subprocess
import threading
from pathlib import Path
from urllib.parse import unquote, urlparse

from tests.support import eventually

CAPABILITIES = {
    "textDocument": {"hover": {"contentFormat": ["markdown"]}},
    "window": {"showDocument": {"support": True}},
}
INVOKED, AUTOMATIC = 1, 2
BY_HAND, AFTER_A_DELAY = 1, 2


def file_of(uri):
    return Path(unquote(urlparse(uri).path))


class Client:
    def __init__(self, folder, name="Neovim", env=None, command=("git", "kyb", "lsp"), **introduction):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, env={**os.environ, **(env or {})}
        )
        self.diagnostics, self.messages, self.logged, self.shown = {}, [], [], []
        self._numbers, self._answers, self._sending = itertools.count(1), {}, threading.Lock()
        self._versions = {}
        threading.Thread(target=self._listen, daemon=True).start()
        usual = {"processId": None, "capabilities": CAPABILITIES, "clientInfo": {"name": name}}
        self.capabilities = self.ask("initialize", **usual | introduction)["capabilities"]
        self.tell("initialized")

    def _listen(self):
        stream = self.process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            message = json.loads(stream.read(int(header.split(b":")[1])))
            params = message.get("params")
            match message.get("method"):
                case None:
                    self._answers[message["id"]].put(message)
                case "textDocument/publishDiagnostics":
                    self.diagnostics.setdefault(params["uri"], []).append(params)
                case "window/showMessage":
                    self.messages.append(params["message"])
                case "window/logMessage":
                    self.logged.append(params["message"])
                case "window/showDocument":
                    self.shown.append(params)
                    self._send(id=message["id"], result={"success": True})

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._sending:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.process.stdin.flush()

    def tell(self, method, **params):
        self._send(method=method, params=params)

    def begin(self, method, **params):
        number = next(self._numbers)
        self._answers[number] = queue.Queue()
        self._send(id=number, method=method, **({"params": params} if params else {}))
        return number

    def answer(self, number):
        return self._answers[number].get(timeout=120)

    def ask(self, method, **params):
        answer = self.answer(self.begin(method, **params))
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, file, text=None):
        text = file.read_bytes().decode() if text is None else text
        document = {"uri": file.as_uri(), "languageId": "", "version": 0, "text": text}
        self.tell("textDocument/didOpen", textDocument=document)

    def type(self, file, text):
        self._versions[file] = self._versions.get(file, 0) + 1
        document = {"uri": file.as_uri(), "version": self._versions[file]}
        self.tell("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def save(self, file, text, reason=BY_HAND):
        self.type(file, text)
        self.tell("textDocument/willSave", textDocument={"uri": file.as_uri()}, reason=reason)
        file.write_text(text)
        self.tell("textDocument/didSave", textDocument={"uri": file.as_uri()})

    def close(self, file):
        self.tell("textDocument/didClose", textDocument={"uri": file.as_uri()})

    def hover(self, file, line):
        position = {"line": line - 1, "character": 0}
        found = self.ask("textDocument/hover", textDocument={"uri": file.as_uri()}, position=position)
        return found and found["contents"]["value"]

    def marks(self, file):
        """The last diagnostics that were published for the file."""
        return self.diagnostics.get(file.as_uri(), [{"diagnostics": []}])[-1]["diagnostics"]

    def actions(self, file, first, last=None, trigger=INVOKED):
        """By title, for the cursor on a line, or for whole selected lines."""
        start, end = ({"line": line, "character": 0} for line in (first - 1, last or first - 1))
        found = self.ask(
            "textDocument/codeAction",
            textDocument={"uri": file.as_uri()},
            range={"start": start, "end": end},
            context={"diagnostics": [], "triggerKind": trigger},
        )
        return {one["title"]: one["command"] for one in found}

    def run(self, command):
        """Returns the file that is shown last."""
        self.ask("workspace/executeCommand", command=command["command"], arguments=command["arguments"])
        return file_of(self.shown[-1]["uri"]) if self.shown else None

    def told(self, words):
        return eventually(lambda: next((one for one in self.messages if words in one), None))

    def leave(self):
        """As an editor that was killed does. Returns the server's log."""
        self.process.stdin.close()
        self.process.wait(60)
        with self.process.stderr as log:
            return log.read().decode()
