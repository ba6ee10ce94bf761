"""From bytes to text.

Detectors such as charset_normalizer are not used: they take some valid UTF-8 for another encoding.
"""

import codecs
from json import detect_encoding

from git_kyb.errors import InvalidInput

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def _stray_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("kyb-western", _stray_bytes)


def unicode_form(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, by the byte order mark or by the NULs. One stray NUL is not enough."""
    name = detect_encoding(data)
    return "utf-8" if name.endswith("e") and data[:200].count(0) * 4 <= len(data[:200]) else name


def as_text(data: bytes) -> str:
    """A message, name or document in UTF-8, UTF-16 or UTF-32. Any other byte is read as Windows-1252."""
    return data.decode(unicode_form(data), "kyb-western")


def _exact_encoding(data: bytes) -> str:
    """UTF-8, unless a byte order mark says otherwise. Decoding with it keeps the mark in the text."""
    return next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8")


def decode_for_editing(data: bytes, *, keep_stray_bytes: bool = False) -> str | None:
    """The text of a user's file, with its byte order mark and line ends; None if the file is not text.

    With `keep_stray_bytes`, bytes that are not UTF-8 are accepted, and `encode_like` writes them back.
    """
    try:
        text = data.decode(_exact_encoding(data), "surrogateescape" if keep_stray_bytes else "strict")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def encode_like(original: bytes, text: str) -> bytes:
    """The edited text of a file, in the encoding that its `original` content had."""
    return text.encode(_exact_encoding(original), "surrogateescape")


def decode(data: bytes, what: str) -> str:
    """Text that will be stored, so that nothing in it may be guessed."""
    try:
        return data.decode(_exact_encoding(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        place = f" (line {line})" if line > 1 else ""
        raise not_utf8(what + place) from None


def not_utf8(what: str) -> InvalidInput:
    return InvalidInput(f"{what} is not UTF-8 text", "convert it first, as in: iconv -f latin1 -t utf-8")
