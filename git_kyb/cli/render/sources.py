"""How commits and parts of documents read in a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from git_kyb.cli.render.common import SHORT, marked

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.find.warning_rows import HistoryWarning
    from git_kyb.read.source_types import OtherSource, ShownSource, Source


def source_list(
    sources: Sequence[Source],
    style: Style,
    *,
    after_entries: bool,
    remark: Callable[[Any], str] = lambda row: "",
) -> Iterator[str]:
    """`remark` gives one more line for a source, such as why it is listed."""
    if sources and after_entries:
        yield from ("", style("From commits and documents:", "hunk"))
    for number, source in enumerate(sources):
        yield from [""] if number or after_entries else []
        yield f"{style(_name(source), 'key')}  {_facts(source, style)}"
        above = "".join(f"{heading} > " for heading in source.headings[-2:])
        if source.type != "comment":
            yield f"    {style(above, 'faint')}{marked(source.title, source.title_marks, style, 'title')}"
        if source.snippet:
            yield f"    {marked(source.snippet, source.marks, style)}"
        if text := remark(source):
            yield style(f"    {text}", "faint")
        if source.also:
            yield style(f"    also: {', '.join(map(_name, source.also))}", "faint")


def source_in_full(source: ShownSource, style: Style) -> Iterator[str]:
    yield from (
        f"{style(source.id if source.type == 'commit' else _name(source), 'key')}  {_facts(source, style)}",
        "",
    )
    text = source.title if source.posts else source.text
    yield from (f"    {line}".rstrip() for line in text.split("\n"))
    for post in source.posts:
        place = f", on {post.path}{f':{post.line}' if post.line else ''}" if post.path else ""
        yield from (
            "",
            style(f"{post.author}, {post.time[:10]}{place}", "key" if post.id == source.id else "faint"),
        )
        yield from (f"    {line}".rstrip() for line in post.text.split("\n"))
    if source.patch:
        yield from ("", *source.patch.removesuffix("\n").split("\n"))
    elif source.paths:
        yield from ("", *(style(f"    {path}", "faint") for path in source.paths))


def _name(source: Source | OtherSource) -> str:
    return {"commit": source.open, "thread": source.id}.get(source.type, f"{source.id}:{source.line}")


def warning_lines(warnings: Sequence[HistoryWarning], style: Style) -> Iterator[str]:
    for number, one in enumerate(warnings):
        yield from [""] if number else []
        yield f"{style('warning:', 'bad')} {style(one.place, 'key')}  {one.sentence}"
        yield style(f"    {one.title}  ({one.open})", "faint")


def _facts(source: Source, style: Style) -> str:
    labels = [style(source.state, "faint")] if source.state else []
    if source.status:
        successor = source.replaced_by and source.replaced_by[: None if source.type == "doc" else SHORT]
        told = f"{source.status} by {successor}" if successor else source.status
        labels.append(style(told, "bad" if source.outdated else "faint"))
    if source.type == "comment":
        plain = f"comment in {source.symbol}" if source.symbol else "comment"
    elif source.release:
        plain = "unreleased" if source.release.lower() == "unreleased" else f"release {source.release}"
    else:
        lead = "file last changed by " if source.type == "doc" and source.author else ""
        plain = lead + ", ".join(filter(None, [source.author, source.time[:10]]))
    if source.path:
        plain += f", on {source.path}{f':{source.line}' if source.line else ''}"
    return (
        style("(", "faint")
        + style(", ", "faint").join([*labels, style(plain, "faint")])
        + style(")", "faint")
    )
