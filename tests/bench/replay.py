"""Anchor symbols at an old release of a real project, and judge them at its tip.

    python -m tests.bench.replay CLONE RELEASE --read 25

The clone is left as it is. The definitions are found here, by Python's parser and by Rust's closing braces,
so that neither the choice of symbols nor the evidence for a verdict comes from the judge.

It anchors 200 random symbols, and --read prints that many verdicts with the symbol's old and new text. It
also checks that no symbol which is gone or changed has a namesake at the tip that differs only in
formatting. Any change of tokens counts as a change, even of a type annotation alone.

The manual's figures are from pallets/click, 7.0 to 2c8cd3ac, and BurntSushi/ripgrep, 11.0.0 to 3fce3b5b. 25
verdicts of each were model-labelled, and the target is 45 right of 50.
"""

import argparse
import ast
import difflib
import os
import random
import re
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pexpect

import git_kyb
from tests.bench.harness import medians, report, seconds, workspace
from tests.support import Repo

RUST_ITEM = re.compile(r"( *)(?:pub(?:\(\w+\))? )?(?:(?:const|unsafe|async) )*(?:fn|struct|enum|trait) (\w+)")
RUST_IMPL = re.compile(
    r"(?:impl(?:<.*?>)? (?:.* for )?+(?:&(?:'\w+ )?(?:mut )?)?|(?:pub )?trait )(?:\w+::)*(\w+)"
)
EVIDENCE_LINES = 24
COLD = {"KYB_WARM": "0"}


class Definition(NamedTuple):
    path: str
    symbol: str
    lines: list[str]

    @property
    def anchor(self):
        return f"{self.path}:{self.symbol}"

    @property
    def name(self):
        return self.symbol.rpartition(".")[2]

    @property
    def substance(self):
        """The text without what a formatter changes: spaces, quote marks, brackets and commas."""
        return re.sub(r"""[\s'"(){},;\\]""", "", "".join(self.lines))


def python_definitions(text):
    lines = text.split("\n")

    def inside(parent, prefix):
        for node in parent.body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                first = min(one.lineno for one in (node, *node.decorator_list))
                yield prefix + node.name, lines[first - 1 : node.end_lineno]
            if isinstance(node, ast.ClassDef):
                yield from inside(node, f"{prefix}{node.name}.")

    return inside(ast.parse(text), "")


def rust_definitions(text):
    lines, owner = text.split("\n"), ""
    for start, line in enumerate(lines):
        if block := RUST_IMPL.match(line):
            owner = f"{block[1]}."
        elif line == "}":
            owner = ""
        if item := RUST_ITEM.match(line):
            ends = (at for at in range(start, len(lines)) if re.match(rf"{item[1]}(\S.*)?[;}}]$", lines[at]))
            first = next(at for at in range(start, -1, -1) if not lines[at - 1].lstrip().startswith("#["))
            yield (owner if item[1] else "") + item[2], lines[first : next(ends, start) + 1]


READERS = {".py": python_definitions, ".rs": rust_definitions}


def definitions(repo):
    """Every definition in the checkout."""
    return [
        Definition(path, symbol, lines)
        for path in repo.git("ls-files", *(f"*{ending}" for ending in READERS)).splitlines()
        for symbol, lines in READERS[Path(path).suffix]((repo.path / path).read_text(encoding="utf-8"))
    ]


def verdict_of(row):
    labels = {"gone": row.gone, "moved": row.moved, "changed": row.code_changed}
    return " and ".join(label for label, anchors in labels.items() if anchors) or "no label"


def evidence(old, successor, at_tip):
    """The old text against the definition that the judge names, or else against the most similar one."""

    def likeness(new):
        return len({*map(str.strip, old.lines)} & {*map(str.strip, new.lines)}) / len(old.lines + new.lines)

    namesakes = [new for new in at_tip if new.name == old.name]
    yield f"of that name at the tip: {', '.join(new.anchor for new in namesakes[:4]) or 'none'}"
    new = max([new for new in at_tip if new.anchor == successor] or namesakes or at_tip, key=likeness)
    diff = list(difflib.unified_diff(old.lines, new.lines, n=1, lineterm=""))[2:]
    yield f"{len(old.lines)} lines against {new.anchor}: {f'{len(diff)} lines of diff' if diff else 'equal'}"
    yield from diff[:EVIDENCE_LINES]


def first_item(repo):
    began = time.perf_counter()
    child = pexpect.spawn("git kyb review", cwd=repo.path, env=os.environ | COLD)
    child.expect_exact("[q]")
    taken = time.perf_counter() - began
    child.close()
    return taken


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clone", type=Path, help="a clone of a project in Python or Rust")
    parser.add_argument("release", help="the revision at which the symbols are anchored")
    parser.add_argument("--symbols", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="chooses the symbols and the sample")
    parser.add_argument("--read", type=int, default=0, metavar="N", help="print N verdicts with evidence")
    given = parser.parse_args()
    chance = random.Random(given.seed)
    with workspace(None) as folder:
        subprocess.run(("git", "clone", "-q", "--shared", given.clone, folder / "clone"), check=True)
        repo = Repo(folder / "clone")
        tip = repo.tip("HEAD")
        # On the default branch, so that no entry is pending.
        repo.git("reset", "-q", "--hard", given.release)
        at_release = definitions(repo)
        uses = Counter(one.anchor for one in at_release)
        chosen = chance.sample([one for one in at_release if uses[one.anchor] == 1], given.symbols)
        memory = repo.memory
        for number, one in enumerate(chosen):
            git_kyb.add(memory, f"About {one.anchor}", key=f"symbol-{number}", anchors=[one.anchor])
        repo.git("reset", "-q", "--hard", tip)
        first = first_item(repo)
        began = time.perf_counter()
        # A listing stops judging after a few seconds, and `review` without a limit does not.
        git_kyb.review(repo.memory)
        taken = time.perf_counter() - began
        listing = git_kyb.list_entries(repo.memory, limit=given.symbols)
        assert not listing.notices, listing.notices
        plain = medians(5, list=lambda run: seconds(repo, ("git", "kyb", "list"), COLD))["list"]
        report("The first item of review", first, plain, 3, "a list with all code checked")
        rows = {row.key: row for row in listing.entries}
        commits = int(repo.git("rev-list", "--count", f"{given.release}..{tip}"))
        print(
            f"{len(rows)} symbols of {given.release}, {commits:,} commits later at {tip[:8]}: {taken:.1f} s"
        )
        for verdict, count in Counter(map(verdict_of, rows.values())).most_common():
            print(f"{count:5} {verdict}")
        at_tip = definitions(repo)
        print("Changed or gone, though a definition of that name differs in layout at most:")
        for number, old in enumerate(chosen):
            row = rows[f"symbol-{number}"]
            twins = [new.anchor for new in at_tip if new.name == old.name and new.substance == old.substance]
            if twins and (row.gone or row.code_changed):
                print(f"    {old.anchor} ({verdict_of(row)}): {', '.join(twins[:3])}")
        for number in chance.sample(range(len(chosen)), given.read):
            old, row = chosen[number], rows[f"symbol-{number}"]
            successor = row.moved.get(old.anchor, old.anchor)
            print(f"\n{verdict_of(row).upper()}: {old.anchor}{f' -> {successor}' if row.moved else ''}")
            print(*(f"    {line}" for line in evidence(old, successor, at_tip)), sep="\n")


if __name__ == "__main__":
    main()
