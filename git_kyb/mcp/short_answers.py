"""Short answers: what an agent needs to judge a hit and to ask for the whole of it."""

from typing import Any

from git_kyb.entry.kinds import DEFAULT_KIND

FEW_HITS = 5
_LEAST_SOURCES = 2
# In characters. The first hit is the likeliest to be read, so it gets the most.
_FIRST_SNIPPET, _LATER_SNIPPETS = 200, 80
_BEFORE_A_MATCH = 25
_ROW_LISTS = ("hits", "entries")
_BOOKKEEPING = ("tips", "exact", "sources_mode", "about", "op")
_NOT_IN_A_ROW = ("tags", "version", "author", "time", "score", "path", "match")
_IN_A_SOURCE = (
    "title",
    "snippet",
    "open",
    "release",
    "status",
    "state",
    "outdated",
    "replaced_by",
    "reverts",
)
_IN_A_WHOLE_SOURCE = (
    "id",
    "title",
    "author",
    "time",
    "status",
    "replaced_by",
    "state",
    "text",
    "posts",
    "notices",
)
# Values that go without saying.
_USUAL = {
    "scope": "repo",
    "kind": DEFAULT_KIND,
    "current": True,
    "weak": False,
    "outdated": False,
    "changes_since": 0,
    "code_changed": [],
    "moved": {},
    "sources_total": 0,
    "warnings": [],
}


def shortened(data: dict[str, Any], *, has_limit: bool) -> dict[str, Any]:
    """Shorten a result. Unless the caller set a limit, sources only fill the places that entries leave."""
    if "body" in data:
        # One entry that was asked for whole.
        return data
    if "posts" in data:
        # One source that was asked for whole.
        return {name: data[name] for name in _IN_A_WHOLE_SOURCE if data[name]}
    if data.get("text") and "sources" in data:
        # What was recalled, whose text says all that its rows do.
        return {"text": data["text"], "notices": data["notices"]}
    data = {name: value for name, value in _unusual(data).items() if name not in _BOOKKEEPING}
    shown = 0
    for name in _ROW_LISTS:
        if name in data:
            data[name] = [_entry(row, place) for place, row in enumerate(data[name])]
            shown += len(data[name])
    if isinstance(sources := data.get("sources"), list):
        kept = sources if has_limit else sources[: max(_LEAST_SOURCES, FEW_HITS - shown)]
        data["sources"] = [*map(_source, kept)]
    return data


def _unusual(data: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in data.items() if name not in _USUAL or value != _USUAL[name]}


def _entry(row: dict[str, Any], place: int) -> dict[str, Any]:
    # A past version is found again only by its id.
    dropped = {*_NOT_IN_A_ROW} - ({"version"} if row.get("current") is False else set())
    short = {name: value for name, value in _unusual(row).items() if name not in dropped}
    return short | {name: _excerpt(row, name, place) for name in ("snippet", "rationale") if row.get(name)}


def _source(row: dict[str, Any]) -> dict[str, Any]:
    short = {name: value for name, value in _unusual(row).items() if name in _IN_A_SOURCE}
    # The snippet is the reason, so it is not cut again.
    name = f"{row['id']}:{row['line']}" if row["type"] in ("doc", "comment") else row["id"]
    return short | {"show": name[: 10 if row["type"] == "commit" else None], "date": row["time"][:10]}


def _excerpt(row: dict[str, Any], name: str, place: int) -> str:
    """Cut a text between words, keeping its first match in view."""
    text, most = str(row[name]), _LATER_SNIPPETS if place else _FIRST_SNIPPET
    if len(text) <= most:
        return text
    marks = row.get("marks") if name == "snippet" else None
    start = 0
    if marks and marks[0][1] > most:
        start = text.find(" ", max(marks[0][0] - _BEFORE_A_MATCH, 0), marks[0][0]) + 1 or marks[0][0]
    # Without its label, a rejected alternative would read as the decision.
    label = "rejected: " if start and text.startswith("rejected: ") else ""
    piece, goes_on = text[start : start + most], start + most < len(text)
    if goes_on and " " in piece[most // 2 :]:
        piece = piece.rpartition(" ")[0]
    return f"{label}{'…' * bool(start)}{piece}{'…' * goes_on}"
