"""Opening an incident, a task or a decision: `add`, with that kind's fields as options."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import Annotated, Any, TypeAlias, Unpack

from git_kyb.entry.keys import key_from_title, with_suffix
from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.entry.work import NOTHING_TO_DECIDE, is_closed
from git_kyb.errors import InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.add import NewKey, Overwrite, Revive, Scope, Written, add
from git_kyb.read.corpus import Corpus
from git_kyb.registry.parameters import Arg, listed
from git_kyb.write.field_options import AllowSecret, CommonOptions

Title: TypeAlias = Annotated[str, Arg("What it is, in one line.", metavar="TITLE")]


def _field(kind: str, name: str, metavar: str = "TEXT", flags: str = "") -> Arg:
    field = fields_of(kind)[name]
    choices = KINDS[kind].statuses if name == "status" else field.choices
    listing = f": {', '.join(choices)}" if choices else ""
    return Arg(
        f"{field.help[0].upper()}{field.help[1:]}{listing}.", flags, name.upper() if choices else metavar
    )


class OpeningOptions(CommonOptions, total=False):
    key: NewKey
    scope: Scope
    replace: Overwrite
    revive: Revive
    allow_secret: AllowSecret


class IncidentOptions(OpeningOptions, total=False):
    service: Annotated[str | None, _field("incident", "service", "NAME")]
    hosts: Annotated[Sequence[str], _field("incident", "hosts", "HOST", "--host --hosts")]
    severity: Annotated[str | None, _field("incident", "severity")]
    status: Annotated[str | None, _field("incident", "status")]
    detection: Annotated[str | None, _field("incident", "detection")]
    affected: Annotated[Sequence[str], _field("incident", "affected", "WINDOW")]
    started_at: Annotated[str | None, _field("incident", "started_at", "TIME")]
    detected_at: Annotated[str | None, _field("incident", "detected_at", "TIME")]
    resolution: Annotated[str | None, _field("incident", "resolution")]


class TaskOptions(OpeningOptions, total=False):
    status: Annotated[str | None, _field("task", "status")]
    priority: Annotated[str | None, _field("task", "priority")]
    assignee: Annotated[str | None, _field("task", "assignee", "NAME")]
    parent: Annotated[str | None, _field("task", "parent", "KEY")]
    due: Annotated[str | None, _field("task", "due", "TIME")]
    hard: Annotated[bool, Arg("The due date cannot slip.")]
    remind_days: Annotated[int | None, _field("task", "remind_days", "N")]
    waits_on: Annotated[str | None, _field("task", "waits_on")]
    expected: Annotated[str | None, _field("task", "expected", "TIME")]
    blocked_reason: Annotated[str | None, _field("task", "blocked_reason")]
    resolution: Annotated[str | None, _field("task", "resolution")]


class DecisionOptions(OpeningOptions, total=False):
    rationale: Annotated[str | None, _field("decision", "rationale")]
    rejected: Annotated[
        Sequence[str], Arg("An alternative that was turned down. Repeat it for more.", metavar="TEXT")
    ]
    confidence: Annotated[str | None, _field("decision", "confidence")]


@operation
def incident(memory: Memory, title: Title, **options: Unpack[IncidentOptions]) -> Written:
    """Open an incident, and see the earlier ones like it with how they were resolved.

    Lines of the body that start with `- [ ]` are its follow-ups.

    Example:
        git kyb incident "Checkout answers 502" --service checkout --severity high
        git kyb mark checkout-answers-502 resolved -m "Rolled back the pool size."
    """
    return _add_as(memory, "incident", title, options)


@operation
def task(memory: Memory, title: Title, **options: Unpack[TaskOptions]) -> Written:
    """Record work to be done.

    Example:
        git kyb task "Renew the gateway certificate" --due 2027-03-01 --hard --priority high
    """
    return _add_as(memory, "task", title, options)


@operation
def decide(
    memory: Memory,
    title: Annotated[str | None, Arg("What was chosen, in one line.", metavar="TITLE")] = None,
    *,
    none: Annotated[bool, Arg("Record that a commit (HEAD, or --commit) had nothing to decide.")] = False,
    **options: Unpack[DecisionOptions],
) -> Written:
    """Record a decision with its reasons. Search finds it by what it rejected too.

    Example:
        git kyb decide "Queue jobs in Postgres" --rationale "One system to run." --rejected Kafka
        git kyb decide --none
    """
    if not none:
        if title is None:
            raise InvalidInput("the decision has no title", "give one, or --none", code="usage")
        return _add_as(memory, "decision", title, options)
    revision, *others = listed(options.get("commits")) or ["HEAD"]
    if others:
        raise InvalidInput("--none takes one commit", "run it once for each", code="usage")
    commit = memory.repository.commit_id(revision)
    if commit is None:
        raise InvalidInput(
            f"{revision} is not a commit", "commit the change first, or name one with --commit"
        )
    key = f"{NOTHING_TO_DECIDE}-{commit[:12]}"
    if found := Corpus(memory).find(key):
        return Written(key, found.scope, found.version.id, False, "add", found.standing or "", [])
    marks = {"key": key, "commits": [commit], "tags": [*listed(options.get("tags")), NOTHING_TO_DECIDE]}
    return _add_as(
        memory,
        "decision",
        f"Nothing to decide in {commit[:8]}" + (f": {title}" if title else ""),
        {**options, **marks},
    )


def _add_as(memory: Memory, kind: str, title: str, options: Mapping[str, Any]) -> Written:
    own = {"status", *(field.name for field in KINDS[kind].fields)}
    fields = {
        name: value
        for name, value in options.items()
        if name in own and value is not None and value is not False
    }
    rest = {name: value for name, value in options.items() if name not in own}
    rest.update(kind=kind, fields={**options.get("fields", {}), **fields})
    if KINDS[kind].states and not (
        rest.get("key") or rest.get("replace") or rest["fields"].get("resolution")
    ):
        rest["key"] = _key_for_another(memory, kind, title)
    return add(memory, title, **rest)


def _key_for_another(memory: Memory, kind: str, title: str) -> str | None:
    """What was closed may well happen again, under the same title."""
    corpus, plain = Corpus(memory), key_from_title(title)
    for key in chain([plain], (with_suffix(plain, str(number)) for number in count(2))):
        found = corpus.find(key)
        if not (found and found.standing and found.entry().kind == kind and is_closed(found.entry())):
            break
    return None if key == plain else key
