"""Where coding agents keep their rules, and which paths a rule's patterns match. No I/O."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice

# Each place may be in any folder. A file governs all of that folder.
_FILES = (
    *(".claude/CLAUDE.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    *(".cursorrules", ".github/copilot-instructions.md"),
)
# For a folder of rules: the ending of its files, and the field of their frontmatter that has the patterns.
FOLDERS = {
    ".cursor/rules": (".mdc", "globs"),
    ".claude/rules": (".md", "paths"),
    ".github/instructions": (".instructions.md", "applyTo"),
}
EVERYTHING = "**"
_DEEPEST, _MOST_PATTERNS = 30, 200


def folders_above(path: str) -> list[str]:
    """From the top down, each with its closing slash. A path that ends with one is itself the last."""
    return ["", *(path[: at.end()] for at in islice(re.finditer("/", path), _DEEPEST))]


def places_over(paths: Iterable[str]) -> list[str]:
    """Wherever a rule for one of these paths could be."""
    folders = dict.fromkeys(folder for path in paths for folder in folders_above(path))
    return [folder + place for folder in folders for place in (*_FILES, *FOLDERS)]


def place_of(path: str) -> tuple[str, str] | None:
    """For a rule file or a folder of them: the folder that it belongs to, and its place there."""
    for place, (ending, _) in FOLDERS.items():
        if (at := f"/{path}/".find(f"/{place}/")) >= 0 and path.endswith((ending, place)):
            return path[:at], place
    return next(((path.removesuffix(one), one) for one in _FILES if f"/{path}".endswith(f"/{one}")), None)


def patterns_in(value: str) -> list[str]:
    """The patterns of a field: a list in either form of YAML, or a text with commas, quoted or not."""
    text = re.sub(r"(?m)(?:^|\s)#.*|^[ \t]*(?:-(?=\s|$)|[>|][-+]?$)", "", value[:20_000]).strip()
    text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    typed = (one.strip(" \t\"'") for one in re.findall(r"(?:\{[^{}\n]*\}|[^,\n])+", text))
    return [one.removeprefix("./") for one in typed if one not in ("", "null", "~")][:_MOST_PATTERNS]


def closeness(pattern: str, path: str) -> float | None:
    """How narrowly a pattern means a path, from 0 if it means any; None if it does not match.

    As in .gitignore, one without a slash matches at any depth, and one that matches a folder matches all in
    it. A folder, which ends with a slash, is also matched by a pattern for some of its files.
    """
    names = path.rstrip("/").split("/")
    for one in islice(_without_braces(pattern), _MOST_PATTERNS):
        parts = [EVERYTHING] * ("/" not in one.rstrip("/")) + one.strip("/").split("/")
        worths = [0 if not part.strip("*.") else 0.5 if "*" in part else 1 for part in parts]
        while path.endswith("/") and 1 in worths[:-1] and worths[-1] < 1:
            del parts[-1], worths[-1]
        if _fits(parts, names) or not any(worths):
            return sum(worths)
    return None


def _without_braces(pattern: str) -> Iterator[str]:
    found = re.search(r"\{([^{}]*)\}", pattern) if pattern.count("{") < _DEEPEST else None
    if found is None:
        yield pattern
        return
    for choice in found[1].split(","):
        yield from _without_braces(pattern[: found.start()] + choice.strip() + pattern[found.end() :])


def _fits(parts: list[str], names: list[str]) -> bool:
    """Name by name, since one regular expression for the whole of a pattern can take exponential time."""
    reached = {0}
    for part in parts:
        if part == EVERYTHING and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            # A folder may really be named `[id]`.
            left = (at for at in reached if at < len(names))
            reached = {at + 1 for at in left if names[at] == part or fnmatchcase(names[at], part)}
    return bool(reached)
