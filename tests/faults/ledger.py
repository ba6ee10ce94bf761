"""Who wrote each piece of text and where it may go. It shares no code with the product.

Every piece holds a marker that occurs nowhere else, so it can be looked for without a model of merges.
"""

import re
from collections import defaultdict
from itertools import count

# A marker's first letter says what it marks.
TITLE, BODY, COMMENT, AGENTS = "t", "b", "c", "a"
WORDING = TITLE + BODY
TAKEN_BACK = "taken back before it was sent"


def markers_in(text):
    return set(re.findall(r"\b[tbca]\d{4}x\b", text))


def markers_in_prose(text):
    """The markers apart from those in a key, where another entry only names a capture."""
    return markers_in(re.sub(r"-[tbca]\d{4}x", "", text))


class Ledger:
    def __init__(self):
        self._numbers = count()
        # What must stay readable, and the clones of which one must have it.
        self.owed = {}
        # What no remote may hold, and why.
        self.barred = {}
        # What the hub has held at any time, and what the code's own messages say.
        self.sent, self.in_code = set(), set()
        # The title of each constraint that a person wrote, by its key, until a person acts on it again.
        self.guards = {}
        # The keys under which each marker has been seen.
        self.keys = defaultdict(set)
        self.retracted = set()
        # What a purge has held back. It is now the body of a private entry, whatever it was before.
        self._held_back = set()

    def marker(self, kind):
        return f"{kind}{next(self._numbers):04}x"

    def kind(self, marker):
        return BODY if marker in self._held_back else marker[0]

    def held_back(self, markers, key):
        self.keys.update({marker: {key} for marker in markers - self._held_back})
        self._held_back |= markers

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

    def taken_back(self, markers):
        self.bar(markers - self.sent - self.in_code - self.barred.keys(), TAKEN_BACK)

    def shared(self, markers):
        for marker in markers:
            self.barred.pop(marker, None)

    def under(self, key):
        return {marker for marker, keys in self.keys.items() if key in keys}

    def is_withdrawn(self, marker):
        """A retraction also overrules the wording that a teammate wrote meanwhile, but no comment."""
        return self.kind(marker) in WORDING and bool(self.keys[marker] & self.retracted)

    def lost(self, readable):
        """`readable` has each clone's markers, and leaves out the clones that cannot be judged now."""
        return sorted(
            marker
            for marker, holders in self.owed.items()
            if all(who in readable and marker not in readable[who] for who in holders)
            and not self.is_withdrawn(marker)
        )

    def leaked(self, stored, reachable):
        """`stored` is the text of every object on the remote. What was purged may linger, unreachable."""
        places = {
            "purged": markers_in(reachable),
            # Another entry may go on naming the key of one that was taken back.
            TAKEN_BACK: markers_in_prose(stored),
        }
        everywhere = markers_in(stored)
        return {one: why for one, why in sorted(self.barred.items()) if one in places.get(why, everywhere)}
