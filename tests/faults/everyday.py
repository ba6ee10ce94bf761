"""Two people use git and git kyb at random. After each move, nothing may be lost and nothing leaked."""

import json
import random
from collections import Counter
from contextlib import suppress

import git_kyb
from tests.capture.code import EXPLAINED
from tests.faults import forge
from tests.faults.ledger import AGENTS, BODY, COMMENT, TITLE, WORDING, Ledger, markers_in, markers_in_prose
from tests.faults.person import Person, Topic
from tests.faults.scenes import check_git, succeed
from tests.support import BRANCH
from tests.team import Team

START, TICK = 1_700_000_000, 60
GUARDED = "pool.py"
KEYS = ("alpha", "beta", "gamma", "delta", "omega", "sigma")
# How often each move is drawn, against the others.
WEIGHTS = {}
# Each walk favours one of these sets, so that rare moves come in a row.
FAVOURITES = (
    {"purge", "lose_the_branch", "push_with_force", "rename_the_remote", "change_scope", "fetch"},
    {"commit", "land", "comment_on_a_capture", "ack", "ack_and_keep_private", "change_scope"},
    {"supersede_crosswise", "resolve", "retract", "amend_as_json", "undo", "scrub", "purge"},
    {"undo", "change_scope", "replace", "push_plainly", "export_and_import", "purge", "ack"},
    {"add_a_constraint", "let_an_agent_weaken", "sync", "fetch", "import_a_namesake"},
)


class Impossible(Exception):
    """The move that was drawn has nothing to act on."""


def move(weight):
    def register(method):
        WEIGHTS[method.__name__] = weight
        return method

    return register


class Everyday:
    def __init__(self, folder, set_clock, seed):
        self.team, self.set_clock, self.random = Team(folder), set_clock, random.Random(seed)
        self.ledger, self.now, self.favourites = Ledger(), START, FAVOURITES[seed % len(FAVOURITES)]
        # What was done, to be printed on a failure, and how often each move went through.
        self.steps, self.done = [], Counter()
        set_clock(START)
        self.hub, self.fork = self.team.hub, self.team.bare("fork")
        self.people, self.hub_tip, self.hub_refs = [], None, None
        for name in ("ann", "bob"):
            # The clock stands in the past, where every capture would have expired.
            person = Person(self.team.clone(name, "--config=kyb.draftDays=0").path)
            person.init()
            person.hold_worker()
            person.sync(publish=True)
            self.people.append(person)

    def run(self, moves):
        weights = [weight * (4 if name in self.favourites else 1) for name, weight in WEIGHTS.items()]
        while len(self.steps) < moves:
            [name] = self.random.choices(list(WEIGHTS), weights)
            self.step(name, self.random.choice(self.people))
        self.finish()

    def step(self, name, who, *arguments):
        self.now += TICK
        self.set_clock(self.now)
        self.steps.append(f"{who.name}: {name}")
        try:
            getattr(self, name)(who, *arguments)
        except Impossible:
            self.steps.pop()
            return
        except git_kyb.KybError as error:
            # Exit code 1 is a failure. The others are refusals, after which the promises hold too.
            assert error.exit_code != 1 or not who.is_bound, error.message
            self.note(f"refused ({error.code})")
        else:
            self.done[name] += 1
        self.look(who)
        self.check_readable()
        self.check_guards(who)
        self.check_remotes()

    def note(self, *words):
        self.steps[-1] += "".join(f" {word}" for word in words)

    def choose(self, options):
        if not options:
            raise Impossible
        self.note(choice := self.random.choice(options))
        return choice

    def pick(self, who, wanted=lambda seen: seen.standing != "retracted", *, by_agent=False):
        entries = {seen.address: seen for seen in who.entries if wanted(seen)}
        seen = entries[self.choose(list(entries))]
        if not by_agent:
            self.ledger.guards.pop(seen.key, None)
        return seen

    def marker(self, kind):
        self.note(marker := self.ledger.marker(kind))
        return marker

    def other(self, who):
        return self.people[who is self.people[0]]

    # The invariants.

    def look(self, who):
        who.look()
        for seen in who.entries:
            if seen.key.startswith("held-back-"):
                self.ledger.held_back(markers_in_prose(seen.entry.body), seen.key)
            for marker in seen.markers:
                self.ledger.keys[marker].add(seen.key)
        hidden = {
            seen.address: f"{seen.scope}/{seen.entry.text('superseded_by')}"
            for seen in who.entries
            if seen.standing == "superseded"
        }
        for address in hidden:
            for _ in hidden:
                address = hidden.get(address)
            assert address not in hidden, f"{who.name} finds none of a circle of supersessions: {hidden}"

    def check_readable(self):
        readable = {who.name: who.readable for who in self.people if not who.has_lost_branch}
        assert not (lost := self.ledger.lost(readable)), f"lost: {lost}"

    def check_guards(self, who):
        held = {seen.key for seen in who.entries if seen.scope == "repo"}
        if owed := {title for key, title in self.ledger.guards.items() if key in held}:
            rows = git_kyb.why(who.memory, GUARDED, look_in=["memory"]).entries
            guarding = {row.title for row in rows if row.kind == "constraint"}
            assert owed <= guarding, f"no longer guard for {who.name}: {owed - guarding}"

    def check_remotes(self):
        assert not any((self.fork.path / "refs").rglob(f"*{BRANCH}")), "the memory went to the fork"
        refs = self.hub.git("for-each-ref")
        if refs == self.hub_refs:
            return
        stored = forge.stored_text(self.hub)
        history = self.hub.git("log", "-p", "-m", "--all", "--grep=^kyb: ")
        assert not (leaked := self.ledger.leaked(stored, history)), f"on the remote: {leaked}"
        self.ledger.sent |= markers_in_prose(stored)
        tip = self.hub.tip()
        assert tip, "the remote lost the memory"
        assert not (self.hub_tip and self.hub.git("rev-list", f"{tip}..{self.hub_tip}")), (
            "the remote lost writes"
        )
        self.hub_tip, self.hub_refs = tip, refs

    def finish(self):
        """Whatever happened, the commands that the messages name bring both clones together again."""
        for who in self.people:
            self.step("bind_again", who)
            self.step("repair", who)
        for who in (*self.people, self.people[0]):
            self.step("sync", who)
            assert who.tip() == self.hub.tip(), f"{who.name} cannot sync"
        for who in self.people:
            check_git(who)

    # Writing.

    def wrote(self, who, written, markers, *, scope, replaces=""):
        """`scope` is where the person sent the text, whatever the answer says."""
        self.ledger.written(who.name, [marker for marker in markers if marker[0] != AGENTS], written.key)
        if scope == "private":
            self.ledger.bar(markers, "private")
        if replaces and written.changed:
            gone = who.taken_out_by(written)
            self.ledger.removed(marker for marker in gone if self.ledger.kind(marker) in replaces)
        who.last_write = (written.version, {*markers}, False) if markers and written.changed else None

    @move(12)
    def add(self, who, key=None, scope=None):
        scope, key = scope or self.choose(["repo", "repo", "private"]), key or self.choose(KEYS)
        title, body = self.marker(TITLE), self.marker(BODY)
        written = git_kyb.add(who.memory, title, key=key, body=body, scope=scope)
        self.wrote(who, written, [title, body], scope=scope)

    @move(3)
    def replace(self, who):
        """A bare key, which refers to the private entry where there is one."""
        seen = self.pick(who, lambda seen: seen.key in KEYS and seen.standing == "active")
        is_private = any(
            (one.address, one.standing) == (f"private/{seen.key}", "active") for one in who.entries
        )
        title, body = self.marker(TITLE), self.marker(BODY)
        written = git_kyb.add(who.memory, title, key=seen.key, body=body, replace=True)
        self.wrote(
            who, written, [title, body], scope="private" if is_private else written.scope, replaces=WORDING
        )

    @move(2)
    def add_a_constraint(self, who):
        key, title = f"rule-{len(self.steps)}", self.marker(TITLE)
        written = git_kyb.add(
            who.memory, title, key=key, kind="constraint", anchors=[GUARDED], any_branch=True
        )
        self.wrote(who, written, [], scope="repo")
        self.ledger.guards[key] = title

    @move(4)
    def let_an_agent_weaken(self, who):
        seen = self.pick(who, lambda seen: seen.key in self.ledger.guards, by_agent=True)
        agent = git_kyb.Memory.open(who.path, agent="bot")
        attempts = {
            "anchors": lambda: git_kyb.edit(agent, seen.address, unset=["anchors"]),
            "kind": lambda: git_kyb.edit(agent, seen.address, kind="note"),
            "title": lambda: git_kyb.edit(agent, seen.address, title=f"Anything {len(self.steps)}"),
            "replace": lambda: git_kyb.add(agent, "Anything", key=seen.key, replace=True),
            "dispute": lambda: git_kyb.dispute(agent, seen.address, reason="No."),
            "retract": lambda: git_kyb.retract(agent, seen.address, reason="No."),
            "hide": lambda: git_kyb.add(agent, "Anything", key=seen.key, scope="private"),
            "undo": lambda: git_kyb.undo(agent, git_kyb.log(agent, seen.address).versions[0].version),
        }
        attempts[self.choose(list(attempts))]()

    @move(1.5)
    def export_and_import(self, who):
        """No scope is named on the way in, so nothing may come back wider than it was."""
        self.pick(who, lambda seen: seen.scope == "private", by_agent=True)
        form = self.choose(["jsonl", "kyb", "madr"])
        path = str(self.team.folder / f"export-{len(self.steps)}{'.jsonl' * (form == 'jsonl')}")
        git_kyb.export_entries(who.memory, output=path, format=form, scope="private")
        git_kyb.import_entries(who.memory, path)

    @move(1.5)
    def import_a_namesake(self, who):
        """Each file has a record of the same title, and none may replace another's."""
        path = self.team.folder / f"sheet-{len(self.steps)}.csv"
        path.write_text(f"title,body\nSame title of {who.name},{(body := self.marker(BODY))}\n")
        if git_kyb.import_entries(who.memory, str(path)).changed:
            self.ledger.written(who.name, [body])

    @move(10)
    def edit(self, who):
        seen = self.pick(who)
        field, kind = self.random.choice([("title", TITLE), ("body", BODY)])
        written = who.edit(seen.address, **{field: (marker := self.marker(kind))})
        # A capture's body quotes its title.
        self.wrote(who, written, [marker], scope=seen.scope, replaces=WORDING if is_captured(seen) else kind)

    @move(14)
    def comment(self, who, seen=None):
        seen = seen or self.pick(who, lambda seen: True)
        written = git_kyb.comment(who.memory, seen.address, marker := self.marker(COMMENT))
        self.wrote(who, written, [marker], scope=seen.scope)

    @move(5)
    def comment_on_a_capture(self, who):
        self.comment(who, self.pick(who, is_private_capture))

    @move(5)
    def let_an_agent_edit(self, who):
        seen, agent = self.pick(who, by_agent=True), git_kyb.Memory.open(who.path, agent="bot")
        written = git_kyb.edit(agent, seen.address, fields={"when": (marker := self.marker(AGENTS))})
        self.wrote(who, written, [marker], scope=seen.scope)

    @move(2)
    def amend_as_json(self, who):
        seen = self.pick(who, lambda seen: seen.scope == "private" and seen.standing == "active")
        record = json.loads(succeed(who, "show", "--json", seen.address).text)
        record["body"] += f" {(marker := self.marker(BODY))}"
        self.ledger.bar([marker], "private")
        if not git_kyb.write_entries(who.memory, json.dumps(record).encode(), replace=True).skipped:
            self.ledger.written(who.name, [marker], seen.key)

    @move(2)
    def retract(self, who):
        seen = self.pick(who)
        git_kyb.retract(who.memory, seen.address, reason="It is wrong.")
        self.ledger.retracted.add(seen.key)

    @move(4)
    def resolve(self, who):
        seen = self.pick(who, lambda seen: seen.entry.conflicts)
        written = git_kyb.resolve(who.memory, seen.address, side=self.choose([1, 2]))
        self.wrote(who, written, [], scope=seen.scope, replaces=WORDING)

    @move(5)
    def undo(self, who):
        if not who.last_write:
            raise Impossible
        (version, markers, was_private), who.last_write = who.last_write, None
        self.note(*markers)
        if git_kyb.undo(who.memory, version).changed:
            self.ledger.taken_back(markers)
        if not was_private:
            self.ledger.removed(markers)

    @move(1)
    def scrub(self, who):
        seen = self.pick(who)
        markers = who.markers_ever(seen.key) if seen.scope == "repo" else set()
        git_kyb.scrub(who.memory, seen.address)
        self.ledger.removed(self.ledger.under(seen.key))
        self.ledger.taken_back(markers)

    @move(4)
    def change_scope(self, who):
        seen = self.pick(who)
        scope = "repo" if seen.scope == "private" else "private"
        earlier = who.markers_ever(seen.key)
        moved = git_kyb.move(who.memory, seen.address, scope=scope)
        self.ledger.moved(who.name, seen.markers)
        who.last_write = None
        if scope == "repo":
            self.shared(who, seen, moved.version)
            who.kept_private.discard(seen.key)
        else:
            self.ledger.taken_back(earlier)
            who.kept_private.add(seen.key)

    def shared(self, who, seen, version):
        markers = seen.markers | markers_in(seen.key)
        who.last_write = version and (version, markers & self.ledger.barred.keys(), True)
        self.ledger.shared(markers)

    @move(2)
    def supersede(self, who):
        old = self.pick(who)
        new = self.pick(who, lambda seen: seen.scope == old.scope and seen.key != old.key)
        git_kyb.supersede(who.memory, old.address, new.address)

    @move(1.5)
    def supersede_crosswise(self, who):
        def shared(person):
            return {
                seen.address for seen in person.entries if (seen.scope, seen.standing) == ("repo", "active")
            }

        both = sorted(shared(who) & shared(self.other(who)))
        if len(both) < 2:
            raise Impossible
        circle = self.random.sample(both, min(len(both), self.random.choice([2, 3])))
        self.note(*circle)
        for address in circle:
            self.ledger.guards.pop(address.partition("/")[2], None)
        for number, old in enumerate(circle):
            with suppress(git_kyb.KybError):
                git_kyb.supersede(self.people[number % 2].memory, old, circle[number - 1])
        self.sync(self.other(who))
        self.look(self.other(who))
        self.sync(who)

    # Capture and review.

    @move(5)
    def commit(self, who):
        branch, marker = f"topic-{len(self.steps)}", self.marker(TITLE)
        if self.choose(["trailer", "trailer", "guess"]) == "trailer":
            subject, lesson = f"Work on {branch}", {marker}
            message = f"{subject}\n\nKyb-Lesson: Mind {marker}"
        else:
            subject, lesson = f"Lock {marker} before reading", set()
            message = f"{subject}\n\n{EXPLAINED} That was in {branch}."
        who.git("checkout", "-b", branch, "main")
        who.commit(message, {f"{branch}.py": f"NAME = {branch!r}\n"})
        who.topics.append(Topic(branch, subject, message, lesson))
        self.ledger.in_code.add(marker)
        self.ledger.bar([marker], "captured, and neither landed nor acked")
        who.run_worker()
        if who.is_bound:
            self.ledger.written(who.name, lesson)

    def topic(self, who):
        topics = {topic.branch: topic for topic in who.topics}
        return topics[self.choose(list(topics))]

    @move(1)
    def amend(self, who):
        who.git("checkout", self.topic(who).branch)
        who.git("commit", "--amend", "--no-edit")
        who.run_worker()

    @move(4)
    def land(self, who):
        topic = self.topic(who)
        how = self.choose(["push", "merge", "squash", "squash with the message"])
        who.topics.remove(topic)
        if how == "push":
            who.git("fetch", who.remote)
            who.git("rebase", f"{who.remote}/main", topic.branch)
            who.run_worker()
            self.ledger.shared(topic.lesson)
            who.push(self.hub, topic.branch, "main")
        else:
            who.push(self.hub, topic.branch, topic.branch)
            self.check_remotes()
            rest = topic.message.removeprefix(topic.subject) if how == "squash with the message" else ""
            message = f"Merge {topic.branch}" if how == "merge" else f"{topic.subject} (#12){rest}"
            forge.merge(self.hub, topic.branch, message, who.name, squash=how != "merge")
            self.ledger.shared(topic.lesson)
        who.pull()
        who.git("branch", "-D", topic.branch)
        who.run_worker()

    @move(2)
    def pull(self, who):
        who.pull()
        who.run_worker()

    @move(3)
    def propose(self, who):
        title, body = self.marker(AGENTS), self.marker(AGENTS)
        self.ledger.bar([title, body], "proposed, and not acked")
        agent = git_kyb.Memory.open(who.path, agent="bot")
        git_kyb.capture_commits(agent, proposals=json.dumps([{"title": f"Try {title}", "body": body}]))

    def acked(self, who, seen, version=None):
        self.ledger.guards.pop(seen.key, None)
        if is_private_capture(seen) and seen.key not in who.kept_private:
            self.shared(who, seen, version)

    @move(5)
    def ack(self, who):
        seen = self.pick(who, lambda seen: is_private_capture(seen) or seen.standing == "unreviewed")
        acked = git_kyb.ack(who.memory, [seen.address])
        self.acked(who, seen, acked.scope == "repo" and acked.changed and acked.version)

    @move(3)
    def ack_and_keep_private(self, who):
        seen = self.pick(who, is_private_capture)
        git_kyb.ack(who.memory, [seen.address], keep_private=True)
        who.kept_private.add(seen.key)

    @move(3)
    def ack_all(self, who):
        git_kyb.ack(who.memory, all=True)
        for seen in who.entries:
            if seen.standing == "unreviewed":
                self.acked(who, seen)

    @move(1)
    def dismiss(self, who):
        seen = self.pick(who, lambda seen: seen.standing == "unreviewed")
        [verdict] = git_kyb.dismiss(who.memory, [seen.address]).entries
        self.wrote(who, verdict, [], scope=seen.scope, replaces=WORDING)
        if verdict.standing == "retracted":
            self.ledger.retracted.add(seen.key)

    # Sharing, and what git can do to it.

    @move(12)
    def sync(self, who):
        try:
            who.sync()
        except git_kyb.KybError as error:
            if error.code != "rewritten":
                raise
            # Whoever knows of no purge may follow either hint.
            who.sync(**{self.choose(["adopt"] if who.is_behind_purge else ["adopt", "restore"]): True})
        who.is_behind_purge &= not who.is_bound
        who.has_unrecorded_push &= who.has_lost_branch or not who.is_bound

    @move(3)
    def fetch(self, who):
        who.git("fetch", who.remote)

    @move(2)
    def lose_the_branch(self, who):
        if not who.tip():
            raise Impossible
        target = self.choose(["deleted", f"{BRANCH}~1", f"{BRANCH}~3", f"{who.remote}/{BRANCH}"])
        who.git("branch", *(["-D", BRANCH] if target == "deleted" else ["-f", BRANCH, target]), status=None)
        who.has_lost_branch = True

    @move(4)
    def repair(self, who):
        if not who.has_lost_branch:
            raise Impossible
        who.has_lost_branch = False
        if self.ledger.lost({who.name: who.readable}):
            assert git_kyb.doctor(who.memory).has_problems, "doctor does not say that writes were lost"
        git_kyb.doctor(who.memory, fix=True)

    @move(1)
    def push_with_force(self, who):
        """The real pre-push hook runs, and what it starts."""
        options = self.choose(["--force --all", "--all", f"--force {BRANCH}", f"--delete {BRANCH}"])
        remote = self.choose([who.remote, *(["origin"] if who.has_fork and "--all" in options else [])])
        self.push(who, remote, *options.split())

    @move(3)
    def push_plainly(self, who):
        where = self.choose([who.remote, str(self.hub.path)])
        # Without its hook, nothing can stop git from pushing what was purged.
        past_the_hook = [] if who.is_behind_purge else [f"--no-verify {BRANCH}"]
        options = self.choose([BRANCH, "--mirror", "refs/notes/*:refs/notes/*", *past_the_hook])
        if options == "--mirror":
            # It would otherwise rewind the code.
            self.pull(who)
        who.has_unrecorded_push |= "--no-verify" in options
        self.push(who, where, *options.split())

    def push(self, who, *arguments):
        self.note("exit", who.run("git", "push", *arguments, status=None).returncode)
        self.team.settle()
        who.hold_worker()

    @move(1)
    def rename_the_remote(self, who):
        old, who.remote, who.is_bound = who.remote, f"hub{len(self.steps)}", False
        if self.choose(["rename", "remove and add"]) == "rename":
            who.git("remote", "rename", old, who.remote)
        else:
            who.git("remote", "remove", old)
            who.git("remote", "add", who.remote, self.hub.path.as_uri())
        if not who.has_fork and self.choose(["alone", "with a fork as origin"]) != "alone":
            who.git("remote", "add", "origin", self.fork.path.as_uri())
            who.has_fork = True

    @move(3)
    def bind_again(self, who):
        if who.is_bound:
            raise Impossible
        who.init(remote=who.remote)
        who.is_bound = True

    @move(1.5)
    def purge(self, who):
        key = self.choose([key for key in self.hub.stored_keys() if key in KEYS])
        versions = self.hub.git("log", "-p", "-m", "--format=", "--full-history", BRANCH, "--", f"*/{key}.md")
        purged = markers_in_prose(versions)
        # After a push past the hooks, only the remote's leftovers show that it had those writes.
        forge.purge(self.hub, key, for_good=not any(one.has_unrecorded_push for one in self.people))
        self.ledger.removed(purged)
        self.ledger.bar(purged, "purged")
        self.hub_tip = None
        for person in self.people:
            person.is_behind_purge = True


def is_captured(seen):
    return bool(seen.entry.text("captured"))


def is_private_capture(seen):
    return seen.scope == "private" and is_captured(seen) and seen.standing != "retracted"
