from random import Random

import pytest

import git_kyb
from git_kyb import InvalidInput, Refused, search
from git_kyb.store.layout import entry_path
from tests.index.sample import fill, phrase, scored, write
from tests.support import keys

both_modes = pytest.mark.parametrize("lexical", [True, False])


def marked(text, marks):
    return [text[start:end] for start, end in marks]


def test_an_entry_is_found_by_meaning_with_no_word_in_common(memory, model):
    found = search(fill(memory), "sending big attachments fails")
    assert (found.mode, found.exact, found.hits[0].key) == ("hybrid", True, "uploads")
    assert search(memory, "sending big attachments fails", lexical=True).hits == []


def test_the_end_of_a_long_entry_is_found_by_meaning_and_by_words(memory, model):
    filler = "The quarterly budget was reviewed and approved. " * 100
    end = "Dogs and cats are welcome in the office, if their owners walk and feed them. " * 8
    write(fill(memory), {"long": ("Minutes", filler + end), "other": ("Minutes", filler)})
    assert search(memory, "bring my puppy").hits[0].key == "long"
    [hit] = search(memory, "cats", lexical=True).hits
    assert set(marked(hit.snippet, hit.marks)) == {"cats"}
    assert len(hit.snippet) < 400


def test_matched_words_are_marked_in_any_inflection(memory):
    [hit] = search(fill(memory), "upload file").hits
    assert marked(hit.title, hit.title_marks) == ["Uploads"]
    assert marked(hit.snippet, hit.marks) == ["files"]


def test_a_match_in_a_field_is_shown_with_the_name_of_the_field(memory):
    git_kyb.write_entries(memory, [{"title": "Drain first", "body": "Always.", "when": "during a failover"}])
    [hit] = search(memory, "failover").hits
    assert (hit.snippet, marked(hit.snippet, hit.marks)) == ("when: during a failover", ["failover"])


def test_a_title_weighs_more_than_a_body(memory):
    write(memory, {"k1": ("Disk", "proxy"), "k2": ("Proxy", "disk")})
    assert keys(search(memory, "proxy").hits) == ["k2", "k1"]


@both_modes
def test_ties_break_by_key_also_at_the_cut(memory, model, lexical):
    for key in ("k3", "k1", "k4", "k2"):
        write(memory, {key: ("The proxy is slow", "")})
    assert keys(search(memory, "proxy", lexical=lexical, limit=3).hits) == ["k1", "k2", "k3"]


@both_modes
def test_fewer_hits_are_the_start_of_more(memory, model, lexical):
    random = Random(2)
    write(memory, {f"k{n}": (phrase(random, 3), "") for n in range(30)})
    every = scored(memory, "proxy cache disk", lexical=lexical, limit=1000)
    for limit in (1, 2, 5, 11):
        assert scored(memory, "proxy cache disk", lexical=lexical, limit=limit) == every[:limit]


def test_a_filter_narrows_the_hits_and_leaves_word_scores_alone(memory):
    git_kyb.edit(fill(memory), "retries", tags=["net"])
    every = dict(scored(memory, "proxy outage"))
    assert len(every) == 2
    assert scored(memory, "proxy outage", tags=["net"]) == [("retries", every["retries"])]


@both_modes
def test_no_character_of_a_query_is_syntax(memory, model, lexical):
    fill(memory)
    for query in ('"proxy', "proxy AND (", "-proxy*", "proxy'; --", "proxy \\ % _ 🙂"):
        assert search(memory, query, lexical=lexical).hits[0].key == "uploads"
    assert search(memory, "?!", lexical=lexical).mode == ("lexical" if lexical else "hybrid")


def test_an_empty_or_oversize_query_and_a_bad_limit_are_refused(memory):
    with pytest.raises(InvalidInput, match="empty"):
        search(memory, " ")
    with pytest.raises(Refused, match="10,000"):
        search(memory, "x" * 10_001)
    with pytest.raises(InvalidInput, match="0 results"):
        search(memory, "proxy", limit=0)


def test_searching_where_there_is_no_memory_says_so_and_leaves_no_trace(repo, memory):
    found = search(memory, "proxy")
    assert found.hits == []
    assert "no memory yet" in found.notices[0]
    assert not (repo.path / ".git/kyb").exists()


def test_history_finds_old_wording_and_labels_it(memory):
    git_kyb.edit(fill(memory), "uploads", body="Cut off after ninety seconds.")
    assert [hit.current for hit in search(memory, "sixty ninety").hits] == [True]
    hits = search(memory, "sixty ninety", history=True).hits
    assert {"sixty" in hit.snippet: hit.current for hit in hits} == {True: False, False: True}


def test_old_versions_of_what_is_gone_never_pass_for_current(repo, memory):
    git_kyb.retract(fill(memory), "uploads", reason="Mended.")
    repo.commit_by_hand({entry_path("fonts"): None})
    assert keys(search(memory, "sixty printer outage").hits) == ["retries"]
    hits = {hit.key: hit for hit in search(memory, "sixty printer outage", history=True).hits}
    assert {key: hit.current for key, hit in hits.items()} == {
        "uploads": False,
        "fonts": False,
        "retries": True,
    }
    assert hits["uploads"].standing == "retracted"
