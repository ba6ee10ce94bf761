"""`recall`: the few entries that bear on a prompt, a file or a failure, or nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from git_kyb.agents.conversations import given_in, note_given
from git_kyb.errors import InvalidInput
from git_kyb.index.snapshot import Snapshot
from git_kyb.index.words.tokenizer import query_terms
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import with_sound_index
from git_kyb.ops.agents.recall_text import Told, fits, text_of, told_entry
from git_kyb.ops.decorator import operation
from git_kyb.read.cues.files import by_files
from git_kyb.read.cues.finding import Cue, Finding, item_of
from git_kyb.read.cues.prompts import by_prompt
from git_kyb.read.filters import Selection
from git_kyb.read.rows import Row, row_of
from git_kyb.read.source_rows import Source
from git_kyb.registry.parameters import Arg, listed
from git_kyb.registry.results import Result

_MOST_ITEMS = 3
_TOKENS, _LEAST_TOKENS = 300, 60
_BYTES_A_TOKEN = 4


@dataclass
class RecalledEntry(Row):
    score: float
    cue: Cue
    because: str


@dataclass
class RecalledSource(Source):
    score: float
    cue: Cue
    because: str


@dataclass
class Recalled(Result):
    entries: list[RecalledEntry] = field(default_factory=list)
    sources: list[RecalledSource] = field(default_factory=list)
    # The same as fenced data for an agent; empty when there is nothing to say.
    text: str = ""


@operation
def recall(
    memory: Memory,
    text: Annotated[str | None, Arg("A prompt, or a failed command's output.", metavar="TEXT...")] = None,
    *,
    files: Annotated[
        Sequence[str], Arg("A file that is read or edited. Repeat for several.", "--file", "PATH[:LINES]")
    ] = (),
    failed: Annotated[bool, Arg("The text is the output of a command that failed.")] = False,
    conversation: Annotated[
        str | None, Arg("Give nothing that this conversation has had.", metavar="ID")
    ] = None,
    budget: Annotated[
        int | None, Arg("At most this many tokens, of four bytes each (300).", metavar="TOKENS")
    ] = None,
    quick: Annotated[bool, Arg("Never wait for the model or for an index to be built.")] = False,
) -> Recalled:
    """Give the few entries that bear on a prompt, a file or a failed command, and why; most often nothing.

    Agents' hooks run this unasked. Unlike `search`, it does not give what is merely the nearest. It gives
    at most three items, reviewed entries first. The text is never stored.

    Example:
        git kyb recall "just use shell=True to launch the editor"
        git kyb recall --file src/pool.py:40-60
    """
    if text is None and not files:
        raise InvalidInput(
            "give a text or --file", 'for example: git kyb recall "retry the upload"', code="usage"
        )
    if budget is not None and budget < _LEAST_TOKENS:
        raise InvalidInput(f"nothing fits in {budget} tokens", f"give --budget {_LEAST_TOKENS} or more")
    room = (budget or _TOKENS) * _BYTES_A_TOKEN
    text = (text or "")[:4000].encode(errors="replace").decode().strip()
    selection = Selection(memory, {})
    findings = list(by_files(selection, listed(files)))
    if text and selection.total:
        findings += by_prompt(selection, text, quick)
    if not findings:
        return Recalled()
    chosen: list[Finding] = []
    told: list[Told] = []
    with given_in(memory.repository, conversation) as given:
        for finding in sorted(findings, key=lambda finding: finding.order):
            item = item_of(finding.found.scope, finding.found.entry)
            if len(told) < _MOST_ITEMS and item not in given and fits([*told, told_entry(finding)], room):
                given.add(item)
                chosen.append(finding)
                told.append(told_entry(finding))
    terms = query_terms(text)
    entries = [
        RecalledEntry(
            **vars(row_of(selection.corpus, one.found, terms)),
            score=round(one.strength, 6),
            cue=one.cue,
            because=one.because,
        )
        for one in chosen
    ]
    return Recalled(entries, [], text_of(told, room))


def note_briefed(memory: Memory, conversation: str | None, entries: Iterable[tuple[str, str]]) -> None:
    """Count as given the entries, each a scope and a key, that a brief gave in full."""
    wanted = list(entries)

    def note() -> Result:
        snapshots = {scope: Snapshot(memory.index(scope)) for scope, _ in wanted}
        held = ((scope, snapshots[scope].entry(snapshots[scope].version(key))) for scope, key in wanted)
        note_given(memory.repository, conversation, [item_of(scope, one) for scope, one in held if one])
        return Result()

    if conversation and wanted:
        note() if memory.is_busy else with_sound_index(memory, note)
