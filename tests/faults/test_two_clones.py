"""Random commands in two clones. Every answer, of the present and of the past, must be the model's."""

import shutil
import tempfile
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

import git_kyb
from git_kyb.text.times import iso
from tests.faults import model
from tests.faults.model import Note
from tests.faults.scenes import check_git
from tests.support import cases, keys
from tests.team import Team

START, TICK = 1_700_000_000, 60
KEYS = ("alpha", "beta", "gamma")
either = st.sampled_from(["ann", "bob"])
any_key = st.sampled_from(KEYS)
any_field = st.sampled_from(["title", "body"])
# Counted back from the latest, so that it shrinks to something recent.
some_time_ago = st.integers(0, 12)


def note_of(entry):
    def candidates(name):
        return entry.conflicts.get(name) or filter(None, [entry.value(name)])

    return Note().having(
        title=candidates("title"),
        body=candidates("body"),
        tags=entry.items("tags"),
        comments=(line.split()[-1] for line in entry.items("comments")),
        reason=entry.text("reason").split(),
    )


def back(rows, steps):
    return rows[-1 - steps % len(rows)]


class TwoClones(RuleBasedStateMachine):
    def __init__(self, folder, set_clock):
        super().__init__()
        self.team, self.set_clock = Team(tempfile.mkdtemp(dir=folder)), set_clock
        self.now, self.words, self.is_sound = START, (f"w{number:03}w" for number in count()), False
        self.clones = {name: self.team.clone(name) for name in ("ann", "bob")}
        hub = model.Hub()
        self.models = {name: model.Clone(hub) for name in self.clones}
        # Each acknowledged write: its version, its key, and the histories before and after it.
        self.writes = []

    @initialize()
    def publish(self):
        for key in KEYS[:2]:
            self.add("ann", key, revive=False)
        self.sync("ann", publish=True)
        self.sync("bob")

    def change(self, who, key, command, expect, *, creates=False):
        """`expect` turns the model's note into the new one, or into the code of the refusal."""
        self.is_sound = False
        self.now += TICK
        self.set_clock(self.now)
        mine = self.models[who]
        # What a command cannot find, it refuses before it merges what was fetched.
        if creates or key in mine.history.at():
            mine.take_in()
        before = mine.history
        note = before.at().get(key)
        expected = expect(note) if note or creates else "not_found"
        try:
            written = command(self.clones[who].memory)
        except git_kyb.KybError as error:
            assert error.code == expected, error.message
        else:
            assert not isinstance(expected, str)
            assert written.changed == (expected != note)
            if written.changed:
                mine.write(self.now, key, expected)
                self.writes.append((written.version, key, before, mine.history))
        self.compare(who, [key])

    def compare(self, who, shown, as_of=None, notes=None):
        memory = self.clones[who].memory
        notes = self.models[who].history.at() if notes is None else notes
        rows = git_kyb.list_entries(memory, all=True, as_of=as_of).entries
        assert {row.key: row.standing for row in rows} == {key: notes[key].standing for key in notes}
        for key in notes.keys() & shown:
            assert note_of(git_kyb.show(memory, key, as_of=as_of).entry) == notes[key]
        self.is_sound = True

    def known_writes(self, who):
        return [write for write in self.writes if self.models[who].history.holds(write[-1])]

    @rule(who=either, key=any_key, revive=st.booleans())
    def add(self, who, key, revive):
        title, body = next(self.words), next(self.words)

        def expect(note):
            if note and not (note.reason and revive):
                return "tombstone" if note.reason else "disputed" if note.clashes else "exists"
            return Note().having(title=[title], body=[body])

        self.change(
            who,
            key,
            lambda memory: git_kyb.add(memory, title, key=key, body=body, revive=revive),
            expect,
            creates=True,
        )

    @rule(who=either, key=any_key, field=any_field, since=st.none() | some_time_ago)
    def edit(self, who, key, field, since=None):
        word = next(self.words)
        version, *_, then = (None, None) if since is None else back(self.known_writes(who), since)

        def expect(note):
            if then and then.at().get(key) != note:
                return "conflict"
            if note.reason or field in note.clashes:
                return "tombstone" if note.reason else "disputed"
            return note.having(**{field: [word]})

        self.change(
            who, key, lambda memory: git_kyb.edit(memory, key, expect=version, **{field: word}), expect
        )

    @rule(who=either, key=any_key, tag=st.sampled_from(["red", "blue"]), wanted=st.booleans())
    def tag(self, who, key, tag, wanted):
        def expect(note):
            return (
                "tombstone"
                if note.reason
                else note.having(tags=note.tags | {tag} if wanted else note.tags - {tag})
            )

        options = {"tags" if wanted else "untag": [tag]}
        self.change(who, key, lambda memory: git_kyb.edit(memory, key, **options), expect)

    @rule(who=either, key=any_key)
    def comment(self, who, key):
        word = next(self.words)
        self.change(
            who,
            key,
            lambda memory: git_kyb.comment(memory, key, word),
            lambda note: note.having(comments=note.comments | {word}),
        )

    @rule(who=either, key=any_key)
    def retract(self, who, key):
        word = next(self.words)
        self.change(
            who,
            key,
            lambda memory: git_kyb.retract(memory, key, reason=word),
            lambda note: note if note.reason else note.tombstone([word]),
        )

    def disputes(self):
        return [
            (who, key)
            for who, mine in self.models.items()
            for key, note in sorted(mine.history.at().items())
            if note.clashes
        ]

    @precondition(disputes)
    @rule(which=some_time_ago)
    def resolve(self, which):
        who, key = back(self.disputes(), which)
        values = {"title": next(self.words), "body": next(self.words)}
        self.change(
            who,
            key,
            lambda memory: git_kyb.resolve(memory, key, **values),
            lambda note: (
                note.having(**{name: [word] for name, word in values.items()}) if note.clashes else note
            ),
        )

    @rule(who=either, which=some_time_ago)
    def undo(self, who, which):
        version, key, *histories = back(self.known_writes(who), which)
        old, new = (history.at().get(key) for history in histories)
        self.change(
            who,
            key,
            lambda memory: git_kyb.undo(memory, version),
            lambda note: old if note in (old, new) else "conflict",
            creates=True,
        )

    @rule(who=either)
    def sync(self, who, publish=False):
        self.is_sound = False
        self.clones[who].sync(publish=publish)
        self.models[who].sync()
        self.compare(who, KEYS)

    @rule(who=either)
    def fetch(self, who):
        self.is_sound = False
        self.clones[who].git("fetch")
        self.models[who].fetch()
        self.compare(who, [])

    @rule(key=any_key, field=any_field, first=either)
    def both_edit_and_sync(self, key, field, first):
        """Left to chance, these four steps would seldom come in a row."""
        for who in self.clones:
            self.edit(who, key, field)
        self.sync_both(first)

    @rule(key=any_key, first=either, editor=either)
    def one_edits_what_the_other_retracts(self, key, first, editor):
        [other] = self.clones.keys() - {editor}
        self.edit(editor, key, "body")
        self.retract(other, key)
        self.sync_both(first)

    def sync_both(self, first):
        for who in sorted(self.clones, key=lambda name: name != first):
            self.sync(who)

    @rule(who=either)
    def delete_the_index(self, who):
        shutil.rmtree(self.clones[who].path / ".git/kyb/index")
        self.compare(who, [])

    @rule(who=either, key=any_key, ago=some_time_ago)
    def ask_as_of_a_time(self, who, key, ago):
        self.ask_as_of(who, [key], self.now - ago * TICK)

    @rule(who=either, which=some_time_ago)
    def ask_as_of_a_version(self, who, which):
        version, key, _, then = back(self.known_writes(who), which)
        self.compare(who, [key], version, then.at())

    def ask_as_of(self, who, shown, time):
        history = self.models[who].history
        notes = history.at(time)
        self.compare(who, shown, iso(time), notes)
        # One word of each key, which it had then or has now.
        words = {min(note.title) for note in (history.at() | history.at(time - 2 * TICK)).values()}
        hits = git_kyb.search(
            self.clones[who].memory, " ".join(["any", *words]), lexical=True, as_of=iso(time)
        ).hits
        assert sorted(keys(hits)) == sorted(
            key for key, note in notes.items() if note.title & words and not note.reason
        )

    def teardown(self):
        if self.is_sound:
            for who in ("ann", "bob", "ann"):
                self.sync(who)
            assert {clone.tip() for clone in self.clones.values()} == {self.team.hub.tip()}
            for number, version in enumerate(sorted(self.models["ann"].history.versions)):
                self.ask_as_of([*self.clones][number % 2], [version.key], version.time)
            for clone in self.clones.values():
                check_git(clone)
        shutil.rmtree(self.team.folder)


@pytest.mark.slow
def test_two_clones_answer_as_the_model_does(tmp_path, at):
    run_state_machine_as_test(
        lambda: TwoClones(tmp_path, at), settings=settings(max_examples=cases(3), stateful_step_count=25)
    )
