"""Arrays and objects that a model has sent inside a string."""

import json
import re
from contextlib import suppress

from git_kyb.errors import InvalidInput

_LONGEST = 100_000
_OPENS = re.compile(r"""\[\s*(?:["']|\]$)|\{\s*(?:["']|\}$)""")
# As in [billing, refunds]. Without a comma it may be a file's name, such as [id].
_BARE_WORDS = re.compile(r"\[([\w./: -]+(?:,[\w./: -]+)+)\]")


def unquoted(value: object, name: str) -> object:
    """The array or object that a string spells, in JSON or as Python prints it; any other value as it is."""
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        inner = unquoted(value[0], name)
        return inner if isinstance(inner, list) else value
    if not isinstance(value, str) or len(text := value.strip()) > _LONGEST:
        return value
    if bare := _BARE_WORDS.fullmatch(text):
        return [word.strip() for word in bare[1].split(",")]
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(text, strict=False), list | dict):
            return parsed
    if not _OPENS.match(text):
        return value
    import ast

    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        # Through JSON, so that only what JSON can hold comes out.
        return json.loads(json.dumps(ast.literal_eval(text)))
    raise InvalidInput(
        f"{name} contains broken JSON", "send it as an array or an object, not inside a string", code="usage"
    )
