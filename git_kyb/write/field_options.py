"""The options with which `add` and `edit` set fields."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypeAlias, TypedDict

from git_kyb.entry.fields import ANY_BRANCH, COMMON_FIELDS, WRITTEN_ON, Value
from git_kyb.entry.kinds import KINDS, fields_of, known_kind
from git_kyb.entry.model import Entry
from git_kyb.entry.record import as_value
from git_kyb.errors import InvalidInput
from git_kyb.registry.parameters import Arg, listed
from git_kyb.text.plain import quoted

AllowSecret: TypeAlias = Annotated[bool, Arg("Write text that looks like a secret but is not one.")]
_NOT_FIELDS = {
    "key": "a key cannot be set as a field; use --key on `add`",
    "body": "give the body with -m or -F",
}


class CommonOptions(TypedDict, total=False):
    body: Annotated[str | None, Arg("The body, in Markdown.", "-m --message", "BODY")]
    tags: Annotated[Sequence[str], Arg("Add a tag.", "--tag", "TAG")]
    untag: Annotated[Sequence[str], Arg("Remove a tag.", metavar="TAG")]
    anchors: Annotated[
        Sequence[str],
        Arg(
            "Name the file or symbol that it is about,"
            " so that `git kyb why` and agents find it from there. Repeat for more.",
            "--anchor",
            "PATH[:SYMBOL]",
        ),
    ]
    commits: Annotated[Sequence[str], Arg("Link a commit of the code.", "--commit", "REV")]
    any_branch: Annotated[
        bool, Arg("It applies whether or not this branch is merged, so never label it as pending.")
    ]
    fields: Annotated[Mapping[str, str | Sequence[str]], Arg("Set any field. Repeat it for a list.", "--set")]
    unset: Annotated[Sequence[str], Arg("Remove a field.", metavar="FIELD")]


class FieldOptions(CommonOptions, total=False):
    kind: Annotated[str | None, Arg("The kind; `git kyb schema` lists them.")]


def with_options(entry: Entry, options: FieldOptions) -> Entry:
    if unknown := options.keys() - FieldOptions.__annotations__.keys():
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    if kind := options.get("kind"):
        entry = _as_kind(entry, kind)
    changes: dict[str, Value | None] = {
        _field_name(entry, name): None for name in listed(options.get("unset"))
    }
    changes.update(
        {_field_name(entry, name): as_value(value) for name, value in options.get("fields", {}).items()}
    )
    if options.get("any_branch"):
        changes[WRITTEN_ON] = ANY_BRANCH
    entry = entry.changed(changes, options.get("body"))
    dropped = COMMON_FIELDS["tags"].shaped([*listed(options.get("untag"))])
    return entry.changed(
        {
            "tags": [
                tag for tag in (*entry.items("tags"), *listed(options.get("tags"))) if tag not in dropped
            ],
            "anchors": [*entry.items("anchors"), *listed(options.get("anchors"))],
            "commits": [*entry.items("commits"), *listed(options.get("commits"))],
        }
    )


def _as_kind(entry: Entry, name: str) -> Entry:
    """Change the entry's kind, and drop its status if the new kind does not have that one."""
    if name.strip().lower() == entry.kind:
        return entry
    kind, status = KINDS[known_kind(name)], entry.text("status")
    return entry.changed({"kind": kind.name, "status": status if status in kind.statuses else None})


def _field_name(entry: Entry, name: str) -> str:
    plain = name.strip().lower().replace("-", "_")
    if plain in _NOT_FIELDS:
        raise InvalidInput(f"{quoted(name)} is not a field", _NOT_FIELDS[plain])
    return plain if plain in fields_of(entry.kind) else name.strip()
