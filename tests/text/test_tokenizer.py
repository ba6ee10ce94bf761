import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_kyb.text import tokenizer
from git_kyb.text.tokenizer import LONGEST_TERM, identifier_parts, query_terms, terms

quick = settings(derandomize=True, deadline=None, database=None, max_examples=200)
awkward_text = st.text(st.characters()) | st.text("aAsBC1_-./:@#+'> \0é\u0301ßİё数据ｶﾞ…™\u200d\ud800")


def shared(query, text):
    return set(query_terms(query)) & set(terms(text))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("user id", "getUserById"),
        ("retry", "max_retries"),
        ("maxRetries", "max_retries"),
        ("s3a file system", "S3AFileSystem"),
        ("filesystem", "S3AFileSystem"),
        ("http server", "HTTPServer"),
        ("url", "baseURLs"),
        ("init", "__init__"),
        ("pool.py", "see src/db/pool.py:42."),
        ("1234", "(HADOOP-1234)"),
        ("sha256", "SHA-256"),
        ("500 ms", "500ms"),
        ("email", "e-mail"),
        ("C++", "C/C++17"),
        ("c#", "in C#."),
        ("count", "count++"),
        ("deploying", "Deployed"),
        ("user", "the user’s"),
        ("cafe", "CAFÉ"),
        ("café", "cafe\u0301"),
        ("STRASSE", "Straße"),
        ("lodz", "Łódź"),
        ("istanbul", "İstanbul"),
        ("file 12", "ﬁle １２"),
        ("database", "data\u00adbase"),
        ("οδος", "ΟΔΌΣ"),
        ("елка", "Ёлки"),
        ("новый сервер", "новых серверах"),
        ("пользователя", "ПолучитьПользователя"),
        ("שלום", "שָׁלוֹם"),
        ("किताब", "यह किताब।"),
        ("数据库", "连接数据库失败"),
        ("库", "连接数据库失败"),
        ("redis", "使用Redis缓存"),
        ("データ", "ﾃﾞｰﾀベース"),
        ("서버", "서버에서"),
        ("ข้อมูล", "ฐานข้อมูลล่ม"),
        ("🚀", "shipped🚀"),
        ("the who", "The Who played"),
        ("to be", "to be or not"),
    ],
)
def test_finds(query, text):
    wanted = set(query_terms(query))
    assert wanted and wanted <= set(terms(text))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("C++", "C and C#"),
        ("C#", "C and C++"),
        ("12", "1.2"),
        ("काम", "कम"),
        ("ข้าว", "ขา"),
        ("ガス", "カス"),
        ("京都", "东京的都市"),
        ("the pool", "the cache"),
        ("a3f", "a3f9c2d"),
    ],
)
def test_does_not_find(query, text):
    assert not shared(query, text)


@pytest.mark.parametrize("spell", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    ("name", "longer", "parts"),
    [
        ("getUserById", "api.getUserById(x)", "get user by id"),
        ("max_retries", "DB_MAX_RETRIES=3", "max retries"),
        ("get_user_by_id", "self.get_user_by_id", "get user by id"),
        ("@acme/ui", "node_modules/@acme/ui/button", "acme ui"),
        ("10.0.3.7", "http://10.0.3.7:8080/x", "10.0.3.8 10.1.3.7"),
        ("src/db/pool.py", "/app/src/db/pool.py:42", "src db pool.py"),
        ("HADOOP-1234", "HADOOP-1234-fix.patch", "hadoop 1234"),
        ("S3AFileSystem", "fs.s3a.S3AFileSystem#open", "s3a file system"),
    ],
)
def test_a_whole_identifier_matches_more_than_its_parts(spell, name, longer, parts):
    query = spell(name)
    assert shared(query, name) > shared(query, parts)
    assert len(shared(query, longer)) > len(shared(query, parts))


def test_documents_keep_repeats_and_queries_do_not():
    assert terms("pool, Pools pool") == ["pool"] * 3
    assert query_terms("What is the pool of cache pools?") == ["pool", "cach"]


def test_a_part_that_is_also_a_word_of_the_query_is_a_word():
    assert identifier_parts("pool of pool_size 数据库") == {"pool_size": ["size", "poolsiz"]}


def test_a_stop_word_is_known_by_its_spelling_not_its_stem():
    assert len(query_terms("willing helper")) == 2


@pytest.mark.parametrize("text", ["", " \n", "?! -- ()", "\0\ud800"], ids=ascii)
def test_no_words_no_terms(text):
    assert terms(text) == query_terms(text) == []


def test_a_very_long_word_is_bounded_and_found():
    assert shared("x" * 5000, "x" * 5000) == {"x" * LONGEST_TERM}


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(tokenizer, "_MOST_REMEMBERED", 10)
    memo = tokenizer._Memo()
    assert [memo[str(number)] for number in range(50)] == [(str(number),) for number in range(50)]
    assert len(memo) <= 10


@quick
@given(awkward_text)
def test_any_text_finds_itself(text):
    found, wanted = terms(text), query_terms(text)
    assert set(wanted) <= set(found)
    assert bool(wanted) == bool(found)
    assert len(set(wanted)) == len(wanted)
    assert all(0 < len(term) <= LONGEST_TERM and term.isprintable() and " " not in term for term in found)
