"""Which sources get a vector ahead of time, and the cache of vectors that clones share."""

import stat

import pytest

import git_kyb
from git_kyb.index.database import sealed
from git_kyb.index.meaning import shared_vectors as cache
from git_kyb.index.meaning.model import Model
from git_kyb.sources import worth_a_vector

REASON = "Cap the pool\n\nWe keep it small because the database proxy runs out of connections in a deploy."
PLAIN = ["Draw the walrus on the front page", "Paint the footer", "List the opening hours"]


@pytest.fixture
def embedded(model, monkeypatch):
    texts, embed = [], Model.embed_text
    monkeypatch.setattr(
        Model, "embed_text", lambda self, text: texts.append(text.split("\n")[0]) or embed(self, text)
    )
    return texts


@pytest.fixture(autouse=True)
def history(repo):
    for message in (REASON, *PLAIN):
        repo.commit(message)


def test_reasons_are_embedded_ahead_and_the_rest_when_a_search_meets_them(repo, embedded, monkeypatch):
    monkeypatch.setattr(worth_a_vector, "WORDS", 30)
    state = git_kyb.update_index(repo.memory)
    assert (embedded, state.sources.vectors) == (["Cap the pool"], 4)
    first = git_kyb.search(repo.memory, "walrus picture")
    assert (first.sources[0].title, first.sources_mode, embedded[1:]) == (PLAIN[0], "hybrid", PLAIN[:1])
    git_kyb.search(repo.memory, "footer")
    assert git_kyb.search(repo.memory, "walrus picture").sources == first.sources
    assert embedded[1:] == PLAIN[:2]


def test_a_second_clone_embeds_nothing_and_the_cache_holds_no_text_or_entry(repo, embedded, home, tmp_path):
    git_kyb.add(repo.memory, "An entry")
    git_kyb.update_index(repo.memory)
    assert len(embedded) == 5
    clone = repo.clone(tmp_path / "second")
    git_kyb.update_index(clone.memory)
    assert embedded[5:] == ["An entry"]
    assert git_kyb.search(clone.memory, "sea mammal", look_in=["commits"]).sources[0].title == PLAIN[0]
    [file] = (home / ".cache/git-kyb/vectors").iterdir()
    assert [stat.S_IMODE(one.stat().st_mode) for one in (file, file.parent)] == [0o600, 0o700]
    assert b"walrus" not in file.read_bytes()


def test_the_cache_keeps_to_its_size_and_a_damaged_one_is_begun_anew(home, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 100_000)
    vector = sealed(bytes(384))
    for number in range(0, 1000, 20):
        cache.share_vectors("model", {str(one): vector for one in range(number, number + 20)})
    [file] = (home / ".cache/git-kyb/vectors").iterdir()
    assert cache.shared_vectors("model", ["0", "999"]) == {"999": vector}
    assert file.stat().st_size < 130_000
    file.write_bytes(b"garbage" * 1000)
    assert cache.shared_vectors("model", ["999"]) == {}
    cache.share_vectors("model", {"1": vector})
    assert cache.shared_vectors("model", ["1"]) == {"1": vector}
