"""Today's program offers all that each release offered."""

import click
import pytest

from tests.released.declarations import lines_of_command, lines_of_function
from tests.released.interface import breaks, describe
from tests.released.program import HERE, RELEASES

OLD, NEW = click.Argument(["old"]), click.Argument(["new"])
REASON = click.Option(["-r", "--reason"])


def recorded(commit):
    return (HERE / commit / "interface.txt").read_text("utf-8").splitlines()


def command(*parameters, name="replace"):
    return lines_of_command(click.Command(name, params=list(parameters)), [name])


def test_nothing_that_was_released_has_gone_or_become_required(today):
    offered = describe(today)
    found = [f"{commit}: {line}" for commit in RELEASES for line in breaks(recorded(commit), offered)]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("--lexical", "command git kyb search: --lexical takes no value"),
        ("snippet", "json search: hits[].snippet"),
        ("not_found", "run show absent: exits 3 with the error not_found"),
        ("list_entries", "python list_entries"),
        ("kyb_why", "mcp kyb_why"),
        ("/api/undo", "http POST /api/undo"),
        ("change.Written", "openapi change.Written"),
        ("drain", "git hooks: run git-kyb hook drain"),
        ("agent-hook", "run agent-hook claude start: exits 0"),
    ],
)
def test_removing_or_renaming_is_a_break(name, line):
    lines = recorded(RELEASES[0])
    assert breaks(lines, [one for one in lines if one != line]) == [f"gone: {line}"]
    assert f"gone: {line}" in breaks(lines, [one.replace(name, "renamed") for one in lines])


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ([OLD, NEW], "--reason takes a value"),
        ([OLD, NEW, click.Option(["-r", "--why"])], "--reason takes a value"),
        ([OLD, NEW, click.Option(["--reason"])], "-r takes a value"),
        ([OLD, NEW, click.Option(["-r", "--reason"], is_flag=True)], "--reason takes a value"),
        ([OLD, NEW, click.Option(["-r", "--reason"], required=True)], "requires --reason"),
        ([OLD, NEW, REASON, click.Argument(["third"])], "requires argument 3"),
        ([NEW, OLD, REASON], "argument 1 is OLD"),
    ],
)
def test_a_command_line_that_would_stop_working_is_a_break(parameters, expected):
    found = breaks(command(OLD, NEW, REASON), command(*parameters))
    assert any(line.endswith(expected) for line in found), found


def test_adding_to_the_command_line_or_asking_less_is_no_break():
    wider = command(
        OLD,
        click.Argument(["new"], required=False),
        click.Option(["-r", "--reason", "--explanation"]),
        click.Option(["--force"], is_flag=True),
    )
    assert breaks(command(OLD, NEW, REASON), [*wider, *command(OLD, name="another")]) == []


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda key, text, *, limit=10, scope=None: None, None),
        (lambda key, text="", limit=10: None, None),
        (lambda text, key, *, limit=10: None, "gone: f: argument 1 is key"),
        (lambda key, *, text, limit=10: None, "gone: f: argument 2 is text"),
        (lambda key, text, /, *, limit=10: None, "gone: f: keyword key"),
        (lambda key, text, *, most=10: None, "gone: f: keyword limit"),
        (lambda key, text, *, limit=20: None, "gone: f: limit defaults to 10"),
        (lambda key, text, *, scope, limit=10: None, "new: f: requires scope"),
    ],
)
def test_a_signature_may_only_widen(function, expected):
    before = lines_of_function("f", lambda key, text, *, limit=10: None)
    found = breaks(before, lines_of_function("f", function))
    assert expected in found if expected else found == []
