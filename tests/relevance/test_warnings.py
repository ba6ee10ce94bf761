"""Which changes history warns about, and which it lets pass."""

import pytest

import git_kyb
from git_kyb.code import edits
from tests.relevance.shop import CRASH, GUARD, PAY, POOL, RETRYING, TWICE, UNGUARDED

REDO = {"pay.py": RETRYING}


def test_a_change_that_redoes_and_undoes_is_told_both_with_the_reasons(shop):
    redo, undo = shop.warnings({**REDO, "pool.py": UNGUARDED})
    assert (redo.type, redo.id, redo.revert, redo.reason) == ("redo", shop.attempt, shop.revert, TWICE)
    assert (redo.path, redo.line, redo.open) == ("pay.py", 2, f"git show {shop.revert[:10]}")
    assert (undo.type, undo.id, undo.title, undo.reason) == (
        "undo",
        shop.fix,
        "Skip empty batches (#14)",
        CRASH,
    )
    assert (undo.place, undo.summary) == ("pool.py:6", f"This removes what {shop.fix[:10]} added to fix #212")


def test_an_attempt_is_known_in_another_layout_and_in_a_renamed_file(shop):
    shop.repo.git("mv", "pay.py", "billing.py")
    shop.repo.commit("Rename the module", {})
    wrapped = RETRYING.replace("(order.total, order.card)", "(\n order.total,\n order.card,\n)")
    assert shop.named({"billing.py": wrapped.replace("\n", "\r\n")}) == [("redo", shop.attempt)]


@pytest.mark.parametrize(
    "since",
    [
        {"pool.py": POOL.replace("if not batch.rows:", "if (\n        not batch.rows\n    ):")},
        {
            "pool.py": POOL.partition("def write")[0],
            "writer.py": "def write" + POOL.partition("def write")[2],
        },
    ],
    ids=["reformatted", "moved"],
)
def test_a_fix_is_found_behind_a_later_commit_that_only_rearranged_it(shop, since):
    shop.repo.commit("Improve the writer, fixes #300", since)
    path, text = list(since.items())[-1]
    without = text[: text.index("    if ")] + text[text.index("    cursor =") :]
    assert shop.named({path: without}) == [("undo", shop.fix)]


def test_a_fix_within_a_line_is_reversed(shop):
    fix = shop.repo.commit(
        "Fix the size of the pool", {"pool.py": POOL.replace("pool_size)", "pool_size + 1)")}
    )
    assert shop.named({"pool.py": POOL.replace("pool_size)", "pool_size + 1, lazy=True)")}) == []
    assert shop.named({"pool.py": POOL}) == [("undo", fix)]


@pytest.mark.parametrize(
    "files",
    [
        {"pool.py": POOL.replace("    ", "\t").replace("not batch.rows", "not  batch.rows")},
        {"pool.py": POOL.replace("batch", "chunk")},
        {"pool.py": POOL.partition("def write")[0]},
        {"pool.py": ""},
        {"pool.py": POOL.partition("def write")[0], "new.py": "def write" + POOL.partition("def write")[2]},
        {"pool.py": UNGUARDED, "new.py": f"def check(batch):\n{GUARD}"},
        {"pool.py": POOL.replace("not batch.rows", "batch.is_empty()")},
    ],
    ids=["reformatted", "renamed", "function gone", "file gone", "moved", "guard moved", "said otherwise"],
)
def test_a_fix_that_lives_on_or_goes_with_its_code_is_not_told(shop, files):
    assert shop.named({**REDO, **files}) == [("redo", shop.attempt)]


def test_a_method_may_go_though_another_class_has_its_name(shop):
    method = "    def close(self):\n{}        self.x()\n"
    two = f"class A:\n{method}\n\nclass B:\n{method.format('')}"
    guarded = two.format("        if self.is_closed_already or self.handle is None:\n            return\n")
    shop.repo.commit("Add two classes", {"io.py": two.format("")})
    fix = shop.repo.commit("Fix a crash on closing twice", {"io.py": guarded})
    assert shop.named({"io.py": "class A:\n    pass\n" + guarded[guarded.index("\n\nclass B") :]}) == []
    assert shop.named({"io.py": two.format("")}) == [("undo", fix)]


def test_a_value_that_a_fix_chose_may_become_another(shop):
    texts = [{"pool.py": POOL.replace("settings.url", f"'{url}'")} for url in ("db:1", "db:2", "db:3")]
    shop.repo.commit("Name the server", texts[0])
    fix = shop.repo.commit("Fix the port", texts[1])
    assert [shop.named(texts[2]), shop.named(texts[0])] == [[], [("undo", fix)]]


def test_a_condition_that_no_fix_added_may_go(shop):
    shop.repo.commit("Let the pool be lazy", {"pool.py": f"if LAZY:\n    postpone()\n{POOL}"})
    assert shop.named({"pool.py": UNGUARDED}) == [("undo", shop.fix)]


def test_an_attempt_that_has_landed_again_is_not_told(shop):
    shop.repo.commit("Retry with a key for idempotence", {"pay.py": f"KEY = 1\n{RETRYING}"})
    second = RETRYING.replace("charge", "charge_again")
    assert shop.named({"pay.py": f"KEY = 1\n{RETRYING}\n{second}", "pool.py": UNGUARDED}) == [
        ("undo", shop.fix)
    ]


@pytest.mark.parametrize("name", ["{attempt}", "{revert}", "#10", '"Retry payments that time out"'])
def test_an_author_who_names_the_commit_knows(shop, name):
    message = "Try again\n\nThis lands " + name.format(attempt=shop.attempt[:8], revert=shop.revert)
    assert shop.named({**REDO, "pool.py": UNGUARDED}, message) == [("undo", shop.fix)]


def test_a_cherry_pick_does_not_show_that_its_author_knows(shop):
    shop.repo.git("cherry-pick", shop.attempt)
    assert [one.id for one in git_kyb.why(shop.repo.memory, commit="HEAD").warnings] == [shop.attempt]


def test_only_the_past_counts(shop):
    memory = shop.repo.memory
    assert [git_kyb.why(memory, commit=one).warnings for one in (shop.attempt, shop.revert)] == [[], []]
    assert shop.named(REDO) == [("redo", shop.attempt)]
    shop.repo.git("checkout", "-qf", f"{shop.attempt}^")
    assert shop.named(REDO) == []


@pytest.mark.parametrize(
    ("alternative", "path", "line"),
    [
        ("Redis: one more server to run", "cache.py", "import redis"),
        ("Use Redis for sessions, because one more server to run", "app.ts", "import { x } from 'redis';"),
        ("redis (one more server to run)", "main.go", '\t"github.com/redis/go-redis/v9"'),
        ("the requests library: one more server to run", "requirements.txt", "requests>=2"),
        ("moment.js - one more server to run", "package.json", '    "moment": "^2.30.0",'),
        ("shell=True: one more server to run", "run.py", "run(command, shell = True)"),
        ("`verify=False`: one more server to run", "client.yml", "verify: false"),
    ],
)
def test_a_change_that_brings_in_a_rejected_alternative_is_told(shop, alternative, path, line):
    git_kyb.decide(shop.repo.memory, "Keep sessions in Postgres", key="sessions", rejected=[alternative])
    [warning] = shop.warnings({path: f"\n{line}\n"}, "Change")
    assert (warning.type, warning.key, warning.place) == ("rejected", "sessions", f"{path}:2")
    assert (warning.reason, warning.open) == ("one more server to run", "git kyb show sessions")


def test_a_rejected_alternative_is_not_told_where_it_is_only_a_word_or_was_there_before(shop):
    memory = shop.repo.memory
    rejected = ["Redis", "Memcached", "Store sessions in a global cache"]
    shop.repo.commit("Queue the mail", {"mail.py": "import redis\n", "sessions.py": "\n"})
    git_kyb.decide(
        memory, "Keep sessions in Postgres", key="sessions", rejected=rejected, anchors=["sessions.py"]
    )
    words = "import redis\nimport cache\n# import memcached\nmemcached = 'Memcached'\n"
    assert shop.named({"jobs.py": words, "notes.md": "import memcached\n"}, "Change") == []
    assert shop.named({"sessions.py": words}) == [("rejected", "sessions")]
    assert shop.named({}, "Use Redis\n\nKyb-Reviewed: sessions") == []


def test_a_change_that_is_too_large_says_what_was_left_out(shop, monkeypatch):
    monkeypatch.setattr(edits, "MOST_FILES", 2)
    shop.repo.commit("Change", {**REDO, "x.py": PAY, "y.py": PAY, "z.py": PAY})
    answer = git_kyb.why(shop.repo.memory, diff="HEAD^..HEAD", markdown=True)
    assert [one.id for one in answer.warnings] == [shop.attempt]
    assert "2 of the changed files were not compared with history" in answer.markdown


def test_a_huge_message_is_read_at_its_ends_and_the_answer_says_so(shop):
    git_kyb.add(shop.repo.memory, "Charge once", key="once", kind="constraint", anchors=["pay.py:charge"])
    shop.edit(REDO)
    shop.repo.git(
        "commit", "-qaF-", stdin="Change\n\n" + "One of many lines.\n" * 50_000 + "\nKyb-Reviewed: once"
    )
    answer = git_kyb.why(shop.repo.memory, diff="HEAD^..HEAD", markdown=True, check=True)
    assert (answer.passed, [one.id for one in answer.warnings]) == (True, [shop.attempt])
    assert "too long to be read whole" in answer.markdown
