"""Shell completion: the scripts, and the candidates that they ask for.

Every command imports this module, so what only completion needs is imported where it is used.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

import click

from git_kyb.cli.output import Answer
from git_kyb.cli.session import Session
from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.registry.parameters import Parameter
from git_kyb.shipped import shipped_text

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from git_kyb.memory.memory import Memory

# A function from what has been typed to the values that may be meant, each with a description.
Source: TypeAlias = Callable[[str], dict[str, str]]
Completer: TypeAlias = Callable[[click.Context, click.Parameter, str], "list[CompletionItem]"]

SCRIPTS = {"bash": "git-kyb.bash", "zsh": "_git-kyb", "fish": "git-kyb.fish"}
_PATIENCE_SECONDS = 2.0
_ENTRIES_READ_FOR_TAGS = 2000


def completer(parameter: Parameter) -> Completer | None:
    """The completer for a parameter.

    Its placeholder in the help decides, so new commands need no code here.
    """
    placeholder = re.split(r"\W", parameter.arg.metavar or parameter.name.upper())[0]
    if placeholder in ("PATH", "FILE"):
        return click.Path().shell_complete
    source = _assignments if parameter.shape == "pairs" else _SOURCES.get(placeholder)
    if source is None:
        return None

    def complete(context: click.Context, option: click.Parameter, typed: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        return [
            CompletionItem(value, help=about)
            for value, about in source(typed).items()
            if value.startswith(typed)
        ]

    return complete


def _from_memory(read: Callable[["Memory", str], Iterable[str]]) -> Source:
    """A source that reads the memory. It offers nothing if the memory cannot be read, or not in time."""

    def source(typed: str) -> dict[str, str]:
        from threading import Thread

        from git_kyb.memory.memory import Memory

        found: list[str] = []

        def work() -> None:
            with suppress(Exception):
                found.extend(sorted(read(Memory.open(), typed)))

        reader = Thread(target=work, daemon=True)
        reader.start()
        reader.join(_PATIENCE_SECONDS)
        return dict.fromkeys(found[:], "")

    return source


def _keys(memory: "Memory", typed: str) -> Iterable[str]:
    """The keys, read from git's trees so that no index is needed."""
    from git_kyb.store.history import files_in
    from git_kyb.store.layout import key_at

    for scope, store in memory.stores.items():
        prefix = f"{scope}/" if "/" in typed else ""
        if tip := store.tip():
            yield from (prefix + key for path in files_in(store.repository, tip) if (key := key_at(path)))


def _tags(memory: "Memory", typed: str) -> Iterable[str]:
    from git_kyb.ops.find.list import list_entries

    return {tag for row in list_entries(memory, limit=_ENTRIES_READ_FOR_TAGS).entries for tag in row.tags}


def _groups(memory: "Memory", typed: str) -> Iterable[str]:
    from git_kyb.memory.scopes import known_groups

    return [group.name for group in known_groups(memory.repository)]


def _stacks(typed: str) -> dict[str, str]:
    from git_kyb.memory.group_rules import STACKS

    return dict.fromkeys(STACKS, "")


def _code_tags(memory: "Memory", typed: str) -> Iterable[str]:
    start, dots, _ = typed.rpartition("..")
    names = memory.repository.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/tags").text
    return [start + dots + name for name in names.split()]


def _agents(typed: str) -> dict[str, str]:
    from git_kyb.agents.adapters import adapter_named, agent_names

    return {name: adapter_named(name).title for name in agent_names()}


def _formats(typed: str) -> dict[str, str]:
    from git_kyb.exchange.format_table import FORMATS

    return dict.fromkeys(FORMATS, "")


def _fields(typed: str) -> dict[str, str]:
    return {name: field.help for kind in KINDS for name, field in fields_of(kind).items()}


def _assignments(typed: str) -> dict[str, str]:
    name, equals, _ = typed.partition("=")
    if not equals:
        return {f"{field}=": about for field, about in _fields(typed).items()}
    values = [value for kind in KINDS if name in fields_of(kind) for value in fields_of(kind)[name].choices]
    if name == "kind":
        values += KINDS
    if name == "status":
        values += (status for kind in KINDS.values() for status in kind.statuses)
    return {f"{name}={value}": "" for value in values}


_SOURCES: dict[str, Source] = {
    "KEY": _from_memory(_keys),
    "TAG": _from_memory(_tags),
    "SCOPE": _from_memory(lambda memory, typed: memory.scopes),
    **dict.fromkeys(("MOMENT", "A", "B"), _from_memory(_code_tags)),
    "GROUP": _from_memory(_groups),
    "AGENT": _agents,
    "STACK": _stacks,
    "KIND": lambda typed: {kind.name: kind.help for kind in KINDS.values()},
    "FORMAT": _formats,
    "FIELD": _fields,
}


def _candidates(root: click.Command, words: Sequence[str]) -> str:
    """The answer for the last of `words`, which still has its quotes: `files`, or `values` and their lines.

    A line is the whole word, a tab, and a description.
    """
    from click.shell_completion import CompletionItem, ShellComplete, split_arg_string

    *before, last = words or [""]
    typed = "".join(split_arg_string(last))
    is_help = before[:1] == ["help"] and not typed.startswith("-")
    before = [word for word in before[1:] if not word.startswith("-")] if is_help else before
    items = ShellComplete(root, {}, "git kyb", "").get_completions(before, typed)
    if is_help and not before:
        from git_kyb.cli.manual import page_names, title_of

        guides = (name for name in page_names() if name not in {item.value for item in items})
        items += [CompletionItem(name, help=title_of(name)) for name in guides if name.startswith(typed)]
    if any(item.type == "file" for item in items):
        return "files\n"
    option = "".join(typed.partition("=")[:2]) if typed.startswith("--") and "=" in typed else ""
    lines = (f"{option}{item.value}\t{item.help or ''}\n" for item in items if item.value.isprintable())
    return "values\n" + "".join(lines)


@click.command("completion", short_help="Print the completion script for a shell")
@click.argument("shell", type=click.Choice(list(SCRIPTS)), metavar="SHELL")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
# The completion scripts ask for candidates with this option.
@click.option("--word", "words", multiple=True, hidden=True)
@click.pass_context
def completion(context: click.Context, shell: str, as_json: bool, words: tuple[str, ...]) -> None:
    """Print the completion script for bash, zsh or fish.

    It completes both `git kyb` and `git-kyb`. Load it from the shell's start-up file; in zsh, after
    compinit.

    \b
    Example:
        source <(git kyb completion bash)
        source <(git kyb completion zsh)
        git kyb completion fish | source
    """
    session: Session = context.obj
    if words:
        session.answer = Answer(_candidates(context.find_root().command, words))
        return
    script = shipped_text("completion", SCRIPTS[shell])
    as_object = json.dumps({"shell": shell, "script": script, "notices": []}) + "\n"
    session.answer = Answer(as_object if as_json else script)
