"""For capture alone: which definition a line of code stands in, judged by indentation.

Every clone must make the same entry of a commit. `SourceFile` depends on the versions of its grammars, and
git's hunk headers on each clone's attributes.
"""

import re
from collections.abc import Sequence

SOURCE_ENDINGS = tuple(
    f".{ending}"
    for ending in (
        *("py", "pyi", "js", "jsx", "mjs", "cjs", "ts", "tsx", "go", "rs", "java", "kt", "scala", "swift"),
        *("cs", "c", "h", "cc", "cpp", "cxx", "hpp", "rb", "php", "sh", "bash", "lua", "pl", "ex", "exs"),
        *("dart", "zig"),
    )
)

_LONGEST_LINE = 300
_FARTHEST = 2000
_DEFINITION = re.compile(
    r"(?:[a-z]+(?:\([a-z ]+\))? )*?"
    r"(?:defp?|defmodule|class|function\*?|func|fn|fun|sub|struct|enum|trait|interface|module|type|impl|object)"
    r" +(?:\([^)]*\) *)?(?:self\.)?([A-Za-z_]\w*)(?!\w* \**\w+ ?\()"
    r"|(?:export )?(?:const|let|var) (\w+)[^=]*= *(?:async +)?(?:function\b|(?:\(.*\)|\w+)[^=]*=>)"
    # In C and similar languages: a name before a bracket, in a line that is not a statement.
    r"|(?:[\w:<>,\[\]*&?~]+ +)*[*&]*(?:\w+::)*(\w+) ?\((?:[^;]*\{|[^;=]*[,)])$"
)
_STATEMENT = re.compile(
    r"(?:if|elif|else|for|foreach|while|switch|match|case|catch|except|try|do|with|return|await|yield|new|throw"
    r"|raise|assert|defer|go|using|lock|synchronized|import|from|func ?\(|function ?\()(?!\w)"
)
# A line that starts with one of these says nothing about which definition the lines below belong to.
_PASSED_OVER = (")", "]", "{", "#", "//", "/*", "*", "@")


def symbols_around(lines: Sequence[str], number: int) -> list[str]:
    """The definitions around line `number`, innermost first. Lines count from 1."""
    found: list[str] = []
    depth = _LONGEST_LINE
    for position in range(min(number, len(lines)) - 1, max(number - _FARTHEST, 0) - 1, -1):
        line = lines[position]
        text = line.lstrip()
        indent = len(line) - len(text)
        if not text or indent >= depth or text.startswith(_PASSED_OVER):
            continue
        if name := _defined(
            text.rstrip(), lines[position + 1 : position + 2], encloses=position < number - 1
        ):
            found.append(name)
        depth = indent
        if depth == 0:
            break
    return found


def _defined(text: str, following: Sequence[str], encloses: bool) -> str | None:
    found = None if len(text) > _LONGEST_LINE or _STATEMENT.match(text) else _DEFINITION.match(text)
    if found and found[3]:
        # A call looks like a definition, unless a block opens or a type comes first.
        opens = (text.endswith("{") and not re.search(r"=>|\bfunc(tion)?\b", text)) or (
            "".join(following).strip() == "{"
        )
        return found[3] if opens or (encloses and " " in text[: found.start(3)]) else None
    return found and (found[1] or found[2])
