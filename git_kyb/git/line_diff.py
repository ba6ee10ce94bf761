"""Comparing two texts line by line with git's own algorithm, which stays quick however they differ."""

from collections.abc import Sequence


def unified_diff(old: str, new: str, old_name: str, new_name: str, *, masks: bool = False) -> str:
    """The unified diff of two texts; empty if they have the same lines.

    With `masks`, secrets are masked in the whole texts, since a hunk may lack the line that gives one away.
    """
    # These stay in variables, since the patch points into them.
    before, after = _encoded(old), _encoded(new)
    if before == after:
        return ""
    from pygit2 import Patch
    from pygit2.enums import DiffOption

    patch = Patch.create_from(before, after, flag=DiffOption.FORCE_TEXT)
    if masks:
        from git_kyb.text.secrets import redact

        old, new = (redact(text, keep_lines=True) for text in (old, new))
    olds, news = (text.replace("\r\n", "\n").split("\n") for text in (old, new))
    told = [f"--- {old_name}\n+++ {new_name}\n"]
    for hunk in patch.hunks:
        told.append(
            f"@@ -{_span(hunk.old_start, hunk.old_lines)} +{_span(hunk.new_start, hunk.new_lines)} @@\n"
        )
        for line in hunk.lines:
            shown = news[line.new_lineno - 1] if line.origin == "+" else olds[line.old_lineno - 1]
            told.append(f"{line.origin}{shown}\n")
    return "".join(told)


def changed_ranges(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int, int]]:
    """The first line and the number of lines of each hunk, before and after, as `git diff -U0` gives them."""
    from pygit2 import Patch
    from pygit2.enums import DiffOption

    before, after = ("\n".join([*side, ""]).encode(errors="surrogatepass") for side in (old, new))
    flags = DiffOption.FORCE_TEXT | DiffOption.INDENT_HEURISTIC
    patch = Patch.create_from(before, after, flag=flags, context_lines=0)
    return [(one.old_start, one.old_lines, one.new_start, one.new_lines) for one in patch.hunks]


def same_lines(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each line of `new` that the diff leaves alone, its number in `old`."""
    hunks = changed_ranges(old, new) if old != new else []
    removed = {line for start, count, _, _ in hunks for line in range(start, start + count)}
    added = {line for _, _, start, count in hunks for line in range(start, start + count)}
    kept = (line for line in range(1, len(old) + 1) if line not in removed)
    return dict(zip((line for line in range(1, len(new) + 1) if line not in added), kept, strict=True))


def _encoded(text: str) -> bytes:
    whole_lines = text.replace("\r\n", "\n").removesuffix("\n") + "\n" if text else ""
    return whole_lines.encode(errors="surrogatepass")


def _span(start: int, length: int) -> str:
    return str(start) if length == 1 else f"{start},{length}"
