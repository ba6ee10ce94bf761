import git_kyb
from tests.support import keys


def found(memory, query, **options):
    return sorted(keys(git_kyb.search(memory, query, lexical=True, prefix=True, **options).hits))


def test_every_beginning_of_a_word_finds_it(memory):
    git_kyb.add(memory, "Certificates expire", key="one")
    git_kyb.add(memory, "Something else", key="two")
    for end in range(2, len("Certificates") + 1):
        assert found(memory, "Certificates"[:end]) == ["one"]
    assert git_kyb.search(memory, "cert", lexical=True).hits == []


def test_a_finished_word_stands_for_itself(memory):
    git_kyb.add(memory, "The port is shut", key="one")
    git_kyb.add(memory, "The portal is open", key="two")
    assert (found(memory, "por"), found(memory, "port"), found(memory, "por ")) == (
        ["one", "two"],
        ["one"],
        [],
    )


def test_words_written_later_do_not_change_a_past_answer(memory):
    then = git_kyb.add(memory, "The portal is open", key="one").version
    git_kyb.add(memory, "The port is shut", key="two")
    assert (found(memory, "port", as_of=then), found(memory, "port")) == (["one"], ["two"])


def test_the_completed_word_counts_beside_the_meaning(memory, model):
    git_kyb.add(memory, "Kubeconfigs expire", key="one")
    plain, completed = (git_kyb.search(memory, "kubec", prefix=prefix) for prefix in (False, True))
    assert completed.mode == "hybrid" and completed.hits[0].score > plain.hits[0].score
