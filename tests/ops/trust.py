"""What the tests of standing and of open work share."""

import git_kyb as kyb
from tests.support import keys


def agent(repo):
    return kyb.Memory.open(repo.path, agent="bot")


def entry(memory, key, **options):
    return kyb.show(memory, key, **options).entry


def listed(memory, **filters):
    return sorted(keys(kyb.list_entries(memory, **filters).entries))


def found(memory, query, **filters):
    return sorted(keys(kyb.search(memory, query, lexical=True, **filters).hits))


def waiting(memory, **filters):
    return sorted(keys(kyb.review(memory, **filters).entries))


def exchange(first, second):
    for clone in (first, second, first):
        clone.sync()


def before_and_after_a_sync(writer, other):
    """The writer's memory, then that of a clone which has merged it with a write of its own."""
    yield writer.memory
    other.edit("first", tags=[f"round-{other.tip('origin/kyb-memory')[:6]}"])
    exchange(writer, other)
    assert other.git("rev-list", "--merges", "kyb-memory")
    yield other.memory
