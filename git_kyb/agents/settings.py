"""Our entries in an agent's settings: the MCP server and the hooks."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from git_kyb.agents.adapters import Adapter, Server
from git_kyb.agents.files import File
from git_kyb.agents.json_text import JsonText, Path
from git_kyb.errors import InvalidInput
from git_kyb.exchange import sections

PROGRAM = "git-kyb"
_NAME = "kyb"
_COMMAND = {"command": PROGRAM, "args": ["mcp"]}
_VERSION = "version"


class JsonSettings:
    """A JSON settings file. Removing what was added leaves the file exactly as it was."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._json = JsonText(file.text or "", file.name)
        self.get = self._json.get

    def put(self, path: list[str], name: str | None, value: Any) -> None:
        """Add `value` to the object at `path` or, without a name, to the array.

        Missing parents are created.
        """
        for depth in range(1, len(path) + 1):
            kind, wanted = (list, "an array") if depth == len(path) and name is None else (dict, "an object")
            if path[depth - 1] not in self.get(*path[: depth - 1]):
                return self.put(path[: depth - 1], path[depth - 1], _nested(path[depth:], name, value))
            if not isinstance(self.get(*path[:depth]), kind):
                raise self._json.mistyped(path[:depth], wanted)
        self._require_plain(f"merge this into it yourself: {json.dumps(_nested(path, name, value))}")
        if not self.get():
            self._file.note_as_empty()
        elif not self.get(*path):
            self._file.notes[json.dumps(path)] = self._json.raw(path)
        self._json.add(path, name, value)
        self._file.text = self._json.text
        return None

    def take_out(self, path: Path) -> None:
        """Remove the value at `path`, and each object or array that was created only to hold it."""
        self._require_plain(f'take "{".".join(map(str, path))}" out of it yourself')
        self._json.delete(path)
        self._file.text, holder = self._json.text, path[:-1]
        if self.get(*holder):
            return
        if not holder:
            self._file.leave_empty()
        elif re.fullmatch(r"\{\s*}|\[\s*]", raw := self._file.notes.pop(json.dumps(holder), "")):
            self._json.replace(holder, raw)
            self._file.text = self._json.text
        else:
            self.take_out(holder)

    def _require_plain(self, by_hand: str) -> None:
        if not self._json.is_plain:
            raise InvalidInput(
                f"{self._file.name} has comments or trailing commas, which are not JSON",
                f"remove them, or {by_hand}; then run this again",
            )


def _nested(path: list[str], name: str | None, value: Any) -> Any:
    if path:
        return {path[0]: _nested(path[1:], name, value)}
    return [value] if name is None else {name: value}


def put_server(file: File, server: Server) -> bool:
    """Add the MCP server. Returns False, and changes nothing, if the file has another entry of that name."""
    held, entry = _held_server(file, server), _server_entry(server)
    if held is not None:
        return bool(held == entry)
    if not _is_toml(server):
        JsonSettings(file).put([server.key], _NAME, entry)
        return True
    table = "\n".join(_toml_lines(server))
    text = sections.put(file.text or "", "mcp", table, file=file.name, comment=sections.HASH)
    try:
        _toml(file.name, text)
    except InvalidInput:
        raise InvalidInput(
            f"{file.name}: {server.key} is written so that no table can be added to it",
            f'add {_NAME} = {{ command = "{PROGRAM}", args = ["mcp"] }} to it, then run this again',
        ) from None
    if not (file.text or "").strip("\ufeff"):
        file.note_as_empty()
    file.text = text
    return True


def take_out_server(file: File, server: Server) -> bool:
    """Remove the MCP server. Returns False, and changes nothing, if its entry is not as git kyb wrote it."""
    held = _held_server(file, server)
    if held != _server_entry(server):
        return held is None
    if not _is_toml(server):
        JsonSettings(file).take_out([server.key, _NAME])
        return True
    text, ours = file.text or "", _toml_lines(server)
    block = sections.read(text, "mcp", file=file.name, comment=sections.HASH)
    lines = [line.strip() for line in (block or "").split("\n")]
    if lines[: len(ours)] != ours:
        return False
    if others := (block or "").split("\n")[len(ours) :]:
        # Codex adds its own tables above a comment that ends the file, and so inside the block.
        text = sections.unwrap(text, "mcp", "\n".join(others), comment=sections.HASH)
    file.text = sections.remove(text, "mcp", file=file.name, comment=sections.HASH)
    if not file.text.strip("\ufeff"):
        file.leave_empty()
    return True


def _is_toml(server: Server) -> bool:
    return server.file.endswith(".toml")


def _server_entry(server: Server) -> dict[str, Any]:
    return (
        {name: value for name, value in server.entry.items() if name == "type"} | _COMMAND | {**server.entry}
    )


def _toml_lines(server: Server) -> list[str]:
    return [
        f"[{server.key}.{_NAME}]",
        *(f"{name} = {json.dumps(value)}" for name, value in _server_entry(server).items()),
    ]


def _held_server(file: File, server: Server) -> Any:
    held = _toml(file.name, file.text or "") if _is_toml(server) else JsonSettings(file).get()
    servers = held.get(server.key)
    if not isinstance(servers, dict) or _NAME not in servers:
        return None
    # An entry that is null still counts as the user's own.
    return servers[_NAME] or {}


def _toml(name: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(
            f"{name} is not valid TOML: {error}", "mend the file, then run this again"
        ) from None


def put_hook(file: File, adapter: Adapter, event: str, *, is_users: bool) -> None:
    """Add a hook. An existing hook stays as it is, since some agents ask the user to trust a changed one."""
    hooks, settings = adapter.hooks, JsonSettings(file)
    if has_hook(file, adapter, event):
        return
    if hooks.version and _VERSION not in settings.get():
        settings.put([], _VERSION, hooks.version)
        file.notes[_VERSION] = "ours"
    elif settings.get().keys() == {_VERSION}:
        file.notes[_VERSION] = "theirs"
    # A teammate who lacks the program must not see an error at every turn.
    command = f"{_hook_command(adapter, event)}{' --user' * is_users} || true"
    entry = {name: command if value == "" else value for name, value in hooks.entry.items()}
    settings.put(["hooks", hooks.events[event]], None, {"hooks": [entry]} if hooks.is_grouped else entry)


def take_out_hook(file: File, adapter: Adapter, event: str) -> None:
    while path := next(_our_hooks(settings := JsonSettings(file), adapter, event), None):
        is_whole_group = adapter.hooks.is_grouped and len(settings.get(*path[:-1])) == 1
        settings.take_out(path[:-2] if is_whole_group else path)
        if file.text is not None and not any(has_hook(file, adapter, one) for one in adapter.hooks.events):
            is_alone = adapter.hooks.version and settings.get().keys() == {_VERSION}
            # A teammate's clone has no notes, so there a version that is left alone in the file counts as
            # ours.
            if file.notes.pop(_VERSION, "ours" if is_alone else "") == "ours" and _VERSION in settings.get():
                settings.take_out([_VERSION])


def has_hook(file: File, adapter: Adapter, event: str) -> bool:
    return any(_our_hooks(JsonSettings(file), adapter, event))


def _hook_command(adapter: Adapter, event: str) -> str:
    return f"{PROGRAM} agent-hook {adapter.name} {event}"


def _our_hooks(settings: JsonSettings, adapter: Adapter, event: str) -> Iterator[Path]:
    def items(*path: str | int) -> list[Path]:
        found = settings.get(*path)
        return [[*path, number] for number in range(len(found))] if isinstance(found, list) else []

    paths = items("hooks", adapter.hooks.events[event])
    if adapter.hooks.is_grouped:
        paths = [path for group in paths for path in items(*group, "hooks")]
    key = next(name for name, value in adapter.hooks.entry.items() if value == "")
    return (path for path in paths if _hook_command(adapter, event) in str(settings.get(*path, key)))
