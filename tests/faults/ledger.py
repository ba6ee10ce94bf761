"""Who wrote each piece of text and where it may go. It shares no code with the product.

Every piece holds a marker that occurs nowhere else, so it can be looked for without a model of merges.
"""

import re
from collections import defaultdict
from itertools import count

# A marker's first letter says what it marks.
TITLE, BODY, COMMENT, AGENTS = "t", "b", "c", "a"
WORDING = TITLE + BODY


def markers_in(text):
    return set(re.findall(r"\b[tbca]\d{4}x\b", text))


class Ledger:
    def __init__(self):
        self._numbers = count()
        # What must stay readable, and the clones of which one must have it.
        self.owed = {}
        # What no remote may hold, and why.
        self.barred = {}
        # The keys under which each marker has been seen.
        self.keys = defaultdict(set)
        self.retracted = set()

    def marker(self, kind):
        return f"{kind}{next(self._numbers):04}x"

    def written(self, who, markers, key=None):
        for marker in markers:
            self.owed.setdefault(marker, set()).add(who)
            self.keys[marker] |= {key} - {None}

    def removed(self, markers):
        for marker in markers:
            self.owed.pop(marker, None)

    def moved(self, who, markers):
        """A move takes text out of a teammate's sight, and into the mover's care."""
        self.written(who, self.owed.keys() & markers)

    def bar(self, markers, why):
        self.barred.update(dict.fromkeys(markers, why))

    def shared(self, markers):
        for marker in markers:
            self.barred.pop(marker, None)

    def under(self, key):
        return {marker for marker, keys in self.keys.items() if key in keys}

    def is_withdrawn(self, marker):
        """A retraction also overrules the wording that a teammate wrote meanwhile, but no comment."""
        return marker[0] in WORDING and bool(self.keys[marker] & self.retracted)

    def lost(self, readable):
        """`readable` has each clone's markers, and leaves out the clones that cannot be judged now."""
        return sorted(
            marker
            for marker, holders in self.owed.items()
            if all(who in readable and marker not in readable[who] for who in holders)
            and not self.is_withdrawn(marker)
        )

    def leaked(self, markers):
        return {marker: self.barred[marker] for marker in sorted(self.barred.keys() & markers)}
