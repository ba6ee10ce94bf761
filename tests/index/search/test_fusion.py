"""How words and meaning share a score, with the real model."""

import pytest

import git_kyb
from git_kyb.index.meaning.model import load_model
from git_kyb.index.meaning.model_files import chosen_model
from git_kyb.index.search.fusion import LOOK_UP_WEIGHT, SENTENCE_WEIGHT, words_weight
from tests.index.sample import scored, write


@pytest.fixture
def weight(memory, model):
    loaded = load_model(chosen_model(memory.repository))
    return lambda query: words_weight(query, loaded)


@pytest.mark.parametrize(
    "query",
    [
        "proxy",
        "getUserById",
        "what is ERR_CONN_RESET?",
        "почему падает сборка",
        "连接数据库失败",
        "ฐานข้อมูลล่ม",
    ],
)
def test_one_word_an_identifier_and_an_unread_script_are_look_ups(weight, query):
    assert weight(query) == pytest.approx(LOOK_UP_WEIGHT)


def test_words_weigh_less_the_more_of_a_sentence_the_model_reads(weight):
    english = weight("Why doesn’t the café’s new server start after a power failure?")
    german = weight("Warum startet der neue Server nach einem Stromausfall nicht?")
    assert SENTENCE_WEIGHT < english < weight("server failure") < german < LOOK_UP_WEIGHT


@pytest.mark.parametrize("query", ["?!", "to be or", "x" * 10_000, "ab " * 3000], ids=len)
def test_any_query_has_a_weight(weight, query):
    assert SENTENCE_WEIGHT <= weight(query) <= LOOK_UP_WEIGHT


@pytest.mark.parametrize("lexical", [False, True])
def test_the_entry_that_holds_an_identifier_beats_one_that_sounds_like_it(filled, model, lexical):
    minutes = "The budget was reviewed and approved. Two people join in March. The office moves in June."
    notes = {
        "holder": ("Minutes", f"{minutes} Support saw an UploadTimeoutError."),
        "alike": ("An error when an upload hits its timeout", ""),
    }
    found = scored(write(filled, notes), "UploadTimeoutError", limit=2, lexical=lexical)
    assert [key for key, _ in found] == ["holder", "alike"]


def test_one_stray_word_in_common_does_not_beat_the_meaning(filled, model):
    write(filled, {"stray": ("Sending birthday cards", "")})
    query = "sending big attachments fails"
    assert [key for key, _ in scored(filled, query, lexical=True)] == ["stray"]
    assert scored(filled, query)[0][0] == "uploads"


def test_a_filter_leaves_the_scores_alone(filled, model):
    git_kyb.edit(filled, "retries", tags=["net"])
    every = scored(filled, "uploads proxy outage")
    assert every[0][0] == "uploads"
    assert scored(filled, "uploads proxy outage", tags=["net"]) == [("retries", dict(every)["retries"])]
