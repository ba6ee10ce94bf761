"""`decide`: recording a decision."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from git_kyb.entry.work import NOTHING_TO_DECIDE
from git_kyb.errors import InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.single_write import Written
from git_kyb.ops.work.new_work import OpeningOptions, add_as, field_option
from git_kyb.read.corpus import Corpus
from git_kyb.registry.parameters import Arg, listed


class DecisionOptions(OpeningOptions, total=False):
    rationale: Annotated[str | None, field_option("decision", "rationale")]
    rejected: Annotated[
        Sequence[str], Arg("An alternative that was turned down. Repeat it for more.", metavar="TEXT")
    ]
    confidence: Annotated[str | None, field_option("decision", "confidence")]


@operation
def decide(
    memory: Memory,
    title: Annotated[str | None, Arg("What was chosen, in one line.", metavar="TITLE")] = None,
    *,
    none: Annotated[bool, Arg("Record that a commit (HEAD, or --commit) involved no decision.")] = False,
    **options: Unpack[DecisionOptions],
) -> Written:
    """Record a decision with its reasons. A search for a rejected alternative finds it too.

    Give --anchor to name the code that it is about: `git kyb why` and coding agents then find it from
    that code.

    Example:
        git kyb decide "Queue jobs in Postgres" --rationale "One system to run." --rejected Kafka
        git kyb decide "Pool at most 20 connections" --rationale "The server's limit." --anchor src/pool.py
        git kyb decide --none
    """
    if not none:
        if title is None:
            raise InvalidInput("the decision has no title", "give one, or --none", code="usage")
        return add_as(memory, "decision", title, options)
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
    return add_as(
        memory,
        "decision",
        f"Nothing to decide in {commit[:8]}" + (f": {title}" if title else ""),
        {**options, **marks},
    )
