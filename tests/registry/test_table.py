from importlib import import_module

import pytest

from git_kyb.registry.table import OPERATIONS, Operation


@pytest.mark.parametrize("row", OPERATIONS.values(), ids=OPERATIONS)
def test_a_command_lives_in_the_file_of_its_name(row):
    assert row.load().__module__ == row.module


def test_each_family_presents_its_own_commands_and_no_others():
    families = {row.family for row in OPERATIONS.values()}
    presented = {
        name: family
        for family in families
        for name in import_module(f"git_kyb.cli.render.{family}").PRESENTERS
    }
    assert presented == {name: row.family for name, row in OPERATIONS.items()}


def test_a_misspelled_trait_is_an_error_and_not_a_right():
    assert not Operation("ack", "Vouch", for_agents=False).for_agents
    with pytest.raises(TypeError):
        Operation("ack", "Vouch", for_agent=False)


def test_the_warm_process_is_offered_only_writes_that_touch_nothing_but_entries():
    warm = [row for row in OPERATIONS.values() if row.warm and row.writes]
    assert {row.served for row in warm} == {"team"}
