"""Where a prompt names a path.

A path may hold any character, and some languages put no space around it. So the prompt is not cut into
words: it is searched for the paths that anchors and the work tree have.
"""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from git_kyb.code.checkout import Checkout
from git_kyb.text.tokenizer import is_unspaced

_ESCAPED = re.compile(r"\\([\[(])([^\s\\/]*)\\([\])])|\\( )")
_AFTER_A_MARK = re.compile(r"[/.][^\w\s/]*(\w+)")
# A name ends at a space, at punctuation other than its own, or where the script changes.
_NAME_GOES_ON = re.compile(r"[.-]?\w|/[^\w\s]*\w")
_NAME_BEGAN_EARLIER = re.compile(r"(?:[\w+$]|[\w\])][.-]|[\s/]\.)\Z")
_POSSIBLE_END = re.compile(r"(?<=[/.])(?:[^\s/.]*/)?[\w-]+")
_POSSIBLE_START = re.compile(r"(?<!\w)\S")
_FOLDER, _ROOT = re.compile(r"[\w\])]/\Z"), re.compile(r"(?<![\w\])])/")
_LONGEST_PATH = 200
_MOST_ENDS, _MOST_STARTS = 60, 30


class PromptPaths:
    def __init__(self, prompt: str, checkout: Checkout) -> None:
        if "%" in prompt:
            from urllib.parse import unquote

            prompt = unquote(prompt)
        self._checkout = checkout
        self._text = _ESCAPED.sub(r"\1\2\3\4", prompt).replace("\\", "/")
        # The same with each letter of an unspaced script as a space, so that a name may end or begin there.
        self._shape = with_gaps(self._text)

    @property
    def pieces(self) -> list[str]:
        """Texts of which every path that is named with a slash or a dot has one."""
        words = _AFTER_A_MARK.findall(self._text)
        return [word[0] if is_unspaced(word[0]) else with_gaps(word).split()[0] for word in words]

    @cached_property
    def existing(self) -> dict[int, str]:
        """By where it ends in the prompt, the longest text that is a path of the work tree."""
        found = {}
        for match in list(_POSSIBLE_END.finditer(self._shape))[:_MOST_ENDS]:
            end = match.end()
            if not _NAME_GOES_ON.match(self._shape, end):
                earliest = max(end - _LONGEST_PATH, self._text.rfind("\n", 0, end) + 1)
                starts = [one.start() for one in _POSSIBLE_START.finditer(self._shape, earliest, end)]
                texts = (self._text[start:end] for start in starts[-_MOST_STARTS:] if self._begins(start))
                if path := next((text for text in texts if self._checkout.has_path(text)), None):
                    found[end] = path.removeprefix("./")
        return found

    def names_of(self, path: str, bare_names: Collection[str]) -> Iterator[str]:
        """The texts that name a path, whole or by its last parts. A plain word must be among `bare_names`."""
        parts, end = path.split("/"), 0
        while parts[-1] and (start := self._text.find(parts[-1], end)) >= 0:
            end = start + len(parts[-1])
            tails = ("/".join(parts[at:]) for at in range(len(parts)))
            name = next(tail for tail in tails if self._text.endswith(tail, 0, end))
            start = end - len(name)
            if _NAME_GOES_ON.match(self._shape, end) or not self._begins(start):
                continue
            # Other folders before it make it another file, unless they may lead to the repository's top.
            before = self._text[max(start - _LONGEST_PATH, 0) : start].rpartition(" ")[2]
            if _FOLDER.search(before[-2:]) and not (name == path and ("/" in path or _ROOT.search(before))):
                continue
            is_path = "/" in self._text[max(start - 1, 0) : end + 1] or "." in name or name in bare_names
            if is_path and f"/{path}".endswith(f"/{self.existing.get(end, name)}"):
                yield name

    def _begins(self, start: int) -> bool:
        return not _NAME_BEGAN_EARLIER.search(f" {self._shape[max(start - 2, 0) : start]}")


def with_gaps(text: str) -> str:
    return text if text.isascii() else "".join(" " if is_unspaced(char) else char for char in text)
