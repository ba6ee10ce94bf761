"""How the results of the commands that find entries read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from git_kyb.cli.editing import Call
from git_kyb.cli.presenter import Presenter
from git_kyb.cli.render.common import (
    SHORT,
    and_more,
    diff_lines,
    indented,
    one_line_each,
    precedent_lines,
    standing_label,
    with_snippet,
)
from git_kyb.cli.render.sources import source_in_full, source_list
from git_kyb.cli.render.why import ask_why, why
from git_kyb.cli.session import Session
from git_kyb.read.for_readers import for_readers
from git_kyb.read.source_types import ShownSource
from git_kyb.text.plain import counted
from git_kyb.text.times import in_local_time

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.entry.fields import Value
    from git_kyb.ops.find.activity import Activity
    from git_kyb.ops.find.diff import Difference
    from git_kyb.ops.find.graph import Graph
    from git_kyb.ops.find.list import Listing
    from git_kyb.ops.find.log import Log
    from git_kyb.ops.find.moments import Moments
    from git_kyb.ops.find.related import Related
    from git_kyb.ops.find.search import SearchResult
    from git_kyb.ops.find.show import Shown
    from git_kyb.ops.find.similar import Similar


_KEYS_LOGGED = 20
_IN_THE_HEADING = ("title", "kind", "standing", "status", "statement_hash", "conflicts")
_AT_THE_ANCHOR = ("code_changed", "gone")
_RELATIONS = {
    "supersedes": "Supersedes",
    "superseded_by": "Superseded by",
    "parent": "Part of",
    "child": "Subtasks",
    "link": "Links to",
    "backlink": "Linked from",
}
_BAR = 40
_VERBS = {"link": "links to", "parent": "is part of", "superseded_by": "is superseded by"}


def hits(result: SearchResult, style: Style) -> Iterator[str]:
    if result.weak:
        yield from (style("Nothing matches this well. The nearest matches are:", "warning"), "")
    for number, hit in enumerate(result.hits):
        if number:
            yield ""
        yield from with_snippet(hit, style)
    yield from source_list(result.sources, style, after_entries=bool(result.hits))


def listing(result: Listing, style: Style) -> Iterator[str]:
    yield from one_line_each(result.entries, style)
    yield from and_more(result.total, len(result.entries), style)


def shown(result: Shown | ShownSource, style: Style) -> Iterator[str]:
    if isinstance(result, ShownSource):
        yield from source_in_full(result, style)
        return
    entry = result.entry
    labels = [entry.kind, entry.text("status"), standing_label(entry.standing, style), result.scope]
    labels += (style(one.text, "warning") for one in result.warning_labels if one.name not in _AT_THE_ANCHOR)
    yield f"{style(entry.key, 'key')}  ({', '.join(filter(None, labels))})"
    rows: list[tuple[str, list[str]]] = [
        ("version", [f"{result.version[:SHORT]}, {style.ago(result.time)}"]),
        ("author", [_by(result.author, result.agent)]),
    ]
    if result.replaced_by:
        rows.append(("current", [style(result.replaced_by, "key")]))
    if result.broken_links:
        rows.append(("broken links", [style(", ".join(result.broken_links), "warning")]))
    if result.allowed_actions:
        rows.append(("you may", [", ".join(result.allowed_actions)]))
    fates = [(anchor, "gone") for anchor in result.gone]
    fates += [(anchor, f"now {place}") for anchor, place in result.moved.items()]
    fates += [(anchor, "code changed") for anchor in result.code_changed]
    remarks = {
        ("anchors", anchor): ", ".join(text for own, text in fates if own == anchor) for anchor, _ in fates
    }
    remarks |= {("commits", commit): "unresolved" for commit in result.unresolved_commits}

    def remarked(name: str, line: str) -> str:
        return f"{line} {style(f'({remarks[name, line]})', 'warning')}" if (name, line) in remarks else line

    rows += [
        (name, [remarked(name, line) for line in field_lines(name, value)])
        for name, value in for_readers(entry).fields.items()
        if name not in _IN_THE_HEADING
    ]
    width = min(max(len(name) for name, _ in rows), 16) + 2
    for name, lines in rows:
        for number, line in enumerate(lines):
            label = "" if number else " ".join(name.split()) + ": "
            yield style(label.ljust(width), "faint") + line
    yield ""
    # Indented, so that no text can pose as one of the lines above.
    yield f"    {style(entry.title, 'title')}"
    if entry.body and "body" not in entry.conflicts:
        yield ""
        yield from indented(entry.body.split("\n"))
    for side in result.sides:
        whose = f"{side.author}, {style.ago(side.time)}{', written here' if side.ours else ''}"
        yield from ("", style(f"Side {side.number}", "warning") + style(f" ({whose})", "faint"))
        for name, value in side.values.items():
            yield from indented(field_lines(name, value if name == "body" else {name: _local(value)}))
    if result.sides:
        yield from ("", style(f"hint: `git kyb resolve {entry.key} --side N` keeps one side", "faint"))


def _local(value: Value) -> Value:
    return in_local_time(value) if isinstance(value, str) else value


def field_lines(name: str, value: Value) -> list[str]:
    if isinstance(value, str):
        return value.split("\n")
    if isinstance(value, dict):
        return [f"{inner}: {line}" for inner, item in value.items() for line in field_lines("", item)]
    lines = [line for item in value for line in field_lines("", item)]
    return [", ".join(lines)] if name == "tags" else lines


def log(result: Log, style: Style) -> Iterator[str]:
    for record in result.versions:
        keys = (
            ", ".join(record.keys) if len(record.keys) <= 3 else counted(len(record.keys), "entry", "entries")
        )
        about = [_by(record.author.partition(" <")[0], record.agent), style.ago(record.time)]
        about += [record.scope] if record.scope != "repo" else []
        what = f"{record.op} {keys}".rstrip()
        yield f"{style(record.version[:SHORT], 'key')} {what}  {style('(' + ', '.join(about) + ')', 'faint')}"
        if record.tags:
            yield f"{' ' * SHORT} {style('current at ' + ', '.join(record.tags), 'faint')}"
        if len(record.keys) > 3:
            more = len(record.keys) - _KEYS_LOGGED
            named = ", ".join(record.keys[:_KEYS_LOGGED]) + (f" and {more:,} more" if more > 0 else "")
            yield f"{' ' * SHORT} {style(named, 'faint')}"
        if record.reason:
            yield f"{' ' * SHORT} {record.reason}"


def difference(result: Difference, style: Style) -> Iterator[str]:
    return diff_lines(result.diff, style)


def related(result: Related, style: Style) -> Iterator[str]:
    if result.chain:
        yield "Chain: " + " -> ".join(
            style(key, "good") if key == result.current else key for key in result.chain
        )
    for relation, rows in groupby(result.entries, lambda row: row.relation):
        yield style(f"{_RELATIONS[relation]}:", "title")
        yield from indented(list(one_line_each(list(rows), style)))
    yield from (f"{style('broken', 'bad')}: {cause}" for cause in result.broken)
    yield from precedent_lines(result.similar, style)
    if not (result.entries or result.broken or result.similar):
        yield f"{result.key} is linked to nothing."


def similar(result: Similar, style: Style) -> Iterator[str]:
    for row, line in zip(result.entries, one_line_each(result.entries, style), strict=True):
        yield f"{row.likeness:.2f}  {line}"


def graph(result: Graph, style: Style) -> Iterator[str]:
    names = {
        row.key: style(row.key, "key") + ("" if row.standing == "active" else f" ({row.standing})")
        for row in result.entries
    }
    for edge in result.edges:
        yield f"{names[edge.source]} {_VERBS[edge.relation]} {names[edge.target]}"
    yield from and_more(result.total, len(result.entries), style)
    if not result.edges:
        yield "Nothing is linked; [[key]] in a body makes a link."


def activity(result: Activity, style: Style) -> Iterator[str]:
    most = max(period.people + period.agents for period in result.periods)
    if not most:
        yield f"Nothing has been written since {result.periods[0].start}."
        return
    yield style(f"{result.by:<10}  people  agents", "faint")
    begun = next(number for number, period in enumerate(result.periods) if period.people or period.agents)
    for period in result.periods[begun:]:
        people, agents = (-(-count * _BAR // most) for count in (period.people, period.agents))
        bar = style("#" * people, "good") + style("+" * agents, "warning")
        yield f"{period.start}  {period.people:>6,}  {period.agents:>6,}  {bar}".rstrip()
    writers = (
        f"{one.name}{' (agent)' if one.is_agent else ''} {one.changes:,}" for one in result.writers[:5]
    )
    yield f"Most changes: {', '.join(writers)}"


def moments(result: Moments, style: Style) -> Iterator[str]:
    for stop in result.moments:
        yield f"{stop.time}  {style(stop.as_of, 'key')}" if stop.tag else stop.time
    if result.at:
        yield f"--as-of means {result.at}."


def _by(author: str, agent: str | None) -> str:
    return f"{author} through {agent}" if agent else author


def _search(session: Session, call: Call, arguments: dict[str, Any]) -> Any:
    memory = session.memory
    result = call(memory, **arguments)
    has_searched = any(result.tips.values()) or result.sources_mode
    if memory.has_helper and has_searched:
        by_meaning = result.mode != "lexical" or result.sources_mode not in (None, "lexical")
        session.host.keep_warm(memory.repository.common_dir, by_meaning=by_meaning)
    if has_searched and not (result.hits or result.sources or session.as_json):
        result.notices.append(
            "no entry matches" + (", nor any commit or document" if result.sources_mode else "")
        )
    return result


PRESENTERS = {
    "search": Presenter(hits, paged=True, drive=_search),
    "list": Presenter(listing, paged=True),
    "show": Presenter(shown, paged=True),
    "why": Presenter(why, paged=True, drive=ask_why),
    "related": Presenter(related, paged=True),
    "similar": Presenter(similar),
    "log": Presenter(log, paged=True),
    "diff": Presenter(difference, paged=True),
    "graph": Presenter(graph, paged=True),
    "activity": Presenter(activity, paged=True),
    "moments": Presenter(moments, paged=True),
}
