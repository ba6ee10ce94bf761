"""What an agent is told to read: the skill, and our block in its instruction file."""

import re
from collections.abc import Callable
from contextlib import suppress
from string import Template
from typing import NamedTuple

from git_kyb.agents.adapters import Adapter, adapter_named, agent_names
from git_kyb.agents.files import File
from git_kyb.errors import KybError
from git_kyb.shipped import shipped_text
from git_kyb.text import sections
from git_kyb.text.prose import Prose

_BLOCK, _SKILL = "memory", "skill"
# Several agents may read one file, so its block lists them, and marks those that want the brief in it.
_READERS = re.compile(r"<!--\s*Written by git kyb agent install for:([^>]*)-->")
# In an instruction file, `@path` pulls that file in.
_IMPORT = re.compile(r"(?<![\w\\])@")
_WITH_BRIEF = "+brief"
_ELSEWHERE = "<!-- The instructions for git kyb are in another file that this agent reads. -->"
_IN_THE_REPLY = "end your\n  last reply with a block like this, of ten items at most."
_BY_PIPE = "pipe an\n  array like this, of ten items at most, to `git kyb capture --proposals`."


class Layout(NamedTuple):
    # The line that imports another instruction file, if one is needed.
    first_line: str = ""
    # False where all the block's readers have the instructions from another file.
    has_instructions: bool = True


def layout_of(file: File) -> Layout:
    block = sections.read(file.text or "", _BLOCK, file=file.name) or ""
    first_line = block.partition("\n")[0] if block.startswith("@") else ""
    return Layout(first_line, bool(block) and _ELSEWHERE not in block.split("\n")[:6])


def has_instructions(file: File) -> bool:
    with suppress(KybError):
        return layout_of(file).has_instructions
    return False


def may_import(file: File) -> bool:
    """Whether the file is of our making: it holds nothing but our block, or that block imports already."""
    return bool(layout_of(file).first_line) or not _outside_the_block(file).strip("\ufeff \r\n")


def imports_by_hand(file: File, name: str) -> bool:
    """Whether the user's own text imports that file. An agent follows no import that stands in code."""
    lines = Prose(_outside_the_block(file)).plain_lines().values()
    return any(re.fullmatch(rf"@(\.\.?/)?{re.escape(name)}\s*", line) for line in lines)


def _outside_the_block(file: File) -> str:
    return sections.remove(file.text or "", _BLOCK, file=file.name)


def readers(file: File) -> dict[str, bool]:
    found = _READERS.search(sections.read(file.text or "", _BLOCK, file=file.name) or "")
    words = re.findall(r"[\w+]+", found[1] if found else "")
    named = {word.removesuffix(_WITH_BRIEF): word.endswith(_WITH_BRIEF) for word in words}
    return {name: wants for name, wants in named.items() if name in agent_names()}


def write_block(file: File, served: dict[str, bool], brief: Callable[[], str], layout: Layout) -> None:
    """Write the instruction block for the agents in `served`, or remove it if there are none."""
    text = file.text or ""
    old = sections.read(text, _BLOCK, file=file.name)
    if not served:
        if old is not None:
            file.text = sections.remove(text, _BLOCK, file=file.name)
            if not file.text.strip("\ufeff"):
                file.leave_empty()
        return
    if not text.strip("\ufeff"):
        file.note_as_empty()
    names = ", ".join(name + _WITH_BRIEF * wants for name, wants in sorted(served.items()))
    have_hooks = all("stop" in adapter_named(name).hooks.events for name in served)
    instructions = Template(shipped_text("agents", "instructions.md"))
    parts = [
        layout.first_line,
        f"<!-- Written by git kyb agent install for: {names} -->",
        instructions.substitute(handing_in=_IN_THE_REPLY if have_hooks else _BY_PIPE)
        if layout.has_instructions
        else _ELSEWHERE,
        _IMPORT.sub(r"\\@", brief()) if any(served.values()) else "",
    ]
    file.text = sections.put(
        text, _BLOCK, "\n\n".join(part.strip() for part in parts if part), file=file.name
    )


def is_read_whole(file: File, adapter: Adapter) -> bool:
    up_to_the_end = (file.text or "")[: sections.end_of(file.text or "", _BLOCK, file=file.name)]
    return len(up_to_the_end.encode(errors="replace")) <= (adapter.instruction_bytes or float("inf"))


def put_skill(file: File) -> bool:
    """Write the skill. Returns False, and changes nothing, if the user has a skill of that name."""
    head, body = _skill()
    if file.text is not None and _SKILL not in sections.names(file.text):
        return False
    file.text = sections.put(file.text or head, _SKILL, body, file=file.name)
    return True


def take_out_skill(file: File) -> None:
    """Remove the skill. If the user wrote anything outside its block, that and the front matter stay."""
    if file.text is not None and _SKILL in sections.names(file.text):
        rest = sections.remove(file.text, _SKILL, file=file.name)
        is_bare = re.fullmatch(r"\W*name: kyb\s+description: [^\r\n]*[-\s]*", rest)
        file.text = None if is_bare else rest


def _skill() -> tuple[str, str]:
    head, fence, body = shipped_text("agents", "skill.md").partition("\n---\n")
    return head + fence, body
