"""Recognising the code that an entry was written for.

A fingerprint only ever says which version of the code that was. Whether it has changed since is decided by
comparing that version with today's. So a clone with other grammars or rules comes to the same verdict.
"""

from functools import cached_property

from git_kyb.code import released_fingerprints
from git_kyb.code.anchor_change import parts_of
from git_kyb.code.anchors import lines_as_text, lines_in
from git_kyb.code.code_state import CodeState
from git_kyb.code.comparison import definition_form
from git_kyb.code.line_anchors import pieces_of
from git_kyb.code.syntax.languages import version_of
from git_kyb.entry.code_seen import Seen
from git_kyb.entry.keys import digest

# Raise this when a change to the reader changes the forms of tokens.
_RULES = 1


class Fingerprints:
    """Of an anchor's code in one state. Each is empty if there is no such code."""

    def __init__(self, state: CodeState, anchor: str) -> None:
        path, inner = parts_of(anchor, state)
        self._state, self.anchor, self._lines = state, anchor, lines_in(inner)
        self._file = state.file(path) if path else None
        self._symbol = inner if self._lines is None else ""
        self._found = self._file.find(self._symbol) if self._file and self._symbol else []

    def record(self, anchor: str, commit: str) -> Seen | None:
        """The record for an entry's anchor, whose code lies at this one."""
        if not self.exact or (self._lines is not None and not self.form):
            return None
        was = self.anchor if self.anchor != anchor else ""
        return Seen(anchor, commit[:12], self.released[0], was, self.exact, self.form)

    @cached_property
    def exact(self) -> str:
        """Of the very text: a symbol's, or else the whole file's, which fixes the numbers of its lines."""
        if not self._file or (self._symbol and not self._found):
            return ""
        return _hash([self._file.lines_at(one.lines) for one in self._found] or [self._file.text])

    @cached_property
    def form(self) -> str:
        """The reader, and the hash of the forms. For lines, also what helps to look for them."""
        if self._file and self._found:
            forms = [form for one in self._found for form in definition_form(self._file, one)]
            return f"{self.reader}-{_hash(forms)}"
        if not (self._file and self._lines and (span := pieces_of(self._file).on(self._lines))):
            return ""
        pieces = pieces_of(self._file)
        return f"{self.reader}-{_hash(pieces.form(span))}-{len(span)}-{_hash([pieces.forms[span[0]]])[:4]}"

    @cached_property
    def released(self) -> list[str]:
        if self._file and self._found:
            return released_fingerprints.of_definitions(self._file, self._found)
        return [released_fingerprints.of_file(self._file)] if self._file and not self._symbol else []

    @cached_property
    def reader(self) -> str:
        return _hash([f"{_RULES} {version_of(self._file.grammar)}"])[:4] if self._file else ""

    def with_form(self, form: str) -> str | None:
        """The anchor at which this state has these tokens. Lines are looked for near their numbers."""
        wanted = form.split("-")[1:]
        if not (self._file and self._lines and len(wanted) == 3 and wanted[1].isdecimal()):
            return self.anchor if wanted and self.form.split("-")[1:] == wanted else None
        pieces, count, near = pieces_of(self._file), int(wanted[1]), self._lines.start
        firsts = {one for one in set(pieces.forms) if _hash([one])[:4] == wanted[2]}
        starts = (at for at, one in enumerate(pieces.forms) if one in firsts)
        spans = [range(at, at + count) for at in starts if 0 < count <= len(pieces.forms) - at]
        found = [pieces.lines_of(span) for span in spans if _hash(pieces.form(span)) == wanted[0]]
        lines = min(found, key=lambda one: abs(one.start - near), default=None)
        if lines and pieces.on(lines) == pieces.on(self._lines):
            return self.anchor
        return f"{self.anchor.partition(':')[0]}:{lines_as_text(lines)}" if lines else None


def _hash(parts: list[str]) -> str:
    return digest("\n".join(parts).encode(errors="replace").decode(), 12)
