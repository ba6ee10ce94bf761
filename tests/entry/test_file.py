import pytest
import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from git_kyb.entry import frontmatter
from git_kyb.entry.file import parse, render
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput, KybError, Refused
from git_kyb.exchange.formats import jsonl

PIECES = [*" \n\t\r:#-'\"\\[]{}&*!|>%@`,?a1é\x85\xa0\u2028\ufeff\x1b", "---", "...", ": ", "no", "title"]
tricky = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
texts = tricky | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20)
values = st.recursive(
    texts, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3), max_leaves=5
)


@st.composite
def entries(draw):
    known = {"title": "T" + draw(texts), "when": draw(texts), "tags": draw(st.lists(texts, max_size=3))}
    unknown = draw(st.dictionaries(texts.filter(lambda name: name != "title"), values, max_size=3))
    return Entry.of("key", {**unknown, **known}, draw(texts))


@settings(max_examples=200)
@given(entries())
@pytest.mark.slow
def test_an_entry_survives_its_file_and_its_json_line(entry):
    assert parse("key", render(entry).encode()) == entry
    assert [item.entry for item in jsonl.read(jsonl.write([entry]).encode())] == [entry]


@given(st.dictionaries(st.sampled_from(["a", "b_c", "no"]), texts | st.lists(texts, max_size=3), min_size=1))
@pytest.mark.slow
def test_the_quick_reader_and_pyyaml_read_the_same_text(fields):
    text = frontmatter.dump(fields)
    assert frontmatter.load(text) == frontmatter.load_yaml(text) == yaml.safe_load(text) == fields


@given(st.lists(st.tuples(st.sampled_from(["a:", "a: ", "b: ", "  - ", "  -"]), tricky), max_size=3))
@pytest.mark.slow
def test_the_quick_reader_never_disagrees_about_a_file_made_by_hand(rows):
    text = "title: T\n" + "".join(f"{lead}{value}\n" for lead, value in rows)
    quick = frontmatter._load_flat(text)
    assume(quick)
    assert quick == frontmatter.load_yaml(text)


@settings(max_examples=200)
@given(
    st.binary(max_size=30) | tricky.map(str.encode), st.sampled_from([b"", b"---\n", b"---\ntitle: T\nx: "])
)
@pytest.mark.slow
def test_any_bytes_give_an_entry_or_a_clear_error(middle, start):
    try:
        entry = parse("key", start + middle + b"\n---\n")
    except KybError as error:
        assert error.message and error.hint
    else:
        assert parse("key", render(entry)) == entry


def test_the_canonical_form_is_fixed():
    entry = Entry.of(
        "k", {"z": {"b": "1", "a": []}, "tags": ["B", "#a"], "title": " Two  words"}, "\nBody\n\n"
    )
    assert render(entry) == (
        "---\ntitle: Two words\nkind: note\nstanding: active\ntags:\n  - a\n  - b\n"
        'z:\n  a: []\n  b: "1"\n---\n\nBody\n'
    )


@pytest.mark.parametrize("value", ["no", "1.10", "0123", "null", "~", "2026-01-05", "1e3", "12:30"])
def test_values_stay_as_typed(value):
    entry = parse("k", f"---\ntitle: {value}\nother: [{value}]\n---\n")
    assert (entry.title, entry.extra) == (value, {"other": [value]})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_line_ends_encodings_and_letter_case_do_not_matter(encoding, line_end):
    text = "\n--- \nTitle: Café\nKIND: Fact\nTags: A, b\nStanding: Verified\n---\nOne\n\nTwo\n"
    fields = {"title": "Café", "kind": "fact", "tags": ["a", "b"], "standing": "verified"}
    assert parse("k", text.replace("\n", line_end).encode(encoding)) == Entry("k", fields, "One\n\nTwo")


@pytest.mark.parametrize(
    ("content", "error", "cause"),
    [
        (b"Just text", InvalidInput, "no frontmatter"),
        (b"---\nkind: fact\n---\n", InvalidInput, "no title"),
        (b"---\ntitle: a: b\n---\n", InvalidInput, "at line 2"),
        (b"---\ntitle: a\ntitle: b\n---\n", InvalidInput, "twice"),
        (b"---\ntitle: [a]\n---\n", InvalidInput, "title must be one text"),
        (b"---\ntitle: a\nstanding: gone\n---\n", InvalidInput, "not a valid standing"),
        (b"---\ntitle: caf\xe9\n---\n", InvalidInput, r"\(line 2\) is not UTF-8"),
        (b'---\ntitle: "a\\0"\n---\n', InvalidInput, "NUL"),
        (b"---\ntitle: &a b\nx: *a\n---\n", Refused, "alias"),
        (b"---\ntitle: a\nx: " + b"[" * 8 + b"]" * 8 + b"\n---\n", Refused, "8 levels"),
        (b"---\ntitle: a\nx: " + b"[" * 5000 + b"\n---\n", KybError, "nest"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_its_cause(content, error, cause):
    with pytest.raises(error, match=cause):
        parse("k", content)
