"""Planning what one agent's set-up puts into its files, or takes out of them."""

import os
from collections.abc import Callable
from contextlib import suppress

from git_kyb.agents import settings, texts
from git_kyb.agents.adapters import Adapter, AgentPaths, adapter_named, agent_names
from git_kyb.agents.files import File, Files
from git_kyb.errors import KybError

_SERVER, _HOOKS, _SKILL, _INSTRUCTIONS = "MCP server", "hooks", "skill", "instructions"


class Installation:
    def __init__(
        self, adapter: Adapter, files: Files, brief: Callable[[], str], notice: Callable[[str], None]
    ) -> None:
        self._adapter = adapter
        self._files = files
        self._brief = brief
        self._notice = notice
        self._places = self._places_of(adapter)

    def put_in(self, *, with_brief: bool, each_turn: bool) -> None:
        adapter, files = self._adapter, self._files
        for server in self._places.servers:
            if not settings.put_server(file := self._open(server.file, _SERVER), server):
                self._notice(f"{file.name} has a server kyb of your own, which stays as it is")
        for event in adapter.hooks.events:
            file = self._open(self._places.hooks, _HOOKS)
            if event != "turn" or each_turn:
                settings.put_hook(file, adapter, event, is_users=files.is_users)
            else:
                settings.take_out_hook(file, adapter, event)
        if not texts.put_skill(file := self._open(_skill_path(self._places), _SKILL)):
            self._notice(f"{file.name} is a skill of your own, which stays as it is")
        if not (names := self._instruction_names(adapter)):
            return
        name = next((name for name in names if files.open(name).text is not None), names[0])
        self._leave_blocks(but=files.open(name))
        file = self._open(name, _INSTRUCTIONS)
        served = texts.readers(file) | {adapter.name: with_brief}
        is_agents_md = os.path.basename(file.path) == "AGENTS.md"
        texts.write_block(
            file, served, self._brief, "" if files.is_users or is_agents_md else adapter.new_instructions
        )
        if not texts.is_read_whole(file, adapter):
            self._notice(
                f"{adapter.title} reads only the first {adapter.instruction_bytes:,} bytes of {file.name};"
                " move the kyb block up"
            )

    def take_out(self) -> None:
        """Plan the removal of this agent's set-up. Parts that another installed agent also uses stay."""
        adapter, files = self._adapter, self._files
        others = [one for one in map(adapter_named, agent_names()) if one != adapter and self._is_set_up(one)]
        shared = {
            name
            for places in map(self._places_of, others)
            for name in (places.skills, *(one.file for one in places.servers))
        }
        # Parts are removed in reverse order, so that a file with several of them is restored exactly.
        self._leave_blocks()
        if self._places.skills not in shared:
            texts.take_out_skill(self._open(_skill_path(self._places), _SKILL))
        for event in reversed(list(adapter.hooks.events)):
            settings.take_out_hook(self._open(self._places.hooks, _HOOKS), adapter, event)
        for server in self._places.servers:
            if server.file not in shared and not settings.take_out_server(
                self._open(server.file, _SERVER), server
            ):
                self._notice(
                    f"{files.open(server.file).name} has a server kyb of your own, which stays as it is"
                )

    def _open(self, name: str, part: str) -> File:
        file = self._files.open(name)
        file.parts += [] if part in file.parts else [part]
        return file

    def _places_of(self, adapter: Adapter) -> AgentPaths:
        return adapter.user if self._files.is_users else adapter.project

    def _instruction_names(self, adapter: Adapter) -> list[str]:
        places = self._places_of(adapter)
        if adapter.instructions_setting:
            stated = settings.JsonSettings(self._files.open(places.hooks)).get(*adapter.instructions_setting)
            names = [
                name for name in (stated if isinstance(stated, list) else [stated]) if isinstance(name, str)
            ]
            if names := [name for name in names if name.strip() and name.isprintable()]:
                return [os.path.join(os.path.dirname(places.instructions[0]), name) for name in names]
        return list(places.instructions)

    def _leave_blocks(self, but: File | None = None) -> None:
        for name in (*self._instruction_names(self._adapter), *self._places.instructions):
            served = texts.readers(file := self._files.open(name))
            if file is not but and served.pop(self._adapter.name, None) is not None:
                texts.write_block(self._open(name, _INSTRUCTIONS), served, self._brief)

    def _is_set_up(self, adapter: Adapter) -> bool:
        """Whether an agent is set up here. Its unreadable files do not stop another agent's removal."""
        files, hooks = self._files, self._places_of(adapter).hooks
        with suppress(KybError):
            if any(
                adapter.name in texts.readers(files.open(name)) for name in self._instruction_names(adapter)
            ):
                return True
        with suppress(KybError):
            return any(settings.has_hook(files.open(hooks), adapter, event) for event in adapter.hooks.events)
        return False


def _skill_path(places: AgentPaths) -> str:
    return f"{places.skills}/kyb/SKILL.md"
