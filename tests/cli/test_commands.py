"""What holds for every row of the operation table."""

import json
import shlex

import pytest

from git_kyb.cli.main import run
from git_kyb.cli.output import Terminal
from git_kyb.registry.table import OPERATIONS
from tests.index.sample import fill


@pytest.fixture
def kyb(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    return lambda line: run(shlex.split(line), Terminal())


@pytest.mark.parametrize("name", [*OPERATIONS, "help", "completion"])
def test_every_help_text_has_an_example(name, capsys):
    run([*name.split(), "-h"], Terminal())
    assert f"git kyb {name}" in capsys.readouterr().out.partition("Example:")[2]


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_command_takes_json_also_for_a_usage_error(name, capsys):
    run([*name.split(), "-h"], Terminal())
    assert "--json" in capsys.readouterr().out
    answer = run([*name.split(), "--no-such-option", "--json"], Terminal())
    error = json.loads(answer.text)["error"]
    assert (answer.status, error["code"], answer.notices) == (2, "usage", "")
    assert f"git kyb {name} -h" in error["hint"]


@pytest.mark.slow
def test_json_is_one_object_on_one_line(kyb, memory):
    fill(memory)
    lines = "init --no-model|add Lunch|edit lunch -m Noon|retract lunch --reason No|search proxy|list"
    lines += "|show fonts|log|diff fonts|export|status|index|doctor|ls-entries|cat-entry fonts|schema"
    for line in lines.split("|"):
        answer = kyb(f"{line} --json")
        assert answer.text.count("\n") == 1, line
        assert isinstance(json.loads(answer.text)["notices"], list), line


@pytest.mark.parametrize(
    ("line", "status", "hint"),
    [
        ("serach proxy", 2, "did you mean search"),
        ("rm fonts", 2, "did you mean retract?"),
        ("show uplaods", 3, "did you mean uploads?"),
        ("show zebra", 3, 'git kyb search "zebra"'),
        ("list --as-of banana", 2, "give a date"),
        ("search", 2, "git kyb search -h"),
    ],
)
def test_a_slip_gets_a_hint_in_text_and_in_json(kyb, memory, line, status, hint):
    fill(memory)
    plain, as_json = kyb(line), kyb(f"{line} --json")
    assert (plain.status, as_json.status, plain.text) == (status, status, "")
    assert hint in plain.notices
    assert hint in json.loads(as_json.text)["error"]["hint"]


def test_a_search_with_no_hits_succeeds_and_says_so(kyb, memory):
    fill(memory)
    answer = kyb("search --lexical zebra")
    assert (answer.status, answer.text, answer.notices) == (0, "", "note: no entry matches\n")
