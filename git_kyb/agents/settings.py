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
from git_kyb.text import sections

PROGRAM = "git-kyb"
_NAME = "kyb"
_VERSION = "version"


class JsonSettings:
    """A JSON settings file. Removing what was added leaves the file exactly as it was."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._json = JsonText(file.text or "", file.name)
        self.get = self._json.get
        self.is_plain = self._json.is_plain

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

    def change(self, path: Path, text: str) -> None:
        self._json.replace(path, json.dumps(text))
        self._file.text = self._json.text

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
    """Add the MCP server, or what its entry lacks. Returns False if it is not ours."""
    held, entry = _held_server(file, server), _server_entry(server)
    if held is not None and not _is_ours(held, entry):
        return False
    lacking = {name: value for name, value in entry.items() if name not in (held or {})}
    if _is_toml(server):
        _put_toml(file, server, held, lacking)
    elif held is None:
        JsonSettings(file).put([server.key], _NAME, entry)
    # An entry that had to be merged by hand stays as it is, and goes on working.
    elif (settings := JsonSettings(file)).is_plain:
        for name, value in lacking.items():
            settings.put([server.key, _NAME], name, value)
    return True


def take_out_server(file: File, server: Server) -> bool:
    """Remove the MCP server. Returns False, and changes nothing, if its entry is the user's own."""
    held = _held_server(file, server)
    if not _is_ours(held, _server_entry(server)):
        return held is None
    if _is_toml(server):
        return _take_out_toml(file, server, held)
    JsonSettings(file).take_out([server.key, _NAME])
    return True


def _is_toml(server: Server) -> bool:
    return server.file.endswith(".toml")


def _server_entry(server: Server) -> dict[str, Any]:
    kind = {name: value for name, value in server.entry.items() if name == "type"}
    if server.has_command_list:
        return kind | {"command": [PROGRAM, "mcp"]}
    passed = {"env_vars": [*server.env_vars]} if server.env_vars else {}
    return kind | {"command": PROGRAM, "args": ["mcp"], **server.entry, **passed}


def _is_ours(held: Any, entry: dict[str, Any]) -> bool:
    return isinstance(held, dict) and all(held.get(name) == entry.get(name) for name in ("command", "args"))


def _put_toml(file: File, server: Server, held: Any, lacking: dict[str, Any]) -> None:
    import tomlkit

    block: Any = {server.key: {_NAME: {}}} if held is None else _our_block(file, server, held)
    if not (block and lacking):
        return
    block[server.key][_NAME].update(lacking)
    text = sections.put(file.text or "", "mcp", tomlkit.dumps(block), file=file.name, comment=sections.HASH)
    try:
        _toml(file.name, text)
    except InvalidInput:
        (inline := tomlkit.inline_table()).update(lacking)
        raise InvalidInput(
            f"{file.name}: {server.key} is written in a form that git kyb cannot add to",
            f"add {_NAME} = {inline.as_string()} to it, then run this again",
        ) from None
    if not (file.text or "").strip("\ufeff"):
        file.note_as_empty()
    file.text = text


def _take_out_toml(file: File, server: Server, held: Any) -> bool:
    import tomlkit

    if not (block := _our_block(file, server, held)):
        return False
    # The comments above the next table count as part of ours.
    items = (item for _, item in block[server.key].pop(_NAME).value.body)
    comments = [item.as_string() for item in items if isinstance(item, tomlkit.items.Comment)]
    if not block[server.key]:
        del block[server.key]
    text = file.text or ""
    if others := ("".join(comments) + tomlkit.dumps(block)).strip():
        text = sections.unwrap(text, "mcp", others, comment=sections.HASH)
    file.text = sections.remove(text, "mcp", file=file.name, comment=sections.HASH)
    if not file.text.strip("\ufeff"):
        file.leave_empty()
    return True


def _our_block(file: File, server: Server, held: Any) -> Any:
    """The TOML between our markers, for editing; None unless the whole entry is there.

    Codex adds its own tables above a comment that ends the file, and so inside the block.
    """
    import tomlkit

    text = sections.read(file.text or "", "mcp", file=file.name, comment=sections.HASH) or ""
    is_whole = _toml(file.name, text).get(server.key, {}).get(_NAME) == held
    return tomlkit.parse(text + "\n") if is_whole else None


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
            f"{name} is not valid TOML: {error}", "fix the file, then run this again"
        ) from None


def put_hook(file: File, adapter: Adapter, event: str, *, is_users: bool) -> None:
    """Add a hook. One that works stays as it is, since some agents ask the user to trust a changed one."""
    hooks, settings = adapter.hooks, JsonSettings(file)
    # A teammate who lacks the program must not see an error at every turn.
    plain = f"{hook_command(adapter, event, is_users=is_users)} || true"
    command = plain.replace(" ||", " 2>/dev/null ||") if hooks.shows_errors else plain
    if held := list(_our_hooks(settings, adapter, event)):
        for path in held if command != plain and settings.is_plain else ():
            if settings.get(*path, "command") == plain:
                settings.change([*path, "command"], command)
        return
    if hooks.version and _VERSION not in settings.get():
        settings.put([], _VERSION, hooks.version)
        file.notes[_VERSION] = "ours"
    elif settings.get().keys() == {_VERSION}:
        file.notes[_VERSION] = "theirs"
    entry = {name: command if value == "" else value for name, value in hooks.entry.items()}
    matcher = {"matcher": hooks.matchers[event]} if event in hooks.matchers else {}
    item = {**matcher, "hooks": [entry]} if hooks.is_grouped else entry | matcher
    settings.put(["hooks", hooks.events[event]], None, item)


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


def hook_command(adapter: Adapter, event: str, *, is_users: bool = False) -> str:
    return f"{PROGRAM} agent-hook {adapter.name} {event}{' --user' * is_users}"


def _our_hooks(settings: JsonSettings, adapter: Adapter, event: str) -> Iterator[Path]:
    def items(*path: str | int) -> list[Path]:
        found = settings.get(*path)
        return [[*path, number] for number in range(len(found))] if isinstance(found, list) else []

    paths = items("hooks", adapter.hooks.events[event])
    if adapter.hooks.is_grouped:
        paths = [path for group in paths for path in items(*group, "hooks")]
    key = next(name for name, value in adapter.hooks.entry.items() if value == "")
    return (path for path in paths if hook_command(adapter, event) in str(settings.get(*path, key)))
