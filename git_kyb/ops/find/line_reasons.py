"""The short form of `why` for one line, as an editor shows it."""

import re

from git_kyb.code.patches import LARGEST_FILE
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.why import Why
from git_kyb.ops.find.why_rows import entry_row, how_it_bears, source_row
from git_kyb.read.filters import Selection
from git_kyb.read.source_choice import MEMORY, places_to_look
from git_kyb.relevance.effort import WHILE_TYPING
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.parsing.code import about_part
from git_kyb.relevance.policies.hover import choose
from git_kyb.relevance.question import CodeLocation
from git_kyb.sources.table import COMMITS, THREADS
from git_kyb.text.reasons import repeats

_MOST_ENTRIES = 20
_LINES_ABOVE, _LINES_BELOW = 8, 2


@operation
def line_reasons(memory: Memory, path: str, line: int) -> Why:
    """Give the entries about a line and the best reason from its history. Mostly there are none.

    The path starts at the top of the work tree.
    """
    selection = Selection(memory, {}, as_approved=True)
    selection.corpus.forget_that_there_is_no_memory()
    answer = Why(f"{path}:{line}", [], 0, selection.corpus.tips, None)
    text = selection.corpus.checkout.text(path) or ""
    lines = text.split("\n")
    if "\0" in text or len(text) > LARGEST_FILE or not "".join(lines[line - 1 : line]).strip():
        return answer
    # The comments beside the line are on the screen already, and a document is never about one line.
    looked_in = [one for one in places_to_look(memory, (), {}) if one in (MEMORY, COMMITS, THREADS)]
    known = Knowledge(selection, looked_in, WHILE_TYPING)
    question = about_part(selection, CodeLocation(path, history=[]), str(line), known.effort)
    entries, sources, _ = choose(question, known)
    answer.entries, answer.total = [entry_row(known, one) for one in entries[:_MOST_ENTRIES]], len(entries)
    for row in answer.entries:
        row.bears = how_it_bears(row)
    # Nobody wonders about a bracket, and a message is often copied into a comment.
    rows = [source_row(known, question, one, rank=3) for one in sources if re.search(r"\w", lines[line - 1])]
    on_screen = "\n".join(lines[max(line - 1 - _LINES_ABOVE, 0) : line + _LINES_BELOW])
    answer.sources = [row for row in rows if not repeats(row.snippet or row.title, on_screen)]
    answer.sources_total = len(answer.sources)
    return answer
