"""Options that people guess, each as another way to write an argument that the command has."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import click

from git_kyb.entry.fields import BOOKKEEPING
from git_kyb.entry.kinds import KINDS, fields_of
from git_kyb.errors import InvalidInput
from git_kyb.registry.parameters import Parameter


class Guess(NamedTuple):
    flag: str
    # The operation's argument that it gives, and how its value is written there.
    argument: str
    form: str = "{}"
    # Only a guess with a help text is listed.
    help: str = ""

    @property
    def name(self) -> str:
        return f"guess{self.flag.replace('-', '_')}"


_FIELDS = sorted({name for kind in KINDS for name in fields_of(kind)})
# Where a command has several of these arguments, the first row for a flag counts.
_GUESSES = (
    Guess("--status", "where", "status={}", "Only work with this status, such as open or done."),
    Guess("--since", "changed", "{}..", "Only entries written after this time, version or code revision."),
    Guess("--until", "as_of"),
    Guess("--max-count", "limit"),
    Guess("--type", "kinds"),
    Guess("--type", "kind"),
    Guess("--tags", "tags"),
    Guess("--anchors", "anchors"),
    Guess("--body", "body"),
    Guess("-a", "all"),
    Guess("-n", "dry_run"),
    *(Guess(flag, "reason") for flag in ("-m", "--message")),
    *(Guess(flag, "text") for flag in ("-m", "--message", "--reason")),
    Guess("--title", "title"),
    *(Guess(f"--{name.replace('_', '-')}", "where", f"{name}={{}}") for name in _FIELDS),
    *(
        Guess(f"--{name.replace('_', '-')}", "fields", f"{name}={{}}")
        for name in _FIELDS
        if name not in BOOKKEEPING
    ),
)


class GuessedOptions:
    def __init__(self, described: Sequence[Parameter], taken: Collection[str]) -> None:
        self._parameters = {parameter.name: parameter for parameter in described}
        self._guesses: dict[str, Guess] = {}
        for guess in _GUESSES:
            if guess.argument in self._parameters and guess.flag not in taken:
                self._guesses.setdefault(guess.flag, guess)

    def options(self) -> Iterator[click.Option]:
        for guess in self._guesses.values():
            parameter, names = self._parameters[guess.argument], [guess.flag, guess.name]
            # Before a positional argument the flag says nothing: `comment KEY -m TEXT` is `comment KEY TEXT`.
            if parameter.positional or parameter.shape == "flag":
                yield click.Option(names, is_flag=True, hidden=True)
            else:
                yield click.Option(
                    names,
                    type=int if parameter.shape == "number" else str,
                    multiple=True,
                    is_eager=parameter.required,
                    callback=partial(_stand_in, guess.argument) if parameter.required else None,
                    hidden=not guess.help,
                    help=guess.help,
                    metavar="STATUS" if guess.argument == "where" else "MOMENT",
                )

    def apply(self, values: dict[str, Any]) -> None:
        """Move what the guessed options gave to the arguments that they stand for."""
        for guess in self._guesses.values():
            given, parameter = values.pop(guess.name), self._parameters[guess.argument]
            if not given or parameter.positional:
                continue
            held = values[guess.argument]
            if parameter.shape == "flag":
                values[guess.argument] = True
            elif isinstance(held, tuple):
                values[guess.argument] = (*held, *map(guess.form.format, given))
            elif held in (None, given[0]) and len(given) == 1:
                values[guess.argument] = (
                    given[0] if parameter.shape == "number" else guess.form.format(*given)
                )
            else:
                own = (parameter.arg.flags or f"--{parameter.name.replace('_', '-')}").split()[-1]
                raise InvalidInput(f"{guess.flag} is another name for {own}", "give it once", code="usage")


def _stand_in(argument: str, context: click.Context, option: click.Parameter, given: Sequence[str]) -> object:
    """Give a required option this value as its default, or click would miss it."""
    if given:
        context.default_map = {**(context.default_map or {}), argument: given[0]}
    return given
