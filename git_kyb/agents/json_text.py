"""Editing a JSON file in place, so that all else in it stays as its owner wrote it, byte for byte."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from git_kyb.errors import InvalidInput

Path: TypeAlias = Sequence[str | int]
_BOM = "\ufeff"
_GAP = re.compile(r"[\s,:\ufeff]*")
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[]}}])")
_INDENT = re.compile(r"[\r\n]([ \t]+)\S")
_LINE_END = re.compile(r"\r\n|\r|\n")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    name: str | int
    # Where the item's name begins, and where its value begins and ends.
    start: int
    value: int
    end: int


class JsonText:
    """The text of a JSON object. Text with comments or trailing commas can be read, but is never changed."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.text = text if text.strip().strip(_BOM).strip() else text[: text.startswith(_BOM)] + "{}\n"
        self.is_plain = True
        try:
            self._data = self._parsed(self.text)
        except InvalidInput:
            bare = _LAST_COMMA.sub(_blanked, _COMMENT.sub(_blanked, self.text))
            self._data, self.is_plain = self._parsed(bare if bare.strip() else "{}"), False
        if not isinstance(self._data, dict):
            raise self.mistyped((), "an object")

    def get(self, *path: str | int) -> Any:
        found = self._data
        for step in path:
            is_there = (
                step in found
                if isinstance(found, dict)
                else isinstance(found, list) and isinstance(step, int)
            )
            found = found[step] if is_there else None
        return found

    def mistyped(self, path: Path, wanted: str) -> InvalidInput:
        what = f'"{".".join(map(str, path))}"' if path else "the content"
        return InvalidInput(f"{self.file}: {what} is not {wanted}", "fix the file, then run this again")

    def raw(self, path: Path) -> str:
        item = self._find(path)
        return self.text[item.value : item.end]

    def replace(self, path: Path, raw: str) -> None:
        item = self._find(path)
        self._splice(item.value, item.end, raw)

    def add(self, path: Path, name: str | None, value: Any) -> None:
        """Append `value` to the object at `path` or, if `name` is None, to the array there."""
        holder = self._find(path)
        items = self._items(holder)
        if not items:
            whole = [value] if name is None else {name: value}
            is_spread = not path or _LINE_END.search(self.text.strip())
            self._splice(holder.value, holder.end, self._dumped(whole, holder.start if is_spread else None))
            return
        last, label = items[-1], "" if name is None else f"{json.dumps(name)}: "
        if _LINE_END.search(self.text, holder.value, items[0].start):
            added = self._new_line(last.start) + label + self._dumped(value, last.start)
        else:
            added = f" {label}{self._dumped(value, None)}"
        self._splice(last.end, last.end, f",{added}")

    def delete(self, path: Path) -> None:
        holder, gone = self._find(path[:-1]), self._find(path)
        items = self._items(holder)
        at = items.index(gone)
        if at:
            self._splice(items[at - 1].end, gone.end, "")
        elif items[1:]:
            self._splice(gone.start, items[1].start, "")
        else:
            self._splice(holder.value + 1, holder.end - 1, "")

    def _parsed(self, text: str) -> Any:
        try:
            return json.loads(text.removeprefix(_BOM))
        except (ValueError, RecursionError) as error:
            cause = (
                f"line {error.lineno}: {error.msg}"
                if isinstance(error, json.JSONDecodeError)
                else "too large"
            )
            raise InvalidInput(
                f"{self.file} is not valid JSON ({cause})", "fix the file, then run this again"
            ) from None

    def _find(self, path: Path) -> _Item:
        assert self.is_plain
        start = self._after_gap(0)
        item = _Item("", start, start, len(self.text.rstrip()))
        for step in path:
            # Of two members of one name, readers take the last.
            item = {one.name: one for one in self._items(item)}[step]
        return item

    def _items(self, holder: _Item) -> list[_Item]:
        items: list[_Item] = []
        start = self._after_gap(holder.value + 1)
        while start < holder.end - 1:
            is_named = self.text[holder.value] == "{"
            name, after = _DECODER.raw_decode(self.text, start) if is_named else (len(items), start)
            value = self._after_gap(after)
            items.append(_Item(name, start, value, _DECODER.raw_decode(self.text, value)[1]))
            start = self._after_gap(items[-1].end)
        return items

    def _after_gap(self, position: int) -> int:
        return found.end() if (found := _GAP.match(self.text, position)) else position

    def _new_line(self, like: int) -> str:
        """A line end, and the indentation of the line around that position."""
        line = self.text[max(self.text.rfind(end, 0, like) for end in "\r\n") + 1 : like]
        ending = found[0] if (found := _LINE_END.search(self.text)) else "\n"
        return ending + line[: len(line) - len(line.lstrip(" \t"))]

    def _dumped(self, value: Any, like: int | None) -> str:
        if like is None:
            return json.dumps(value)
        unit = found[1] if (found := _INDENT.search(self.text)) else "  "
        # Formatters keep a short list of texts on one line.
        text = re.sub(rf"\[\s+({_STRING})\s+]", r"[\1]", json.dumps(value, indent=unit))
        return text.replace("\n", self._new_line(like))

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]
        self._data = self._parsed(self.text)


def _blanked(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith('"') else re.sub(r"[^\r\n]", " ", found[0])
