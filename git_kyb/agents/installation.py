"""Planning what one agent's set-up puts into its files, or takes out of them."""

import os
from collections.abc import Callable
from contextlib import suppress

from git_kyb.agents import plugin, settings, texts
from git_kyb.agents.adapters import RECALL_EVENTS, Adapter, AgentPaths, adapter_named, agent_names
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

    def put_in(self, *, with_brief: bool, each_turn: bool, with_recall: bool) -> None:
        adapter, files = self._adapter, self._files
        for server in self._places.servers:
            if not settings.put_server(file := self._open(server.file, _SERVER), server):
                self._notice(f"{file.name} already has an MCP server named kyb, which was left as it is")
        unwanted = [*([] if each_turn else ["turn"]), *([] if with_recall else RECALL_EVENTS)]
        self._put_hooks([event for event in adapter.hooks.events if event not in unwanted])
        if not texts.put_skill(file := self._open(_skill_path(self._places), _SKILL)):
            self._notice(f"{file.name} is a skill that git kyb did not write, so it was left as it is")
        if not (names := self._instruction_names(adapter)):
            return
        overrides = [name for name in self._places.overrides if (files.open(name).text or "").strip()]
        name = next((name for name in (*overrides, *names) if files.open(name).text is not None), names[0])
        self._leave_blocks(but=files.open(name))
        file = self._open(name, _INSTRUCTIONS)
        self._write_block(file, texts.readers(file) | {adapter.name: with_brief})
        self._settle_blocks()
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
        self._settle_blocks()
        if self._places.skills not in shared:
            texts.take_out_skill(self._open(_skill_path(self._places), _SKILL))
        if adapter.hooks.plugin:
            plugin.take_out_plugin(self._open(self._places.hooks, _HOOKS))
        else:
            for event in reversed(list(adapter.hooks.events)):
                settings.take_out_hook(self._open(self._places.hooks, _HOOKS), adapter, event)
        for server in self._places.servers:
            if server.file not in shared and not settings.take_out_server(
                self._open(server.file, _SERVER), server
            ):
                self._notice(
                    f"{files.open(server.file).name} already has an MCP server named kyb,"
                    " which was left as it is"
                )

    def _put_hooks(self, wanted: list[str]) -> None:
        adapter, is_users = self._adapter, self._files.is_users
        if adapter.hooks.plugin:
            commands = {event: settings.hook_command(adapter, event, is_users=is_users) for event in wanted}
            if not plugin.put_plugin(file := self._open(self._places.hooks, _HOOKS), adapter, commands):
                self._notice(f"{file.name} is a plugin that git kyb did not write, so it was left as it is")
            return
        for event in adapter.hooks.events:
            file = self._open(self._places.hooks, _HOOKS)
            if event in wanted:
                settings.put_hook(file, adapter, event, is_users=is_users)
            else:
                settings.take_out_hook(file, adapter, event)

    def _write_block(self, file: File, served: dict[str, bool]) -> None:
        texts.write_block(file, served, self._brief, self._layout(file, served))

    def _layout(self, file: File, served: dict[str, bool]) -> texts.Layout:
        """What a block imports, and whether each of its readers has the instructions from another file."""
        if self._files.is_users:
            return texts.Layout()
        adapters = [adapter_named(name) for name in served]
        line = ""
        for name in (one.imports for one in adapters if one.imports and texts.may_import(file)):
            # Also before that file exists: our own would otherwise hide it from the agent once it does.
            if other := self._other_file(name, file):
                line = "@" + os.path.relpath(other.path, os.path.dirname(file.path))

        def has_them_elsewhere(adapter: Adapter) -> bool:
            is_imported = adapter.imports and (line or texts.imports_by_hand(file, adapter.imports))
            names = [*adapter.project.also_reads, *([adapter.imports] if is_imported else [])]
            others = filter(None, (self._other_file(name, file) for name in names))
            return any(map(texts.has_instructions, others))

        return texts.Layout(line, not all(map(has_them_elsewhere, adapters)))

    def _other_file(self, name: str, but: File) -> File | None:
        with suppress(KybError):
            return None if (file := self._files.open(name)) is but else file
        return None

    def _settle_blocks(self) -> None:
        """Bring the blocks that depend on other files in line with them, so that no agent reads one twice."""
        for adapter in map(adapter_named, agent_names()):
            if not self._files.is_users and (adapter.imports or adapter.project.also_reads):
                for name in adapter.project.instructions:
                    with suppress(KybError):
                        served = texts.readers(file := self._files.open(name))
                        if served and texts.layout_of(file) != self._layout(file, served):
                            self._write_block(self._open(name, _INSTRUCTIONS), served)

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
        places = self._places
        for name in (*places.overrides, *self._instruction_names(self._adapter), *places.instructions):
            served = texts.readers(file := self._files.open(name))
            if file is not but and served.pop(self._adapter.name, None) is not None:
                self._write_block(self._open(name, _INSTRUCTIONS), served)

    def _is_set_up(self, adapter: Adapter) -> bool:
        """Whether an agent is set up here. Its unreadable files do not stop another agent's removal."""
        files, hooks = self._files, self._places_of(adapter).hooks
        with suppress(KybError):
            if any(
                adapter.name in texts.readers(files.open(name)) for name in self._instruction_names(adapter)
            ):
                return True
        with suppress(KybError):
            if adapter.hooks.plugin:
                return plugin.has_plugin(files.open(hooks))
            return any(settings.has_hook(files.open(hooks), adapter, event) for event in adapter.hooks.events)
        return False


def _skill_path(places: AgentPaths) -> str:
    return f"{places.skills}/kyb/SKILL.md"
