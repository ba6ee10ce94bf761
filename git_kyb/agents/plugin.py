"""The hooks of an agent that takes them as a JavaScript file, not as settings."""

import json
from collections.abc import Mapping
from string import Template

from git_kyb.agents.adapters import Adapter
from git_kyb.agents.files import File
from git_kyb.shipped import shipped_text
from git_kyb.text import sections

_BLOCK = "plugin"


def put_plugin(file: File, adapter: Adapter, commands: Mapping[str, str]) -> bool:
    """Write the plugin with each event's command. Returns False if the file is the user's own."""
    if file.text is not None and not has_plugin(file):
        return False
    code = Template(shipped_text("agents", adapter.hooks.plugin)).substitute(
        commands=json.dumps(commands, indent=2)
    )
    file.text = sections.put(file.text or "", _BLOCK, code.strip(), file=file.name, comment=sections.SLASHES)
    return True


def take_out_plugin(file: File) -> None:
    if has_plugin(file):
        rest = sections.remove(file.text or "", _BLOCK, file=file.name, comment=sections.SLASHES)
        file.text = rest if rest.strip() else None


def has_plugin(file: File) -> bool:
    return _BLOCK in sections.names(file.text or "", comment=sections.SLASHES)
