"""What a commit message yields, with no repository."""

import pytest

from git_kyb.capture.drafts import read_messages
from git_kyb.code.commits import CodeCommit
from git_kyb.code.indentation import symbols_around
from tests.support import FAKE_TOKEN

EXPLAINED = (
    "We take the lock before the read instead of after it, because two workers would"
    " see the same job and both send the invoice."
)


def read(message, author="Tester <tester@example.com>", eager=False, parents=("b" * 40,)):
    commit = CodeCommit("a" * 40, list(parents), "1700000000", author, author, message)
    captures, skips = read_messages([commit], lambda commit: True, eager)
    return [one.entry for one in captures], [one.cause for one in skips]


def titles(message, **options):
    return [(entry.kind, entry.title) for entry in read(message, **options)[0]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_trailers_are_taken_however_terse_the_commit(line_end):
    message = (
        "Bump the pool\n\nKyb: Ten is the most\n  that the proxy allows\nkyb-DECISION:No retries\n"
        "Kyb-Tip: An unknown kind\nSigned-off-by: Tester <tester@example.com>\n"
    )
    entries, _ = read(message.replace("\n", line_end), author="dependabot[bot] <bot@example.com>")
    assert [(one.kind, one.title, one.body) for one in entries] == [
        ("note", "Ten is the most that the proxy allows", "Bump the pool"),
        ("decision", "No retries", "Bump the pool"),
        ("note", "An unknown kind", "Bump the pool"),
    ]
    assert len({entry.key for entry in entries}) == 3


def test_a_subject_and_a_code_sample_are_no_trailers():
    assert titles("kyb: tidy\n\n```\nKyb: a sample\n```\n\nKyb: The real one") == [("note", "The real one")]


def test_a_long_trailer_keeps_its_whole_text():
    [entry], _ = read("Fix\n\nKyb: " + "word " * 100 + "end")
    assert len(entry.title) <= 300 and "word end" in entry.body


@pytest.mark.parametrize(
    "subject",
    [
        "Bump httpx from 0.1 to 0.2",
        "chore(deps): refresh",
        "Release 1.4.0",
        "docs: update the changelog",
        "Fix a typo in the pool",
        "Reformat the pool",
        "fixup! Lock first",
        "pool: rename get to acquire",
        "Move the pool to its own file",
    ],
)
def test_chores_are_left_out(subject):
    assert (titles(f"{subject}\n\n{EXPLAINED}"), titles(f"Lock first\n\n{EXPLAINED}")) == (
        [],
        [("decision", "Lock first")],
    )


def test_weaker_signs_need_eager_and_short_messages_never_pass():
    weak = (
        "Lock first\n\nThe worker deliberately takes the lock before it reads the next job "
        "because two of them share one table."
    )
    assert (titles(weak), titles(weak, eager=True)) == ([], [("decision", "Lock first")])
    assert titles("Lock first\n\nWe chose this trade-off because of a race.", eager=True) == []


def test_an_account_of_one_fix_is_no_guess_but_a_constraint_is():
    account = (
        "Close the socket\n\nThe worker leaked a socket because the error path returned early. This"
        " regression silently used up every descriptor, so it now jumps to the end instead of returning."
    )
    assert titles(account, eager=True) == []
    constraint = f"{account} We cannot rely on the proxy to close it."
    # The kind is the one that the released version gives, or two clones would share clashing entries.
    assert titles(constraint) == [("decision", "Close the socket")]


@pytest.mark.parametrize(
    "subject", ["Merge branch 'stable-into-main-2'", "Merge tag 'v2'", "tests: lock first"]
)
def test_merges_and_side_work_are_no_decisions(subject):
    assert titles(f"{subject}\n\n{EXPLAINED}", eager=True) == []
    assert titles(f"Merge the two locks\n\n{EXPLAINED}") == [("decision", "Merge the two locks")]


@pytest.mark.parametrize(
    "noise",
    [
        "```\n{}\n```",
        "    {}",
        "<!-- {} -->",
        "- [x] {}",
        "> {}",
        "Reviewed-by: {}",
    ],
)
def test_only_prose_is_scored(noise):
    assert titles(f"Lock first\n\n{noise.format(EXPLAINED)}", eager=True) == []
    assert titles(f"Lock first\n\n{EXPLAINED}\n\n{noise.format('more')}") == [("decision", "Lock first")]


def test_a_list_of_changes_explains_nothing():
    assert titles(f"Lock first\n\n- Add a helper\n- {EXPLAINED}", eager=True) == []
    assert titles(f"Lock first\n\n{EXPLAINED}\n\n- Add a helper") == [("decision", "Lock first")]


def test_a_bot_and_an_opt_out_are_not_guessed_at():
    message = f"Lock first\n\n{EXPLAINED}"
    assert (
        titles(message, author="renovate[bot] <bot@example.com>") == titles(f"{message}\n\nKyb: skip") == []
    )
    assert titles(message, author="Abbot <abbot@example.com>") == [("decision", "Lock first")]


def test_a_squash_is_scored_item_by_item():
    forge = (
        f"Jobs (#12)\n\n* Lock first\n\n{EXPLAINED}\n\n* Fix a typo\n\n{EXPLAINED}\n\n"
        "* Cap the pool\n\nKyb-Lesson: Ten at most\n\n* Tidy\n\n---------\n\n"
        "Co-authored-by: T <t@example.com>"
    )
    entries, _ = read(forge)
    assert [(one.title, one.body) for one in entries] == [
        ("Lock first", EXPLAINED),
        ("Ten at most", "Cap the pool"),
    ]
    by_git = (
        f"Squashed commit of the following:\n\ncommit {'c' * 40}\n"
        "Author: T <t@example.com>\nDate:   today\n\n"
        f"    Lock first\n    \n    {EXPLAINED}\n\ncommit {'d' * 40}\nAuthor: T <t@example.com>\n\n"
        "    Cap the pool\n    \n    Kyb-Lesson: Ten at most\n"
    )
    assert titles(by_git) == titles(forge)


def test_a_merge_needs_words_of_its_own():
    subject = "Merge pull request #4 from team/jobs\n\nLock first"
    assert (titles(subject), titles(f"{subject}\n\n{EXPLAINED}")) == ([], [("decision", "Lock first")])


def test_a_revert_with_a_reason_is_a_lesson():
    bare = f'Revert "Cache the rates for an hour in every single worker"\n\nThis reverts commit {"c" * 40}.'
    assert titles(bare) == titles(f"{bare}\n\nIt broke the tests on two of the runners this morning.") == []
    [entry], _ = read(f"{bare}\n\nCustomers saw old prices for up to an hour.")
    assert (entry.kind, entry.text("captured")) == ("lesson", "revert")


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("", "empty"),
        ("Fix\n\nKyb: caf\udce9", "not UTF-8"),
        ("Fix\n\nKyb: Big\n" + "x " * 40_000, "longer than"),
        (f"Fix\n\nUse {FAKE_TOKEN}\n\nKyb: Tokens rotate", "secret"),
    ],
)
def test_a_bad_message_is_skipped_with_its_cause(message, cause):
    entries, [told] = read(message)
    assert entries == [] and cause in told and FAKE_TOKEN not in told


def test_a_root_commit_gives_its_trailers_alone():
    assert read(f"Start\n\n{EXPLAINED}", parents=()) == ([], ["it has no parent to be compared with"])
    assert titles("Start\n\nKyb: Python only", parents=()) == [("note", "Python only")]


@pytest.mark.parametrize(
    ("code", "symbols"),
    [
        (
            "class Pool:\n    async def take(\n        self,\n    ):\n        if x:\n            HERE",
            "take Pool",
        ),
        ("def one():\n    pass\n\nHERE = 1", ""),
        ("def one():\n    call(\n        HERE,\n    )", "one"),
        ("func (p *Pool) Take(n int) error {\n\tfor x {\n\t\tHERE", "Take"),
        ("impl Pool {\n    pub(crate) async fn take(&self) {\n        HERE", "take Pool"),
        ("export const take = async (n: number) => {\n  items.map((x) => {\n    HERE", "take"),
        ("export default class Pool {\n  take(n) {\n    while (x) {\n      HERE", "take Pool"),
        ("public class Pool {\n  private List<Job> take(int n) throws Busy {\n    HERE", "take Pool"),
        ("static struct job *take(int n)\n{\n\tif (n) {\n\t\tHERE", "take"),
        ("module Jobs\n  def self.take\n    HERE", "take Jobs"),
        ("take() {\n\tHERE", "take"),
    ],
)
def test_the_definitions_around_a_line(code, symbols):
    lines = code.split("\n")
    number = next(at for at, line in enumerate(lines, 1) if "HERE" in line)
    assert symbols_around(lines, number) == symbols.split()
