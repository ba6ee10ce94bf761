"""How the results of the set-up commands read in a terminal."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from git_kyb.cli.presenter import Presenter
from git_kyb.cli.render.common import SHORT, entry_count
from git_kyb.cli.render.status_rows import lines_to_add, scope_rows, sharing_rows
from git_kyb.text.plain import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.remember.capture import Forecast
    from git_kyb.ops.setup.doctor import Diagnosis
    from git_kyb.ops.setup.index import IndexState
    from git_kyb.ops.setup.init import Initialised
    from git_kyb.ops.setup.recall_state import RecallState
    from git_kyb.ops.setup.serve_token_add import NewToken
    from git_kyb.ops.setup.serve_token_list import Holders
    from git_kyb.ops.setup.serve_token_revoke import Revoked
    from git_kyb.ops.setup.status import Status
    from git_kyb.ops.setup.uninstall import Uninstalled


def initialised(result: Initialised, style: Style) -> Iterator[str]:
    branch = style(result.branch, "key")
    others = ", counting the other scopes" if sum(map(bool, result.tips.values())) > 1 else ""
    yield (
        f"Started a memory on the branch {branch}."
        if result.created
        else f"The memory on {branch} has {entry_count(result.entries)}{others}."
    )
    yield f"Search works {_search(result, brief=bool(result.notices))}."
    if has_sources := bool(result.sources and (result.sources.commits or result.sources.sections)):
        yield f"Searchable already: {_sources(result)}."
    sharing = result.sharing
    if sharing.remote and not sharing.published:
        yield f"Nothing is shared yet; `git kyb sync --publish` sends the memory to {sharing.remote}."
    elif sharing.remote and all(hook.runs for hook in sharing.hooks):
        through = "" if sharing.remote == sharing.code_remote else f" through {sharing.remote}"
        yield f"Each `git push` to {sharing.code_remote} now shares the memory too{through}."
    yield from lines_to_add(sharing, style)
    for folder in result.adr_folders:
        command = f"git kyb import {shlex.quote(folder)}"
        yield f"There are decision records in {folder}; `{command}` imports them."
    yield from forecast(result.history)
    if has_sources:
        yield 'Try: git kyb search "a question about this project", or git kyb why FILE:LINE'
    if not result.entries:
        yield 'Next: git kyb add "What you learned" -m "Why it matters"'


def index_state(result: IndexState, style: Style) -> Iterator[str]:
    yield f"Indexed {entry_count(result.entries)}. Search works {_search(result, brief=True)}."
    if result.sources:
        yield f"Also searchable: {_sources(result)}."
    yield from (f"Threads: {told}." for told in _threads(result, style))


def _recall(state: RecallState) -> str:
    most = ", ".join(f"{one.key} ({one.times:,})" for one in state.most_given)
    return f"found something relevant {state.spoke:,} of {counted(state.asked, 'time')}" + (
        f"; most often: {most}" if most else ""
    )


def status(result: Status, style: Style) -> Iterator[str]:
    tip = result.tips["repo"]
    counts = [f"{count:,} {standing}" for standing, count in result.standings.items()]
    if result.broken:
        counts.append(style(f"{result.broken:,} unreadable (see `git kyb doctor`)", "bad"))
    rows = [
        (
            "Branch",
            f"{result.branch} at {tip[:SHORT]}"
            if tip
            else f"{result.branch}, not started; run `git kyb init`",
        ),
        ("Entries", ", ".join(counts) or "none"),
        *scope_rows(result.scopes, style),
        ("Search", _search(result)),
        *([("Sources", _sources(result))] if result.sources else []),
        *(("Threads", told) for told in _threads(result, style)),
        *sharing_rows(result.sharing, style),
        *([("Trailers", style(result.trailer_problem, "warning"))] if result.trailer_problem else []),
        *([("Recall", _recall(result.recall))] if result.recall else []),
        *([("Agent", result.agent)] if result.agent else []),
    ]
    yield from table(rows, style)
    yield from lines_to_add(result.sharing, style)


def table(rows: Sequence[tuple[str, str]], style: Style) -> Iterator[str]:
    width = max(len(name) for name, _ in rows) + 2
    return (style((name + ":" if name else "").ljust(width), "faint") + text for name, text in rows)


def diagnosis(result: Diagnosis, style: Style) -> Iterator[str]:
    for problem in result.problems:
        label = style("fixed", "good") if problem.fixed else style(problem.code, "bad")
        yield f"{label}: {problem.place}: {problem.message}"
        if not problem.fixed:
            yield style(f"    {problem.hint}", "faint")
    left = sum(not problem.fixed for problem in result.problems)
    yield f"Checked {entry_count(result.entries)}: {counted(left, 'problem') if left else 'no problems'}."


def uninstalled(result: Uninstalled, style: Style) -> Iterator[str]:
    yield (
        f"Removed the hooks, the settings and the index. The memory stays on {style(result.branch, 'key')}."
    )
    yield from (f"Not removed, since it contains someone's own work: {path}" for path in result.left)


def token_added(result: NewToken, style: Style) -> Iterator[str]:
    """Yield the new token, with an explanation only on a terminal, so that a script can read it."""
    if style.terminal.is_tty:
        yield f"The token of {style(result.name, 'key')} ({result.role}). It is not shown again:"
    yield result.token


def tokens_listed(result: Holders, style: Style) -> Iterator[str]:
    width = max((len(one.name) for one in result.tokens), default=0)
    for one in result.tokens:
        yield f"{style(one.name.ljust(width), 'key')}  {one.role:<6}  made {style.ago(one.created)}"
    if not result.tokens:
        yield "There are no tokens; `git kyb serve token add NAME --role ROLE` makes one."


def token_revoked(result: Revoked, style: Style) -> Iterator[str]:
    yield f"Revoked the token of {style(result.name, 'key')} ({result.role})."


def forecast(found: Forecast) -> Iterator[str]:
    if found.entries:
        yield (
            f"The last {counted(found.commits, 'commit')} would give"
            f" {counted(found.entries, 'entry', 'entries')}; `git kyb capture --dry-run` lists them."
        )
    yield 'To keep a lesson from a commit, end its message with a line "Kyb: what you learned".'


def _sources(state: IndexState) -> str:
    sources = state.sources
    if not sources or not (sources.complete or sources.commits_read):
        return "the first search indexes the commits and documents"
    comments = f", {counted(sources.comments, 'comment')}" if sources.comments else ""
    told = f"{counted(sources.commits, 'commit')}{comments} and {counted(sources.documents, 'document')}"
    if not sources.complete:
        in_all = f" of {sources.commits_in_all:,}" if sources.commits_in_all else ""
        return f"{told}; the rest is being indexed ({sources.commits_read:,}{in_all} commits read)"
    posts = sources.threads.posts if sources.threads else 0
    total = sources.commits + sources.sections + sources.comments + posts
    is_under_way = 0 < sources.vectors < total
    return told + (f"; {sources.vectors * 100 // total}% indexed by meaning" if is_under_way else "")


def _threads(state: IndexState, style: Style) -> Iterator[str]:
    threads = state.sources.threads if state.sources else None
    if threads and not threads.project:
        yield "none downloaded; run `git kyb index`"
    elif threads:
        held = f"{counted(threads.pull_requests, 'pull request')} and {counted(threads.issues, 'issue')}"
        when = f"downloaded {style.ago(threads.downloaded)}" if threads.downloaded else ""
        rest = style("so far; `git kyb index` downloads the rest", "warning")
        yield f"{held} of {threads.project}{f', {when}' if threads.complete else f' {rest}'}"


def _search(state: IndexState, *, brief: bool = False) -> str:
    if state.model is None:
        return "by words alone, since the setting kyb.model turns the model off"
    if state.model_problem:
        return "by words alone" + ("" if brief else f": {state.model_problem}")
    waiting = state.entries - state.vectors
    backlog = f"; {entry_count(waiting)} not yet indexed by meaning (run `git kyb index`)" if waiting else ""
    return f"by words and by meaning ({state.model}){backlog}"


PRESENTERS = {
    "init": Presenter(initialised),
    "uninstall": Presenter(uninstalled),
    "status": Presenter(status),
    "index": Presenter(index_state),
    "doctor": Presenter(diagnosis),
    "serve token add": Presenter(token_added),
    "serve token list": Presenter(tokens_listed),
    "serve token revoke": Presenter(token_revoked),
}
