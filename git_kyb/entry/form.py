"""What a person fills in, in an editor: a kind's fields above its template for the body."""

import re
from collections.abc import Mapping

from git_kyb.entry import file, frontmatter
from git_kyb.entry.fields import Field, Value
from git_kyb.entry.kinds import Kind, fields_of
from git_kyb.entry.typed import as_yaml
from git_kyb.errors import InvalidInput
from git_kyb.text.plain import paragraphs, quoted
from git_kyb.text.secrets import redact

_SECTION = re.compile(r"^(?=## )", re.MULTILINE)


def blank_form(kind: Kind, given: Mapping[str, Value], body: str | None, *, remark: str = "") -> str:
    """The text that the editor opens with. Fields that `mark` sets later are left out, unless given."""
    known, later = (
        fields_of(kind.name),
        {name for state in kind.states for name in (state.needs, state.stamps)},
    )
    names = ["title", *(field.name for field in kind.fields if field.name not in later), "tags", *given]
    head = "".join(
        f"# {_prompt(known[name])}\n"
        + (frontmatter.dump({name: given[name]}) if name in given else f"{name}:\n")
        for name in dict.fromkeys(names)
        if name in known
    )
    advice = f"# A new {kind.name}. What you leave blank is dropped; an empty file writes nothing.\n"
    advice += f"# {remark}\n\n" if remark else "\n"
    return f"---\n{advice}{head}---\n\n{body or kind.template}\n"


def _prompt(field: Field) -> str:
    if field.choices:
        return f"{field.help}: {', '.join(field.choices)}"
    if field.shape == "set":
        return f"{field.help} ({'with commas between' if field.commas else 'a `- ` line each, below'})"
    return field.help


def filled_in(kind: Kind, text: str) -> tuple[dict[str, Value], str]:
    """The fields and the body of a completed form. A text without frontmatter is all body."""
    text = as_typed(text)
    head, body = file.split(text) or ("", text)
    untouched = {"", *kind.template.split("\n")}
    sections = _SECTION.split(body)
    kept = (one for one in sections if not {line.strip() for line in one.split("\n")} <= untouched)
    return frontmatter.load(head), "".join(kept)


def refuse_new_comments(text: str, start: str) -> None:
    """Words typed in a comment, as in a wrapped line that starts with `#12`, would go with the form."""
    head = (file.split(as_typed(text, start)) or ("",))[0]
    for comment in re.findall(r"(?m)^\s*(#.*)", head):
        new = [word for word in re.findall(r"\w+", comment) if word not in start]
        # A line of a longer text may look like a comment.
        if new and not all(word in str(frontmatter.load(head)) for word in new):
            raise InvalidInput(
                f"{quoted(redact(comment), 60)} is a comment, and would be dropped",
                "move it into a field or below the second `---`, or delete it",
            )


def as_typed(text: str, before: str = "") -> str:
    """Quote the values that are new since `before`, so that `see #12` and `why: because` stay whole."""
    text = paragraphs(text) + "\n"
    head = (file.split(text) or ("",))[0]
    return text.replace(head, as_yaml(head, set(before.splitlines())), 1)
