"""The encodings that an import accepts. It stores what it reads, so it refuses what it cannot be sure of."""

import re

from git_kyb.errors import InvalidInput
from git_kyb.text.decoding import as_text, decode, unicode_form
from git_kyb.text.plain import quoted

HEAD = 8192
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Western text has accents among plain letters. A run of accented letters points to another alphabet.
_NOT_WESTERN = re.compile(
    r"[^\x00-\x7f]{4}|[ƒˆ˜ŠŒŽšž‡†‰](?=[a-z]*[^\x00-\x7f])|[a-z][ƒˆ˜ŠŒŽ‡†‰]|Ã[^\x00-\x7f]"
)


def is_wide(data: bytes) -> bool:
    return not unicode_form(data).startswith("utf-8")


def refuse_binary(head: bytes, what: str) -> None:
    if head.startswith(_WORKBOOKS):
        raise InvalidInput(f"{what} is a workbook or an archive, not text", "save it as CSV, or unpack it")
    if b"\0" in head[:HEAD] and "\0" in as_text(head[:HEAD]):
        raise InvalidInput(f"{what} is binary, not text", "save it as UTF-8 text")


def check_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise InvalidInput(f"{quoted(name)} is not an encoding", "name one such as cp1251 or utf-8") from None
    return name


def decoded(data: bytes, encoding: str | None = None) -> str:
    """The text of a file. `encoding` is used only if the file is not UTF-8, UTF-16 or UTF-32."""
    try:
        return data.decode(unicode_form(data)) if is_wide(data) else decode(data, "the file")
    except UnicodeDecodeError:
        raise InvalidInput("the file is cut off or is not UTF-16 text", "save it as UTF-8 text") from None
    except InvalidInput as error:
        if not encoding:
            raise InvalidInput(error.message, "name its encoding, as in --encoding cp1251") from None
    try:
        return data.decode(encoding)
    except UnicodeError:
        raise InvalidInput(f"the file is not {encoding} text", "name another --encoding") from None


def as_western(data: bytes) -> str | None:
    """The text in Windows-1252, which spreadsheets save by default, if it reads well that way."""
    if is_wide(data) or not data.decode(errors="ignore").isascii():
        return None
    text = data.decode("cp1252", errors="replace")
    return None if "\ufffd" in text or _NOT_WESTERN.search(text) else text
