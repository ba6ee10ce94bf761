"""Which words of a prompt name a subject, and which parts of a long prompt are worth asking about."""

import re
from functools import cache

from git_kyb.text.tokenizer import query_terms, query_words

# What people say to an agent about any work at all. A prompt of these alone has no subject.
_EVERYDAY = """
    actually add afternoon again ahead all also another any anything approach back bad before begin better
    bit both branch broken bug build call carry change check clean code comment commit continue correct
    create delete diff doc docstring don done down edit else error evening everything explain fail failure
    file fine finish first fix format function get give go going good got great happen hello help here hey
    hi idea implement improve instead issue just keep know last left let like line lint little look make
    maybe mean merge method more morning move need never new next nice no not nothing now off ok okay once
    one only open option other out over perfect plan please pr problem proceed pull push put read ready
    really redo refactor remove rename request rest retry revert review right run same say second see short
    shorter show simple simpler some something sorry sound start step still stop summarize summary sure take
    tell test thank thing think third those through tidy too try typo undo until up update us use variable
    very wait want way well work write wrong yeah yep yes yet
"""
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|[。！？\n]+")
_SHORT_PROMPT_WORDS = 24
_LONGEST_PASSAGE = 600
_MOST_SENTENCES = 4
_LEAST_SUBJECT_WORDS = 2


@cache
def _everyday_terms() -> frozenset[str]:
    return frozenset(query_terms(_EVERYDAY))


def subject_words(text: str) -> dict[str, str]:
    """The words that say what a text is about, by their terms."""
    return {term: word for term, word in all_words(text).items() if term not in _everyday_terms()}


def all_words(text: str) -> dict[str, str]:
    return {term: word for word in query_words(text) for term in _own_terms(word)}


def _own_terms(word: str) -> list[str]:
    """An identifier counts once, as a whole. A run of a script without spaces holds several words."""
    terms = query_terms(word)
    return terms if word[0] >= "\u0e00" else terms[:1]


def passages(prompt: str) -> list[str]:
    """The prompt, and for a long one also its fullest sentences, whose point the rest would drown."""
    opening = prompt[:_LONGEST_PASSAGE]
    whole = [opening] if subject_words(opening) or len(all_words(opening)) > 1 else []
    if len(prompt.split()) <= _SHORT_PROMPT_WORDS and len(prompt) <= _LONGEST_PASSAGE:
        return whole
    sentences = list(dict.fromkeys(one.strip()[:_LONGEST_PASSAGE] for one in _SENTENCE_END.split(prompt)))
    sizes = {one: len(subject_words(one)) for one in sentences if one not in whole}
    full = [one for one, size in sizes.items() if size >= _LEAST_SUBJECT_WORDS]
    # Around a pasted text, the request stands first or last.
    chosen = dict.fromkeys([*full[:1], *full[-1:], *sorted(full, key=lambda one: -sizes[one])])
    return [*whole, *list(chosen)[:_MOST_SENTENCES]]
