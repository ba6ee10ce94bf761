"""The sentences of a text that say why."""

import re

_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s+|\n\s*\n|\n(?=\s*[-*] )")
_CAUSE = re.compile(
    r"\b(?:because|since|otherwise|so that|due to|in order to|to (?:avoid|prevent)|reason|caus(?:e[sd]?|ing)"
    r"|(?:led|leads?|leading) to|result(?:s|ed|ing) in|turn(?:s|ed) out|as (?:it|they|this|that))\b",
    re.I,
)
_TROUBLE = re.compile(
    r"\b(?:br(?:oke\w*|eak\w*)|fail\w*|crash\w*|regress\w*|leak\w*|hang\w*|dead-?lock\w*|race|panic\w*|bugs?"
    r"|wrong\w*|incorrect\w*|slow\w*|problem\w*|corrupt\w*|overflow\w*|unsafe|too|not|no longer|\w+n't"
    r"|cannot)\b",
    re.I,
)
# What git and the hosting sites write, and lines that only point elsewhere.
_POINTER = re.compile(
    r"\bthis reverts commits?:?(?:\s+[0-9a-f]{7,64}\b(?: \(.*\))?[.,]?| and(?= [0-9a-f]{7}))+"
    r"(?:\s+reversing\s+changes made to \w+\.?)?"
    r"|^\s*(?:reverts|fix(?:e[sd])?|close[sd]?|resolves|refs?|see|see also)\b:? *(?:\S*[#/]\d\S*+[ ,]*)+$",
    re.I | re.M,
)
_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}\b(?!:/)")
_LEAST_WORDS = 3


def reason_in(text: str, longest: int = 300) -> str:
    """The sentence that best says why, or else the first. Empty if the text has no sentence."""
    sentences = (" ".join(one.split()).lstrip("-* ") for one in _SENTENCE_END.split(_POINTER.sub("", text)))
    said = [one for one in sentences if len(_WORD.findall(one)) >= _LEAST_WORDS]
    best = max(said, key=lambda one: bool(_CAUSE.search(one)) + bool(_TROUBLE.search(one)), default="")
    return best if len(best) <= longest else f"{best[: longest - 1].rpartition(' ')[0]}…"
