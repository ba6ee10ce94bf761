"""An answer of `why` as a comment for a pull request."""

from collections.abc import Iterator, Sequence

from git_kyb.entry.validation import MAX_TITLE
from git_kyb.index.words.snippets import snippet
from git_kyb.ops.find.inert_markdown import as_code, inert
from git_kyb.ops.find.warning_rows import HistoryWarning
from git_kyb.ops.find.why_rows import EntryAtPlace, how_it_bears
from git_kyb.relevance.policies.check import BINDING, Addition, Affected, ChangeReview, Mentioned
from git_kyb.text.secrets import redact

_HEADING = "### What the team's memory says"
_LONGEST_REASON, _LONGEST_TITLE = 300, 120
# So many entries fit one screen. Each list gets at least its share, and what may break gets the rest.
_MOST_ROWS, _SHARE_OF_ADDITIONS, _MOST_OTHERS = 10, 4, 3
# More would not fit the longest comment that GitHub takes.
_MOST_TRAILERS = 60
_APPROVAL = "Merging approves these trailers. To reject one, have it taken out of its commit message."
EFFECTS = {
    "gone": "removes {}",
    "changed": "alters {}",
    "unknown": "may change {}, which could not be compared",
    "touched": "edits {}",
}
NO_MEMORY = "This repository has no memory yet, so there is nothing to check the change against."
ALL_CLEAR = "This change does not alter code that an earlier constraint or decision is about."


def rationale_line(row: EntryAtPlace) -> str:
    return f"because: {snippet(row.rationale, (), _LONGEST_REASON).text}" if row.rationale else ""


def warnings_as_markdown(warnings: Sequence[HistoryWarning], gaps: Sequence[str]) -> str:
    """The part that comes first; empty if there is nothing to say."""
    lines = [f"- {as_code(one.place)}: {_told(one)}" for one in warnings]
    lines += [f"- Warnings may be missing: {cause}." for cause in gaps]
    return _page(["### What the history says", "", *lines]) + "\n" if lines else ""


def _told(one: HistoryWarning) -> str:
    reason = f': "{inert(one.reason)}"' if one.reason else "."
    return f"{inert(one.summary)}{reason} ({inert(one.title, _LONGEST_TITLE)})"


def rows_as_markdown(rows: Sequence[EntryAtPlace], total: int, unseen: Sequence[str]) -> str:
    """The entries about a path or a commit."""
    lines = [_HEADING, "", *_warning(unseen)]
    for row in rows:
        labels = [row.kind, *([row.standing] if row.standing != "active" else []), how_it_bears(row)]
        lines.append(f"- **{inert(redact(row.title))}** ({as_code(row.key)}, {inert(', '.join(labels))})")
        if text := " ".join(filter(None, (row.snippet, rationale_line(row)))):
            lines[-1] += f": {inert(redact(text), 2 * _LONGEST_REASON)}"
    lines += _rest(total - len(rows))
    return _page(lines if rows or unseen else [*lines, "Nothing is recorded about this."])


def review_as_markdown(review: ChangeReview, limit: int | None) -> str:
    adds, may_break = review.adds, review.may_break
    most_broken = limit or _MOST_ROWS - min(len(adds), _SHARE_OF_ADDITIONS)
    most_added = limit or _MOST_ROWS - min(len(may_break), most_broken)
    # The merge approves the trailers, so none of them is left out to save room.
    trailers = sum(bool(one.commit) for one in adds)
    most_added = max(most_added, 0 if limit else min(trailers, _MOST_TRAILERS))
    lines = [_HEADING, "", *_warning(review.unseen)]
    if may_break:
        lines += ["#### What this change may break", "", *map(_at_risk, may_break[:most_broken])]
        lines += [*_rest(len(may_break) - most_broken), ""]
    elif not review.unseen:
        lines += [all_clear(review), ""]
    if trailer := trailer_wanted(may_break[:most_broken]):
        advice = (
            "Edit or retract the entries that no longer apply. To confirm the rest, end a commit message with"
        )
        lines += [f"{advice} {as_code(trailer, len(trailer))}", ""]
    if adds:
        lines += ["#### What it adds to the memory", "", *map(_added, adds[:most_added])]
        lines += [*_rest(len(adds) - most_added), "", *([_APPROVAL, ""] if trailers else [])]
    if review.also:
        most = limit or _MOST_OTHERS
        named = [f"{inert(one.title, _LONGEST_TITLE)} ({_labels(one)})" for one in review.also[:most]]
        more = [f"and {len(review.also) - most:,} more"] if len(review.also) > most else []
        lines.append(f"Also about the changed code: {'; '.join([*named, *more])}")
    return _page(lines)


def all_clear(review: ChangeReview) -> str:
    if any(one.kind in BINDING for one in review.also):
        return (
            "No review is needed, but this change edits code in the wider reach of a constraint or decision."
        )
    return ALL_CLEAR if review.has_memory else NO_MEMORY


def trailer_wanted(shown: Sequence[Affected]) -> str:
    """The trailer that names the entries which still lack a review; empty if none does."""
    keys = [one.short_key for one in shown if not one.reviewed]
    return f"Kyb-Reviewed: {', '.join(keys)}" if keys else ""


def _warning(unseen: Sequence[str]) -> Iterator[str]:
    if unseen:
        yield "> **git kyb could not check everything, so this report may be incomplete:**"
        yield from (f"> - {cause}" for cause in unseen)
        yield ""


def _at_risk(one: Affected) -> str:
    effect = EFFECTS[one.effect].format(as_code(one.anchor))
    reviewed = ", reviewed" if one.reviewed else ""
    because = f" Reason: {inert(one.reason)}" if one.reason else " No reason is recorded."
    return f"- **{inert(one.title, _LONGEST_TITLE)}** ({_labels(one)}{reviewed}): this {effect}.{because}"


def _added(one: Addition) -> str:
    labels = f"{inert(one.kind)}, from the trailer of {one.commit[:10]}" if one.commit else _labels(one)
    replaced = (
        f", replaces {', '.join(map(as_code, one.supersedes[:_MOST_OTHERS]))}" if one.supersedes else ""
    )
    reason = f": {inert(one.reason)}" if one.reason else ""
    title = inert(one.title, MAX_TITLE if one.commit else _LONGEST_TITLE)
    return f"- **{title}** ({labels}{replaced}){reason}"


def _labels(one: Mentioned) -> str:
    standing = [one.standing] if one.standing != "active" else []
    return ", ".join([as_code(one.key), *map(inert, [one.kind, *standing])])


def _rest(count: int) -> list[str]:
    return [f"- and {count:,} more; `-n` lists them"] if count > 0 else []


def _page(lines: Sequence[str]) -> str:
    return "\n".join(lines).rstrip() + "\n"
