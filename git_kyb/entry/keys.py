"""Keys: what a valid one is, and how one is made from a title."""

import re
import unicodedata

from git_kyb.errors import InvalidInput, Refused
from git_kyb.text.plain import quoted, secret_kind

MAX_KEY = 100
_MAX_SLUG = 60
_KEY = re.compile(r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?")
LINK = re.compile(r"\[\[([A-Za-z0-9-]{1,100})(?:[|#][^\]\n]{0,200})?\]\]")
# A key with a personal scope before it, such as private/KEY. A longer path with such a folder does not match.
PERSONAL_ADDRESS = re.compile(
    r"(?<![\w/.-])(?:private|global)/([a-z0-9-]{1,100})(?![\w/-]|\.\w)", re.IGNORECASE
)


def is_key(text: str) -> bool:
    return len(text) <= MAX_KEY and _KEY.fullmatch(text) is not None


def parse_key(text: str) -> str:
    key = text.strip().casefold()
    # Secrets are looked for first: in lower case, or as the slug in the hint, a token would not be
    # recognised.
    if (key != text or not is_key(key)) and (kind := secret_kind(text)):
        raise Refused(
            f"the key contains what looks like a secret ({kind})",
            "choose another key, of a-z, 0-9 and inner dashes",
            code="secret",
        )
    if not is_key(key):
        raise InvalidInput(
            f"{quoted(text)} is not a valid key",
            f"a key has up to {MAX_KEY} of a-z, 0-9 and inner dashes, such as {key_from_title(text)!r}",
        )
    return key


def digest(text: str, length: int) -> str:
    import hashlib  # loads OpenSSL, which most reads have no need of

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def key_from_title(title: str) -> str:
    """A slug of the title, with a hash added wherever the slug had to leave words out."""
    plain = "".join(
        character
        for character in unicodedata.normalize("NFKD", title.casefold())
        if not unicodedata.combining(character) and character not in "'’"
    )
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))
    loses_letters = any(character.isalnum() and not character.isascii() for character in plain)
    if slug and len(slug) <= MAX_KEY and not loses_letters:
        return slug
    if len(slug) > _MAX_SLUG:
        slug = slug[:_MAX_SLUG].rpartition("-")[0] or slug[:_MAX_SLUG]
    return with_suffix(slug, digest(" ".join(plain.split()), 8))


def with_suffix(key: str, suffix: str) -> str:
    return f"{key[: MAX_KEY - len(suffix) - 1].rstrip('-')}-{suffix}".lstrip("-")


def links_in(body: str) -> list[str]:
    """The keys that a body links to as `[[key]]`."""
    return sorted({key for found in LINK.findall(body) if is_key(key := found.lower())})
