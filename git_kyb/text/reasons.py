"""The sentences of a text that say why."""

import re
from collections.abc import Collection, Sequence

from git_kyb.text.tokenizer import terms

_SENTENCE_END = (
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\.\.)(?<!\s\d\.)(?<=[.!?。])\s+|\n\s*\n|\n(?=\s*[-*] )"
)
# These two are for text in lower case, which is quicker than ignoring case.
_CAUSE = (
    r"\b(?:because|since|otherwise|so (?:that|as|we|it|the)|due to|in order to|reason|caus(?:e[sd]?|ing)"
    r"|avoid(?:s|ing)?|prevent(?:s|ing)?|(?:led|leads?|leading) to|result(?:s|ed|ing) in|turn(?:s|ed) out"
    r"|as (?:it|they|this|that)|work-?around|therefore|hence|(?:this|which) (?:allows|means|makes|lets)"
    r"|would)\b|, so\b"
)
_TROUBLE = (
    r"\b(?:br(?:oke\w*|eak\w*)|fail\w*|crash\w*|regress\w*|leak\w*|hang\w*|dead-?lock\w*|race|panic\w*|bugs?"
    r"|wrong\w*|incorrect\w*|slow\w*|problem\w*|corrupt\w*|overflow\w*|unsafe|too|not|no longer|\w+n't|cannot"
    r"|must|need(?:s|ed)?|necessary|however|but|instead|rather)\b"
)
# What git and the hosting sites write, and lines that only point elsewhere.
_POINTER = (
    r"(?im)\bthis reverts commits?:?(?:\s+[0-9a-f]{7,64}\b(?: \(.*\))?[.,]?| and(?= [0-9a-f]{7}))+"
    r"(?:\s+reversing\s+changes made to \w+\.?)?"
    r"|^\s*(?:reverts|fix(?:e[sd])?|close[sd]?|resolves|refs?|see|see also)\b:? *(?:\S*[#/]\d\S*+[ ,]*)+$"
)
# A whole sentence that does not begin by saying what was done.
_REMARK = (
    r"(?!(?i:(?:(?:this|it|we|also|now|commit|patch|change|pr) )*(?:add|allow|bump|chang|clean|convert|creat"
    r"|delet|drop|fix|follow|implement|improv|initial|introduc|ma[kd]|mov|refactor|remov|renam|replac|see"
    r"|simplif|support|switch|updat|us)(?:e[sd]?|s|y|ie[sd]|ped)?\b))[A-Z].*\."
)
_WORD = r"(?<!\S)[^\W\d_]{2,}\b(?!:/)|[\u3040-\u9fff]"
_LEAST_WORDS, _LONGEST_READ = 3, 20_000
_CHARACTERS_FOR_A_CAUSE, _LONGEST_WEIGHED = 700, 2000
_OPENING_OF_A_QUESTION, _LONGEST_REMARK = 80, 220
_NEARLY_ALL = 0.8
_GAP = " … "


def gives_a_reason(text: str) -> bool:
    return bool(re.search(_CAUSE, text.lower()))


def signs_of_a_reason(text: str) -> int:
    """2 if it names a cause, 1 if it only names some trouble or need, else 0. A long text needs several."""
    text = text[:_LONGEST_WEIGHED].lower()
    if (causes := len(re.findall(_CAUSE, text))) > len(text) // _CHARACTERS_FOR_A_CAUSE:
        return 2
    return int(bool(causes or re.search(_TROUBLE, text)))


def says_why(title: str, text: str) -> bool:
    """Whether a message is worth showing unasked.

    Its best part must have a sign of a reason, or be a short remark that is no account of the change.
    """
    part = telling_part(text, title, (), _LONGEST_REMARK)
    is_remark = len(text) <= _LONGEST_REMARK and re.fullmatch(_REMARK, reason_in(part))
    return bool(gives_a_reason(title) or signs_of_a_reason(part) or is_remark)


def without_subjects(text: str) -> str:
    """A squashed pull request lists its commits' subjects, one to a paragraph. Those with a reason stay."""
    parts = text.split("\n\n")
    subjects = {one for one in parts if re.fullmatch(r"\S.{0,120}[^.:!?。\n]", one)}
    kept = (one for one in parts if one not in subjects or gives_a_reason(one))
    return "\n\n".join(kept) if len(subjects) > 1 else text


def repeats(text: str, other: str) -> bool:
    """Whether nearly all the terms of a text are in the other."""
    own = {*terms(text)}
    return bool(own) and len(own.intersection(terms(other))) >= _NEARLY_ALL * len(own)


def asks_why(question: str) -> bool:
    return bool(re.search(r"(?i)\b(?:why|how come|reasons?|rationale)\b", question[:_OPENING_OF_A_QUESTION]))


def reason_in(text: str, longest: int = 300) -> str:
    """The sentence that best says why, or else the first. Empty if the text has no sentence."""
    said = [one for one in _sentences(text) if len(re.findall(_WORD, one)) >= _LEAST_WORDS]
    best = max(said, key=_worth, default="")
    return best if len(best) <= longest else f"{best[: longest - 1].rpartition(' ')[0]}…"


def telling_part(text: str, title: str, wanted: Collection[str], width: int) -> str:
    """The sentences that best say why and have the wanted terms, in their order. None repeats the title.

    The best one is given even if it is longer than `width`.
    """
    distinct = {_bare(one): one for one in _sentences(_without_bulk(text))}
    sentences = [one for bare, one in distinct.items() if bare not in ("", _bare(title))]
    if sum(map(len, sentences)) + len(sentences) <= width:
        return " ".join(sentences)
    sentences = [one for one in sentences if one.count(" ") >= _LEAST_WORDS] or sentences
    held = [{*terms(one)}.intersection(wanted) if wanted else set() for one in sentences]
    # A term that many sentences have says little about any of them.
    rarity = {term: sum(term in own for own in held) ** -0.5 for term in set().union(*held)}
    whole = sum(rarity.values()) or 1.0
    worth = [
        _worth(one) + 2.5 * sum(map(rarity.__getitem__, own)) / whole
        for one, own in zip(sentences, held, strict=True)
    ]
    chosen = _chosen(sentences, worth, width)
    parts = [f"{' ' if at - 1 in chosen else _GAP}{sentences[at]}" for at in chosen]
    return (
        "".join([*parts, " …" * (chosen[-1] < len(sentences) - 1)])
        .removeprefix(_GAP * (not chosen[0]))
        .strip()
    )


def _chosen(sentences: Sequence[str], worth: Sequence[float], width: int) -> list[int]:
    """A reason often stands in the sentence after the one that names its subject."""
    chosen: set[int] = set()
    while left := [
        at for at, one in enumerate(sentences) if at not in chosen and (len(one) < width or not chosen)
    ]:
        best = max(left, key=lambda at: worth[at] + (at - 1 in chosen) + 0.5 * (at + 1 in chosen) + (not at))
        chosen.add(best)
        width -= len(sentences[best]) + len(_GAP)
    return sorted(chosen)


def _without_bulk(text: str) -> str:
    """A long link is known by its host and its end, and a block of code is one piece."""
    text = re.sub(r"https?://([^/\s]+)/\S{30,}?(/[^/\s]{1,24})?(?=\s|$)", r"\1/…\2", text[:_LONGEST_READ])
    return re.sub(r"```\w*\n?((?s:.*?))```", lambda found: f"\n\n{' '.join(found[1].split())}\n\n", text)


def _sentences(text: str) -> list[str]:
    parts = re.split(_SENTENCE_END, re.sub(_POINTER, "", text[:_LONGEST_READ]))
    return [" ".join(one.split()).removeprefix("- ").removeprefix("* ") for one in parts if one.strip()]


def _worth(sentence: str) -> float:
    """Code and logs are no reason, whatever words they have."""
    is_prose = len(re.findall(_WORD, sentence)) >= 0.5 * (sentence.count(" ") + 1)
    return gives_a_reason(sentence) + bool(re.search(_TROUBLE, sentence.lower())) if is_prose else -1.0


def _bare(sentence: str) -> str:
    return re.sub(r"\W+|(?<=\(#)\d+\)$", "", sentence.lower())
