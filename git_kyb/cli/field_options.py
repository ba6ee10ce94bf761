"""Short ways to write an argument: `--priority high` for `--set` or `--where`, and `--since`."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import click

from git_kyb.entry.fields import BOOKKEEPING
from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.errors import InvalidInput
from git_kyb.registry.parameters import Parameter


class _Short(NamedTuple):
    flag: str
    # The operation's argument that it gives, and how its value is written there.
    argument: str
    form: str = "{}"
    # Only one with a help text is listed.
    help: str = ""

    @property
    def name(self) -> str:
        return f"short{self.flag.replace('-', '_')}"


_FLAGS = {name: f"--{name.replace('_', '-')}" for kind in KINDS for name in fields_of(kind)}
# Where a command has several of these arguments, the first row for a flag counts.
_SHORT_WAYS = (
    _Short("--status", "where", "status={}", "Only work with this status, such as open or done."),
    _Short("--since", "changed", "{}..", "Only entries written after this time, version or code revision."),
    _Short("--tags", "tags"),
    _Short("--anchors", "anchors"),
    *(_Short(flag, "where", f"{name}={{}}") for name, flag in _FLAGS.items()),
    *(_Short(flag, "fields", f"{name}={{}}") for name, flag in _FLAGS.items() if name not in BOOKKEEPING),
)


class FieldOptions:
    def __init__(self, described: Sequence[Parameter], taken: Collection[str]) -> None:
        names = {parameter.name for parameter in described}
        taken = {*taken, *(f"--{parameter.name}" for parameter in described if parameter.positional)}
        self._offered: dict[str, _Short] = {}
        for short in _SHORT_WAYS:
            if short.argument in names and short.flag not in taken:
                self._offered.setdefault(short.flag, short)

    def options(self) -> Iterator[click.Option]:
        for short in self._offered.values():
            yield click.Option(
                [short.flag, short.name],
                multiple=True,
                hidden=not short.help,
                help=short.help,
                metavar="STATUS" if short.argument == "where" else "MOMENT",
            )

    def apply(self, values: dict[str, Any]) -> None:
        """Move what these options gave to the arguments that they stand for."""
        for short in self._offered.values():
            given, held = [*map(short.form.format, values.pop(short.name))], values[short.argument]
            if isinstance(held, tuple):
                values[short.argument] = (*held, *given)
            elif len({held, *given} - {None}) > 1:
                raise InvalidInput(
                    f"{short.flag} is another name for --{short.argument}", "give it once", code="usage"
                )
            elif given:
                values[short.argument] = given[0]
