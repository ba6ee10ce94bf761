"""Writing a KYB canon. KYB drops the fields that it does not know, so those go in the body."""

import os
from collections.abc import Sequence

from git_kyb.entry.keys import MAX_KEY, digest, with_suffix
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import span_of
from git_kyb.exchange.foreign import ORIGIN
from git_kyb.exchange.formats.kyb_records import PREFIXES
from git_kyb.exchange.incoming import SCOPE_MARK
from git_kyb.exchange.outgoing import Outgoing, other_fields, relinked
from git_kyb.git.repository import Repository
from git_kyb.git.run import run_git
from git_kyb.text.plain import counted
from git_kyb.text.times import iso

_FOLDERS = {"incident": "incidents", "task": "tasks"}
_TAKEN_PREFIXES = (*PREFIXES.values(), "conf-")
_WORK = ("status", "resolution", "resolved_at")
_OWN_FIELDS = {
    "incident": (
        *("service", "severity", "hosts", "detection", "affected"),
        *("started_at", "detected_at", "mitigated_at", *_WORK),
    ),
    "task": (
        *("priority", "assignee", "blocked_reason", "due", "expected"),
        *("hard", "remind_days", "waits_on", *_WORK),
    ),
}
_REQUIRED = {"incident": {"service": "unknown", "severity": "medium"}}


def write(entries: Sequence[Outgoing], notices: list[str]) -> dict[str, str]:
    kept = [one for one in entries if not one.entry.is_retracted]
    if left_out := len(entries) - len(kept):
        notices.append(
            f"left out {counted(left_out, 'retracted entry', 'retracted entries')},"
            " which KYB would show as current"
        )
    keys = _keys([one.entry for one in kept])
    return {
        f"{_FOLDERS.get(one.entry.kind, 'knowledge')}/{keys[one.entry.key]}.md": _page(one, keys)
        for one in kept
    }


def commit_canon(folder: str) -> None:
    """Turn an exported folder into the repository that KYB expects, under an author it shows as unknown."""
    run_git(None, ["init", "-q", "--template=", folder])
    repository = Repository.discover(folder)
    plain = ("-c", "core.autocrlf=false", "-c", f"core.hooksPath={os.devnull}")
    repository.git(*plain, "add", "--force", ".")
    # A signature is the committer's, so a user who signs stays the committer.
    roles = ("AUTHOR",) if repository.config.flag("commit.gpgSign") else ("AUTHOR", "COMMITTER")
    identity = {
        f"GIT_{role}_{part}": value
        for role in roles
        for part, value in (("NAME", "kyb"), ("EMAIL", "kyb@local"))
    }
    commit = ("commit", "-q", "--allow-empty", "-m", "kyb: upsert all entries")
    repository.git(*plain, *commit, environment=identity)


def _keys(entries: Sequence[Entry]) -> dict[str, str]:
    """The key that each entry gets in KYB, where a key's prefix picks its folder."""
    keys: dict[str, str] = {}
    taken = {entry.key for entry in entries}
    for entry in entries:
        key, prefix = entry.key, PREFIXES.get(entry.kind)
        if not key.startswith(prefix) if prefix else key.startswith(_TAKEN_PREFIXES):
            key = (prefix or "note-") + key
            if key in taken or len(key) > MAX_KEY:
                key = with_suffix(key, digest(entry.key, 6))
        keys[entry.key] = key
        taken.add(key)
    return keys


def _page(outgoing: Outgoing, keys: dict[str, str]) -> str:
    import yaml

    entry = outgoing.entry
    own = [name for name in ("tags", "refs", *_OWN_FIELDS.get(entry.kind, ())) if name in entry.fields]
    if entry.text("status") != "blocked" and "blocked_reason" in own:
        own.remove("blocked_reason")
    fields: dict[str, object] = {"key": keys[entry.key], "title": entry.title}
    fields |= {"kind": entry.kind} if entry.kind in PREFIXES else {}
    fields |= _REQUIRED.get(entry.kind, {}) | {name: _typed(entry, name) for name in own}
    written = {*own, "title", "updated_at", "archived_at", ORIGIN}
    written |= {"kind"} if entry.kind in (*PREFIXES, "note") else set()
    written |= {"standing"} if entry.standing == "active" else set()
    if entry.kind == "task" and (parent := entry.text("parent")):
        fields["parent_task"] = keys.get(parent, parent)
        written.add("parent")
    relations = entry.fields.get("relations")
    if entry.kind in PREFIXES and isinstance(relations, dict) and list(relations) == ["knowledge"]:
        fields["knowledge"] = [keys.get(key, key) for key in entry.items("relations")]
        written.add("relations")
    # The mark of a personal entry stays in the body too, where it outlives a rewrite by KYB.
    fields |= {SCOPE_MARK: scope} if (scope := entry.text(SCOPE_MARK)) else {}
    fields["updated_at"] = entry.text("updated_at") or iso(outgoing.changed)[:10]

    def link(key: str, part: str, label: str) -> str:
        return f"[{label}]({keys.get(key, key)})" if label else f"[[{keys.get(key, key)}]]"

    warning = ""
    if entry.standing == "superseded":
        warning = "Superseded" + (f" by [[{new}]]." if (new := entry.text("superseded_by")) else ".")
    body = "\n\n".join(filter(None, [warning, entry.body, other_fields(entry, written)]))
    head = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=2**30)
    return f"---\n{head}---\n\n{relinked(body, link)}\n"


def _typed(entry: Entry, name: str) -> object:
    text = entry.text(name)
    if name == "hard":
        return text == "true"
    if name == "remind_days" and text.isdecimal():
        return int(text)
    if name == "affected":
        return [_window(window) for window in entry.items(name)]
    return _instant(text) if name.endswith("_at") else entry.fields[name]


def _window(text: str) -> dict[str, str]:
    before, _, end = text.rpartition("..")
    scope, _, start = before.rpartition(": ")
    return {"scope": scope or "all", "from": _instant(start)} | ({"to": _instant(end)} if end else {})


def _instant(text: str) -> str:
    span = span_of(text)
    return iso(span.start) if span else text
