"""Measuring how near texts are to a prompt, in words and in meaning."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from git_kyb.index.docset import DocSet
from git_kyb.index.search import bm25
from git_kyb.index.searchable import Searched
from git_kyb.text.tokenizer import query_terms

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

# Among a handful of texts no word seems rare, so rarity is reckoned as if there were this many.
_LEAST_TEXTS = 50
# A prompt counts as having this many more rare words, so that matching all of a very short one proves little.
_WORDS_OF_DOUBT = 2


class Words:
    """A text's words, weighed against some searched texts."""

    def __init__(self, parts: Sequence[Searched], text: str) -> None:
        self._parts = parts
        self._weighed = bm25.weigh(parts, text, least_size=_LEAST_TEXTS)
        self._terms = set(query_terms(text))
        self._rarest = math.log(2 * max(sum(len(part.corpus) for part in parts), _LEAST_TEXTS) + 2)
        self._full = self._weighed[0].full_score + _WORDS_OF_DOUBT * self._rarest

    def best(self, limit: int, among: DocSet | None = None) -> dict[tuple[int, int], float]:
        """By part and document, best first: the share of the text's words that it holds, rare ones most."""
        found = [
            ((number, doc), score / self._full)
            for number, own in enumerate(self._weighed)
            for doc, score in bm25.best_scores(
                own if among is None else own._replace(candidates=among), limit
            ).items()
        ]
        return dict(sorted(found, key=lambda pair: -pair[1])[:limit])

    def shares(self, part: int) -> Any:
        """The same for every document of a part, as an array."""
        return bm25.all_scores(self._weighed[part]) / self._full

    def share_of(self, title: str) -> float:
        """How much of a title the text holds."""
        weighed = bm25.weigh(self._parts, title, least_size=_LEAST_TEXTS)[0]
        rarities = zip(query_terms(title), weighed.terms, strict=True)
        held = sum(rarity for term, (rarity, _) in rarities if term in self._terms)
        return held / (weighed.full_score + self._rarest)


@lru_cache(256)
def direction_of(model: "Model", text: str) -> Any:
    """The vector of a prompt or a title. The warm process meets the same titles again and again."""
    return model.embed_query(text)


def cosine(model: "Model", first: str, second: str) -> float:
    one, other = (direction_of(model, text).astype(float) for text in (first, second))
    return float(one @ other) / (math.sqrt((one @ one) * (other @ other)) or 1.0)
