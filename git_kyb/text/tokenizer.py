"""Text to search terms. A change to what `terms` returns needs a new index format.

A *word* is what stands between white space. It holds *pieces*: identifiers (a plain word is the
simplest), runs of a script written without spaces, names such as C++, and emoji.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from collections.abc import Set as AbstractSet
from functools import cache, lru_cache
from itertools import chain, islice, pairwise
from operator import add

LONGEST_TERM = 80
_LONGEST_PIECE_REMEMBERED = 200
_LONGEST_REMEMBERED = 120
_LONGEST_NUMBER_REMEMBERED = 3
_MOST_TERMS_REMEMBERED = 32
_MOST_REMEMBERED = 150_000
_NORMALISED_AT_ONCE = 512
# One search asks for the terms of its query several times.
_QUERIES_REMEMBERED = 16

# Only words that say nothing in a technical text either: "not", "all", "up" and "before" do.
_STOP_TEXT = """
    a about am an and are as at be been being but by can could did do does for from had has have he her
    him his how i if in into is it its me my of on or our she should so such than that the their them
    then there these they this those to was we were what when where which who whom whose why will with
    would you your
    а бы был была были было быть в во вы где да для до его ее ему если есть же за зачем и из или им их
    к как какая какие каким каких какого какое какой каком какую кем ко когда кого кто ли мне мы на нам
    нас но о об он она они оно от по почему при с сколько со так также то ты у чего чем что чтобы эта
    эти это этого этой этом этот я
"""
_STOP_WORDS = frozenset(_STOP_TEXT.split())

# Marks that writers may leave out: accents, Hebrew and Arabic vowel points, variation selectors.
# Other marks are the vowels of their scripts, and stay.
_OPTIONAL_MARKS = (
    (0x0300, 0x036F),
    (0x0591, 0x05C7),
    (0x064B, 0x0670),
    (0x1AB0, 0x1AFF),
    (0x1DC0, 0x1DFF),
    (0x20D0, 0x20FF),
    (0xFE00, 0xFE2F),
    (0xE0100, 0xE01EF),
)
_UNSPACED_SCRIPTS = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Burmese
    (0x1100, 0x11FF),  # Hangul letters
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x31FF),  # kana, bopomofo
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7FF),  # Hangul: spaced, but particles cling to the word
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)
_EMOJI = ((0x2600, 0x27BF), (0x1F300, 0x1FAFF))
# What Unicode's decompositions do not settle. The Russian stemmer needs й.
_RESPELLED = {
    "й": "й", "Й": "Й", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ħ": "h", "Ħ": "H",
    "ı": "i", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ß": "ss", "ẞ": "SS",
    "’": "'", "ʼ": "'", "\u2010": "-", "\u200b": " ", "\u0640": "",
}  # fmt: skip

# A word's shape has one of these for each character, so that the patterns need no Unicode classes,
# which are slow to compile and take no mark for a letter. ASCII stands for itself.
_UPPER, _LOWER, _UNSPACED, _PICTURE = "X", "x", "\x01", "\x02"
_SIGNED_NAME = r"[A-Za-z](?:\+\+|#(?![A-Za-z]))"
_PIECE = (
    rf"(?P<unspaced>{_UNSPACED}+)|(?P<literal>{_PICTURE}|{_SIGNED_NAME})"
    rf"|(?P<identifier>[A-Za-z0-9]+(?:(?:_+|::|->|/@|[-./:@\\#])(?!{_SIGNED_NAME})[A-Za-z0-9]+)*)"
    r"(?:'(?i:s|m|d|t|ll|re|ve)\b)?"
)
# From the loosest joint to the tightest: whatever stands between two of a kind is a whole name.
_JOINTS = (
    (r"[^:@#>]+(?<!-)", frozenset(":@#>")),
    (r"[^:@#>/\\]+(?<!-)", frozenset("/\\")),
    (r"[\w-]+(?<!-)", frozenset(".")),
    (r"\w+", frozenset("-")),
    (r"[^\W_]+", frozenset("_")),
)
# getUser, S3AFile and HTTPServer have humps; URLs and IPv6 have none.
_HUMP = r"[A-Za-z0-9](?:[a-z0-9]|(?<![a-z])[A-Z](?!(?!s(?![a-z])|v\d)[a-z]))*"
_NAME_AND_NUMBER = r"([^\W\d]{2,})(\d+)|(\d+)([^\W\d]+)"


class _Memo(dict[str, tuple[str, ...]]):
    """A cache of each word's terms. It is a dict, since a hit then costs no Python call."""

    def __missing__(self, word: str) -> tuple[str, ...]:
        # Long numbers seldom come again, and would crowd out the words that do.
        if (
            len(number := word.strip("()")) > _LONGEST_NUMBER_REMEMBERED
            and number.isascii()
            and number.isdigit()
        ):
            return (number[:LONGEST_TERM],)
        found = tuple(_document_terms(word))
        if len(word) <= _LONGEST_REMEMBERED and len(found) <= _MOST_TERMS_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[word] = found
        return found


class _Translation(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        found = self[code] = self._rule(chr(code))
        return found


_memo = _Memo()
word_terms: Callable[[str], tuple[str, ...]] = _memo.__getitem__


def terms_by_word(text: str) -> dict[str, tuple[str, ...]]:
    """The terms of a text's words, for another process to `remember`."""
    words = islice(dict.fromkeys(text.split()), _MOST_REMEMBERED // 2)
    return {word: word_terms(word) for word in words if len(word) <= _LONGEST_REMEMBERED}


def remember(known: dict[str, tuple[str, ...]]) -> None:
    if len(_memo) + len(known) > _MOST_REMEMBERED:
        _memo.clear()
    _memo.update(known)


def terms(text: str) -> list[str]:
    """A document's terms, with repeats."""
    return list(chain.from_iterable(map(word_terms, text.split())))


def query_terms(query: str) -> list[str]:
    """A query's distinct terms. Stop words count only where it has nothing else."""
    return list(_query_terms(query))


@lru_cache(_QUERIES_REMEMBERED)
def _query_terms(query: str) -> tuple[str, ...]:
    telling: list[str] = []
    stopped: list[str] = []
    for kind, _, text, shape in _pieces(_plain(query)):
        if kind == "unspaced":
            telling += _bigrams(text) or [text]
        else:
            for spelling in _spellings(kind, text, shape):
                (stopped if spelling in _STOP_WORDS else telling).append(_term(spelling))
    return tuple(dict.fromkeys(telling or stopped))


def query_words(query: str) -> list[str]:
    """A query's distinct pieces but for stop words, unstemmed and with identifiers whole."""
    pieces = dict.fromkeys(text for _, _, text, _ in _pieces(_plain(query)))
    return [text for text in pieces if text.casefold() not in _STOP_WORDS]


def identifier_parts(query: str) -> dict[str, list[str]]:
    """Map each identifier's term to the terms of its parts, except parts that are words of the query too."""
    pieces = (piece for piece in _pieces(_plain(query)) if piece[0] == "identifier")
    spelled = [_piece_terms(kind, text, shape) for kind, _, text, shape in pieces]
    wholes = {whole for whole, *_ in spelled}
    return {whole: [part for part in parts if part not in wholes] for whole, *parts in spelled if parts}


def find_terms(word: str, wanted: AbstractSet[str]) -> list[tuple[int, int, str]]:
    """The (start, end, term) of each wanted term in a word, in order. `end` is exclusive."""
    if word.isascii() and word.isalpha() and word[1:].islower():
        return [(0, len(word), term) for term in word_terms(word) if term in wanted]
    plain, starts, ends = _plain_with_origins(word)
    found: list[tuple[int, int, str]] = []
    for kind, (start, end), text, shape in _pieces(plain):
        if kind == "unspaced":
            for gram in wanted & {*text, *_bigrams(text)}:
                at = text.find(gram)
                while at >= 0:
                    found.append((start + at, start + at + len(gram), gram))
                    at = text.find(gram, at + 1)
        else:
            found += [(start, end, term) for term in _piece_terms(kind, text, shape) if term in wanted]
    return sorted((starts[start], ends[end - 1], term) for start, end, term in found)


def is_unspaced(char: str) -> bool:
    """Whether a character belongs to a script that puts no spaces between words."""
    return _within(char, _UNSPACED_SCRIPTS)


def _document_terms(word: str) -> list[str]:
    bare = word.strip(".,;:!?()\"'`*")
    if bare.isascii() and (bare.isdigit() or (bare.isalpha() and bare[1:].islower())):
        return [_term(bare.lower())]
    found: list[str] = []
    if word.isascii() and word.isprintable():
        # Such a word is its own shape, and most are such.
        for _, literal, identifier in _pattern(_PIECE).findall(word):
            text = literal or identifier
            found += _piece_terms("literal" if literal else "identifier", text, text)
        return found
    for kind, _, text, shape in _pieces(_plain(word)):
        found += _piece_terms(kind, text, shape)
    return found


def _pieces(plain: str) -> Iterator[tuple[str, tuple[int, int], str, str]]:
    """The kind, span, text and shape of each piece. The span also covers an ending such as 's."""
    for match in _pattern(_PIECE).finditer(plain.translate(_SHAPES)):
        kind = match.lastgroup or ""
        yield kind, match.span(), plain[match.start() : match.end(kind)], match[kind]


def _piece_terms(kind: str, text: str, shape: str) -> tuple[str, ...]:
    """A piece's terms, cached: a snippet needs them twice, and the lines of a stack trace share names."""
    return (_remembered if len(text) <= _LONGEST_PIECE_REMEMBERED else _worked_out)(kind, text, shape)


def _worked_out(kind: str, text: str, shape: str) -> tuple[str, ...]:
    if kind == "unspaced":
        return (*text, *_bigrams(text))  # single characters, for the query that has only one
    return tuple(dict.fromkeys(map(_known_term, _spellings(kind, text, shape))))


_remembered = lru_cache(4096)(_worked_out)


def _bigrams(text: str) -> list[str]:
    return list(map(add, text, text[1:]))


def _spellings(kind: str, text: str, shape: str) -> list[str]:
    """An identifier whole, the names within it, its parts, and each two neighbouring parts joined.

    The pairs find a name wherever it sits in a longer one, and across max_retries and maxRetries.
    """
    if kind == "literal" or (shape.isalpha() and shape[1:].islower()):
        return [text.casefold()]
    found = [text]
    if not shape.isalnum():
        for joint, signs in _JOINTS:
            # Without its signs, a joint gives just what the one before it gave.
            if not signs.isdisjoint(shape):
                found += _cut(joint, text, shape)
    parts = _cut(_HUMP, text, shape)
    found += parts
    for left, right in pairwise(parts):
        found.append(f"{left}.{right}" if left[-1].isdigit() and right[0].isdigit() else left + right)
    for part in parts:
        if not part.isalpha() and (match := _pattern(_NAME_AND_NUMBER).fullmatch(part)):
            found += filter(None, match.groups())
    return list(dict.fromkeys(map(str.casefold, found)))


def _cut(pattern: str, text: str, shape: str) -> list[str]:
    if text == shape:
        return _pattern(pattern).findall(text)
    return [text[match.start() : match.end()] for match in _pattern(pattern).finditer(shape)]


def _term(spelling: str) -> str:
    if len(spelling) > LONGEST_TERM:
        return spelling[:LONGEST_TERM]
    if spelling.isalpha():
        if spelling.isascii():
            return _stemmer("english")(spelling)
        if "а" <= spelling[-1] <= "я":
            return _stemmer("russian")(spelling) or spelling
    return spelling


# The parts of identifiers come again and again.
_known_term = lru_cache(16_384)(_term)


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    import Stemmer

    stem: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord  # 0: words are remembered here
    return stem


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source)


def _plain(text: str) -> str:
    """The text without accents and compatibility forms. Case stays, as it shows an identifier's parts."""
    if text.isascii():
        return text
    # In blocks, because normalising a long run of marks takes quadratic time.
    blocks = (text[at : at + _NORMALISED_AT_ONCE] for at in range(0, len(text), _NORMALISED_AT_ONCE))
    return "".join(unicodedata.normalize("NFKC", block) for block in blocks).translate(_PLAIN)


def _plain_with_origins(word: str) -> tuple[str, range | list[int], range | list[int]]:
    """`_plain`, and where in the word each of its characters starts and ends."""
    plain = _plain(word)
    if word.isascii() or word.translate(_ONE_FOR_ONE) == plain:
        return plain, range(len(word)), range(1, len(word) + 1)
    edges = [at for at, char in enumerate(word) if at == 0 or not clings(char)]
    clusters, starts, ends = [], [], []
    for start, end in pairwise([*edges, len(word)]):
        cluster = _plain(word[start:end])
        clusters.append(cluster)
        starts += [start] * len(cluster)
        ends += [end] * len(cluster)
    return "".join(clusters), starts, ends


def clings(char: str) -> bool:
    """Whether a character is written as one with the character before it."""
    first = unicodedata.normalize("NFKD", char)[0]
    return unicodedata.category(first)[0] == "M" or "\u1160" <= first <= "\u11ff"


def _within(char: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    code = ord(char)
    return any(first <= code <= last for first, last in ranges)


def _plain_character(char: str) -> str:
    if char in _RESPELLED:
        return _RESPELLED[char]
    category = unicodedata.category(char)
    if category == "Cf" or (category[0] == "M" and _within(char, _OPTIONAL_MARKS)):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(char))
    decomposed = unicodedata.normalize("NFD", char)
    base, marks = decomposed[0], decomposed[1:]
    if marks and category[0] == "L" and all(_within(mark, _OPTIONAL_MARKS) for mark in marks):
        return _RESPELLED.get(base, base)
    return char


def _one_for_one(char: str) -> str:
    """The character's plain form if that is one character; otherwise a mark that no plain text has."""
    plain = _plain(char)
    return plain if len(plain) == 1 else "\u0301"


def _shape(char: str) -> str:
    if char.isascii():
        return char if char.isprintable() else " "
    category = unicodedata.category(char)
    if category[0] not in "LMN":
        return _PICTURE if category == "So" and _within(char, _EMOJI) else " "
    if is_unspaced(char):
        return _UNSPACED
    return _UPPER if category == "Lu" else _LOWER


_PLAIN = _Translation(_plain_character)
_ONE_FOR_ONE = _Translation(_one_for_one)
_SHAPES = _Translation(_shape)
