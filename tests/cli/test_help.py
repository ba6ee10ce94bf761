"""What a newcomer meets first: a short list of commands, the manual, hints that stop, and short options."""

import re

import pytest

import git_kyb
from git_kyb.cli.command_lists import OWN_COMMANDS
from git_kyb.cli.manual import page_names, page_text
from git_kyb.registry.table import OPERATIONS
from tests.support import Repo, keys


def listed(text):
    return re.findall(r"(?m)^  (?!git kyb)([a-z][a-z -]*?)  +[A-Z]", text)


def test_the_first_list_is_short_and_the_second_has_everything(repo):
    first = repo.kyb("-h").stdout
    assert repo.kyb().stdout == first
    assert {"search", "add", "sync"} <= set(listed(first)) and len(listed(first)) <= 16
    assert listed(repo.kyb("help", "--all").stdout) == [*OPERATIONS, *OWN_COMMANDS]


@pytest.mark.parametrize("name", ["retract", "dismiss", "dispute", "supersede", "scrub", "undo"])
def test_a_command_that_takes_an_entry_back_says_when_to_choose_another(name):
    advice = OPERATIONS[name].load().__doc__.partition("Choose this")[2]
    assert {"retract", "supersede"} & set(re.findall(r"`(\w+)`", advice)) - {name}


def test_a_guide_opens_anywhere_and_a_command_of_the_same_name_points_to_it(tmp_path):
    outside = Repo(tmp_path)
    assert outside.kyb("help", "Settings.md").stdout.startswith("# Settings")
    assert outside.kyb("help", "pull", "requests").stdout.startswith("# Pull requests")
    command = outside.kyb("help", "search").stdout
    assert command.startswith("Usage: git kyb search") and "git kyb help -g search" in command
    assert outside.kyb("help", "-g", "search").stdout.startswith("# Search")
    assert listed(outside.kyb("help", "--guides").stdout) == page_names()
    assert "did you mean sharing?" in outside.kyb("help", "shring", status=2).stderr


def test_links_between_guides_name_the_guide():
    text = "".join(map(page_text, page_names()))
    assert ("[guide: search]" in text, ".md#" in text) == (True, False)


def undo_hints(repo, count, **variables):
    done = (repo.kyb("add", f"Note {repo.tip()}", env=variables).stdout for _ in range(count))
    return ["git kyb undo" in text for text in done]


@pytest.mark.slow
def test_the_undo_hint_is_shown_three_times_to_a_person_and_stays_in_the_json(repo):
    git_kyb.add(repo.memory, "The first")
    assert undo_hints(repo, 1, KYB_AGENT="some-agent") == undo_hints(repo, 1, GIT_ADVICE="0") == [False]
    assert undo_hints(repo, 2) == [True, True]
    assert "git config --global kyb.advice.undo true" in repo.kyb("add", "The third").stdout
    assert undo_hints(repo, 1) == [False]
    assert "git kyb undo" in repo.json("add", "For a program")["hints"][-1]
    repo.git("config", "kyb.advice.undo", "true")
    assert undo_hints(repo, 1) == [True]


def test_advice_can_be_turned_off_while_other_hints_stay(repo):
    repo.git("config", "kyb.advice", "false")
    told = repo.kyb("add", "See [[absent]]", "-m", "As in [[absent]]").stdout
    assert ("does not exist" in told, "git kyb undo" in told) == (True, False)


@pytest.mark.slow
def test_a_field_as_an_option_writes_what_the_usual_option_would(repo):
    repo.kyb("add", "Ship it", "--kind", "task", "--due", "2031-01-02", "--tags", "a,b")
    repo.kyb("edit", "ship-it", "--tags", "c", "--priority", "high")
    task = repo.json("show", "ship-it")
    assert [task[name] for name in ("due", "tags", "priority")] == ["2031-01-02", ["a", "b", "c"], "high"]
    assert "No such option" in repo.kyb("add", "One", "--title", "Another", status=2).stderr


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--status", "open"], ["late"]),
        (["--status=done"], ["early"]),
        (["--status", "open", "--status", "done"], ["late", "early"]),
        (["--assignee", "ann", "--where", "status=done"], ["early"]),
        (["--since", "2021-01-01"], ["late"]),
    ],
)
@pytest.mark.slow
def test_a_field_as_an_option_filters(repo, at, options, expected):
    at("2020-06-01T12:00:00Z")
    git_kyb.task(repo.memory, "Early", assignee="ann", status="done", resolution="Made")
    at("2022-06-01T12:00:00Z")
    git_kyb.task(repo.memory, "Late", assignee="ann")
    assert keys(repo.json("list", *options)["entries"]) == expected


def test_since_beside_the_option_that_it_stands_for_is_refused(repo):
    told = repo.kyb("list", "--since", "2021", "--changed", "2020..", status=2).stderr
    assert "--since is another name for --changed" in told
