"""The files in which a person types an entry. Nothing that is typed is removed before it is in the memory.

They lie in the git folder, in a folder that only the user can read. Beside each is a note with the code as it
was selected, so the anchor is right however the file has changed since, and whichever server records it.
"""

import json
import os
import re
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from git_kyb.entry.form import blank_form, filled_in, refuse_new_comments
from git_kyb.entry.keys import digest
from git_kyb.entry.kinds import KINDS, fields_of, known_kind
from git_kyb.entry.work import DAY
from git_kyb.errors import Conflict, InvalidInput
from git_kyb.git.files import read_text, replace_file
from git_kyb.git.repository import Repository
from git_kyb.lsp.buffers import Asked, memory_at
from git_kyb.ops.find.show import Shown, show
from git_kyb.ops.remember.add import add
from git_kyb.ops.remember.single_write import Written
from git_kyb.text.decoding import decode

# An editor may still have such a draft open, with text that it has not saved.
_KEPT_IF_BLANK = 7 * DAY


@dataclass
class Draft:
    file: str
    kind: str
    top: str
    anchor: str
    code: str
    # A hash of the text that needs no recording: the blank form, or what was last recorded.
    settled: str
    # The entry and its version, once it is recorded.
    address: str = ""
    version: str = ""

    @property
    def has_new_text(self) -> bool:
        text = read_text(self.file)
        return bool(text.strip()) and _hash(text) != self.settled

    def keep(self) -> None:
        replace_file(f"{self.file}.json", json.dumps(asdict(self)).encode(), 0o600)

    def remove_if_settled(self) -> None:
        is_old = time.time() - os.path.getmtime(f"{self.file}.json") > _KEPT_IF_BLANK
        if (self.address or is_old) and not self.has_new_text:
            for file in (self.file, f"{self.file}.json"):
                Path(file).unlink(missing_ok=True)


def is_draft(file: str) -> bool:
    return bool(re.search(rf"/kyb/drafts/user-{os.getuid()}/[^/]+\.md$", file))


def title_line(text: str) -> int:
    """Counted from 0, as editors do."""
    return next((at for at, line in enumerate(text.split("\n")) if line.startswith("title:")), 0)


def start(asked: Asked, anchor: str, kind: str) -> Draft:
    repository, kind = asked.memory.repository, known_kind(kind)
    form = _form(kind, anchor)
    repository.make_folder(repository.state_path("drafts"))
    os.makedirs(_folder(repository), 0o700, exist_ok=True)
    descriptor, file = tempfile.mkstemp(".md", f"{kind}-", _folder(repository))
    with open(descriptor, "w", encoding="utf-8") as opened:
        opened.write(form)
    draft = Draft(file, kind, repository.work_tree or "", anchor, asked.text, _hash(form))
    draft.keep()
    return draft


def draft_at(file: str) -> Draft | None:
    with suppress(ValueError, TypeError):
        return Draft(**{**json.loads(read_text(f"{file}.json")), "file": file}) if is_draft(file) else None
    return None


def unfinished(repository: Repository) -> list[Draft]:
    """The drafts with text that is not recorded. Those that a killed server left behind are cleared away."""
    notes = sorted(Path(_folder(repository)).glob("*.md.json"))
    found = [draft for note in notes if (draft := draft_at(str(note.with_suffix(""))))]
    for draft in found:
        with suppress(OSError):
            if time.time() - os.path.getmtime(f"{draft.file}.json") > DAY:
                draft.remove_if_settled()
    return [draft for draft in found if draft.has_new_text]


def record(file: str, agent: str | None) -> Written | None:
    """Write the entry, or its next version. None if nothing new was typed."""
    draft = draft_at(file)
    if draft and not draft.has_new_text:
        return None
    memory = draft and memory_at(draft.top, agent)
    # A folder of that name among a project's files must not reach into another repository.
    if not (draft and memory and os.path.realpath(_folder(memory.repository)) == os.path.dirname(file)):
        raise InvalidInput(
            "this draft has been closed", "`git kyb add TITLE --from FILE` records such a file"
        )
    text = decode(Path(file).read_bytes(), "the draft")
    fields, body = filled_in(KINDS[draft.kind], text)
    title = fields_of(draft.kind)["title"].shaped(fields.pop("title", ""))
    if not (title and isinstance(title, str)):
        raise InvalidInput("the entry has no title", "write one after `title:`, and save again")
    refuse_new_comments(text, _form(draft.kind, draft.anchor))
    if (
        draft.address
        and isinstance(now := show(memory, draft.address), Shown)
        and now.version != draft.version
    ):
        raise Conflict(f"{draft.address} has been changed since", f"use `git kyb edit {draft.address}`")
    memory.repository.unsaved = {draft.anchor.rpartition(":")[0]: draft.code}
    given: dict[str, Any] = {"kind": draft.kind, "anchors": [draft.anchor], **fields}
    written = add(
        memory, title, key=draft.address or None, replace=bool(draft.address), body=body, fields=given
    )
    draft.address, draft.version, draft.settled = (
        f"{written.scope}/{written.key}",
        written.version,
        _hash(text),
    )
    draft.keep()
    return written


def _form(kind: str, anchor: str) -> str:
    remark = "Saving records it. If your editor saves by itself, closing it does."
    form = blank_form(KINDS[kind], {"kind": kind, "anchors": [anchor]}, None, remark=remark)
    return form.replace("\ntitle:\n", "\ntitle: \n")


def _folder(repository: Repository) -> str:
    return repository.state_path("drafts", f"user-{os.getuid()}")


def _hash(text: str) -> str:
    """Editors add and remove white space when they save."""
    return digest(" ".join(text.removeprefix("\ufeff").split()), 16)
