"""`recall`: the few entries that bear on a prompt, a file or a failure, or nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

from git_kyb.agents.conversations import Given, given_in
from git_kyb.agents.recall_counts import count, name_of
from git_kyb.errors import InvalidInput
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.catch_up import catch_up_in_background, is_index_far_behind
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import with_sound_index
from git_kyb.ops.agents.recall_text import RecallItem, entry_item, fits, source_item, text_of
from git_kyb.ops.decorator import operation
from git_kyb.read.corpus import Corpus
from git_kyb.read.cues.files import by_files
from git_kyb.read.cues.finding import Cue, Finding, item_of
from git_kyb.read.filters import Selection
from git_kyb.read.rows import Row, later_edit, row_of
from git_kyb.read.source_rows import Source
from git_kyb.registry.parameters import Arg, listed
from git_kyb.registry.results import Result
from git_kyb.text.tokenizer import query_terms

if TYPE_CHECKING:
    from git_kyb.read.cues.sources import SourceFinding

_MOST_ITEMS = 3
_TOKENS, _LEAST_TOKENS = 300, 60
_BYTES_A_TOKEN = 4
# A hook that waited longer for the labels would lose the entries too.
_SECONDS_FOR_LABELS = 1.0
_LONGEST_PROMPT, _LONGEST_OUTPUT = 6000, 100_000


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
        str | None, Arg("Leave out what this conversation has already been given.", metavar="ID")
    ] = None,
    budget: Annotated[
        int | None,
        Arg("At most this many tokens, counted as four bytes each (default 300).", metavar="TOKENS"),
    ] = None,
    quick: Annotated[bool, Arg("Never wait for the model or for an index to be built.")] = False,
) -> Recalled:
    """Show the few entries that are relevant to a prompt, a file or a failed command, and say why.

    Agents' hooks run this automatically. Unlike `search`, it prints nothing unless something is clearly
    relevant, which is the usual case. It gives at most three items, reviewed entries first. The text is
    never stored.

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
    if quick and is_index_far_behind(memory):
        catch_up_in_background(memory.repository)
        memory.notice("nothing was recalled, since the index is not up to date; `git kyb index` updates it")
        return Recalled()
    selection = Selection(memory, {}, as_approved=True)
    if quick:
        selection.corpus.judge.seconds = _SECONDS_FOR_LABELS
    text = _shortened(text or "", _LONGEST_OUTPUT if failed else _LONGEST_PROMPT)
    findings = list(by_files(selection, listed(files)))
    source = None
    if text:
        from git_kyb.read.cues.texts import by_text

        more, source = by_text(selection, text, failed=failed, quick=quick)
        findings += more
    result = Recalled()
    if findings or source:
        conversation = conversation and f"{memory.guest or ''}{conversation}"
        with given_in(memory.repository, conversation, memory.delivery) as given:
            chosen, source, said = _chosen(selection.corpus, findings, source, given, room)
            # If this fails, nothing counts as given.
            result = _answer(selection, chosen, source, said, "" if failed else text)
    # A repository without a memory is left as it was found.
    if any(selection.corpus.tips.values()) or result.text:
        count(memory.repository, bool(result.text), [name_of(one.scope, one.key) for one in result.entries])
    return result


def _shortened(text: str, longest: int) -> str:
    """The start and the end, which is where a request or an error stands, as valid text."""
    text = text if len(text) <= longest else f"{text[: longest // 2]}\n{text[-longest // 2 :]}"
    return text.encode(errors="replace").decode().replace("\0", " ").strip()


def _chosen(
    corpus: Corpus, findings: Sequence[Finding], source: "SourceFinding | None", given: Given, room: int
) -> tuple[list[Finding], "SourceFinding | None", str]:
    """What is new to the conversation and fits, and its text. That then counts as given."""
    told: list[RecallItem] = []

    def take(item: str, one: RecallItem) -> bool:
        if is_taken := len(told) < _MOST_ITEMS and item not in given and fits([*told, one], room):
            given.add(item)
            told.append(one)
        return is_taken

    def take_entry(one: Finding) -> bool:
        scope, entry = one.found.scope, one.found.entry
        labels = [
            *later_edit(one.found),
            *corpus.pending.labels(scope, entry),
            *corpus.judge.warnings(scope, entry, one.found.version),
        ]
        return take(item_of(scope, entry), entry_item(one, labels))

    ordered = sorted(
        findings, key=lambda one: (bool(corpus.pending.branch(one.found.scope, one.found.entry)), one.order)
    )
    chosen = [one for one in ordered if len(told) < _MOST_ITEMS and take_entry(one)]
    is_told = source and take(source.item, source_item(source.source, source.because))
    return chosen, source if is_told else None, text_of(told, room)


def _answer(
    selection: Selection, chosen: Sequence[Finding], source: "SourceFinding | None", text: str, prompt: str
) -> Recalled:
    def why(one: "Finding | SourceFinding") -> dict[str, Any]:
        return {"score": round(float(one.strength), 6), "cue": one.cue, "because": one.because}

    terms = query_terms(prompt)
    entries = [
        RecalledEntry(**vars(row_of(selection.corpus, one.found, terms)), **why(one)) for one in chosen
    ]
    if source:
        selection.corpus.forget_that_there_is_no_memory()
    return Recalled(entries, [RecalledSource(**vars(source.source), **why(source))] if source else [], text)


def note_briefed(memory: Memory, conversation: str | None, entries: Iterable[tuple[str, str]]) -> None:
    """Count as given the entries, each a scope and a key, that a brief gave in full."""
    wanted = list(entries)

    def note() -> Result:
        snapshots = {scope: Snapshot(memory.index(scope)) for scope, _ in wanted}
        held = ((scope, snapshots[scope].entry(snapshots[scope].version(key))) for scope, key in wanted)
        items = [item_of(scope, one) for scope, one in held if one]
        with given_in(memory.repository, conversation, memory.delivery) as given:
            for item in items:
                given.add(item)
        return Result()

    if conversation and wanted:
        note() if memory.is_busy else with_sound_index(memory, note)
