"""Users' text: how it is checked, tidied and compared."""

import re
import unicodedata
from collections.abc import Iterable

from git_kyb.errors import InvalidInput
from git_kyb.text.decoding import as_text, not_utf8

_LINE_END = re.compile(r"\r\r?\n|\r")
_LEADING_BLANK_LINES = re.compile(r"\A\s*\n")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_SHORTEST_TOKEN = 16


def require_text(text: str, what: str) -> None:
    """Refuse text that holds NUL, or bytes that are not UTF-8, which Python keeps as lone surrogates."""
    if "\0" in text:
        raise InvalidInput(f"{what} contains a NUL byte, so it is not text", "save it as UTF-8 text")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise not_utf8(what) from None


def paragraphs(text: str) -> str:
    """Text with Unix line ends and no blank lines around it."""
    return _LEADING_BLANK_LINES.sub("", _LINE_END.sub("\n", text) if "\r" in text else text).rstrip()


def one_line(text: str) -> str:
    return " ".join(text.split())


def legible(text: str) -> str:
    """Text in which the bytes of a file name that is not UTF-8 are read as Windows-1252."""
    if text.isascii():
        return text
    return _STRAY_BYTE.sub(lambda found: as_text(found[0].encode(errors="surrogateescape")), text)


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
