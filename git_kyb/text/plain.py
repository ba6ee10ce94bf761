"""Users' text: how it is decoded, tidied and compared."""

import codecs
import re
import unicodedata
from collections.abc import Iterable

from git_kyb.errors import InvalidInput

_LINE_END = re.compile(r"\r\r?\n|\r")
_LEADING_BLANK_LINES = re.compile(r"\A\s*\n")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_SHORTEST_TOKEN = 16
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def _exact_encoding(data: bytes) -> str:
    """UTF-8, unless a byte order mark says otherwise. Decoding with it keeps the mark in the text."""
    return next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8")


def encoding_of(data: bytes) -> str:
    """The encoding that decodes `data` and drops its byte order mark."""
    exact = _exact_encoding(data)
    return "utf-8-sig" if exact == "utf-8" else exact.removesuffix("-le").removesuffix("-be")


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
    try:
        return data.decode("ascii" if data.isascii() else encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        place = f" (line {line})" if line > 1 else ""
        raise _not_utf8(what + place) from None


def require_text(text: str, what: str) -> None:
    """Refuse text that holds NUL, or bytes that are not UTF-8, which Python keeps as lone surrogates."""
    if "\0" in text:
        raise InvalidInput(f"{what} contains a NUL byte, so it is not text", "save it as UTF-8 text")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise _not_utf8(what) from None


def _not_utf8(what: str) -> InvalidInput:
    return InvalidInput(f"{what} is not UTF-8 text", "convert it first, as in: iconv -f latin1 -t utf-8")


def paragraphs(text: str) -> str:
    """Text with Unix line ends and no blank lines around it."""
    return _LEADING_BLANK_LINES.sub("", _LINE_END.sub("\n", text) if "\r" in text else text).rstrip()


def one_line(text: str) -> str:
    return " ".join(text.split())


def legible(text: str) -> str:
    """Text in which the bytes of a file name that is not UTF-8 are read as Windows-1252."""
    if text.isascii():
        return text
    return _STRAY_BYTE.sub(lambda found: bytes([ord(found[0]) & 0xFF]).decode("cp1252", "replace"), text)


def disarmed(text: str) -> str:
    """Text in which each control character is spelled out."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), legible(text))


def disarmed_json(text: str) -> str:
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def folded(text: str) -> str:
    """The form in which texts that differ only in letter case or spacing are equal."""
    return one_line(text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold())


def quoted(text: str, longest: int = 200) -> str:
    """A value in quotes for a message, cut to a readable length.

    Secrets are redacted first, since they would not be recognised once cut or escaped.
    """
    from git_kyb.text.secrets import redact

    text = legible(redact(text))
    return repr(text if len(text) <= longest else text[:longest] + "…")


def secret_kind(text: str) -> str | None:
    """What sort of secret a word holds, if any. The rules are not loaded for a word too short to be one."""
    if len(text) < _SHORTEST_TOKEN:
        return None
    from git_kyb.text.secrets import find_secrets

    return next((finding.kind for finding in find_secrets(text)), None)


def closest(word: str, known: Iterable[str], cutoff: float = 0.6, most: int = 3) -> list[str]:
    """The known words that are most like `word`, best first. A likeness of 1 means that they are equal."""
    # With tens of thousands of keys, difflib takes a hundred times as long.
    from rapidfuzz import fuzz, process

    found = process.extract(word, list(known), scorer=fuzz.ratio, score_cutoff=cutoff * 100, limit=None)
    return list(dict.fromkeys(other for other, _, _ in found))[:most]


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def printable(text: str) -> str:
    """One line for another program to show, with nothing in it that could drive a terminal."""
    return text if text.isprintable() else "".join(one if one.isprintable() else " " for one in text)
