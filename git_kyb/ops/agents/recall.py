"""`recall`: the few entries that bear on a prompt, a file or a failure, or nothing."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Annotated, Any

from git_kyb.agents.conversations import CLOSE, OPENED, Given, Noted, given_in, note
from git_kyb.agents.recall_counts import count, name_of
from git_kyb.code.edits import Edits
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.catch_up import catch_up_in_background, is_index_far_behind
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import with_sound_index
from git_kyb.ops.agents.recall_text import RecallItem, entry_item, fits, source_item, text_of, warning_item
from git_kyb.ops.decorator import operation
from git_kyb.ops.find.warning_rows import HistoryWarning, warning_rows
from git_kyb.read.filters import Selection
from git_kyb.read.rows import Row, later_edit, row_of
from git_kyb.read.source_choice import places_to_look
from git_kyb.read.source_types import Source
from git_kyb.registry.parameters import Arg, listed
from git_kyb.registry.results import Result
from git_kyb.relevance.effort import FULL, QUICK
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.parsing.files import touched_places
from git_kyb.relevance.policies import warnings
from git_kyb.relevance.policies.recall import Cue, choose
from git_kyb.relevance.question import Question
from git_kyb.text.tokenizer import query_terms

_MOST_ITEMS = 3
_TOKENS, _LEAST_TOKENS = 300, 60
_BYTES_A_TOKEN = 4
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
    # What history has against the prompt, or against the uncommitted change of the files.
    warnings: list[HistoryWarning] = field(default_factory=list)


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

    It first warns if the prompt proposes what was reverted, or if a file's uncommitted change repeats a
    reverted commit, undoes a bug fix or brings in what a decision rejected.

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
    known = Knowledge(selection, places_to_look(memory, (), {}), QUICK if quick else FULL)
    question = Question(places=list(touched_places(selection.corpus, listed(files))))
    if text := _shortened(text or "", _LONGEST_OUTPUT if failed else _LONGEST_PROMPT):
        from git_kyb.relevance.parsing.error_lines import error_lines

        # People paste errors into prompts too.
        errors = error_lines(text, has_failed=failed) if failed or ":" in text else []
        question = question._replace(text="" if failed else text, errors=errors)
    result, conversation = Recalled(), conversation and f"{memory.guest or ''}{conversation}"
    # A repository that has no file of ours has no index of comments either.
    if os.path.isdir(memory.repository.state_path()) or not quick:
        note(memory.repository, conversation, OPENED, [place.path for place in question.places])
    warned = _warnings(question, known, conversation)
    found = choose(question, known, Noted(memory.repository, conversation, OPENED))
    if warned or found:
        # If this fails, nothing counts as given.
        with given_in(memory.repository, conversation, memory.delivery) as given:
            result = _answer(question, known, warned, found, given, room)
    # A repository without a memory is left as it was found.
    if any(selection.corpus.tips.values()) or result.text:
        count(memory.repository, bool(result.text), [name_of(one.scope, one.key) for one in result.entries])
    return result


def _warnings(question: Question, known: Knowledge, conversation: str | None) -> list[HistoryWarning]:
    """About the files' uncommitted changes, and then about what the conversation plans."""
    memory, paths = known.memory, dict.fromkeys(place.path for place in question.places)
    repository = memory.repository
    if paths and repository.work_tree and (head := repository.commit_id("HEAD")):
        edits = Edits(repository, head, None, [(path, path) for path in paths], known.corpus.checkout.text)
        question = question._replace(edits=edits)
    changed = warnings.about_change(question, known)
    planned, close = warnings.about_plan(question, known, Noted(repository, conversation, CLOSE) or None)
    note(repository, conversation, CLOSE, close)
    told = {one.through for one in changed}
    return warning_rows(known, [*changed, *(one for one in planned if one.through not in told)])


def _shortened(text: str, longest: int) -> str:
    """The start and the end, which is where a request or an error stands, as valid text."""
    text = text if len(text) <= longest else f"{text[: longest // 2]}\n{text[-longest // 2 :]}"
    return text.encode(errors="replace").decode().replace("\0", " ").strip()


def _answer(
    question: Question,
    known: Knowledge,
    warned: Sequence[HistoryWarning],
    found: Sequence[Evidence],
    given: Given,
    room: int,
) -> Recalled:
    """What is new to the conversation and fits. That then counts as given."""
    corpus, result, items = known.corpus, Recalled(), list[RecallItem]()

    def take(name: str, item: RecallItem) -> bool:
        if is_taken := name not in given and fits([*items, item], room):
            given.add(name)
            items.append(item)
        return is_taken

    for warning in takewhile(lambda _: len(items) < _MOST_ITEMS, warned):
        # One about a plan is given again when an edit carries it out.
        if take(repr((warning.id or warning.key, warning.line is None)), warning_item(warning)):
            result.warnings.append(warning)
            corpus.forget_that_there_is_no_memory()
    told = {name for one in result.warnings for name in (one.id, one.revert, one.key)}
    rest = (one for one in found if one.name not in told)
    for one in takewhile(lambda _: len(items) < _MOST_ITEMS, rest):
        why: dict[str, Any] = {"score": round(float(one.strength), 6), "cue": one.cue, "because": one.because}
        if isinstance(one.subject, Passage):
            terms = query_terms(" ".join([question.text, *(line.query for line in question.errors)]))
            # A rule is found again for every file, and making its row opens the index.
            rule = one.passage.document.text if one.cue == "rule" else None
            if rule and rule in given:
                continue
            row = known.row(one, terms)
            if take(
                rule or repr((row.id, row.headings, row.title, row.status)), source_item(row, one.because)
            ):
                result.sources.append(RecalledSource(**vars(row), **why))
                corpus.forget_that_there_is_no_memory()
            continue
        scope, _, version, entry = held = known.found(one)
        labels = [
            *later_edit(held),
            *corpus.pending.labels(scope, entry),
            *corpus.judge.warnings(scope, entry, version),
        ]
        if take(item_of(scope, entry), entry_item(entry, one, labels)):
            result.entries.append(
                RecalledEntry(**vars(row_of(corpus, held, query_terms(question.text))), **why)
            )
    result.text = text_of(items, room)
    return result


def item_of(scope: str, entry: Entry) -> str:
    """Names an entry as it reads now. Bookkeeping, such as a new link to a commit, does not change it."""
    body, fields = entry.wording
    return repr((scope, entry.key, entry.standing, entry.text("status"), body, sorted(fields.items())))


def note_briefed(memory: Memory, conversation: str | None, entries: Iterable[tuple[str, str]]) -> None:
    """Count as given the entries, each a scope and a key, that a brief gave in full."""
    wanted = list(entries)

    def add() -> Result:
        snapshots = {scope: Snapshot(memory.index(scope)) for scope, _ in wanted}
        held = ((scope, snapshots[scope].entry(snapshots[scope].version(key))) for scope, key in wanted)
        items = [item_of(scope, one) for scope, one in held if one]
        with given_in(memory.repository, conversation, memory.delivery) as given:
            for item in items:
                given.add(item)
        return Result()

    if conversation and wanted:
        add() if memory.is_busy else with_sound_index(memory, add)
