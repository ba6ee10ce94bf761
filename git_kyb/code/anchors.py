"""What may follow the colon of an anchor: lines, or a symbol as people and tools write it."""

import re
from functools import lru_cache

LINES = re.compile(r"L?(\d{1,9})(?:[-,]L?(\d{1,9}))?(?::\d+)?:?")
# These are compiled when they are first needed, which most commands never do.
_OPERATOR = r"(?<![\w-])operator\b *(\(\)|[^\w\s(.:]+|\w[^(]*)"
_RECEIVER = r"(?:^|(?<=\.))\((?:\w+ +)?\*? *(\w+)[^()]*\)[. ]*(?=\w)"
# Type arguments, an index or a test's parameters; a list of parameters; an arity.
_NO_PART_OF_A_NAME = r"(?s)(?<=\w)(?:<[^<>]*>|\[[^\[\]]*\]| ?\(.*\)[ a-z]*$|/\d+$)"
_SEPARATOR = r"[.:#\\]|->"


def lines_in(inner: str) -> range | None:
    """The lines that `42` or `10-20` names; None for a symbol."""
    numbers = LINES.fullmatch(inner.removeprefix(":"))
    return range(int(numbers[1]), int(numbers[2] or numbers[1]) + 1) if numbers else None


def lines_as_text(lines: range) -> str:
    return f"{lines[0]}-{lines[-1]}" if len(lines) > 1 else f"{lines[0]}"


@lru_cache(4000)
def names_in(symbol: str) -> tuple[str, ...]:
    """`Pool.close`, `(*Pool).Close`, `Pool#close` and `Pool<T>::close()` all name an owner and its member."""
    if symbol.replace(".", "_").isidentifier() and "operator" not in symbol:
        parts = symbol.split(".")
    elif operator := re.search(_OPERATOR, symbol):
        return (*names_in(symbol[: operator.start()]), f"operator{operator[1].replace(' ', '')}")
    else:
        text, count = re.sub(_RECEIVER, r"\1.", symbol).replace("impl ", "impl."), 1
        while count:
            text, count = re.subn(_NO_PART_OF_A_NAME, "", text)
        parts = [part.strip(" \t\n\"'`") for part in re.split(_SEPARATOR, text)]
    *owners, name = [part.lstrip("$@") or part for part in parts if part] or [""]
    return (*(one for one in owners if one not in ("self", "this", "prototype")), name) if name else ()


def may_define(text: str, inner: str) -> bool:
    """False if the text surely lacks the symbol, since it lacks one of its words. This parses nothing."""
    names = () if lines_in(inner) is not None else names_in(inner)
    return all(
        _has_word(text, name.removesuffix("=") or name)
        for name in names
        if not name.startswith("operator") and name != "Companion"
    )


def _has_word(text: str, word: str) -> bool:
    """This is quicker than compiling a pattern for each word."""
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        around = text[max(start - 1, 0) : start] + text[start + len(word) : start + len(word) + 1]
        if not (word[0].isalnum() and any(one.isalnum() or one == "_" for one in around)):
            return True
    return False
