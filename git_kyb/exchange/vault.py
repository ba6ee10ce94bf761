"""An Obsidian vault's settings, which tell its templates from its notes."""

import json
import os
import posixpath
from collections.abc import Iterator

from git_kyb.errors import KybError
from git_kyb.exchange.source import Source
from git_kyb.text.plain import counted, folded

SETTINGS = ".obsidian"
# The settings files of Obsidian and its plugins, each with the settings that name a template or their folder.
_TEMPLATE_SETTINGS = {
    "templates.json": ("folder",),
    "daily-notes.json": ("template",),
    "zk-prefixer.json": ("template",),
    "note-composer.json": ("template",),
    "plugins/templater-obsidian/data.json": ("templates_folder", "template_folder", "template"),
    "plugins/periodic-notes/data.json": ("template", "templatePath"),
    "plugins/calendar/data.json": ("weeklyNoteTemplate",),
    "plugins/quickadd/data.json": ("templateFolderPath", "templatePath"),
}


def pages_without_templates(source: Source) -> list[str]:
    """The Markdown files, less the templates of each vault that is in the folder or holds it."""
    if not source.is_folder:
        return source.pages
    folders = {""}
    for name in source.pages:
        while (name := posixpath.dirname(name)) not in folders:
            folders.add(name)
    vaults = [os.path.join(source.folder, folder) for folder in folders]
    above = source.folder
    while above != (above := os.path.dirname(above)):
        vaults.append(above)
    places = {
        os.path.relpath(folded(os.path.join(vault, place)), folded(source.folder))
        for vault in vaults
        if os.path.isdir(os.path.join(vault, SETTINGS))
        for place in _template_places(Source(vault))
    }
    if "." in places:
        # The folder of templates itself was asked for.
        return source.pages
    starts = tuple(f"{place}/" for place in places)
    kept = [
        name
        for name in source.pages
        if not (f"{folded(name)}/".startswith(starts) or folded(name).removesuffix(".md") in places)
    ]
    if left_out := len(source.pages) - len(kept):
        source.notices.append(f"left out {counted(left_out, 'template')} listed in Obsidian's settings")
    return kept


def _template_places(vault: Source) -> Iterator[str]:
    for file, names in _TEMPLATE_SETTINGS.items():
        try:
            places = [*_texts_named(json.loads(vault.text(f"{SETTINGS}/{file}")), names)]
        except (KybError, ValueError, RecursionError):
            # Obsidian, too, takes settings that it cannot read for none.
            continue
        yield from filter(None, (place.replace("\\", "/").strip("/ ") for place in places))


def _texts_named(value: object, names: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (value[name] for name in names if isinstance(value.get(name), str))
        value = [*value.values()]
    if isinstance(value, list):
        for inner in value:
            yield from _texts_named(inner, names)
